"""Pseudo-values like a study's own, with a planted MDM."""

from dataclasses import dataclass

import numpy as np

from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.calibrated.linear import LinearFit
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.binary.simulation import Events
from smhd_core.mediation.outcomes.planting import Effect


@dataclass(frozen=True, eq=False)
class CensoredEvents(Events):
    """Events, of which as many are lost at once as costs the study's own share of information."""

    followed: tuple[float, float]  # in the reference and the comparison group

    def draw(
        self, data: Observations, effect: Effect, mdm: float, rng: np.random.Generator, times: int
    ) -> Array:
        events, side = super().draw(data, effect, mdm, rng, times), data.in_comparison.astype(int)
        risk, followed = np.array([self.prevalence, self.followed])[:, side]
        return risk + (events - risk) * (rng.random(events.shape) < followed) / followed


def simulator(linear: LinearFit) -> CensoredEvents:
    events, data = Events.of(linear), linear.fit.data
    reference, comparison = (
        min(risk * (1 - risk) / (float(data.design.mean((data.y - risk) ** 2, rows)) + TINY), 1)
        or 1
        for risk, rows in zip(
            events.prevalence, (~data.in_comparison, data.in_comparison), strict=True
        )
    )
    return CensoredEvents(events.prevalence, events.likeness, (reference, comparison))
