"""Which estimator a table allows, and the words for it."""

from smhd_core.errors import InputError
from smhd_core.mediation.calibrated.outcome import OutcomeModel
from smhd_core.mediation.calibrated.sampling import Rows, Sampling
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.result import EstimatorUsed
from smhd_core.study.inference import Estimator

FEWEST_UNITS = 10  # in each group, and one more for each covariate column
UNITS_PER_COEFFICIENT = 2  # from here up, the mean leverage is at most a half
SPARE_UNITS = 5  # beyond its coefficients, for the whole-sample fit to show its own noise
FEWEST_EVENTS = 5  # units of the comparison group with the event, and as many without
MOST_CELLS = 50_000_000  # samples x taxa

_MODEL = (
    "The outcome is linear in the log shares, and any covariates act linearly and alike in both "
    "groups. The noise need not be normal or equal."
)
_BINARY_MODEL = (
    "The log odds of the event are linear in the log shares and any covariates, and covariates "
    "move the log shares linearly and alike in both groups."
)
_ASSUMES = {
    "whole": "Any number of taxa may act.",
    "debiased": "The penalty leaves some bias, which the intervals allow for. The allowance is "
    "sized for taxa that explain half of the outcome's variation. A strong effect of a taxon "
    "that barely varies in the comparison group cannot be seen, and may exceed it.",
}


def require_size(data: Observations, sampling: Sampling) -> None:
    """Refuse a table that is too small, or too large, for either estimator."""
    if data.logs.size > MOST_CELLS:
        raise InputError(
            f"The models take at most {MOST_CELLS:,} values, but the table has "
            f"{len(data.logs):,} samples of {len(data.taxa):,} taxa. Keep fewer taxa."
        )
    columns = data.covariates.shape[1]
    least = FEWEST_UNITS + columns
    why = f" ({FEWEST_UNITS}, and one for each covariate column)" if columns else ""
    for name, rows in (data.reference, ~data.in_comparison), (data.comparison, data.in_comparison):
        if sampling.units(rows) < least:
            raise InputError(
                f"The group {name!r} has {_counted(sampling, rows)}, too few for a trustworthy "
                f"interval. Each group needs at least {least}{why}."
            )
    telling, which = _telling(data, sampling)
    if sampling.units(telling) < FEWEST_EVENTS:
        raise InputError(
            f"The group {data.comparison!r} has fewer than {FEWEST_EVENTS} "
            f"{_unit(sampling, data.in_comparison)}s{which}, too few to relate any taxon to it. "
            f"The comparison group needs {FEWEST_EVENTS} with the event and {FEWEST_EVENTS} "
            "without. Make it the reference group, which needs none, or choose another event."
        )


def choose(
    data: Observations, model: OutcomeModel, sampling: Sampling, asked: Estimator
) -> EstimatorUsed:
    """The estimator to use, or an InputError if the one asked for cannot be."""
    if not model.informative:
        raise InputError(
            f"The outcome or the profile does not vary within the group {data.comparison!r}, "
            "beyond what the covariates fix, so no taxon can be related to the outcome. Check "
            "that the outcome is neither the group itself nor one of the covariates."
        )
    coefficients = len(data.taxa) + data.covariates.shape[1]
    telling, which = _telling(data, sampling)
    has = (
        f"The comparison group has {_counted(sampling, telling)}{which} for the "
        f"{coefficients:,} coefficients of its outcome model"
    )
    if asked == "debiased":
        return _used(data, "debiased", f"The penalised, debiased estimator was asked for. {has}.")

    least = coefficients + SPARE_UNITS if asked == "whole" else UNITS_PER_COEFFICIENT * coefficients
    if sampling.units(telling) < least:
        obstacle = f"{has}, and the whole-sample fit needs at least {least:,}."
    elif len(model.least_squares.values) < len(data.taxa) - 1:
        obstacle = (
            "Some taxa keep a fixed ratio throughout the comparison group (as when two are "
            "absent from it) or follow from the covariates, so the whole-sample fit cannot tell "
            "their slopes apart."
        )
    elif asked == "whole":
        return _used(data, "whole", f"The whole-sample fit was asked for. {has}.")
    else:
        enough = f"{has}, at least {UNITS_PER_COEFFICIENT} for each"
        how = (
            "the fit ends with a step that has no"
            if data.binary
            else "the whole sample is fitted without a"
        )
        return _used(data, "whole", f"{enough}, so {how} penalty.")

    if asked == "whole":
        raise InputError(f"{obstacle} Keep fewer taxa, or set the estimator to 'auto'.")
    return _used(data, "debiased", f"{obstacle} The slopes are therefore penalised, then debiased.")


def _counted(sampling: Sampling, rows: Rows) -> str:
    units = sampling.units(rows)
    return f"{units:,} {_unit(sampling, rows)}{'s' * (units != 1)}"


def _unit(sampling: Sampling, rows: Rows) -> str:
    return "subject" if sampling.units(rows) == rows.sum() else "independent cluster"


def _telling(data: Observations, sampling: Sampling) -> tuple[Rows, str]:
    """The rows that limit what can be fitted: for a binary outcome, those with its rarer value."""
    rows = data.in_comparison
    if not data.binary:
        return rows, ""
    sides = [
        (rows & (data.y == 1), " with the event"),
        (rows & (data.y == 0), " without the event"),
    ]
    return min(sides, key=lambda side: sampling.units(side[0]))


def _used(data: Observations, name: str, reason: str) -> EstimatorUsed:
    return EstimatorUsed(
        name, reason, f"{_BINARY_MODEL if data.binary else _MODEL} {_ASSUMES[name]}"
    )
