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

from smhd_core.simulation.cohort import simulate_cohort

PATIENCE = 180  # seconds: a first run compiles the solvers, perhaps on a busy machine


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
def serving(*options):
    # Not under pytest's own folder, whose path leaves no room for a kernel's socket.
    with TemporaryDirectory() as scratch, TemporaryDirectory() as own:
        log, cache = Path(own, "log"), Path(own, "cache")
        with log.open("w") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-m", "smhd_core", "app", "--port", "0", "--jobs", "1", *options],
                stderr=stderr,
                env={**os.environ, "TMPDIR": scratch, "SMHD_CACHE": str(cache)},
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
    table = simulate_cohort(150, 20, seed)
    sheet = table.samples.sheet.rename_axis("sample")
    return table.to_frame().set_axis(sheet.index), sheet


class Visitor:
    def __init__(self, browser, address):
        self.context = browser.new_context()
        self.context.set_default_timeout(1000 * PATIENCE)
        self.page, self.requests, self.complaints = self.context.new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("console", lambda line: self.complaints.append(line.text))
        self.page.goto(address)
        self.settled()

    def settled(self):
        """The status, once nothing runs."""
        status = self.page.locator("#status [data-state]:not([data-state=running]):visible")
        return status.inner_text()

    def start_from(self, source):
        self.page.click(f"button[data-source={source}]")

    def upload(self, slot, name, content):
        file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
        with self.page.expect_response(lambda answer: answer.request.method == "PUT") as answer:
            self.page.set_input_files(f"[data-slot={slot}]", file)
        return answer.value

    def upload_cohort(self, abundance, sheet):
        self.start_from("upload")
        self.upload("abundance", "taxa.csv", abundance.to_csv())
        self.upload("metadata", "samples.csv", sheet.to_csv())
        return self.settled()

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
        self.page.locator("summary", has_text=summary).click()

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
