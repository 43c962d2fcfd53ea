"""A running app, and a visitor who uses it through a browser."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import requests
import yaml

from smhd_core.simulation.cohort import simulate_cohort

PATIENCE = 180  # seconds: a first run compiles the solvers, perhaps on a busy machine
DONE = "Panels 2 to 4 answer your present choices."
QUESTION = {"group": "region", "reference": "Coast", "comparison": "Highland", "outcome": "BMI"}


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    scratch: Path  # its folder for temporary files
    cache: Path

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}/"

    def descendants(self):
        """Its visits' processes. Python's own tracker of semaphores serves the server."""
        found = []
        for each in psutil.Process(self.process.pid).children(True):
            with suppress(psutil.Error):
                if lives(each) and "multiprocessing.resource_tracker" not in str(each.cmdline()):
                    found.append(each)
        return found


@contextmanager
def serving(*options, **variables):
    # Not under pytest's own folder, whose path leaves no room for a kernel's socket.
    with TemporaryDirectory() as scratch, TemporaryDirectory() as own:
        log, cache = Path(own, "log"), Path(own, "cache")
        with log.open("w") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-m", "smhd_core", "app", "--port", "0", "--jobs", "1", *options],
                stderr=stderr,
                env={**os.environ, "TMPDIR": scratch, "SMHD_CACHE": str(cache), **variables},
            )
        try:
            said = eventually(lambda: re.search(r":(\d+)/ ", log.read_text()) or process.poll())
            assert process.poll() is None, log.read_text()
            yield Server(process, int(said[1]), Path(scratch), cache)
        finally:
            process.terminate()
            process.wait(PATIENCE)
        assert "Traceback" not in log.read_text(), log.read_text()


def lives(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return outcome


def cohort(seed=1):
    """Abundances and a sample sheet."""
    table = simulate_cohort(120, 20, seed)
    sheet = table.samples.sheet.rename_axis("sample")
    return table.to_frame().set_axis(sheet.index), sheet


def study_file(*comparisons, **dataset):
    """Of the files that `upload_cohort` gives, with the slow checks off."""
    entries = [{"robustness": False, **each} for each in comparisons or [{}]]
    return yaml.safe_dump({"datasets": {"own": dataset}, "comparisons": entries}, sort_keys=False)


class Visitor:
    def __init__(self, browser, address):
        self.context = browser.new_context()
        self.context.set_default_timeout(1000 * PATIENCE)
        self.page, self.requests, self.complaints = self.context.new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("console", lambda line: self.complaints.append(line.text))
        eventually(lambda: self.is_let_in(address))  # the last visitor may still be leaving
        self.settled()

    def is_let_in(self, address):
        self.page.goto(address)
        return eventually(lambda: self.page.evaluate("token || isOver")) is not True

    def start_afresh(self):
        """The same visit, without its files and choices."""
        self.page.set_viewport_size({"width": 1280, "height": 720})
        forget = """async () => {
            const names = [...choicesBySource.values()].flatMap((each) => [...each.keys()]);
            for (const key of names.filter((key) => key.startsWith("file/"))) {
                await transfer("DELETE", "file", key.slice(5));
            }
            choicesBySource.clear();
            choices = new Map();
            goTo("data");
            send();
        }"""
        self.page.evaluate(forget)
        assert self.settled() == "Choose your data to begin."
        self.complaints.clear()

    def delete(self):
        address = self.page.evaluate("new URL(`visit/${token}`, location).href")
        origin = self.page.evaluate("location.origin")
        self.context.close()
        requests.delete(address, headers={"Origin": origin}).raise_for_status()

    def settled(self):
        """The status, once nothing runs."""
        status = self.page.locator("#status [data-state]:not([data-state=running]):visible")
        return status.inner_text().strip()

    def start_from(self, source):
        self.page.click(f"button[data-source={source}]")

    def upload(self, files):
        """Several files at once, by name."""
        given = [
            {"name": name, "mimeType": "text/csv", "buffer": x.encode() if type(x) is str else x}
            for name, x in files.items()
        ]
        self.page.set_input_files("#files", given)
        return self.settled()

    def upload_cohort(self, abundance, sheet, *comparisons):
        self.start_from("upload")
        files = {"samples.csv": sheet.to_csv(), "taxa.csv": abundance.to_csv()}
        return self.upload({**files, "study.yaml": study_file(*comparisons)})

    def press(self, label):
        self.page.get_by_role("button", name=label, exact=True).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def choose(self, **choices):
        for label, value in choices.items():
            self.field(label.capitalize()).select_option(value)

    def tick(self, label, *values):
        for value in values:
            group = self.page.get_by_role("group", name=label, exact=True)
            group.get_by_label(value, exact=True).check()

    def unfold(self, summary):
        self.page.locator("summary", has_text=summary).evaluate("x => x.parentNode.open = true")

    def read(self, panel):
        """What a panel shows."""
        self.page.click(f"[data-panel={panel}]")
        return self.page.inner_text(f"#panel-{panel}")

    def link(self, label):
        return self.page.get_by_role("link", name=label).evaluate("link => link.href")

    def download(self, label, folder):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=label).click()
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path
