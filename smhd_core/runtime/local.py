"""Workers on this machine, through `joblib.Parallel`."""

import os
import signal
import warnings
from collections.abc import Generator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, suppress
from contextvars import copy_context
from functools import partial
from threading import Event, Thread, current_thread, main_thread
from time import process_time

from smhd_core.errors import WorkersFailed
from smhd_core.runtime.cores import Workers, on_one_core
from smhd_core.runtime.remote import Answers, Calls, OtherSoftware, answer, packed

SECONDS_TO_START = 2.5  # a process, with its imports and its solvers
_TIMED_FIRST = 3  # calls; the slowest is not believed, as it pays for imports and compiling
_AS_THEY_FINISH = {"return_as": "generator_unordered", "batch_size": 1}


def on_threads(calls: Calls, cores: int) -> Answers:
    from joblib import Parallel, delayed

    cancelled = Event()
    tasks = [
        delayed(copy_context().run)(answer, number, partial(on_one_core, call, cancelled))
        for number, call in calls.items()
    ]
    answers = Parallel(cores, backend="threading", **_AS_THEY_FINISH)(tasks)
    try:
        for each in answers:  # noqa: UP028  (`yield from` would close it with a warning)
            yield each
    finally:
        cancelled.set()
        _cancel(answers)


def here_or_on_processes(calls: Calls, cores: int, pool: Workers) -> Answers:
    """Calls are made here until processes would save more time than their start takes."""
    left, seconds = dict(calls), list[float]()
    # After many short rounds, as in a search by simulation, as many again are likely to come.
    expected = pool.serial_seconds
    for number in calls:
        if len(left) > 1 and expected * (1 - 1 / cores) > SECONDS_TO_START:
            pool.serial_seconds = expected  # so that later rounds go straight to the processes
            yield from _on_processes(left, cores)
            return
        start = process_time()
        yield answer(number, left.pop(number))
        seconds.append(process_time() - start)
        if len(seconds) >= _TIMED_FIRST:
            typical = (sum(seconds) - max(seconds)) / (len(seconds) - 1)
            expected = pool.serial_seconds + typical * len(left)
    pool.serial_seconds += sum(seconds) - max(seconds, default=0)


def _on_processes(calls: Calls, cores: int) -> Answers:
    from joblib import Parallel, delayed, parallel_config

    tasks = (delayed(packed(number, call))() for number, call in calls.items())
    following = {"initializer": _end_with, "initargs": (os.getpid(),)}
    try:
        with ExitStack() as stack, parallel_config("loky", inner_max_num_threads=1, **following):
            if current_thread() is main_thread():  # workers inherit this, and leave Ctrl-C to it
                handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
                stack.callback(signal.signal, signal.SIGINT, handler)
            answers = Parallel(cores, max_nbytes=None, **_AS_THEY_FINISH)(tasks)
        try:
            for each in answers:
                is_stale = isinstance(each.error, OtherSoftware)  # smhd was edited during this run
                yield answer(each.number, calls[each.number]) if is_stale else each
        finally:
            _cancel(answers)
    except BrokenExecutor as error:
        raise WorkersFailed(
            "A worker process was killed, perhaps for lack of memory. Run again with fewer --jobs."
        ) from error


def _cancel(answers: Generator) -> None:
    with warnings.catch_warnings(action="ignore"):  # joblib's, that some work was wasted
        answers.close()


def _end_with(parent: int) -> None:
    """End this worker with its parent, even if that is killed."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
