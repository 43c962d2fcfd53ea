"""Every check on one comparison."""

from dataclasses import replace

import pandas as pd

from smhd_core.cache import remember
from smhd_core.cohort.assembly import assemble
from smhd_core.cohort.result import Cohort, Enrolment, Plan
from smhd_core.errors import InputError
from smhd_core.mediation.calibrated.linear import linearised
from smhd_core.mediation.observations import Observations
from smhd_core.progress import during
from smhd_core.robustness.batches import batches
from smhd_core.robustness.choices import choices, other_direction
from smhd_core.robustness.confounding import confounding
from smhd_core.robustness.fit import influence, residual_checks
from smhd_core.robustness.overlap import overlap
from smhd_core.robustness.power import self_check
from smhd_core.robustness.result import Rerun, Retested, Robustness, SelfCheck, Skipped
from smhd_core.robustness.specification import Specification
from smhd_core.study.inference import Estimator
from smhd_core.study.schema import Comparison


def with_self_check(
    found: Robustness, cohort: Cohort, settings: Comparison, seed: int
) -> Robustness:
    if not settings.self_check:
        return found
    data = Specification(cohort, settings.pseudocount, settings.estimator).data
    with during("Checking the method on studies like this one"):
        checked = remember(_self_check, data, settings.estimator, settings.replicates, seed)
    return replace(found, self_check=checked)


def _self_check(
    data: Observations, estimator: Estimator, replicates: int, seed: int
) -> SelfCheck | Skipped:
    try:
        return self_check(data, estimator, replicates, seed)
    except InputError as error:
        return Skipped(f"Not checked, as most simulated studies like this one fail. {error.cause}")


def check(
    enrolment: Enrolment, plan: Plan, pseudocount: float | None, estimator: Estimator, seed: int
) -> Robustness:
    base = Specification(assemble(enrolment, plan), pseudocount, estimator)
    linear, (apart, score) = linearised(base.fit), overlap(base.data)
    others, influential = choices(base), influence(base, linear)
    residuals = linear.residuals / base.fit.slopes.model.root
    points = pd.DataFrame({"fitted": linear.fitted, "residual": residuals})
    return Robustness(
        confounding=confounding(linear),
        choices=others,
        other_direction=other_direction(base),
        batches=batches(base, linear, seed),
        residuals=residual_checks(linear),
        influence=influential,
        overlap=None if enrolment.per else apart,
        mediators=tuple(_retested(name, [*others, influential.without]) for name in base.mediators),
        points=points.set_axis(base.ids[linear.rows]).reindex(base.ids).assign(score=score),
    )


def _retested(name: str, reruns: list[Rerun]) -> Retested:
    tested = [each for each in reruns if name in each.calls]
    lost = tuple(f"{each.choice}: {each.label}" for each in tested if not each.calls[name])
    return Retested(name, len(tested), lost)
