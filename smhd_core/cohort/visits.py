"""The order of a subject's visits."""

import re

import numpy as np
import pandas as pd

from smhd_core.columns.cells import as_labels, as_numbers, fold, is_missing
from smhd_core.columns.dates import readings_in_years
from smhd_core.errors import InputError, listing, unknown
from smhd_core.randomness import fixed_hashes

_NUMBERED = re.compile(r"(\D*?)[ _]?(\d+(?:\.\d+)?)(\D*)")
_FIRST, _LAST = ("baseline", "pre", "before"), ("follow-up", "followup", "post", "after", "final")


def as_times(cells: pd.Series) -> pd.Series:
    """Numbers that sort as the visits do: from numbers, dates, or labels such as `V2` and `V10`."""
    try:
        return as_numbers(cells)
    except InputError:
        labels = as_labels(cells)
    visits = labels.cat.categories
    order = _numbered(visits) or _dates(visits, str(cells.name))
    return pd.Series(np.append(order, np.nan)[labels.cat.codes], cells.index)


def time_of(visit: str, cells: pd.Series, times: pd.Series) -> float:
    """The time of the visit that the user calls `visit`."""
    known = ~is_missing(cells)
    by_name = dict(zip(map(fold, cells[known]), times[known], strict=True))
    if fold(visit) not in by_name:
        raise unknown(f"visit in {str(cells.name)!r} named", visit, as_labels(cells).cat.categories)
    return by_name[fold(visit)]


def later_visits(subject: pd.Series, times: pd.Series, offered: pd.Series, which: str) -> pd.Series:
    """For each sample, the ID of its subject's `next` or `last` offered one, if it is later."""
    visits = pd.DataFrame({"subject": subject, "time": times}).dropna()
    visits = visits.assign(sample=visits.index, tie=fixed_hashes(visits.index))
    visits = visits.sort_values(["time", "tie"])
    ends = visits[offered[visits.index].to_numpy()]
    if which == "last":
        ends = ends[ends["time"] == ends.groupby("subject")["time"].transform("max")]
    joined = pd.merge_asof(
        visits[["subject", "time"]],
        ends,
        on="time",
        by="subject",
        direction="forward",
        allow_exact_matches=False,
    )
    return joined["sample"].set_axis(visits.index).reindex(subject.index)


def _numbered(visits: pd.Index) -> list[float] | None:
    """Labels that differ only in a number, perhaps between a first and a last one in words."""
    order, wordings = [], set()
    for name in map(fold, visits):
        if name in _FIRST + _LAST:
            order.append(-1.0 if name in _FIRST else 1e18)
        elif part := _NUMBERED.fullmatch(name):
            order.append(float(part[2]))
            wordings.add((part[1], part[3].strip().removesuffix("s")))
        else:
            return None
    has_rivals = order.count(-1.0) > 1 or order.count(1e18) > 1
    return None if has_rivals or len(wordings) > 1 else order


def _dates(visits: pd.Index, column: str) -> list[float]:
    readings = {tuple(pd.Series(each).rank(method="dense")) for each in readings_in_years(visits)}
    if len(readings) == 1:
        return list(readings.pop())
    cause = (
        "they sort one way if the day comes first, and another if the month does"
        if readings
        else "they are not all numbers, dates of one form, or labels such as V1 and V2"
    )
    raise InputError(
        f"The visits in {column!r} ({listing(visits, most=4)}) cannot be ordered: {cause}. "
        "Number the visits, or write dates as 2024-03-31."
    )
