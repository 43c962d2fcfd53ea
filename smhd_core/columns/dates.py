"""Dates, in the forms that spreadsheets write."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from smhd_core.columns.cells import as_labels, spelling
from smhd_core.errors import InputError, Mend, listing

_DATE = re.compile(
    r"(\d{4}-\d\d-\d\d|\d\d?([/.-])\d\d?\2(\d\d){1,2}|\d\d?[ -][A-Za-z]{3,9}[ -](\d\d){1,2}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})([ T]\d\d?:\d\d.*)?"
)
_DAY_OR_MONTH_FIRST = tuple(
    f"{first}{mark}{second}{mark}{year}{clock}"
    for first, second in (("%d", "%m"), ("%m", "%d"))
    for mark in "/.-"
    for year in ("%Y", "%y")
    for clock in ("", " %H:%M", " %H:%M:%S")
)
_WITH_MONTH_NAMES = ("%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_YEAR = pd.Timedelta(days=365.2425)


def holds_dates(cells: pd.Series) -> bool:
    """Whether most of a column's different values look like dates."""
    if pd.api.types.is_numeric_dtype(cells):
        return False
    values = cells.dropna().unique()
    if not any(_DATE.fullmatch(spelling(value)) for value in values[:50]):
        return False
    return 2 * sum(bool(_DATE.fullmatch(spelling(value))) for value in values) > len(values)


def as_years(cells: pd.Series) -> pd.Series:
    """Dates as decimal years."""
    labels = as_labels(cells)
    readings = set(readings_in_years(labels.cat.categories))
    if len(readings) != 1:
        cause = "the day or the month may come first" if readings else "they are not of one form"
        raise InputError(
            f"The dates in {str(cells.name)!r} cannot be read: {cause}.",
            f"They include {listing(labels.cat.categories, most=4)}. Write them as 2024-03-31.",
        ).mendable(
            f"Or set `columns: {{{str(cells.name)!r}: {{type: category}}}}` on the dataset.",
            Mend("Read them as categories", "type", "category", str(cells.name)),
        )
    years = np.append(readings.pop(), np.nan)[labels.cat.codes]
    return pd.Series(years, cells.index, name=cells.name)


def readings_in_years(texts: pd.Index) -> Iterator[tuple[float, ...]]:
    """The dates under each form that fits them all."""
    for form in ("ISO8601", *_DAY_OR_MONTH_FIRST, *_WITH_MONTH_NAMES):
        if not pd.to_datetime(texts[:1], format=form, errors="coerce", utc=True).hasnans:
            dates = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
            if not dates.hasnans:
                yield tuple(1970 + (dates - pd.Timestamp(0, tz="UTC")) / _YEAR)
