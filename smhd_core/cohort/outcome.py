"""The outcome: a number, or whether an event happened."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from smhd_core.cohort.codes import refuse_codes
from smhd_core.cohort.groups import find_level
from smhd_core.cohort.inclusion import describe_bounds
from smhd_core.cohort.variables import as_labels, as_numbers, as_variable, is_categorical
from smhd_core.errors import InputError, Insufficient, listing
from smhd_core.mediation import outcomes
from smhd_core.study.cohort import CohortSettings
from smhd_core.study.rules import Bounds

# Sources such as American Gut put every column's name in lower case.
_ABBREVIATIONS = {name.lower(): name for name in ("BMI", "CRP", "HDL", "LDL", "HbA1c")}


class CategoricalOutcome(InputError):
    """The outcome has levels, and none of them is named as the event."""

    def __init__(self, message: str, levels: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.levels = levels


@dataclass(frozen=True, eq=False)
class OutcomeColumn:
    measure: pd.Series  # before any threshold; 0 or 1 where the event is a level
    event: str | None = None  # in words
    threshold: Bounds | None = None

    def values(self, measure: pd.Series) -> pd.Series:
        """Y, for some of the measures or for their averages."""
        return self.threshold.hold(measure).astype(float) if self.threshold else measure

    @property
    def is_a_quantity(self) -> bool:
        return self.event is None or self.threshold is not None


def read_outcome(cells: pd.Series, event: str | Bounds | None) -> OutcomeColumn:
    name = str(cells.name)
    if isinstance(event, Bounds):
        return OutcomeColumn(refuse_codes(as_numbers(cells)), describe_bounds(name, event), event)
    if event is not None:
        labels = refuse_codes(as_labels(cells, literal=[event]))
        level = find_level(event, labels)
        return OutcomeColumn(
            (labels == level).astype(float).where(labels.notna()), f"{name} = {level}"
        )
    measure = refuse_codes(as_variable(cells))
    if is_categorical(measure):
        raise _needs_an_event(cells, tuple(measure.cat.categories))
    is_binary = set(measure.dropna().unique()) == {0, 1}
    return OutcomeColumn(measure, f"{name} = 1" if is_binary else None)


def described(
    settings: CohortSettings, event: str | None, units: Mapping[str, str]
) -> outcomes.Outcome:
    """The outcome's kind, name and unit, which every later step is given."""
    later = settings.follow_up is not None
    if event is not None:
        return outcomes.Binary(event, later=later)
    name = _ABBREVIATIONS.get(settings.outcome, settings.outcome)
    return outcomes.Continuous(name, settings.unit_among(units), later)


def refuse_constant(outcome: pd.Series, event: str | None) -> None:
    if outcome.nunique() > 1:
        return
    if event is None:
        raise Insufficient(f"The outcome {str(outcome.name)!r} never varies, so there is no gap.")
    who = "every" if outcome.iloc[0] else "no"
    raise Insufficient(f"The event “{event}” holds for {who} sample, so there is no gap.")


def _needs_an_event(cells: pd.Series, levels: tuple[str, ...]) -> InputError:
    if len(levels) > max(8, len(cells) / 3):  # free text, or numbers with their units
        as_numbers(cells)
    return CategoricalOutcome(
        f"The outcome {str(cells.name)!r} is text. Name one of its levels as the `event`: "
        f"{listing(levels, most=20)}.",
        levels,
    )
