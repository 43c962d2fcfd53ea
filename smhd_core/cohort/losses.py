"""Samples that are lost before any rule is applied, or that no setting asked to leave out."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from smhd_core.cohort.groups import Groups
from smhd_core.cohort.remarks import Remarks
from smhd_core.cohort.result import Step
from smhd_core.columns.cells import fold
from smhd_core.columns.vocabulary import is_near
from smhd_core.errors import counted
from smhd_core.microbes import SAMPLE_DATA, USUAL_SAMPLE_DATA
from smhd_core.table import Samples, Table

_LARGE = 0.1  # of the samples


def first_steps(samples: Samples, joined: Step) -> Iterator[Step]:
    """The flow down to the samples that every file lists. Only then are their groups known."""
    total = joined.total + sum(loss.count for loss in samples.losses)
    label = joined.label
    for loss in samples.losses:
        yield Step(label, total, None, None)
        label, total = f"Without those {loss.reason}", total - loss.count
    yield replace(joined, label=label)


def on_unjoined(samples: Samples) -> Remarks:
    joined = len(samples.sheet)
    large = [loss for loss in samples.losses if loss.count > _LARGE * (joined + loss.count)]
    if not large:
        return Remarks()
    lost = " and ".join(f"{loss.count:,} {loss.reason}" for loss in large)
    return Remarks.caution(
        "unjoined",
        f"The files have {joined:,} samples in common, which leaves out {lost}. If those belong "
        "to the study, check their IDs: the rest may not be typical.",
    )


def on_omissions(table: Table) -> Remarks:
    """Sample data under a name of its own is a judgement, which the reader should check."""
    remarks = Remarks()
    for each in table.omissions:
        if each.reason == SAMPLE_DATA and not all(map(USUAL_SAMPLE_DATA.fullmatch, each.examples)):
            advice = "If one is a taxon, give its name a prefix, such as g__."
            remarks += Remarks.caution("omission", f"{each.in_words()} {advice}")
        else:
            remarks += Remarks.note(each.in_words())
    return remarks


def on_strays(group: pd.Series, groups: Groups) -> Remarks:
    """Samples without a group, or under what may be a misspelling of one."""
    remarks, chosen = Remarks(), (groups.reference, groups.comparison)
    for level, size in group.value_counts(sort=False).items():
        meant = [name for name in chosen if is_near(fold(level), fold(name))]
        if size and meant and level not in chosen:
            remarks += Remarks.caution(
                "misspelt group",
                f"The level {level!r} of {group.name!r} is nearly {meant[0]!r}, but its "
                f"{counted(size, 'sample')} are in neither group. If it is a misspelling, correct "
                "it, or merge the two with `levels` under `columns`.",
            )
    if (blank := int(group.isna().sum())) > _LARGE * len(group):
        remarks += Remarks.caution(
            "missing group",
            f"{group.name!r} is missing for {blank:,} of {len(group):,} samples, which are "
            "therefore in neither group.",
        )
    return remarks
