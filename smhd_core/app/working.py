"""A worker's own process. Jobs arrive on its standard input, and news leaves on its output."""

import os
import pickle
import re
import shutil
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Lock, Thread
from time import monotonic
from typing import IO, Any

from smhd_core.app.folders import PREFIX
from smhd_core.app.processes import HEADER, Job, framed, kill_tree
from smhd_core.errors import InputError
from smhd_core.progress import listening
from smhd_core.report.locking import lock_of

_SECONDS_BETWEEN_COUNTS = 0.2
_LEAVING = Lock()
_FAULT = (
    "smhd failed in a way that it should not. Whoever runs this app will find the cause in its log."
)


class Superseded(BaseException):
    """Nobody waits for the job any more. No `except Exception` must hold this up."""


class Line:
    """The connection to the server."""

    def __init__(self) -> None:
        # Kept from libraries and child processes, which might read or print.
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._jobs: SimpleQueue[tuple[Job, Event]] = SimpleQueue()
        self._superseded, self._writing = Event(), Lock()
        self._step, self._counted = "", 0.0
        Thread(target=self._listen, daemon=True).start()

    def next_job(self) -> Job:
        self._send(None)
        job, self._superseded = self._jobs.get()
        return job

    def found(self, **found: Any) -> None:
        self._stop_if_superseded()
        self._send({"found": found})

    def failed(self, message: str) -> None:
        self._send({"state": "failed", "error": message})

    def progress(self, step: str, done: int, total: int) -> None:
        self._stop_if_superseded()
        if step != self._step or monotonic() - self._counted > _SECONDS_BETWEEN_COUNTS:
            self._step, self._counted = step, monotonic()
            self._send({"progress": (step, done, total)})

    def _stop_if_superseded(self) -> None:
        if self._superseded.is_set():
            raise Superseded

    def _send(self, news: dict[str, Any] | None) -> None:
        with self._writing:
            try:
                self._out.write(framed(news))
                self._out.flush()
            except OSError:
                _outlive_the_server()

    def _listen(self) -> None:
        superseded = Event()
        for job in _messages(self._in):
            if job is None:
                superseded.set()
            else:
                self._jobs.put((job, superseded := Event()))
        _outlive_the_server()


def without_places(message: str, settings: Any) -> str:
    """A message that names files, but not where on the server they lie."""
    folders = {Path.cwd(), Path.home(), Path(sys.prefix), *_folders_in(settings)}
    for folder in sorted(map(str, folders), key=len, reverse=True):
        if Path(folder).name:
            message = re.sub(rf"(?<!\w){re.escape(folder)}(?![\w-])[/\\]?", "", message)
    return message


def _folders_in(settings: Any) -> Iterator[Path]:
    if isinstance(settings, dict):
        for value in settings.values():
            yield from _folders_in(value)
    elif isinstance(settings, str) and Path(settings).is_absolute():
        yield Path(settings).parent


def _messages(stream: IO[bytes]) -> Iterator[Job | None]:
    while header := stream.read(HEADER.size):
        yield pickle.loads(stream.read(*HEADER.unpack(header)))


def _outlive_the_server() -> None:
    """The server has crashed, so nobody else will delete this visit's data."""
    _LEAVING.acquire()  # a second thread must not end the process while the first deletes
    try:
        kill_tree(os.getpid())
        folder = Path.cwd()
        if folder.name.startswith(PREFIX):
            os.chdir(folder.parent)
            shutil.rmtree(folder, ignore_errors=True)
            lock_of(folder).unlink(missing_ok=True)
    finally:
        os._exit(1)


def main(cores: int | None) -> None:
    line = Line()
    from smhd_core.app import jobs
    from smhd_core.runtime import workers

    while True:
        job = line.next_job()
        try:
            with workers(cores), listening(line.progress):
                getattr(jobs, job.function)(job.settings, line.found)
        except Superseded:
            continue
        except InputError as error:
            line.failed(without_places(str(error), job.settings))
        except Exception:
            traceback.print_exc()
            line.failed(_FAULT)


if __name__ == "__main__":
    main(int(sys.argv[1]) or None)
