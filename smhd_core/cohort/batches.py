"""Whether the groups can be told from the batches that their samples were processed in."""

import re

import pandas as pd

from smhd_core.cohort.groups import Groups
from smhd_core.cohort.participants import Participants
from smhd_core.cohort.proxies import explained
from smhd_core.cohort.remarks import Remarks
from smhd_core.columns.cells import as_labels, fold
from smhd_core.columns.dates import holds_dates
from smhd_core.table import Samples

_MOSTLY = 0.5  # of the variance of group membership
_SMALLEST_BATCH = 4  # samples, on average
_PROCESSING = re.compile(
    r"\b(batch\w*|run|plate|lane|flow ?cell|kit|lote?|pool|extraction|seq(?!uela)\w*|primer"
    r"|platform|instrument|lib(rary|prep)?|lab(oratory)?|cent(er|re)|(study|project)( name| id)?$"
    r"|[a-z]+seq)(s$|id|n[or]|num(ber)?|date)?\b"
)
_SERIAL = re.compile(r"([a-z]{1,3})\W?\d+")


def on_batches(group: pd.Series, batch: pd.Series | None, groups: Groups) -> Remarks:
    if batch is None or batch.nunique() < 2:
        return Remarks()
    group, batch = (each[group != groups.middle] for each in (group, batch))
    in_comparison = pd.Series(groups.in_comparison(group), group.index)
    is_mixed = in_comparison.groupby(batch, observed=True).nunique() > 1
    both = f"{groups.reference} and {groups.comparison}"
    if not is_mixed.any():
        return Remarks.caution(
            "no shared batch",
            f"No batch ({batch.name}) holds samples of both {both}, so group cannot be told "
            "from batch. Their microbiomes may differ by laboratory method alone.",
        )
    if explained(in_comparison, batch) >= _MOSTLY:
        return Remarks.caution(
            "few shared batches",
            f"{both} come mostly from different batches ({batch.name}), so group is hard "
            "to tell from batch. Part of their microbiomes' difference may be laboratory method.",
        )
    return Remarks()


def on_undeclared_batches(
    samples: Samples, people: Participants, groups: Groups, taken: tuple[str | None, ...]
) -> tuple[Remarks, tuple[str, ...]]:
    """The caution that a declared batch gets, for the first column that looks like one, and it."""
    if on_batches(people.group, people.batch, groups).cautions:
        return Remarks(), ()
    sheet = samples.sheet.loc[people.group.index]
    for name in sorted(name for name in sheet if fold(name) not in map(fold, taken)):
        if looks_like_a_batch(sheet[name]):
            remarks = on_batches(people.group, as_labels(sheet[name]), groups)
            if remarks.cautions:
                return remarks, (name,)
    return Remarks(), ()


def looks_like_a_batch(cells: pd.Series) -> bool:
    """Large levels that are dates or serial labels, or are named for a step in the laboratory.

    Where a batch is the group, the profiles cannot tell it from any other trait of the groups.
    """
    levels = cells.dropna().unique()
    if not 1 < len(levels) <= cells.count() / _SMALLEST_BATCH or 2 * cells.count() < len(cells):
        return False
    if names_a_batch(str(cells.name)):
        return True
    if not isinstance(levels[0], str):
        return False
    if all(names_a_batch(str(level)) for level in levels):
        return True
    are_large = len(levels) <= cells.count() / (3 * _SMALLEST_BATCH)
    is_serial = all(_SERIAL.fullmatch(fold(level)) for level in levels)
    return are_large and (is_serial or holds_dates(cells))


def names_a_batch(name: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return bool(_PROCESSING.search(" ".join(words).casefold()))
