"""Measurements like a study's own, with a planted MDM."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smhd_core.mediation.algebra import Array, Codes
from smhd_core.mediation.calibrated.linear import LinearFit
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.planting import Effect, clustered_noise, likeness


@dataclass(frozen=True, eq=False)
class Numbers:
    """Noise is drawn from each group's own residuals."""

    noise: tuple[Array, Array]  # of the reference and the comparison group
    likeness: float  # its correlation within clusters

    @classmethod
    def of(cls, linear: LinearFit) -> Self:
        data = linear.fit.data
        group, noise = data.in_comparison, data.design.residualise(data.y, data.covariates)
        fitted = linear.noise / linear.row_scale
        noise[linear.rows] = fitted - fitted.mean()
        return cls((noise[~group], noise[group]), likeness(noise, data.design.clusters))

    @property
    def spread(self) -> float:
        return float(self.noise[1].std())

    def mdm_after(self, move: float) -> float:
        return move

    def draw(
        self, data: Observations, effect: Effect, mdm: float, rng: np.random.Generator, times: int
    ) -> Array:
        outcomes = np.tile(effect.times(mdm), (times, 1))
        for y in outcomes:
            for rows, pool in zip(
                (~data.in_comparison, data.in_comparison), self.noise, strict=True
            ):
                y[rows] += self._resampled(pool, data.design.clusters[rows], rng)
        return outcomes

    def _resampled(self, pool: Array, cluster: Codes, rng: np.random.Generator) -> Array:
        return clustered_noise(cluster, self.likeness, lambda size: rng.choice(pool, size))


simulator = Numbers.of
