"""The survey's design, as the sample sheet gives it. Those who are compared are a domain of it."""

from dataclasses import replace

import pandas as pd

from smhd_core.cohort.participants import Participants
from smhd_core.cohort.subjects import subjects_of
from smhd_core.columns.cells import as_labels, as_numbers
from smhd_core.errors import InputError, listing
from smhd_core.mediation.survey import NO_MATCHING, checked_weights, nested, stratum_sizes
from smhd_core.study.cohort import CohortSettings
from smhd_core.table import Samples


def refuse_matching(samples: Samples, settings: CohortSettings) -> None:
    if samples.is_survey and settings.match is not None:
        raise InputError(NO_MATCHING, "Leave out `match`, and name its covariates under `adjust`.")


def weight_requirement(samples: Samples, ids: pd.Index) -> dict[str, pd.Index]:
    """A step of the flow. A weight of zero is how a survey marks those outside a subsample."""
    if samples.weight is None:
        return {}
    weights = as_numbers(samples.column(samples.weight)[ids])
    return {"With a survey weight above zero": ids[weights != 0]}


def with_survey(people: Participants, samples: Samples) -> Participants:
    """With their weights and strata. A stratum's clusters are counted over the whole sheet."""
    ids = people.group.index
    if samples.weight is not None:
        weights = as_numbers(samples.column(samples.weight)[ids])
        _refuse_missing(weights, "weight")
        people = replace(people, weight=checked_weights(weights, f"weight {samples.weight!r}"))
    if samples.stratum is None:
        return people
    stratum, units = as_labels(samples.column(samples.stratum)), subjects_of(samples)
    _refuse_missing(stratum[ids], "stratum")
    if samples.cluster is not None:
        units = as_labels(samples.column(samples.cluster))
        _refuse_missing(units[ids], "cluster")
    known = stratum.notna() & units.notna()
    stratum, units = stratum[known], nested(stratum[known], units[known])
    return replace(
        people,
        cluster=units[ids] if samples.cluster or people.cluster is not None else None,
        stratum=stratum[ids],
        stratum_size=stratum_sizes(stratum, units)[ids],
    )


def _refuse_missing(values: pd.Series, role: str) -> None:
    if values.hasnans:
        raise InputError(
            f"The survey's {role} {str(values.name)!r} is missing for the samples "
            f"{listing(values.index[values.isna()])}.",
            "Fill it in. If they lie outside the survey's sample, leave them out with the rule "
            f"`present: {values.name}` under `include`.",
        )
