"""Clocks, and what the benchmarks report."""

import os
import re
import resource
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread

import psutil

PYTHON = [sys.executable]
SMHD = [*PYTHON, "-m", "smhd_core"]
_SECONDS_BETWEEN_LOOKS = 0.1
_R_PREAMBLE = """
people <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
fastest <- function(call) min(replicate(10, sum(system.time(call())[1:2])))
"""


@dataclass(frozen=True)
class Target:
    """A row of the table: figures by case, every one of which must keep to the bound."""

    step: str
    beside: str
    figures: dict[str, float]  # empty where it could not be measured
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "×"
    detail: str = ""

    @property
    def verdict(self):
        if not self.figures:
            return "not measured"
        if self.at_least is not None:
            return "met" if min(self.figures.values()) >= self.at_least else "**missed**"
        if self.at_most is not None:
            return "met" if max(self.figures.values()) <= self.at_most else "**missed**"
        return ""


@dataclass(frozen=True)
class Wait:
    """A row of the table of waits: a study's cost through each front end."""

    study: str
    costs: dict[str, "Cost"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def fastest(call, clock=time.perf_counter, patience=1.0):
    """The seconds of the fastest call: of at least two, and of as many as fit in `patience`."""
    times = []
    while len(times) < 2 or sum(times) < patience:
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def elapsed(command, *, status=0, **environment):
    """The seconds that a command takes, and what it printed."""
    with TemporaryFile("w+") as log:
        start = time.perf_counter()
        ended = subprocess.run(
            command, stdout=log, stderr=log, env={**os.environ, **environment}, check=False
        )
        seconds = time.perf_counter() - start
        log.seek(0)
        if ended.returncode != status:
            raise RuntimeError(f"{command} ended with {ended.returncode}:\n{log.read()[-2000:]}")
        return seconds, log.read()


def in_r(code, people, folder):
    """The words that R `code` prints last, on one core. It has `people`, and a CPU `fastest`."""
    script, data = folder / "peer.R", folder / "people.csv"
    script.write_text(_R_PREAMBLE + code, "utf-8")
    people.astype(dict.fromkeys(people.select_dtypes(bool), int)).to_csv(data, index=False)
    _, printed = elapsed(["Rscript", script, data], OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    return printed.splitlines()[-1].split()


def cost(command, cache: Path, **environment):
    """A command's seconds, and the peak of its processes' resident memory together."""
    ended, peak = Event(), 0

    def watch():
        nonlocal peak
        while not ended.wait(_SECONDS_BETWEEN_LOOKS):
            peak = max(peak, sum(map(_resident, psutil.Process().children(recursive=True))))

    Thread(target=watch, daemon=True).start()
    try:
        seconds, _ = elapsed(command, SMHD_CACHE=str(cache), **environment)
    finally:
        ended.set()
    return Cost(seconds, peak / 1e9)


def peak_gigabytes():
    """Of this process. Linux's getrusage would count the memory of the one that started it."""
    if sys.platform == "linux":
        return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024e-9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9


def _resident(process):
    with suppress(psutil.Error):  # it has just ended
        return process.memory_info().rss
    return 0
