"""Compiled code is paid for once, and the user is told of the wait."""

import gc
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from filelock import FileLock
from numba import njit, typeof
from numba.core import config
from numba.core.event import Event, Listener, install_listener

from smhd_core.cache import cache_folder
from smhd_core.progress import during

_ONE_THREAD = Lock()


def cached(function: Callable, **options: Any) -> Any:
    """`numba.njit`, with the code cached on disk and the interpreter's lock released."""
    compile_once = njit(cache=True, nogil=True, **options)
    try:
        return compile_once(function)
    except RuntimeError:  # numba can write neither beside the source nor in the home folder
        config.CACHE_DIR = str(cache_folder("compiled"))  # type: ignore[attr-defined]
        return compile_once(function)


def prepare(what: str, function: Any, *arguments: object) -> None:
    """Load a `cached` function for such arguments, or else compile it and show the wait.

    Of all the processes that share numba's cache, one compiles, and the others then load that.
    """
    if function.overloads:
        return
    types = tuple(map(typeof, arguments))
    with _ONE_THREAD:
        with suppress(_NotCached), install_listener("numba:compile", _LoadOnly(function)):
            function.compile(types)
            return
        with during(f"Compiling {what} (first run only)"), ExitStack() as held:
            with suppress(OSError, NotImplementedError):  # a file system without locks
                held.enter_context(FileLock(Path(function.stats.cache_path, "compiling.lock")))
            if gc.isenabled():  # garbage collection would be a tenth of the wait
                gc.disable()
                held.callback(gc.enable)
            function.compile(types)


class _NotCached(Exception):
    pass


class _LoadOnly(Listener):
    """Stops numba as it starts to compile, which it does only if its cache has no such code."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def on_start(self, event: Event) -> None:
        if event.data["dispatcher"] is self.function:
            raise _NotCached

    def on_end(self, event: Event) -> None:
        pass
