"""Studies with a planted, known decomposition, on made-up or real profiles."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.mediation.features import log_shares
from smhd_core.mediation.outcomes.planting import clustered_noise
from smhd_core.simulation.outcomes import skewed_noise
from smhd_core.simulation.profiles import Flora


@dataclass(frozen=True, eq=False)
class Population:
    """Pools of log-share profiles that subjects are drawn from."""

    reference: NDArray[np.float64]
    comparison: NDArray[np.float64]

    @classmethod
    def made_up(cls, taxa: int, rng: np.random.Generator, size: int = 3000) -> Self:
        logs = log_shares(Flora.draw(taxa, rng).shares(np.repeat([0, 1], size), rng))
        return cls(logs[:size], logs[size:])

    @property
    def shift(self) -> NDArray[np.float64]:
        return self.comparison.mean(axis=0) - self.reference.mean(axis=0)


@dataclass(frozen=True, eq=False)
class Effects:
    """The outcome model. Each group's slopes sum to zero."""

    slope_reference: NDArray[np.float64]
    slope_comparison: NDArray[np.float64]
    direct: float = 2.0
    noise: tuple[float, float] = (3.0, 4.0)  # SD in the reference and the comparison group

    def mean_outcome(
        self, logs: NDArray[np.float64], in_comparison: NDArray
    ) -> NDArray[np.float64]:
        compared = self.direct + logs @ self.slope_comparison
        return np.where(in_comparison, compared, logs @ self.slope_reference)


@dataclass(frozen=True, eq=False)
class SimulatedStudy:
    abundance: pd.DataFrame
    group: pd.Series  # "reference" or "comparison"
    outcome: pd.Series
    cluster: pd.Series
    odm: float  # the truth, as are the parts
    parts: pd.Series  # MDMj

    @property
    def mdm(self) -> float:
        return float(self.parts.sum())


def confounder(
    score: NDArray[np.float64], microbiome: float, outcome: float, rng: np.random.Generator
) -> tuple[NDArray[np.float64], float]:
    """A variable, and its effect on an outcome whose noise has SD 1, with these two R².

    `score` is a log-contrast of the profiles with SD 1 in the population. The variable explains
    `microbiome` of it, and `outcome` of what the profiles leave of the outcome.
    """
    values = np.sqrt(microbiome) * score + np.sqrt(1 - microbiome) * rng.normal(size=len(score))
    return values, float(np.sqrt(outcome / (1 - outcome) / (1 - microbiome)))


def draw_study(
    population: Population,
    effects: Effects,
    sizes: tuple[int, int],
    rng: np.random.Generator,
    *,
    cluster_size: int = 1,
    likeness: float = 0.7,
) -> SimulatedStudy:
    """Draw `sizes` clusters from the two groups.

    A member has the cluster's own profile with probability `likeness`, and that share of the
    noise's variance is the cluster's too.
    """
    cluster = np.repeat(np.arange(sum(sizes)), cluster_size)
    in_comparison = cluster >= sizes[0]
    pool = np.vstack([population.reference, population.comparison])
    first = np.where(in_comparison, len(population.reference), 0)
    last = np.where(in_comparison, len(pool), len(population.reference))
    own, common = rng.integers(first, last), rng.integers(first, last)[cluster * cluster_size]
    logs = pool[np.where(rng.random(len(cluster)) < likeness, common, own)]

    noise = clustered_noise(cluster, likeness * (cluster_size > 1), partial(skewed_noise, rng=rng))
    spread = np.where(in_comparison, effects.noise[1], effects.noise[0])

    taxa = [f"taxon {number:04}" for number in range(1, pool.shape[1] + 1)]
    means = np.array([population.reference.mean(axis=0), population.comparison.mean(axis=0)])
    return SimulatedStudy(
        abundance=pd.DataFrame(np.exp(logs), columns=taxa),
        group=pd.Series(np.where(in_comparison, "comparison", "reference")),
        outcome=pd.Series(effects.mean_outcome(logs, in_comparison) + spread * noise),
        cluster=pd.Series(cluster),
        odm=float(np.diff(effects.mean_outcome(means, np.array([False, True])))[0]),
        parts=pd.Series(effects.slope_comparison * population.shift, taxa),
    )
