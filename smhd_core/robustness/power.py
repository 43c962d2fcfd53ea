"""Coverage, false alarms and power, from simulated studies like the user's own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import copysign, sqrt
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from smhd_core.errors import InputError
from smhd_core.mediation.algebra import Array, Codes, Rows
from smhd_core.mediation.calibrated.inference import fit_paths
from smhd_core.mediation.calibrated.linear import linearised
from smhd_core.mediation.design import design_effect
from smhd_core.mediation.intervals import Z
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.planting import OutOfReach
from smhd_core.mediation.result import Estimate
from smhd_core.progress import track
from smhd_core.randomness import generator
from smhd_core.robustness.confounding import moved
from smhd_core.robustness.pilot import Pilot
from smhd_core.robustness.result import Rate, SelfCheck, Trial
from smhd_core.runtime import spread
from smhd_core.study.inference import Estimator

POWER = 0.8
_SEARCH = 2.6 * 1.3 ** np.arange(7)  # in standard errors; about 2.8 are needed at the least
_IN_A_TASK = 10
_FEWEST_FITS = 40
_MOST_SHARED = 10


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
    shared: int = 1  # studies that share their profiles and one fit

    def at(self, mdm: float, purpose: str = "planted", cancelling: Array | None = None) -> Trial:
        """Trials of one purpose share their profiles and noise, so power rises smoothly."""
        study = partial(_intervals, self, mdm, purpose, cancelling)
        firsts = range(0, self.replicates, self.shared)
        answers = spread(study, firsts, "Simulated studies", batch=_IN_A_TASK, resume=True)
        refusals = [each for each in answers if isinstance(each, str)]
        if 2 * len(refusals) >= len(answers):
            raise InputError(refusals[0])
        lower, upper, se = np.full((3, self.replicates), np.nan)
        for first, answer in zip(firsts, answers, strict=True):
            for at, each in enumerate([] if isinstance(answer, str) else answer, first):
                lower[at], upper[at], se[at] = each.lower, each.upper, each.se
        ran, fit = ~np.isnan(se), np.arange(self.replicates) // self.shared
        covered = _rate(((lower <= mdm) & (mdm <= upper))[ran], fit[ran])
        power = _rate((lower > 0) & (mdm >= 0) | (upper < 0) & (mdm <= 0), fit)
        return Trial(float(mdm), covered, power, float(np.median(se[ran])), int(np.sum(~ran)))

    def quick(self) -> Self:
        """Several studies to a fit: a whole table takes too long to fit thousands of times."""
        return replace(self, shared=int(np.clip(self.replicates // _FEWEST_FITS, 1, _MOST_SHARED)))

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
        below, mdm_after = (0.0, -Z), self.pilot.outcomes.mdm_after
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
    """An MDM is planted with the sign of the gap. Every study behind a rate is fitted in full."""
    fit = fit_paths(data, estimator)
    pilot = Pilot.of(fit)
    simulation = Simulation(pilot, estimator, replicates, seed)
    no_effect = simulation.at(0, "no effect")
    detectable, tried = simulation.quick().search(copysign(no_effect.se, fit.measures.odm.estimate))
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
    pilot = Pilot.of(fit_paths(data, estimator))
    samples, real_shift = len(data.y), pilot.profiles.real_shift
    simulations = (Simulation(pilot, estimator, replicates, seed, n / samples) for n in totals)
    sizes = tuple(
        _plan(each.quick(), mdm) for each in track(simulations, "Sizes of study", len(totals))
    )
    return PowerCurve(mdm, replicates, samples, real_shift, sizes, pilot.mediators, pilot.error)


def power_error(pilot_error: float) -> float:
    """Half the range of the power at the detectable MDM, as that moves by its error either way."""
    low, high = ndtr((Z + ndtri(POWER)) * np.exp([-pilot_error, pilot_error]) - Z)
    return float(high - low) / 2


def _plan(simulation: Simulation, mdm: float) -> Planned:
    group = simulation.pilot.profiles.data.in_comparison
    reference, comparison = (round(simulation.size * int(rows.sum())) for rows in (~group, group))
    try:
        no_effect, target = simulation.at(0, "no effect"), simulation.at(mdm)
        detectable, _ = simulation.search(copysign(no_effect.se, mdm))
    except InputError as error:
        return Planned(reference, comparison, skipped=error.cause)
    return Planned(reference, comparison, no_effect, target, detectable and abs(detectable))


def _intervals(
    simulation: Simulation, mdm: float, purpose: str, cancelling: Array | None, first: int
) -> list[Estimate] | str:
    """Of the studies that share a fit, or why the analysis refuses them.

    The first is fitted in full. The others have new outcomes, and its weights and width.
    """
    rng = generator(simulation.seed, purpose, first)
    times = min(simulation.shared, simulation.replicates - first)
    try:
        data, outcomes = simulation.pilot.draw(mdm, simulation.size, rng, cancelling, times)
        linear = linearised(fit_paths(data, simulation.estimator))
    except OutOfReach:
        raise
    except InputError as error:
        return error.cause
    found = linear.fit.measures.mdm
    changes = linear.change(outcomes[1:]).tolist() if times > 1 else []
    return [found, *(moved(found, by, linear.risk) for by in changes)]


def _rate(happened: Rows, fit: Codes) -> Rate:
    """The error is read from Wilson's interval, so that a rate of 0 or 1 has one too.

    Studies that share a fit count for less, by their design effect.
    """
    share = float(happened.mean())
    n = len(happened) / design_effect(happened[:, None].astype(float) - share, fit)
    centre = (n * share + Z**2 / 2) / (n + Z**2)
    se = sqrt(n * share * (1 - share) + Z**2 / 4) / (n + Z**2)
    return Rate(share, se, max(round(centre - Z * se, 12), 0.0), min(centre + Z * se, 1.0))
