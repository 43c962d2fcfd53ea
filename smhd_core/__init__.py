"""How much of a health gap between two groups runs through their microbiomes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from smhd_core.analysis import (
        Analysis,
        analyse,
        analyse_study,
        build_cohort,
        check_robustness,
        comparison_settings,
        compute_sections,
        decompose_gap,
        describe_community,
        read_dataset,
    )
    from smhd_core.errors import InputError
    from smhd_core.mediation.decomposition import decompose
    from smhd_core.runtime import workers
    from smhd_core.simulation.demo import demo_study
    from smhd_core.study.loading import load_study
    from smhd_core.synthesis.pooling import pool_analyses

__all__ = [
    "Analysis",
    "InputError",
    "analyse",
    "analyse_study",
    "build_cohort",
    "check_robustness",
    "comparison_settings",
    "compute_sections",
    "decompose",
    "decompose_gap",
    "demo_study",
    "describe_community",
    "load_study",
    "pool_analyses",
    "read_dataset",
    "workers",
]

_HOMES = {
    "InputError": "errors",
    "decompose": "mediation.decomposition",
    "demo_study": "simulation.demo",
    "load_study": "study.loading",
    "pool_analyses": "synthesis.pooling",
    "workers": "runtime",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `smhd --help` does not wait for pandas and numba.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'analysis')}"), name)


def __dir__() -> list[str]:
    # So that help(), completion and the manual see those names too.
    return [*globals(), *__all__]
