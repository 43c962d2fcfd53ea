"""Which estimator a table allows, and the words for it."""

from smhd_core.errors import InputError, counted
from smhd_core.mediation.algebra import Rows
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.result import EstimatorUsed
from smhd_core.study.inference import Estimator

FEWEST_UNITS = 10  # in each group, and one more for each covariate column
UNITS_PER_COEFFICIENT = 2  # from here up, the mean leverage is at most a half
SPARE_UNITS = 5  # beyond its coefficients, for the whole-sample fit to show its own noise
MOST_CELLS = 50_000_000  # samples x taxa

_ASSUMES = {
    "whole": "Any number of {many} may act.",
    "debiased": "The penalty leaves some bias, which the intervals allow for. The allowance is "
    "sized for {many} that explain half of the outcome's variation. A strong effect of a {one} "
    "that barely varies in the comparison group cannot be seen, and may exceed it.",
}


def require_size(data: Observations) -> None:
    """Refuse a table that is too small, or too large, for either estimator."""
    many = data.block.noun.many
    if data.logs.size > MOST_CELLS:
        raise InputError(
            f"The models take at most {MOST_CELLS:,} values, but the table has "
            f"{len(data.logs):,} samples of {len(data.taxa):,} {many}.",
            f"Keep fewer {many}.",
        )
    columns = data.covariates.shape[1]
    least = FEWEST_UNITS + columns
    why = f" ({FEWEST_UNITS}, and one for each covariate column)" if columns else ""
    for name, rows in (data.reference, ~data.in_comparison), (data.comparison, data.in_comparison):
        if (units := data.design.units(rows)) < least:
            raise InputError(
                f"The group {name!r} has {counted(units, data.design.unit(rows))}, too few for a "
                "trustworthy interval.",
                f"Each group needs at least {least}{why}.",
            )


def choose(
    data: Observations, model: OutcomeModel, asked: Estimator, limiting: Rows, which: str = ""
) -> EstimatorUsed:
    """The estimator to use, or an InputError if the one asked for cannot be.

    `limiting` marks the samples whose number limits what can be fitted; `which` describes them.
    """
    one, many = data.block.noun
    if not model.informative:
        raise InputError(
            f"The outcome or the profile does not vary within the group {data.comparison!r}, "
            f"beyond what the covariates fix, so no {one} can be related to the outcome.",
            "Check that the outcome is neither the group itself nor one of the covariates.",
        )

    def used(name: str, reason: str) -> EstimatorUsed:
        assumes = _ASSUMES[name].format(one=one, many=many)
        return EstimatorUsed(name, reason, f"{data.outcome.model} {assumes}")

    coefficients, units = len(data.taxa) + data.covariates.shape[1], data.design.units(limiting)
    has = (
        f"The comparison group has {counted(units, data.design.unit(limiting))}{which} for the "
        f"{coefficients:,} coefficients of its outcome model"
    )
    if asked == "debiased":
        return used("debiased", f"The penalised, debiased estimator was asked for. {has}.")

    least = coefficients + SPARE_UNITS if asked == "whole" else UNITS_PER_COEFFICIENT * coefficients
    if units < least:
        obstacle = f"{has}, and the whole-sample fit needs at least {least:,}."
    elif len(model.least_squares.values) < len(data.taxa) - 1:
        obstacle = (
            f"Some {many} keep a fixed ratio throughout the comparison group (as when two are "
            "absent from it) or follow from the covariates, so the whole-sample fit cannot tell "
            "their slopes apart."
        )
    elif asked == "whole":
        return used("whole", f"The whole-sample fit was asked for. {has}.")
    else:
        enough = f"{has}, at least {UNITS_PER_COEFFICIENT} for each"
        return used("whole", f"{enough}, so {data.outcome.unpenalised}.")

    if asked == "whole":
        raise InputError(obstacle, f"Keep fewer {many}, or set the estimator to 'auto'.")
    return used("debiased", f"{obstacle} The slopes are therefore penalised, then debiased.")
