"""The study behind `smhd demo` and the examples in docstrings."""

from pathlib import Path

from smhd_core.study.loading import load_study
from smhd_core.study.schema import Study


def demo_study() -> Study:
    """Two comparisons of simulated people: "coast-highland" has mediators, "coast-valley" none.

    Examples
    --------
    >>> [each.name for each in demo_study().comparisons]
    ['coast-highland', 'coast-valley']
    """
    return load_study(Path(__file__).with_name("demo.yaml"))
