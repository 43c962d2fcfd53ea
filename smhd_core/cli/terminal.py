"""Messages and progress, on stderr. A step is shown only once it has kept the user waiting."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic
from typing import TYPE_CHECKING

from smhd_core.progress import listening

if TYPE_CHECKING:
    from rich.progress import Task
    from rich.table import Table

_SECONDS_TO_A_BAR = 0.5
_SECONDS_TO_A_LINE = 2
_SECONDS_BETWEEN_LINES = 10


class Steps:
    """The steps that are under way, outermost first: as bars, or as lines for a log."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        from rich import progress

        self._progress = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(20),
            "{task.fields[count]}",
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            get_time=clock,
        )
        self._ids: dict[str, progress.TaskID] = {}

    def hear(self, name: str, done: int, total: int) -> None:
        if name in self._ids and not 0 < done < total:
            self._progress.remove_task(self._ids.pop(name))
        if done < total:
            size, count = (total, f"{done:,} of {total:,}") if total > 1 else (None, "")
            if name not in self._ids:
                self._ids[name] = self._progress.add_task(name, total=size, count=count)
            self._progress.update(self._ids[name], completed=done, count=count)

    def bars(self) -> "Table":
        return self._progress.make_tasks_table(self._older_than(_SECONDS_TO_A_BAR))

    def new_lines(self) -> Iterator[str]:
        """A line when a step turns out to be slow, and then one now and then if it has advanced."""
        for task in self._older_than(_SECONDS_TO_A_LINE):
            line = f"{task.description}: {task.fields['count']}".removesuffix(": ")
            said, due = task.fields.get("said", ("", 0))
            if line != said and task.get_time() >= due:
                task.fields["said"] = line, task.get_time() + _SECONDS_BETWEEN_LINES
                yield line

    def _older_than(self, seconds: float) -> list["Task"]:
        return [task for task in self._progress.tasks if (task.elapsed or 0) > seconds]


def say(message: object) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    from rich.console import Console
    from rich.live import Live

    steps, console = Steps(), Console(stderr=True)
    bars = Live(get_renderable=steps.bars, console=console, transient=True, redirect_stdout=False)
    with bars if sys.stderr.isatty() else _logging(steps), listening(steps.hear):
        yield


@contextmanager
def _logging(steps: Steps) -> Iterator[None]:
    ended = Event()

    def watch() -> None:
        while not ended.wait(0.5):
            for line in steps.new_lines():
                say(line)

    Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
