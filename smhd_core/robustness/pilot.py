"""Studies like the user's own, with a known MDM."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.blocks import clr
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.continuous.diagnostics import LinearFit
from smhd_core.mediation.outcomes.planting import Effect, Simulator
from smhd_core.robustness.overlap import solve_covariance
from smhd_core.robustness.pilot_profiles import PilotProfiles
from smhd_core.simulation.outcomes import sparse_slope

_CANCELLING = 0.5  # the SD that cancelling taxa add to the outcome, against the noise's
_LIGHTER = 4  # than the estimator's penalty, which leaves some of the taxa's effect as noise


@dataclass(frozen=True, eq=False)
class Pilot:
    profiles: PilotProfiles
    outcomes: Simulator
    error: float  # the SD between such pilots of the standard error they foresee, as a share of it

    @classmethod
    def of(cls, data: Observations, estimator: str) -> Self:
        fit = LinearFit.of(data, estimator)
        profiles, noise = PilotProfiles.of(data, fit.shifts), _noise(fit)
        outcomes = data.outcome.module("simulation").simulator(data, noise)
        return cls(profiles, outcomes, _error(fit, profiles, noise[data.in_comparison]))

    @property
    def mediating(self) -> Array:
        """Slopes on the four taxa that shift most, with slope @ shift = 1."""
        return sparse_slope(self.profiles.shift, 1)

    @property
    def mediators(self) -> tuple[str, ...]:
        return tuple(self.profiles.data.taxa[at] for at in np.flatnonzero(self.mediating))

    def cancelling(self) -> Array | None:
        """Slopes on three taxa whose parts add to zero. Two taxa have no such slopes."""
        shift, group = self.profiles.shift, self.profiles.data.in_comparison
        if len(shift) < 3:
            return None
        acting, slope = np.argsort(shift)[[0, len(shift) // 2, -1]], np.zeros(len(shift))
        slope[acting] = np.cross(np.ones(3), shift[acting])
        spread = np.std(self.profiles.own[group] @ slope)
        return slope * _CANCELLING * self.outcomes.spread / (spread + TINY)

    def draw(
        self, mdm: float, size: float, rng: np.random.Generator, cancelling: Array | None = None
    ) -> Observations:
        """A study `size` times as large."""
        data = self.profiles.draw(size, rng)
        fixed = np.zeros(len(data.logs)) if cancelling is None else data.logs @ cancelling
        effect = Effect(fixed, data.logs @ self.mediating)
        return replace(data, y=self.outcomes.draw(data, effect, mdm, rng))


def _noise(fit: LinearFit) -> Array:
    data, slopes = fit.data, fit.slopes
    lighter = slopes.model.ridge(slopes.fit.prior, slopes.fit.noise / _LIGHTER)
    own = fit.unit * slopes.model.residuals(lighter, slopes.design).values[:, 0]
    noise = data.design.residualise(data.y - data.y.mean(), data.covariates)
    noise[data.in_comparison] = own - own.mean()
    return noise


def _error(fit: LinearFit, profiles: PilotProfiles, noise: Array) -> float:
    """By the delta method: MDM's standard error goes with the noise's SD times √(δ'Σ⁻¹δ)."""
    group, shift = fit.data.in_comparison, clr(profiles.shift[None])[0]
    pattern = solve_covariance(profiles.own[group], shift)
    influence = fit.shifts.influence @ pattern / (shift @ pattern + TINY)
    for sign, values in (1, noise), (-1, profiles.own[group] @ pattern):
        influence[group] += sign * (values**2 - np.mean(values**2)) / (2 * values @ values + TINY)
    return float(np.sqrt(fit.data.design.variance(influence[:, None]).item()))
