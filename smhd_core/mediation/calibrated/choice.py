"""Whether the data can bear an estimator, and the words for it."""

from smhd_core.errors import InputError, counted
from smhd_core.mediation.algebra import Rows
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel
from smhd_core.mediation.contrast import GroupContrast
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.result import EstimatorUsed
from smhd_core.study.inference import Estimator

FEWEST_UNITS = 10  # in each group, and one more for each covariate column
SPARE_UNITS = 5  # beyond its coefficients, for a fit to show its own noise


def require_size(data: Observations) -> None:
    """Refuse groups that are too small, or that share too few values of the covariates."""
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
        if (places := len(set(data.design.clusters[rows].tolist()))) < FEWEST_UNITS:
            raise InputError(
                f"The group {name!r} lies in {counted(places, 'cluster')} of the survey, too few "
                "for a trustworthy interval.",
                f"Each group needs at least {FEWEST_UNITS}.",
            )
    if (shared := min(data.contrast.effective_sizes)) < SPARE_UNITS:
        if min(GroupContrast.of(data.design).effective_sizes) < SPARE_UNITS:
            raise InputError(
                f"A few survey weights are so large that a group amounts to under {SPARE_UNITS} "
                "people.",
                "Check the largest weights, or trim them.",
            )
        raise InputError(
            "The groups hardly overlap in their covariates: in one of them, the people who have "
            f"a counterpart in the other amount to {shared:.0f}.",
            "Adjust for fewer covariates, or compare groups that are more alike.",
        )


def require_information(data: Observations, model: OutcomeModel) -> None:
    one = data.features.noun.one
    if model.df < SPARE_UNITS:
        raise InputError(
            f"The batches of {data.who_is_modelled} are so small that no {one} can be "
            "related to the outcome within them.",
            "Name a column of fewer, larger batches.",
        )
    if not model.informative:
        raise InputError(
            f"The outcome or the profile does not vary within {data.who_is_modelled}, "
            f"beyond what covariates and batches fix, so no {one} can be related to the outcome.",
            "Check that the outcome is neither the group itself nor one of the covariates.",
        )


def choose(
    data: Observations, model: OutcomeModel, asked: Estimator, limiting: Rows, which: str = ""
) -> EstimatorUsed:
    """The estimator to use, or an InputError if the one asked for cannot be.

    `limiting` marks the samples whose number limits what can be fitted; `which` describes them.
    """
    one, many = data.features.noun
    width, units = model.features.shape[1], data.design.units(limiting)
    coefficients = width + model.others.shape[1] - 1
    who = "sample" if model.rows.all() else "comparison group"
    has = (
        f"The {who} has {counted(units, data.design.unit(limiting))}{which} for the "
        f"{coefficients:,} coefficients of its outcome model"
    )
    if asked != "whole":
        return EstimatorUsed(
            "debiased",
            f"{has}. The slopes are penalised by how much they explain, then debiased.",
            f"{data.outcome.model} The penalty leaves some bias, which the intervals allow for. A "
            f"strong effect of a {one} that barely varies in the {who} cannot be seen, "
            "and may exceed that allowance.",
        )
    advice = f"Keep fewer {many}, or set the estimator to 'auto'."
    if units < (least := coefficients + SPARE_UNITS):
        raise InputError(f"{has}, and the whole-sample fit needs at least {least:,}.", advice)
    if len(model.least_squares.values) < width - 1:
        raise InputError(
            f"Some {many} keep a fixed ratio throughout the {who} (as when two are "
            "absent from it) or follow from the covariates, so the whole-sample fit cannot tell "
            "their slopes apart.",
            advice,
        )
    return EstimatorUsed(
        "whole",
        f"The whole-sample fit was asked for. {has}.",
        f"{data.outcome.model} Any number of {many} may act, but only through their log shares.",
    )
