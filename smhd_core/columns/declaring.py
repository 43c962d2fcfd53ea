"""Applies the `columns` setting to a sample sheet, once, so that every later step sees it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from smhd_core.columns.cells import as_labels, as_numbers, fold, is_among, parse_numbers
from smhd_core.columns.extremes import refuse_extremes
from smhd_core.errors import InputError, concerning, listing
from smhd_core.study.columns import Column
from smhd_core.study.rules import Bounds
from smhd_core.table import Samples


def declare(samples: Samples, columns: Mapping[str, Column]) -> Samples:
    """Lay `columns` over the source's own, add new columns, empty codes and name levels.

    What remains in `Samples.columns` describes the cells as they now are, so declaring the
    result again, as a report's bundled data do, changes nothing.
    """
    stated = {name: column for name, column in samples.columns.items() if name in samples.sheet}
    for name, column in columns.items():
        with concerning(f"columns > {name}"):
            name = name if column.from_ else samples.spelling_of(name)
            if column.from_ and name in samples.sheet:
                raise InputError("The sheet has a column of this name.", "Choose another.")
        changes = {setting: value for setting, value in column if value}
        stated[name] = stated.get(name, Column()).model_copy(update=changes)
    if not stated:
        return samples
    samples = replace(samples, sheet=samples.sheet.copy(), units=dict(samples.units), columns={})
    for name, column in sorted(stated.items(), key=lambda each: each[1].from_ is not None):
        with concerning(f"columns > {name}"):
            source = samples.spelling_of(column.from_ or name)
            cells = _without_codes(samples.sheet[source], column.missing)
            is_real = bool(column.extremes or samples.declared(source).extremes)
            levels = list(dict.fromkeys(column.levels.values()))
            if column.cut:
                cells, levels = _bands(cells, column.cut, is_real)
            elif column.levels:
                cells = _renamed(cells, column.levels)
        is_labelled = column.stated_type in ("category", "yes/no")
        samples.sheet[name] = _ordered(cells, levels) if levels and is_labelled else cells
        if unit := column.unit or (not column.cut and samples.units.get(source)):
            samples.units[name] = unit
        done = {"from_": None, "cut": (), "missing": (), "type": column.stated_type}
        named = {level: level for level in levels if is_labelled}
        samples.columns[name] = column.model_copy(update={**done, "levels": named})
    return samples


def _without_codes(cells: pd.Series, missing: tuple[str, ...] | Bounds) -> pd.Series:
    if not missing:
        return cells
    numbers, _ = parse_numbers(cells)
    if isinstance(missing, Bounds):
        return cells.mask(missing.hold(numbers))
    codes = pd.to_numeric(pd.Series(missing), errors="coerce").dropna()
    return cells.mask(is_among(cells, missing) | numbers.isin(codes))


def _bands(cells: pd.Series, cut: tuple[float, ...], is_real: bool) -> tuple[pd.Series, list[str]]:
    numbers = as_numbers(cells)
    if not is_real:
        refuse_extremes(numbers)
    edges = [f"{edge:.12g}" for edge in cut]
    inner = [f"{low} to under {high}" for low, high in pairwise(edges)]
    names = [f"under {edges[0]}", *inner, f"{edges[-1]} or more"]
    return pd.cut(numbers, [-np.inf, *cut, np.inf], right=False, labels=names), names


def _renamed(cells: pd.Series, levels: Mapping[str, str]) -> pd.Series:
    names = {fold(value): name for value, name in levels.items()}
    values = cells.dropna().unique().tolist()
    renames = any(value != name for value, name in levels.items())
    if renames and values and names.keys().isdisjoint(map(fold, values)):
        raise InputError(
            f"It holds none of {listing(levels)}.", f"Its values are {listing(values, most=20)}."
        )
    return cells.astype(object).map({value: names.get(fold(value), value) for value in values})


def _ordered(cells: pd.Series, levels: list[str]) -> pd.Series:
    """The named levels in their order and spelling, and then any others."""
    labels = as_labels(cells.astype(object), literal=levels)
    named = {fold(level): level for level in levels}
    labels = labels.cat.rename_categories(lambda level: named.get(fold(level), level))
    order = dict.fromkeys([*named.values(), *labels.cat.categories])
    return labels.cat.set_categories(list(order), ordered=True)
