"""Memoised calls, and which store they use."""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeVar

from smhd_core.cache.folders import PREFIX, cache_folder, cache_root, trusted_folder
from smhd_core.cache.keys import key_of
from smhd_core.cache.store import Store
from smhd_core.cache.upkeep import JOBLIB, trim

Value = TypeVar("Value")

_PARENTS_RESULTS = "SMHD_SHARED_RESULTS"  # set for kernels and child processes, not by users
_chosen: ContextVar[Store | None] = ContextVar("store", default=None)
_store_in = cache(Store)

# Inside `remember`: the batches of a long computation, which are kept until the whole is.
checkpoints: ContextVar[list["Remembered"] | None] = ContextVar("checkpoints", default=None)


def remember(function: Callable[..., Value], *arguments: Any) -> Value:
    """`function(*arguments)`, from the cache if it is there.

    The function must depend on its arguments alone: pass a file's bytes or checksum, not its name.

    Examples
    --------
    >>> remember(sum, range(5))
    10
    """
    return Remembered(function, *arguments)()


class Remembered(Generic[Value]):
    """A memoised call, whose value may be computed by another process."""

    def __init__(self, function: Callable[..., Value], /, *arguments: Any, **named: Any) -> None:
        self.compute = partial(function, *arguments, **named)
        self._key, self._store = key_of([function, arguments, named]), _store()

    def __call__(self) -> Value:
        if recalled := self.recall():
            return recalled[0]
        batches: list[Remembered] = []
        with _setting(checkpoints, batches):
            value = self.keep(self.compute())
        for batch in batches:
            batch._store.drop(batch._key)
        return value

    def recall(self) -> tuple[Value] | None:
        payload = self._store.get(self._key)
        return None if payload is None else (pickle.loads(payload),)

    def keep(self, value: Value) -> Value:
        """Returns the value as it will be recalled, so that later keys are the same either way."""
        payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        self._store.put(self._key, payload)
        return pickle.loads(payload)


def without_cache() -> AbstractContextManager[None]:
    """Inside the block, no earlier result is read, and no new one outlasts it.

    Examples
    --------
    >>> with without_cache():
    ...     remember(sum, range(5))
    10
    """
    return _setting(_chosen, Store())


@contextmanager
def shared_cache() -> Iterator[dict[str, str]]:
    """The environment in which a kernel or a child process has the same results as this process.

    Results that are only in memory move to a private folder, which is deleted after the block.
    """
    store = _store()
    with ExitStack() as stack:
        if not (store.folder and os.access(store.folder, os.W_OK)):
            trim("results")  # such a folder that a killed run left
            temporary = TemporaryDirectory(".part", PREFIX, cache_folder("results"), True)
            earlier, store = store.in_memory, Store(Path(stack.enter_context(temporary)))
            for key, payload in list(earlier.items()):
                store.put(key, payload)
            stack.enter_context(_setting(_chosen, store))
        yield {"SMHD_CACHE": str(cache_root()), _PARENTS_RESULTS: str(store.folder or "")}


def _store() -> Store:
    if chosen := _chosen.get():
        return chosen
    if parents := os.environ.get(_PARENTS_RESULTS):
        return _store_in(Path(parents))
    return _store_in(None if os.environ.get("SMHD_NO_CACHE") else trusted_folder("results", JOBLIB))


@contextmanager
def _setting(variable: ContextVar, value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
