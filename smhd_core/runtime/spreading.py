"""Parallel maps. Only this process reads and writes the cache, so a cluster needs no files."""

import pickle
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import Any, TypeVar

from smhd_core.cache.results import Remembered, checkpoints
from smhd_core.errors import InputError
from smhd_core.progress import advance
from smhd_core.runtime.cores import Workers, worker_count, workers
from smhd_core.runtime.local import here_or_on_processes, on_threads
from smhd_core.runtime.remote import Answer, Answers

Task = TypeVar("Task")
Value = TypeVar("Value")


def spread(
    function: Callable[[Task], Value],
    tasks: Sequence[Task],
    step: str,
    *,
    batch: int = 1,
    threads: bool = False,
    resume: bool = False,
) -> list[Value]:
    """`function` of each task, in order, computed by the workers.

    Each task must carry its own seed, and the tasks must not depend on the number of workers.

    Parameters
    ----------
    step
        The name under which progress is shown.
    batch
        The tasks that a worker takes at a time.
    threads
        Whether threads will do, because the function releases the interpreter's lock.
    resume
        Inside `remember`, keep each batch, so that an interrupted run goes on from there.

    Examples
    --------
    >>> spread(abs, [-1, -2, 3], "Distances", threads=True)
    [1, 2, 3]
    """
    calls = [partial(_map, function, tasks[at : at + batch]) for at in range(0, len(tasks), batch)]
    kept = []
    if resume and (enclosing := checkpoints.get()) is not None:
        enclosing += (kept := [Remembered(call.func, *call.args) for call in calls])
    batches, done = {}, 0
    advance(step, 0, len(tasks))
    with workers() as pool, closing(_answers(calls, kept, pool, threads)) as answers:
        for number, values, error in answers:
            if error:
                raise error
            batches[number] = values
            advance(step, done := done + len(values), len(tasks))
    return [value for number in sorted(batches) for value in batches[number]]


def remember_each(calls: Sequence[partial], step: str, *, threads: bool = False) -> list[Any]:
    """`remember` of each call's function and arguments, in order, computed by the workers.

    An InputError takes the place of its call's value, so that the other calls go on. `threads` is
    as for `spread`.

    Examples
    --------
    >>> remember_each([partial(max, 1, 2), partial(min, 1, 2)], "Extremes")
    [2, 1]
    """
    kept, values = [Remembered(call.func, *call.args, **call.keywords) for call in calls], {}
    advance(step, 0, len(calls))
    with workers() as pool, ExitStack() as stack:
        if threads := threads and not pool.client and worker_count() > 1:
            calls = [partial(_on_a_copy, call) for call in calls]
            # Filters are global: threads that set their own would undo each other's.
            stack.enter_context(warnings.catch_warnings(action="ignore"))
        answers = stack.enter_context(closing(_answers(calls, kept, pool, threads)))
        for number, value, error in answers:
            if error and not isinstance(error, InputError):
                raise error
            values[number] = error or value
            advance(step, len(values), len(calls))
    return [values[number] for number in sorted(values)]


def _answers(
    calls: Sequence[partial], kept: Sequence[Remembered], pool: Workers, threads: bool = False
) -> Answers:
    """In the order in which they finish. `kept` is empty, or has the memoised form of each call."""
    missing = dict(enumerate(calls))
    for number, memoised in enumerate(kept):
        if recalled := memoised.recall():
            del missing[number]
            yield Answer(number, *recalled)
    if pool.client:
        from smhd_core.runtime.cluster import on_cluster

        answers = on_cluster(missing, pool.client)
    elif threads and (cores := min(worker_count(), len(missing))) > 1:
        answers = on_threads(missing, cores)
    else:
        answers = here_or_on_processes(missing, worker_count(), pool)
    with closing(answers):
        for each in answers:
            is_kept = kept and not each.error
            yield Answer(each.number, kept[each.number].keep(each.value)) if is_kept else each


def _on_a_copy(call: partial) -> Any:
    """pandas fills an index's caches on first use, which two threads must not do at once."""
    return pickle.loads(pickle.dumps(call, pickle.HIGHEST_PROTOCOL))()


def _map(function: Callable[[Task], Value], tasks: Sequence[Task]) -> list[Value]:
    return list(map(function, tasks))
