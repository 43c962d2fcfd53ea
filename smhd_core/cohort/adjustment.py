"""Which covariates enter the two models."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logit

from smhd_core.cohort.participants import Participants
from smhd_core.cohort.propensity import propensity
from smhd_core.cohort.remarks import Remarks
from smhd_core.cohort.result import Enrolment, Plan
from smhd_core.columns.cells import width
from smhd_core.errors import listing

SUMMARY = "propensity score"
_SUBJECTS_PER_COLUMN = 10
_MOST_COLUMNS = 30
_MOST_EXACT_COLUMNS = 10


def adjust(
    enrolment: Enrolment, plan: Plan, people: Participants
) -> tuple[Participants, tuple[str, ...], Remarks]:
    """The models' covariates: those named, then screened ones by ascending p while there is room.

    Without matching, the screened covariates that are left over enter as one propensity score.
    """
    known, room = people.covariates, _room(people)
    names, remarks = _named(enrolment, plan, known, room)
    if plan.adjust is not None and plan.match is not None:
        return people, names, remarks
    screened = [name for name in enrolment.screened if name not in names]
    room -= sum(width(known[name]) for name in names)
    fitting = int((np.cumsum([width(known[name]) for name in screened]) <= room).sum())
    names, surplus = (*names, *screened[:fitting]), screened[fitting:]
    if not surplus:
        return people, names, remarks
    fate = "only matched on" if plan.match else "summarised in one propensity score"
    remarks += Remarks.note(
        f"The models have room for the strongest {fitting} of the {len(screened)} screened "
        f"covariates. The rest were {fate}: {listing(surplus, most=20)}."
    )
    if plan.match is None:
        in_comparison = (people.group == enrolment.comparison).to_numpy()
        score, _ = propensity(known[[*names, *surplus]], in_comparison)
        log_odds = logit(np.clip(score, 1e-12, 1 - 1e-12))
        people = replace(people, covariates=known.assign(**{SUMMARY: log_odds}))
        names += (SUMMARY,)
    return people, names, remarks


def _named(
    enrolment: Enrolment, plan: Plan, known: pd.DataFrame, room: int
) -> tuple[tuple[str, ...], Remarks]:
    asked = enrolment.matched_on if plan.adjust is None else plan.adjust
    exact = plan.match.exact if plan.match and plan.adjust is None else ()
    names, remarks = [], Remarks()
    for name in dict.fromkeys((*asked, enrolment.baseline)):
        if name is None or name not in known:
            continue
        if name in exact and width(known[name]) > max(_MOST_EXACT_COLUMNS, room):
            remarks += Remarks.note(
                f"{name!r} is equal within pairs, and has too many levels to enter the models."
            )
        else:
            names.append(name)
    return tuple(names), remarks


def _room(people: Participants) -> int:
    """The columns that the models can bear, which a small group limits too."""
    sizes = people.subjects().group.value_counts()
    by_smaller_group = (sizes.min() - _SUBJECTS_PER_COLUMN) // 2
    return int(min(sizes.sum() // _SUBJECTS_PER_COLUMN, by_smaller_group, _MOST_COLUMNS))
