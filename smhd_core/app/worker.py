"""A visit's computing: Shiny's extended tasks, over a process that stays warm between them.

A task alone cannot stop a computation, and a pool of the standard library cannot kill one, so the
process is the visit's own.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from pathlib import Path
from secrets import token_hex
from time import monotonic
from typing import Any, NamedTuple

import psutil
from shiny import reactive

from smhd_core.app.process import kill_tree, serve
from smhd_core.app.sources import Operator
from smhd_core.errors import InputError

Receive = Callable[[dict[str, Any]], Awaitable[None]]

_SPAWN = get_context("spawn")  # a fork would hold a copy of other visitors' results
_GRACE_SECONDS = 3  # for a superseded job to reach its next step, before its process is replaced
_DIED = "The computation stopped, perhaps for lack of memory. The app's log may say more."


class Job(NamedTuple):
    function: str  # of smhd_core.app.jobs
    settings: dict[str, Any]


class Worker:
    def __init__(self, folder: Path, operator: Operator) -> None:
        self._folder, self._operator = folder, operator
        self._turn, self._reader, self._is_closed = asyncio.Lock(), ThreadPoolExecutor(1), False
        self._start()

    async def run(self, job: Job, receive: Receive) -> None:
        async with self._turn:
            self._start_if_dead()
            self._pipe.send(job)
            answer = asyncio.create_task(self._answer(self._pipe.recv, self._process, receive))
            try:
                started = monotonic()
                while not (await asyncio.wait([answer], timeout=1))[0]:
                    self._refuse_past_limits(monotonic() - started)
                if failure := answer.result():
                    raise failure
            except asyncio.CancelledError:
                with suppress(OSError):
                    self._pipe.send(None)
                await asyncio.wait([answer], timeout=_GRACE_SECONDS)
                raise
            finally:
                if not answer.done():
                    _kill(self._process)
                self._start_if_dead()

    def interrupt(self) -> None:
        """End the present job at once, with every process that it started."""
        if self._turn.locked():
            _kill(self._process)

    def close(self) -> None:
        self._is_closed = True
        _kill(self._process)

    async def _answer(self, read: Callable[[], Any], process: BaseProcess, receive: Receive) -> Any:
        """Pass on the job's findings, and give its error or None."""
        loop = asyncio.get_running_loop()
        try:
            while isinstance(news := await loop.run_in_executor(self._reader, read), dict):
                await receive(news)
        except (EOFError, OSError):
            _kill(process)
            return InputError(_DIED)
        return news

    def _refuse_past_limits(self, seconds: float) -> None:
        minutes, gib = self._operator.most_minutes, self._operator.most_gib
        advice = "Use the command line, or ask whoever runs this app for more."
        if seconds > 60 * minutes:
            raise InputError(f"The work ran past this app's limit of {minutes:g} minutes.", advice)
        with suppress(psutil.Error):  # one has just ended; the next look will do
            process = psutil.Process(self._process.pid)
            if sum(x.memory_info().rss for x in (process, *process.children(True))) > gib * 2**30:
                raise InputError(f"The work needs over this app's {gib:g} GiB of memory.", advice)

    def _start(self) -> None:
        self._pipe, its_end = _SPAWN.Pipe()
        self._process = _SPAWN.Process(
            target=serve, args=(its_end, self._folder, self._operator.jobs)
        )
        with its_end:
            self._process.start()

    def _start_if_dead(self) -> None:
        if not (self._is_closed or self._process.is_alive()):
            self._start()


def _kill(process: BaseProcess) -> None:
    if process.pid and process.is_alive():
        kill_tree(process.pid)
        process.join()


class Run:
    """A job, and all that has come of it. Cancelled within `delay` seconds, it never starts."""

    def __init__(self, job: Job, worker: Worker, delay: float = 0) -> None:
        self.job, self.token = job, token_hex(8)
        self.progress = reactive.Value(("", 0, 0))
        self.found = reactive.Value[dict[str, Any]]({})
        found: dict[str, Any] = {}

        async def receive(news: dict[str, Any]) -> None:
            async with reactive.lock():
                if "progress" in news:
                    self.progress.set(news["progress"])
                else:
                    found.update(news)
                    self.found.set({**found})
                await reactive.flush()

        async def work() -> None:
            await asyncio.sleep(delay)
            await worker.run(job, receive)

        self.task = reactive.ExtendedTask(work)
        self.task.invoke()
