"""What the kinds of outcome share in order to simulate a known MDM."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from smhd_core.errors import InputError
from smhd_core.mediation.algebra import Array, Codes
from smhd_core.mediation.design import design_effect
from smhd_core.mediation.observations import Observations


class OutOfReach(InputError):
    """No effect of the taxa gives so large an MDM, as where the outcome is bounded."""


@dataclass(frozen=True, eq=False)
class Effect:
    """What the taxa add to the outcome: `fixed`, and a multiple of `mediating`.

    Each holds a value for every sample, measured from the comparison group's mean at equal
    covariates. The first has no shift between the groups, and the second a shift of one.
    """

    fixed: Array
    mediating: Array

    def times(self, multiple: float) -> Array:
        return self.fixed + multiple * self.mediating


class Simulator(Protocol):
    """Draws outcomes like a study's own. Each kind's `simulation.simulator` makes one."""

    @property
    def spread(self) -> float:
        """The noise's standard deviation, on the scale of the slopes."""

    def mdm_after(self, move: float) -> float:
        """An MDM that the outcome allows, and that equals `move` where that is small."""

    def draw(
        self, data: Observations, effect: Effect, mdm: float, rng: np.random.Generator, times: int
    ) -> Array:
        """Times x samples: independent outcomes for the same profiles."""


def likeness(centred: Array, cluster: Codes) -> float:
    """The intraclass correlation, over all columns."""
    pairs = np.sum(np.bincount(cluster) ** 2) - len(cluster)
    if not pairs:
        return 0.0
    effect = design_effect(centred.reshape(len(cluster), -1), cluster)
    return float(min((effect - 1) * len(cluster) / pairs, 1))


def clustered_noise(cluster: Codes, likeness: float, draw: Callable[[int], Array]) -> Array:
    """Noise from `draw`, of whose variance a cluster's members share `likeness`."""
    own = draw(len(cluster))
    if not likeness:
        return own
    return np.sqrt(likeness) * draw(cluster.max() + 1)[cluster] + np.sqrt(1 - likeness) * own
