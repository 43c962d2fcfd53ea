"""How the community's loops are compiled."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any


def kernel(what: str, **options: Any) -> Callable[[Callable], Any]:
    """`numba.njit` from the first call on, so that a run from the cache never imports numba."""

    def decorate(function: Callable) -> Any:
        @cache
        def compiled() -> Any:
            from smhd_core.compiling import cached

            return cached(function, **options)

        @wraps(function)
        def call(*arguments: object) -> Any:
            from smhd_core.compiling import prepare

            prepare(what, compiled(), *arguments)
            return compiled()(*arguments)

        return call

    return decorate
