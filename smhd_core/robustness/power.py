"""Coverage, false alarms and power, from simulated studies like the user's own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import copysign, sqrt

import numpy as np
from scipy.special import ndtr, ndtri

from smhd_core.errors import InputError
from smhd_core.mediation.algebra import Array
from smhd_core.mediation.calibrated import measures
from smhd_core.mediation.intervals import LEVEL
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.planting import OutOfReach
from smhd_core.mediation.result import Estimate
from smhd_core.progress import track
from smhd_core.randomness import generator
from smhd_core.robustness.pilot import Pilot
from smhd_core.robustness.result import Rate, SelfCheck, Trial
from smhd_core.runtime import spread
from smhd_core.study.inference import Estimator

POWER = 0.8
_Z = float(ndtri(1 - LEVEL / 2))
_SEARCH = 2.6 * 1.3 ** np.arange(7)  # in standard errors; about 2.8 are needed at the least
_IN_A_TASK = 50


@dataclass(frozen=True)
class Planned:
    """A study of one size. Its groups keep the proportions of the pilot's."""

    reference: int
    comparison: int
    no_effect: Trial | None = None
    target: Trial | None = None
    detectable: float | None = None
    skipped: str | None = None


@dataclass(frozen=True)
class PowerCurve:
    mdm: float  # the target
    replicates: int
    samples: int  # of the pilot
    real_shift: float
    sizes: tuple[Planned, ...]
    mediators: tuple[str, ...]
    pilot_error: float


@dataclass(frozen=True, eq=False)
class Simulation:
    pilot: Pilot
    estimator: Estimator
    replicates: int
    seed: int
    size: float = 1  # as a multiple of the pilot's

    def at(self, mdm: float, purpose: str = "planted", cancelling: Array | None = None) -> Trial:
        """Trials of one purpose share their profiles and noise, so power rises smoothly."""
        study, numbers = partial(_interval, self, mdm, purpose, cancelling), range(self.replicates)
        answers = spread(study, numbers, "Simulated studies", batch=_IN_A_TASK, resume=True)
        ran = [(each.lower, each.upper, each.se) for each in answers if isinstance(each, Estimate)]
        refusals = [each for each in answers if isinstance(each, str)]
        if len(refusals) >= len(ran):
            raise InputError(refusals[0])
        lower, upper, se = np.array(ran).T
        found = (lower > 0) & (mdm >= 0) | (upper < 0) & (mdm <= 0)
        covered = _rate(np.sum((lower <= mdm) & (mdm <= upper)), len(ran))
        power = _rate(found.sum(), self.replicates)
        return Trial(float(mdm), covered, power, float(np.median(se)), len(refusals))

    def cancelling(self) -> Trial | None:
        """None where no taxa can be made to cancel."""
        slopes = self.pilot.cancelling()
        with suppress(OutOfReach):
            return None if slopes is None else self.at(0, "cancelling", slopes)
        return None

    def search(self, se: float) -> tuple[float | None, float]:
        """The MDM of the sign of `se` that has 80% power, and the largest that was tried.

        It is interpolated on the probit scale, where power is linear.
        """
        below, mdm_after = (0.0, -_Z), self.pilot.outcomes.mdm_after
        with suppress(OutOfReach):
            for move in (se * _SEARCH).tolist():
                power = self.at(mdm_after(move)).excludes_zero.estimate
                probit = ndtri(np.clip(power, 0.5 / self.replicates, 1 - 0.5 / self.replicates))
                if power >= POWER:
                    needed = np.interp(ndtri(POWER), [below[1], probit], [below[0], move])
                    return mdm_after(float(needed)), mdm_after(move)
                below = move, probit
        return (None, mdm_after(below[0])) if below[0] else self.search(se / 2)


def self_check(data: Observations, estimator: Estimator, replicates: int, seed: int) -> SelfCheck:
    """An MDM is planted with the sign of the gap."""
    found = measures(data, estimator=estimator)
    pilot = Pilot.of(data, found.estimator.name)
    simulation = Simulation(pilot, estimator, replicates, seed)
    no_effect = simulation.at(0, "no effect")
    detectable, tried = simulation.search(copysign(no_effect.se, found.odm.estimate))
    return SelfCheck(
        replicates=replicates,
        real_shift=pilot.profiles.real_shift,
        no_effect=no_effect,
        cancelling=simulation.cancelling(),
        planted=simulation.at(detectable or tried, "confirming"),
        detectable=detectable and abs(detectable),
        mediators=pilot.mediators,
        pilot_error=pilot.error,
    )


def power_curve(
    data: Observations,
    estimator: Estimator,
    mdm: float,
    totals: Sequence[int],
    replicates: int,
    seed: int,
) -> PowerCurve:
    """For studies of so many analysed samples, in both groups together."""
    pilot = Pilot.of(data, measures(data, estimator=estimator).estimator.name)
    samples, real_shift = len(data.y), pilot.profiles.real_shift
    simulations = (Simulation(pilot, estimator, replicates, seed, n / samples) for n in totals)
    sizes = tuple(_plan(each, mdm) for each in track(simulations, "Sizes of study", len(totals)))
    return PowerCurve(mdm, replicates, samples, real_shift, sizes, pilot.mediators, pilot.error)


def power_error(pilot_error: float) -> float:
    """Half the range of the power at the detectable MDM, as that moves by its error either way."""
    low, high = ndtr((_Z + ndtri(POWER)) * np.exp([-pilot_error, pilot_error]) - _Z)
    return float(high - low) / 2


def _plan(simulation: Simulation, mdm: float) -> Planned:
    group = simulation.pilot.profiles.data.in_comparison
    reference, comparison = (round(simulation.size * int(rows.sum())) for rows in (~group, group))
    try:
        no_effect, target = simulation.at(0, "no effect"), simulation.at(mdm)
        detectable, _ = simulation.search(copysign(no_effect.se, mdm))
    except InputError as error:
        return Planned(reference, comparison, skipped=str(error))
    return Planned(reference, comparison, no_effect, target, detectable and abs(detectable))


def _interval(
    simulation: Simulation, mdm: float, purpose: str, cancelling: Array | None, number: int
) -> Estimate | str:
    """Or why the analysis refuses the study."""
    rng = generator(simulation.seed, purpose, number)
    data = simulation.pilot.draw(mdm, simulation.size, rng, cancelling)
    try:
        return measures(data, estimator=simulation.estimator).mdm
    except InputError as error:
        return str(error)


def _rate(happened: int, n: int) -> Rate:
    """The error is read from Wilson's interval, so that a rate of 0 or 1 has one too."""
    share = float(happened / n)
    centre = (n * share + _Z**2 / 2) / (n + _Z**2)
    se = sqrt(n * share * (1 - share) + _Z**2 / 4) / (n + _Z**2)
    return Rate(share, se, max(round(centre - _Z * se, 12), 0.0), min(centre + _Z * se, 1.0))
