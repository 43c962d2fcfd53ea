"""A column as the models take it: one type, decided once, and an account of that decision."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from smhd_core.columns.cells import (
    MOST_CODES,
    as_labels,
    as_numbers,
    as_variable,
    is_categorical,
    refuse_thousands_points,
)
from smhd_core.columns.dates import as_years, holds_dates
from smhd_core.columns.extremes import refuse_extremes
from smhd_core.columns.vocabulary import (
    is_yes_or_no,
    refuse_numbers_among_words,
    refuse_short_forms,
    with_one_yes_and_no,
)
from smhd_core.errors import FEWEST_PUBLISHED, InputError, listing
from smhd_core.study.columns import Column, ColumnType
from smhd_core.table import Samples

_CELLS_PER_CODE = 5  # on average; with fewer, a few whole values are just a small sample
_MOST_LEVELS_SHOWN = 12


@dataclass(frozen=True)
class Reading:
    """How a column was read. It is published, so it holds no rare level and no extreme value."""

    name: str
    label: str
    type: ColumnType
    answered: int
    missing: int
    levels: tuple[str, ...] = ()
    other_levels: int = 0
    quartiles: tuple[float, ...] = ()  # after any transform; a date's are in years
    transform: str | None = None

    @property
    def term(self) -> str:
        """The label of what is modelled."""
        return on_its_scale(self.label, self.transform)

    @property
    def holds(self) -> str:
        """Its levels or its spread, in words."""
        if self.quartiles:
            low, median, high = (f"{value:,.6g}" for value in self.quartiles)
            if self.type == "date":
                low, median, high = (f"{value:.1f}" for value in self.quartiles)
            scale = f"after {self.transform}, " if self.transform else ""
            return f"{scale}median {median}, quartiles {low} and {high}"
        others = [f"{self.other_levels:,} not shown"] if self.other_levels else []
        return "; ".join([*self.levels, *others])

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "levels": list(self.levels), "quartiles": list(self.quartiles)}

    def in_words(self) -> str:
        holds = f" ({self.holds})" if self.holds else ""
        return f"{self.type}{holds}, {f'{self.missing:,}' if self.missing else 'none'} missing"


def read_covariate(
    samples: Samples, name: str, ids: pd.Index | None = None, is_checked: bool = True
) -> pd.Series:
    """Floats or categories. A few whole values are levels, unless declared a number.

    Raises
    ------
    InputError
        For cells that can be read in two ways, or that stand far from the rest.
    """
    cells, column = _cells(samples, name, ids), samples.declared(name)
    values = read_cells(cells, column)
    if is_categorical(values):
        return values
    if column.type is None and _are_codes(values):
        return as_labels(values)
    return transformed(measured(cells, values, column) if is_checked else values, column)


def read_number(samples: Samples, name: str, ids: pd.Index | None = None) -> pd.Series:
    """A column that has to be a measurement, checked and transformed as a covariate is."""
    cells, column = _cells(samples, name, ids), samples.declared(name)
    values = as_years(cells) if column.type == "date" else as_numbers(cells)
    return transformed(measured(cells, values, column), column)


def read_cells(cells: pd.Series, column: Column) -> pd.Series:
    """Floats or categories, as declared or else as most cells are. Dates become years."""
    if column.type == "number":
        return as_numbers(cells)
    if column.type == "category":
        return as_labels(cells)
    if column.type == "date" or (column.type is None and holds_dates(cells)):
        return as_years(cells)
    if column.type == "yes/no":
        return _yes_or_no(cells)
    try:
        values = as_variable(cells)
    except InputError:
        values = with_one_yes_and_no(as_labels(cells))
        if not is_yes_or_no(values.cat.categories):
            raise
    if is_categorical(values):
        values = with_one_yes_and_no(values)
        refuse_short_forms(values)
        refuse_numbers_among_words(values)
    return values


def measured(cells: pd.Series, numbers: pd.Series, column: Column) -> pd.Series:
    """The numbers, unless they can be read in two ways or some stand far from the rest."""
    if column.type is None:
        refuse_thousands_points(cells, numbers)
    if column.extremes is None:
        refuse_extremes(numbers)
    return numbers


def transformed(numbers: pd.Series, column: Column) -> pd.Series:
    if column.transform is None:
        return numbers
    with np.errstate(all="ignore"):
        values = getattr(np, column.transform)(numbers)
    if len(outside := numbers[numbers.notna() & ~np.isfinite(values)]):
        raise InputError(
            f"The column {str(numbers.name)!r} has values that have no {column.transform}.",
            f"It holds {outside.iloc[0]:g} for sample {str(outside.index[0])!r}. List that value "
            "as `missing`, or use `transform: log1p`, which allows zeros.",
        )
    return values


def on_its_scale(label: str, transform: str | None) -> str:
    if transform is None:
        return label
    return f"log(1 + {label})" if transform == "log1p" else f"{transform}({label})"


def reading_of(samples: Samples, name: str, values: pd.Series) -> Reading:
    """The account of a column that gave these values."""
    column, answers = samples.declared(name), values.dropna()
    known = (name, samples.label(name))
    counts = (len(answers), len(values) - len(answers))
    distinct = answers.unique()
    is_binary = column.type != "number" and len(distinct) == 2 and is_yes_or_no(distinct)
    if is_categorical(values) or is_binary:
        sizes = (answers if is_categorical(values) else as_labels(answers)).value_counts(sort=False)
        common = sizes.index[sizes >= FEWEST_PUBLISHED][:_MOST_LEVELS_SHOWN]
        kind: ColumnType = "yes/no" if is_binary else "category"
        return Reading(*known, kind, *counts, tuple(common), len(distinct) - len(common))
    is_date = column.type == "date" or holds_dates(samples.column(name)[answers.index])
    quartiles: tuple[float, ...] = ()
    if len(answers) >= 4 * FEWEST_PUBLISHED:
        digits = 5 if is_date else 3
        quartiles = tuple(
            float(f"{each:.{digits}g}") for each in answers.quantile([0.25, 0.5, 0.75])
        )
    kind = "date" if is_date else "number"
    return Reading(*known, kind, *counts, quartiles=quartiles, transform=column.transform)


def _cells(samples: Samples, name: str, ids: pd.Index | None) -> pd.Series:
    return samples.column(name) if ids is None else samples.column(name)[ids]


def _are_codes(numbers: pd.Series) -> bool:
    """0 and 1 are left as they are: as levels they would give the same model."""
    distinct = numbers.dropna().unique()
    are_few = 1 < len(distinct) <= min(MOST_CODES, numbers.count() / _CELLS_PER_CODE)
    return bool(are_few and (distinct % 1 == 0).all() and set(distinct) != {0, 1})


def _yes_or_no(cells: pd.Series) -> pd.Series:
    labels = with_one_yes_and_no(as_labels(cells))
    if labels.nunique() > 2:
        raise InputError(
            f"The column {str(cells.name)!r} is declared yes/no, but has more than two levels.",
            f"They are {listing(labels.cat.categories)}. List those that are no answer as "
            "`missing`, or merge them with `levels`.",
        )
    return labels
