"""Drawing people's values so that no one's can be read back.

Outlines, summaries and axis limits depend on the values only through microaggregation: the means
of runs of at least five people. Points are pixels.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from smhd_core.cohort.participants import Participants
from smhd_core.cohort.result import Cohort
from smhd_core.content.numbers import is_few, proportion
from smhd_core.content.wording import group_label
from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.figures.chart import Limits, limits
from smhd_core.figures.palette import INK, Palette, Style

_MOST_POOLS = 400
_RASTER = 0.5  # what lies below this z-order becomes one image, of the whole panel


@dataclass(frozen=True, eq=False)
class Microaggregates:
    """Sorted values, pooled into runs of five or more people. Fewer people leave no pool."""

    means: NDArray[np.float64]
    sizes: NDArray[np.intp]

    @classmethod
    def of(cls, values: pd.Series) -> Self:
        """`values` are indexed by subject, so that one person's visits never fill a pool."""
        known = values.dropna().sort_values(kind="stable")
        edges, people, least = [0], set(), len(known) / _MOST_POOLS
        for end, subject in enumerate(known.index.to_list(), start=1):
            people.add(subject)
            if len(people) >= FEWEST_PUBLISHED and end - edges[-1] >= least:
                edges.append(end)
                people = set()
        edges[-1] = len(known)  # those left over join the last pool
        sizes = np.diff(edges)
        return cls(np.add.reduceat(known.to_numpy(), edges[:-1]) / sizes, sizes)

    @property
    def has_shape(self) -> bool:
        return len(self.means) >= 3 and np.ptp(self.means) > 1e-9 * np.abs(self.means).max()

    def quantiles(self, levels: ArrayLike) -> NDArray[np.float64]:
        centres = (np.cumsum(self.sizes) - self.sizes / 2) / self.sizes.sum()
        return np.interp(np.asarray(levels), centres, self.means)

    def density(self, ends: Limits) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """A Gaussian kernel estimate with Silverman's bandwidth, on a grid between the ends."""
        grid = np.linspace(*ends, 121)
        spread = min(self.means.std(), np.ptp(self.quantiles([0.25, 0.75])) / 1.34 or np.inf)
        bandwidth = max(0.9 * spread * self.sizes.sum() ** -0.2, 1.5 * (grid[1] - grid[0]))
        # Pools in a sparse tail lie far apart, and stand for people spread between them.
        widths = np.maximum(bandwidth, np.gradient(self.means) / 2)
        kernels = np.exp(-0.5 * ((grid[:, None] - self.means) / widths) ** 2)
        kernels /= np.trapezoid(kernels, grid, axis=0)  # nothing is lost past a bound such as 0
        return grid, kernels @ self.sizes / self.sizes.sum()


@dataclass(frozen=True, eq=False)
class Side:
    """One of the two groups. Shape and dashes tell it from the other in grey, too."""

    level: str  # as in the data
    label: str
    colour: str
    marker: str
    dashes: str

    def of(self, values: pd.Series, people: Participants) -> pd.Series:
        """The group's own values, indexed by subject."""
        own = values[values.index.isin(people.group.index[people.group == self.level])]
        return own.astype(float).set_axis(people.subject.loc[own.index].to_list())

    @property
    def dot(self) -> Style:
        return {"color": self.colour, "marker": self.marker, "ms": 4.5, "mew": 0, "ls": ""}

    @property
    def square(self) -> Style:
        return {**self.dot, "marker": "s", "ms": 6}

    @property
    def stroke(self) -> Style:
        return {"color": self.colour, "ls": self.dashes, "lw": 1.4}


Sides = tuple[Side, ...]  # from the reference group to the comparison group


def sides(cohort: Cohort, palette: Palette) -> Sides:
    marks = {cohort.reference: ("o", "-"), cohort.comparison: ("^", "--")}
    return tuple(
        Side(level, group_label(cohort, level), palette[level], *marks.get(level, ("s", ":")))
        for level in cohort.levels
    )


def prevalence(flags: pd.Series) -> tuple[float | None, str]:
    """The share of true flags, and in words; withheld if a few subjects make up either side."""
    some, others = flags.index[flags].nunique(), flags.index[~flags].nunique()
    if is_few(some) or is_few(others):
        return None, proportion(some, some + others)
    return flags.mean(), proportion(int(flags.sum()), len(flags))


def limits_of(*groups: Microaggregates, within: Limits = (-np.inf, np.inf)) -> Limits:
    """Wide enough for the pools and most of those in them, but no wider than is possible."""
    low, high = limits([mean for pooled in groups for mean in pooled.means], margin=0.12)
    return max(low, within[0]), min(high, within[1])


def violin(
    axes: Axes,
    at: float,
    pooled: Microaggregates,
    colour: str,
    half: float = 0.42,
    lying: bool = False,
) -> None:
    """The outline and the interquartile range, where there are enough people for them."""
    if not pooled.has_shape:
        return
    grid, density = pooled.density(axes.get_xlim() if lying else axes.get_ylim())
    # Smoothing would carry a small group's outline far past its people, so it stops near them.
    below, above = np.maximum(np.diff(pooled.means)[[0, -1]] / 2, 0.05 * np.ptp(grid))
    near = (grid > pooled.means[0] - below) & (grid < pooled.means[-1] + above)
    seen = np.flatnonzero(near & (density > 0.01 * density.max()))
    grid, reach = (each[seen[0] : seen[-1] + 1] for each in (grid, half * density / density.max()))
    outline = np.r_[at - reach, at + reach[::-1]], np.r_[grid, grid[::-1]]
    quartiles = [at, at], pooled.quantiles([0.25, 0.75])
    order = -1 if lying else 1
    axes.fill(*outline[::order], fc=(colour, 0.55), ec=colour)
    axes.plot(*quartiles[::order], color=INK, lw=1.8, solid_capstyle="butt")


def points(axes: Axes, x: ArrayLike, y: ArrayLike, side: Side, size: float = 3) -> None:
    """People as pixels. Those beyond the axes are drawn at the edge."""
    inside = [
        np.clip(np.asarray(values), low + 0.012 * (high - low), high - 0.012 * (high - low))
        for values, (low, high) in ((x, axes.get_xlim()), (y, axes.get_ylim()))
    ]
    size, alpha = (size, 0.55) if len(inside[0]) < 1000 else (0.6 * size, 0.3)
    axes.set_facecolor("white")  # or the image would be cropped to the outermost people
    axes.set_rasterization_zorder(_RASTER)
    axes.plot(*inside, **{**side.dot, "ms": size}, alpha=alpha, zorder=0)
