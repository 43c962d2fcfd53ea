"""How the two groups' whole communities compare."""

from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Contrast:
    """Welch's t-test of comparison less reference. `t` and `p` are None where nothing varies."""

    mean_reference: float
    mean_comparison: float
    sd_reference: float
    sd_comparison: float
    t: float | None
    p: float | None

    @property
    def summaries(self) -> list[tuple[float, float]]:
        """Each group's mean and SD, from the reference up."""
        return [
            (self.mean_reference, self.sd_reference),
            (self.mean_comparison, self.sd_comparison),
        ]


@dataclass(frozen=True)
class ContrastOfThirds(Contrast):
    """The test is of the highest third of an exposure against the lowest."""

    mean_middle: float
    sd_middle: float

    @property
    def summaries(self) -> list[tuple[float, float]]:
        lowest, highest = super().summaries
        return [lowest, (self.mean_middle, self.sd_middle), highest]


@dataclass(frozen=True)
class Permanova:
    pseudo_f: float
    r2: float
    p: float
    permutations: int


@dataclass(frozen=True, eq=False)
class Ordination:
    """The first two principal coordinates of one dissimilarity, and its PERMANOVA."""

    coordinates: pd.DataFrame  # samples x 2; never published
    eigenvalues: tuple[float, ...]
    explained: tuple[float, ...]  # shares of the total sum of squares
    permanova: Permanova


@dataclass(frozen=True, eq=False)
class Community:
    # Samples x observed, shannon and simpson; for counts also depth and observed_at_equal_depth,
    # which is NaN in shallower samples. Never published.
    alpha: pd.DataFrame
    contrasts: dict[str, Contrast]  # by column of `alpha`
    equal_depth: int | None
    ordinations: dict[str, Ordination]  # bray_curtis and jensen_shannon
    subsample: int | None  # the number of samples behind the ordinations, where it is not all

    def to_dict(self) -> dict[str, Any]:
        return {
            "alpha": {name: vars(contrast).copy() for name, contrast in self.contrasts.items()},
            "equal_depth": self.equal_depth,
            "beta": {
                name: {
                    "eigenvalues": list(ordination.eigenvalues),
                    "explained": list(ordination.explained),
                    **vars(ordination.permanova),
                }
                for name, ordination in self.ordinations.items()
            },
            "subsample": self.subsample,
        }
