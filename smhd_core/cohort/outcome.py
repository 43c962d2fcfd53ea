"""The outcome: a number, or whether an event happened."""

from dataclasses import dataclass

import pandas as pd

from smhd_core.cohort.codes import refuse_codes
from smhd_core.cohort.groups import find_level
from smhd_core.cohort.inclusion import describe_bounds
from smhd_core.columns.cells import as_labels, as_numbers, as_variable, is_categorical
from smhd_core.errors import InputError, Insufficient, listing
from smhd_core.mediation.outcomes import Binary, Continuous, Outcome
from smhd_core.study.cohort import CohortSettings
from smhd_core.study.rules import Bounds
from smhd_core.table import Samples

# Sources such as American Gut put every column's name in lower case.
_ABBREVIATIONS = {name.lower(): name for name in ("BMI", "CRP", "HDL", "LDL", "HbA1c")}


@dataclass(frozen=True, eq=False)
class OutcomeColumn:
    """The outcome's values, with the kind that every later step is given."""

    kind: Outcome
    measure: pd.Series  # before any threshold; 0 or 1 where the event is a level
    threshold: Bounds | None = None
    is_a_quantity: bool = True  # so that a subject's measures can be averaged

    def values(self, measure: pd.Series) -> pd.Series:
        """Y, for some of the measures or for their averages."""
        return self.threshold.hold(measure).astype(float) if self.threshold else measure


def read_outcome(samples: Samples, ids: pd.Index, settings: CohortSettings) -> OutcomeColumn:
    """Decide the outcome's kind, from the samples that pass the rules."""
    name, event, later = settings.outcome, settings.event, settings.follow_up is not None
    cells = samples.column(name)[ids]
    if isinstance(event, Bounds):
        kind = Binary(describe_bounds(name, event), later=later)
        return OutcomeColumn(kind, refuse_codes(as_numbers(cells)), event)
    if event is not None:
        labels = refuse_codes(as_labels(cells, literal=[event]))
        level = find_level(event, labels)
        happened = (labels == level).astype(float).where(labels.notna())
        return OutcomeColumn(Binary(f"{name} = {level}", later=later), happened, None, False)
    if levels := outcome_levels(cells):
        raise InputError(
            f"The outcome {name!r} is text.",
            f"Name one of its levels as the `event`: {listing(levels, most=20)}.",
        )
    measure = refuse_codes(as_numbers(cells))
    if set(measure.dropna().unique()) == {0, 1}:
        return OutcomeColumn(Binary(f"{name} = 1", later=later), measure, None, False)
    term, unit = _ABBREVIATIONS.get(name, name), settings.unit_among(samples.units)
    return OutcomeColumn(Continuous(term, unit, later), measure)


def outcome_levels(cells: pd.Series) -> tuple[str, ...]:
    """The levels of a categorical outcome. Numbers and free text have none."""
    values = as_variable(cells)
    has_levels = is_categorical(values) and values.nunique() <= max(8, len(cells) / 3)
    return tuple(refuse_codes(values).cat.categories) if has_levels else ()


def refuse_constant(values: pd.Series, outcome: Outcome) -> None:
    if values.nunique() < 2:
        raise Insufficient(outcome.no_variation(values.iloc[0]))
