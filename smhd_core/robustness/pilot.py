"""Studies like the user's own, with a known MDM.

Slopes of equal size lie on the two taxa that rise most and the two that fall most. False alarms are
measured with no slopes, and with three that cancel. Outcomes keep each group's residuals or
prevalence, and their correlation within clusters. A study with too few events finds nothing.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smhd_core.mediation.algebra import TINY, Array, Codes
from smhd_core.mediation.calibrated.fit import Fit
from smhd_core.mediation.calibrated.linear import LinearFit, linearised
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.planting import Effect, Simulator
from smhd_core.robustness.overlap import solve_covariance
from smhd_core.robustness.pilot_profiles import PilotProfiles
from smhd_core.simulation.outcomes import sparse_slope

_CANCELLING = 0.5  # the SD that cancelling taxa add to the outcome, against the noise's


@dataclass(frozen=True, eq=False)
class Pilot:
    """Outcomes follow the log shares of a few named taxa. All else is there to be fitted."""

    profiles: PilotProfiles
    outcomes: Simulator
    error: float  # the SD between such pilots of the standard error they foresee, as a share of it

    @classmethod
    def of(cls, fit: Fit) -> Self:
        linear, profiles = linearised(fit), PilotProfiles.of(fit.data)
        outcomes = fit.data.outcome.module("simulation").simulator(linear)
        return cls(profiles, outcomes, _error(linear, profiles))

    @property
    def mediating(self) -> Array:
        """Slopes on the four taxa that shift most, with slope @ shift = 1."""
        slope = np.zeros(len(self.profiles.shift))
        slope[self._columns] = sparse_slope(self.profiles.shift[self._columns], 1)
        return slope

    @property
    def mediators(self) -> tuple[str, ...]:
        data = self.profiles.data
        return tuple(data.parts[at] for at in data.features.part[self.mediating != 0])

    def cancelling(self) -> Array | None:
        """Slopes on three taxa whose parts add to zero. Two taxa have no such slopes."""
        shift, group, taxa = self.profiles.shift, self.profiles.data.in_comparison, self._columns
        if len(taxa) < 3:
            return None
        acting, slope = taxa[np.argsort(shift[taxa])[[0, len(taxa) // 2, -1]]], np.zeros(len(shift))
        slope[acting] = np.cross(np.ones(3), shift[acting])
        spread = np.std(self.profiles.own[group] @ slope)
        return slope * _CANCELLING * self.outcomes.spread / (spread + TINY)

    def draw(
        self,
        mdm: float,
        size: float,
        rng: np.random.Generator,
        cancelling: Array | None = None,
        times: int = 1,
    ) -> tuple[Observations, Array]:
        """A study `size` times as large, and `times` outcomes for it. The first is its own."""
        data = self.profiles.draw(size, rng)
        values = data.features.values
        fixed = np.zeros(len(values)) if cancelling is None else values @ cancelling
        outcomes = self.outcomes.draw(data, Effect(fixed, values @ self.mediating), mdm, rng, times)
        return replace(data, y=outcomes[0]), outcomes

    @property
    def _columns(self) -> Codes:
        """The named taxa's log shares. A lone taxon is set against all the others."""
        features = self.profiles.data.features
        named = features.leading[features.of_kind("taxon")]
        return named if len(named) > 1 else features.leading[:2]


def _error(linear: LinearFit, profiles: PilotProfiles) -> float:
    """By the delta method: MDM's standard error goes with the noise's SD times √(δ'Σ⁻¹δ)."""
    rows, shift = linear.rows, profiles.shift
    pattern = solve_covariance(profiles.own[rows], shift)
    influence = profiles.shifts.influence @ pattern / (shift @ pattern + TINY)
    for sign, values in (1, linear.noise), (-1, profiles.own[rows] @ pattern):
        influence[rows] += sign * (values**2 - np.mean(values**2)) / (2 * values @ values + TINY)
    return float(np.sqrt(profiles.data.design.variance(influence[:, None]).item()))
