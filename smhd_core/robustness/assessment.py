"""Every check on one comparison."""

from dataclasses import replace

import pandas as pd

from smhd_core.cache import remember
from smhd_core.cohort.assembly import assemble
from smhd_core.cohort.result import Cohort, Enrolment, Plan
from smhd_core.errors import InputError
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.continuous.diagnostics import LinearFit
from smhd_core.progress import during
from smhd_core.robustness.batches import batches
from smhd_core.robustness.choices import choices, other_direction
from smhd_core.robustness.confounding import confounding
from smhd_core.robustness.fit import influence, residual_checks
from smhd_core.robustness.overlap import overlap
from smhd_core.robustness.power import self_check
from smhd_core.robustness.result import Robustness, SelfCheck, Skipped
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
    used = base.measures.estimator.name
    # Whatever the outcome, a linear fit picks whom to leave out. The reruns are exact.
    fit = LinearFit.of(base.data, used)
    model = base.data.outcome.module("diagnostics").linearised(base.data, used)
    apart, score = overlap(base.data)
    compared = base.ids[base.data.in_comparison]
    points = pd.DataFrame({"fitted": model.fitted, "residual": model.residuals}, compared)
    return Robustness(
        confounding=confounding(model, base.measures.mdm),
        choices=choices(base),
        other_direction=other_direction(base),
        batches=batches(base, fit, seed),
        residuals=residual_checks(model),
        influence=influence(base, fit),
        overlap=apart,
        points=points.reindex(base.ids).assign(score=score),
    )
