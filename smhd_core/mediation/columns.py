"""The columns that come beside a table of abundances, checked and joined to its samples."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from smhd_core.errors import InputError, listing, unknown
from smhd_core.mediation.algebra import Array, Codes, Rows
from smhd_core.study.rules import Bounds


def aligned(name: str, given: Any, index: pd.Index, form: type = pd.Series) -> Any:
    """A series or frame in the order of `index`. Anything without an index is taken as it is."""
    data = form(given)
    if not isinstance(given, pd.Series | pd.DataFrame):
        if len(data) != len(index):
            raise InputError(f"The {name} has {len(data):,} values for {len(index):,} samples.")
        return data.set_axis(index)
    if data.index.equals(index):
        return data
    for ids in (index, data.index):
        if ids.has_duplicates:
            raise InputError(f"These sample IDs occur twice: {listing(ids[ids.duplicated()])}.")
    absent = index[~index.isin(data.index)]
    if len(absent):
        raise InputError(
            f"The index of the {name} lacks the samples {listing(absent, most=3)}; it holds "
            f"{listing(data.index, most=3)}. The table must have samples in rows."
        )
    return data.loc[index]


def complete(name: str, values: pd.Series) -> pd.Series:
    absent = values.index[values.isna() | values.isin([np.inf, -np.inf])]
    if len(absent):
        raise InputError(f"The {name} is missing or infinite for the samples {listing(absent)}.")
    return values


def numbers(name: str, values: pd.Series, advice: str = "") -> pd.Series:
    numbers = pd.to_numeric(values.astype(object), errors="coerce")
    text = values[numbers.isna() & values.notna()]
    if len(text):
        raise InputError(
            f"The {name} must be a number, but is {str(text.iloc[0])!r} in sample "
            f"{str(text.index[0])!r}.{advice}"
        )
    return numbers


def outcome_values(outcome: pd.Series, event: object) -> Array:
    if isinstance(event, Bounds):
        outcome = event.hold(complete("outcome", numbers("outcome", outcome)))
    elif event is not None:
        outcome = outcome == level_named("outcome", event, complete("outcome", outcome).unique())
    advice = " If it has levels, name one as the `event`."
    values = complete("outcome", numbers("outcome", outcome, advice)).to_numpy(float)
    if np.ptp(values) == 0 and event is not None:
        who = "every" if values[0] else "no"
        raise InputError(f"The event holds for {who} sample, so there is no gap.")
    if np.ptp(values) == 0:
        raise InputError(f"The outcome is {values[0]:g} in every sample, so there is no gap.")
    return values


def sides(labels: pd.Series, reference: object) -> tuple[Rows, tuple[str, str]]:
    levels = sorted(labels.unique(), key=str)
    if len(levels) != 2:
        is_number = len(levels) > 2 and pd.api.types.is_numeric_dtype(labels)
        raise InputError(
            f"The group needs two levels, but has {len(levels)}: {listing(levels)}."
            + (" Name one as `comparison`." if len(levels) > 2 else "")
            + (
                " If it is a numeric exposure, give `per`, the step that measures are for."
                if is_number
                else ""
            )
        )
    if reference is None:
        raise InputError(f"Name the reference group. The levels are {listing(levels)}.")
    named = level_named("group", reference, levels)
    other = next(level for level in levels if level != named)
    return (labels == other).to_numpy(bool), (str(named), str(other))


def exposure(values: pd.Series, per: float, reference: object, pair: object) -> Array:
    """In steps of `per`."""
    if isinstance(per, bool) or not isinstance(per, Real) or not 0 < float(per) < np.inf:
        raise InputError(f"`per` must be a number above zero, not {per!r}.")
    if reference is not None or pair is not None:
        raise InputError(
            "`per` makes the second argument a numeric exposure, which has no groups to take a "
            "`reference` from or to `pair`."
        )
    values = complete("exposure", numbers("exposure", values, " For groups, leave out `per`."))
    if values.nunique() < 2:
        raise InputError(f"The exposure is {values.iloc[0]:g} in every sample, so it has no slope.")
    return values.to_numpy(float) / per


def halves(exposure: Array) -> tuple[Rows, tuple[str, str]]:
    """As `sides`. Samples at the median join whichever half is then the smaller."""
    splits = exposure > np.median(exposure), exposure >= np.median(exposure)
    upper = min(splits, key=lambda rows: abs(rows.mean() - 0.5))
    return upper, ("lower half of the exposure", "upper half of the exposure")


def level_named(name: str, given: object, levels: Iterable[object]) -> object:
    for level in levels:
        if level == given or str(level) == str(given):
            return level
    raise unknown(name, given, levels)


def numbered(name: str, labels: pd.Series | None, index: pd.Index, rows: Codes) -> Codes | None:
    if labels is None:
        return None
    codes, levels = pd.factorize(aligned(name, labels, index).iloc[rows])
    alone = codes < 0  # a sample without a label belongs with no other
    codes[alone] = len(levels) + np.arange(alone.sum())
    return codes


def read_depths(depth: pd.Series | None, index: pd.Index) -> Array | None:
    if depth is None:
        return None
    reads = complete("depth", numbers("depth", aligned("depth", depth, index)))
    if len(impossible := index[reads < 1]):
        raise InputError(f"The depth counts reads, but is below 1 for {listing(impossible)}.")
    return reads.to_numpy(float)
