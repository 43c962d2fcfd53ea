"""From a study that was done to the size of the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite

from smhd_core.analysis.steps import build_cohort, read_dataset
from smhd_core.cache import remember
from smhd_core.cohort.result import Cohort
from smhd_core.entries.expansion import written_out
from smhd_core.errors import InputError, concerning
from smhd_core.robustness.power import PowerCurve, power_curve
from smhd_core.robustness.specification import Specification
from smhd_core.runtime import workers
from smhd_core.study.schema import NO_SIMULATED_GRADIENT, Comparison, Study

MOST_SAMPLES = 200_000
_MULTIPLES = (0.5, 1, 2, 4, 8)
_MOST_BY_DEFAULT = 20_000
_SHARE_OF_THE_GAP = 0.25


@dataclass(frozen=True, eq=False)
class StudyPlan:
    settings: Comparison
    cohort: Cohort
    curve: PowerCurve


def plan_study(
    study: Study, name: str, mdm: float | None = None, totals: Sequence[int] | None = None
) -> StudyPlan:
    """The power to detect `mdm` with each of `totals` samples, taking a comparison as the pilot."""
    if mdm is not None and not (isfinite(mdm) and mdm):
        raise InputError(f"The MDM to detect must be a number other than zero, not {mdm:g}.")
    if totals and max(totals) > MOST_SAMPLES:
        raise InputError(f"Studies of up to {MOST_SAMPLES:,} samples can be simulated.")
    settings, seed = written_out(study, name), study.seed
    if settings.exposure:
        raise InputError(NO_SIMULATED_GRADIENT)
    with concerning(f"Comparison {name!r}"), workers(None):
        cohort = build_cohort(read_dataset(study, settings.dataset), settings, seed)
        if mistake := cohort.outcome.impossible_gap(mdm or 0):
            raise InputError(mistake)
        pilot = Specification(cohort, settings.pseudocount, settings.estimator)
        mdm = mdm or float(f"{_SHARE_OF_THE_GAP * pilot.fit.measures.odm.estimate:.2g}")
        totals = totals or _default_totals(len(pilot.data.y))
        curve = remember(
            power_curve, pilot.data, settings.estimator, mdm, totals, settings.replicates, seed
        )
    return StudyPlan(settings, cohort, curve)


def _default_totals(samples: int) -> list[int]:
    totals = (round(times * samples) for times in _MULTIPLES)
    return [total for total in totals if total <= max(samples, _MOST_BY_DEFAULT)]
