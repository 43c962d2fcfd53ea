"""Studies of a binary outcome with a planted, known decomposition."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from benchmarks.simulation.studies import Effects, Population, SimulatedStudy, draw_study
from smhd_core.mediation.outcomes.binary.risks import effective_shifts, secant
from smhd_core.mediation.outcomes.binary.simulation import events, intercept


def draw_events(
    population: Population,
    effects: Effects,
    prevalence: tuple[float, float],
    sizes: tuple[int, int],
    rng: np.random.Generator,
    *,
    cluster_size: int = 1,
    likeness: float = 0.7,
) -> SimulatedStudy:
    """As `draw_study`, with slopes in log odds and the truth in risk differences.

    Each group's intercept gives it its `prevalence`, so only the slopes of `effects` are used.
    """
    slopes = Effects(effects.slope_reference, effects.slope_comparison, direct=0, noise=(0, 0))
    study = draw_study(population, slopes, sizes, rng, cluster_size=cluster_size, likeness=likeness)
    reference = intercept(population.reference @ slopes.slope_reference, prevalence[0])
    comparison = intercept(population.comparison @ slopes.slope_comparison, prevalence[1])
    risk = expit(study.outcome + np.where(study.group == "comparison", comparison, reference))
    happened = events(risk.to_numpy(), study.cluster.to_numpy(), likeness * (cluster_size > 1), rng)
    return replace(
        study,
        outcome=pd.Series(happened),
        odm=prevalence[1] - prevalence[0],
        parts=pd.Series(_parts(population, slopes.slope_comparison, comparison), study.parts.index),
    )


def _parts(population: Population, slopes: NDArray[np.float64], level: float) -> NDArray:
    pools = population.reference, population.comparison
    log_odds = (logit(expit(level + pool @ slopes).mean()) for pool in pools)
    evenly = tuple(np.full(len(pool), 1 / len(pool)) for pool in pools)
    shifts = effective_shifts(pools, evenly, slopes, np.array([level]))
    return secant(*log_odds) * shifts * slopes
