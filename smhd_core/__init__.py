"""How much of a health gap between two groups runs through their microbiomes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from smhd_core.analysis import analyse, analyse_study
    from smhd_core.errors import InputError
    from smhd_core.mediation.decomposition import decompose
    from smhd_core.runtime import workers
    from smhd_core.study.loading import load_study
    from smhd_core.synthesis.pooling import pool_analyses

__all__ = [
    "InputError",
    "analyse",
    "analyse_study",
    "decompose",
    "load_study",
    "pool_analyses",
    "workers",
]

_HOMES = {
    "InputError": "errors",
    "analyse": "analysis",
    "analyse_study": "analysis",
    "decompose": "mediation.decomposition",
    "load_study": "study.loading",
    "pool_analyses": "synthesis.pooling",
    "workers": "parallel",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `smhd --help` does not wait for pandas and numba.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
