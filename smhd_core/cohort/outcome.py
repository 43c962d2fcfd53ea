"""The outcome: a number, or whether an event happened."""

from dataclasses import dataclass, replace

import pandas as pd

from smhd_core.cohort.groups import find_level
from smhd_core.cohort.history import read_time_to_event
from smhd_core.cohort.inclusion import describe_bounds
from smhd_core.columns.cells import as_labels, as_numbers, is_categorical
from smhd_core.columns.reading import (
    Reading,
    measured,
    on_its_scale,
    read_cells,
    reading_of,
    transformed,
)
from smhd_core.columns.vocabulary import answers_to_an_event, with_one_yes_and_no, without_refusals
from smhd_core.errors import InputError, Insufficient, listing
from smhd_core.mediation.outcomes import Binary, Continuous, Outcome
from smhd_core.study.cohort import CohortSettings
from smhd_core.study.columns import Column
from smhd_core.study.rules import Bounds, levels_in
from smhd_core.table import Samples

# Sources such as American Gut put every column's name in lower case.
_ABBREVIATIONS = {name.lower(): name for name in ("BMI", "CRP", "HDL", "LDL", "HbA1c")}


@dataclass(frozen=True, eq=False)
class OutcomeColumn:
    """The outcome's values, with the kind that every later step is given."""

    kind: Outcome
    reading: Reading
    measure: pd.Series  # before any threshold; 0 or 1 where the event is a level
    threshold: Bounds | None = None
    is_a_quantity: bool = True  # so that a subject's measures can be averaged
    history: pd.DataFrame | None = None  # of a time to an event; `measure` says if it was seen
    notes: tuple[str, ...] = ()

    def values(self, measure: pd.Series) -> pd.Series:
        """Y, for some of the measures or for their averages."""
        return self.threshold.hold(measure).astype(float) if self.threshold else measure


def read_outcome(samples: Samples, ids: pd.Index, settings: CohortSettings) -> OutcomeColumn:
    """Decide the outcome's kind, from the samples that pass the rules."""
    if settings.status is not None:
        timed, reading, seen, history, note = read_time_to_event(samples, ids, settings)
        return OutcomeColumn(timed, reading, seen, None, False, history, (note,))
    name, event, later = settings.outcome, settings.event, settings.follow_up is not None
    cells, column = samples.column(name)[ids], samples.declared(name)
    label = samples.label(name)
    if isinstance(event, str | tuple):
        labels, chosen = _answers(cells, column, levels_in(event))
        happened = labels.isin(chosen).astype(float).where(labels.notna())
        kind = Binary(f"{label} = {' or '.join(chosen)}", later=later)
        return OutcomeColumn(kind, reading_of(samples, name, labels), happened, None, False)
    if event is None and (levels := outcome_levels(cells, column)) not in ((), ("0", "1")):
        raise InputError(
            f"The outcome {name!r} is no measurement.",
            f"Name one of its levels as the `event`: {listing(levels, most=20)}. If it is a "
            f"number, set `columns: {{{name!r}: {{type: number}}}}` on the dataset.",
        )
    numbers = measured(cells, as_numbers(cells), column)
    if event is not None:
        kind = Binary(describe_bounds(label, event), later=later)
        reading = replace(reading_of(samples, name, numbers), transform=None)
        return OutcomeColumn(kind, reading, numbers, event)
    if levels:
        kind = Binary(f"{label} = 1", later=later)
        return OutcomeColumn(kind, reading_of(samples, name, numbers), numbers, None, False)
    numbers = transformed(numbers, column)
    term, unit = _ABBREVIATIONS.get(label, label), settings.unit_among(samples.units)
    scaled = Continuous(
        on_its_scale(term, column.transform), None if column.transform else unit, later
    )
    return OutcomeColumn(scaled, reading_of(samples, name, numbers), numbers)


def outcome_levels(cells: pd.Series, column: Column) -> tuple[str, ...]:
    """Those of text, or of two whole numbers. Measurements and free text have none."""
    values = read_cells(cells, column)
    if not is_categorical(values):
        distinct = values.dropna().unique()
        has_levels = column.type is None and len(distinct) == 2 and not (distinct % 1).any()
        return tuple(as_labels(values).cat.categories) if has_levels else ()
    if column.type is None:
        values = without_refusals(values)
    return tuple(values.cat.categories) if values.nunique() <= max(8, len(cells) / 3) else ()


def _answers(
    cells: pd.Series, column: Column, event: tuple[str, ...]
) -> tuple[pd.Series, list[str]]:
    """The outcome's levels, of which all but the event's will count as its absence, and those."""
    labels = as_labels(cells, literal=event)
    carriers = [labels.index[labels == find_level(level, labels)][0] for level in event]
    if column.type == "yes/no":
        labels = read_cells(cells, column)
    elif column.type != "category":
        labels = with_one_yes_and_no(labels)
    chosen = list(dict.fromkeys(labels[carriers]))
    if column.type in ("category", "yes/no"):
        return labels, chosen
    labels = answers_to_an_event(without_refusals(labels, chosen), chosen)
    if labels.cat.categories.str.fullmatch(r"-?\d+").all():
        measured(cells, labels.astype(float), column)
    return labels, chosen


def refuse_constant(values: pd.Series, outcome: Outcome) -> None:
    if values.nunique() < 2:
        raise Insufficient(outcome.no_variation(values.iloc[0]))
