"""Which workers a block of code may use."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from threading import Event
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from smhd_core.errors import InputError, WorkersFailed
from smhd_core.progress import listening

Item = TypeVar("Item")


@dataclass
class Workers:
    """The choices of one `workers` block."""

    jobs: int | None = None
    client: Any = None  # of a Dask cluster
    serial_seconds: float = 0  # spent here on work that processes could have shared
    cancelled: Event = field(default_factory=Event)


_pool: ContextVar[Workers | None] = ContextVar("pool", default=None)


@contextmanager
def workers(jobs: int | None = None, scheduler: Any = None) -> Iterator[Workers]:
    """Use `jobs` cores inside the block, or a Dask cluster. The numbers depend on neither.

    Parameters
    ----------
    jobs
        None keeps the enclosing choice, at first all cores.
    scheduler
        A Dask scheduler's address, or a Dask cluster or client. Its workers get people's data.

    Examples
    --------
    >>> with workers(jobs=3):
    ...     worker_count()
    3
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}.")
    outer = _pool.get()
    pool = outer or Workers()
    if scheduler is not None or jobs not in (None, pool.jobs):
        pool = Workers(jobs or pool.jobs, pool.client)
    try:
        with ExitStack() as stack:
            stack.callback(_pool.reset, _pool.set(pool))
            # With more threads, the rounding of linear algebra would depend on their number.
            stack.enter_context(_libraries().limit(limits=1, user_api="blas"))
            if scheduler is not None:
                from smhd_core.runtime.cluster import connected

                pool.client = stack.enter_context(connected(scheduler))
            yield pool
    except WorkersFailed as error:
        if outer:
            raise
        raise InputError(str(error)) from error


def worker_count() -> int:
    """The cores to use on this machine."""
    from joblib import cpu_count

    return (_pool.get() or Workers()).jobs or cpu_count()


def on_one_core(call: Callable[[], Item], cancelled: Event | None = None) -> Item:
    """Make a call in a worker, while the other cores are busy with the other calls."""
    _libraries().limit(limits=1, user_api="blas")  # for good: it is shared by a worker's threads
    with ExitStack() as stack, listening(None):
        stack.callback(_pool.reset, _pool.set(Workers(jobs=1, cancelled=cancelled or Event())))
        return call()


def while_wanted(items: Iterable[Item]) -> Iterator[Item]:
    """For the loop of a long task. A thread cannot be killed, so it must notice Ctrl-C itself."""
    cancelled = (_pool.get() or Workers()).cancelled
    for item in items:
        if cancelled.is_set():
            raise CancelledError
        yield item


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy brings a BLAS of its own, found only once loaded)

    return ThreadpoolController()
