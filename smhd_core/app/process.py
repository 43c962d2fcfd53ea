"""What runs inside a visit's process: one job after another, until the server ends it."""

import os
import re
import shutil
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Lock, Thread
from time import monotonic
from typing import Any

import psutil

from smhd_core.app.folders import write_only_in
from smhd_core.errors import InputError
from smhd_core.progress import listening

_SECONDS_BETWEEN_COUNTS = 0.2
_SEPARATOR = r"[/\\]+"  # Windows takes either, and a quoted path doubles its backslashes
_FAULT = "smhd failed in a way that it should not. The app's log holds the cause."


class Superseded(BaseException):
    """Nobody waits for the job any more. No `except Exception` must hold this up."""


def serve(server: Connection, folder: Path, cores: int | None) -> None:
    """Answer each job with its findings as they come, and then with its error or None."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends us
    Thread(target=_end_with_the_server, args=[folder]).start()
    write_only_in(folder)
    from smhd_core.app import jobs
    from smhd_core.runtime import workers

    sending, last_step, last_time = Lock(), "", 0.0

    def tell(**found: Any) -> None:
        with sending:
            if server.poll():  # it speaks during a job only to withdraw it
                raise Superseded
            server.send(found)

    def count(step: str, done: int, total: int) -> None:
        nonlocal last_step, last_time
        if step != last_step or monotonic() - last_time > _SECONDS_BETWEEN_COUNTS:
            last_step, last_time = step, monotonic()
            tell(progress=(step, done, total))

    with suppress(EOFError, ConnectionError):
        while True:
            if (job := server.recv()) is None:
                continue
            failure, last_step = None, ""
            try:
                with suppress(Superseded), workers(cores), listening(count):
                    getattr(jobs, job.function)(job.settings, tell)
            except InputError as error:
                failure = for_a_visitor(error, job.settings)
            except Exception:
                traceback.print_exc()
                failure = InputError(_FAULT)
            server.send(failure)


def kill_tree(pid: int) -> None:
    """Each process is first stopped, so that it can neither start another nor be orphaned."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        process.suspend()
        for child in process.children():
            kill_tree(child.pid)
        process.kill()


def for_a_visitor(error: InputError, settings: Any) -> InputError:
    """The error with its mends, but without the server's folders or a study file's words."""
    words = ": ".join([*error.about, f"{error.cause} {error.advice}".rstrip()])
    return InputError(without_places(words, settings)).mendable("", *error.mends)


def without_places(message: str, settings: Any) -> str:
    """A message that names files, but not where on the server they lie."""
    folders = {Path.cwd(), Path.home(), Path(sys.prefix), *_folders_in(settings)}
    for folder in sorted(map(str, folders), key=len, reverse=True):
        if Path(folder).name:
            spelt = _SEPARATOR.join(map(re.escape, re.split(_SEPARATOR, folder)))
            message = re.sub(rf"(?<!\w){spelt}(?![\w-])({_SEPARATOR})?", "", message)
    return message


def _folders_in(settings: Any) -> Iterator[Path]:
    if isinstance(settings, dict | list):
        for value in settings.values() if isinstance(settings, dict) else settings:
            yield from _folders_in(value)
    elif isinstance(settings, str) and Path(settings).is_absolute():
        yield Path(settings).parent


def _end_with_the_server(folder: Path) -> None:
    """If the server is killed, nobody else will end the work and delete the visit's data."""
    server = parent_process()
    assert server
    server.join()
    for child in psutil.Process().children():
        kill_tree(child.pid)
    os.chdir(folder.parent)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)
