"""What a form needs to know of a sample sheet: its columns, and their levels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from smhd_core.app.controls import Choices, Control, as_options
from smhd_core.datasets.columns import Suggestions


@dataclass(frozen=True)
class SheetSummary:
    columns: tuple[str, ...]
    levels: Mapping[str, Mapping[str, int]]  # samples at each level, of columns with few enough
    numbers: frozenset[str]  # the columns that hold no categories
    suggestions: Suggestions
    roles: Mapping[str, str]  # the columns that the source itself names as subject, time...
    presets: tuple[str, ...]
    settings: Mapping[str, Any]  # those that the adapter filled in, such as a release

    def with_columns(
        self,
        control: Control,
        choices: Choices,
        likely: Iterable[str] = (),
        taken: Iterable[object] = (),
    ) -> Control:
        """The control as a choice among columns, the likely ones first."""
        left_out = set(taken)
        first = [name for name in likely if name not in left_out]
        names = dict.fromkeys([*first, *(name for name in self.columns if name not in left_out)])
        # A column that a new file lacks stays chosen, so that it is reported and not just dropped.
        given = choices.get(control.key)
        lost = [
            (name, f"{name} (not in the data)")
            for name in (given if isinstance(given, list | tuple) else [given])
            if isinstance(name, str) and name and name not in self.columns
        ]
        return control.offering((*lost, *as_options(names)), len(lost) + len(first))

    def with_levels(self, control: Control, column: str, taken: object = None) -> Control:
        """The control as a choice among a column's levels, or as text where it has too many."""
        # A level that was chosen for one column must not stand for its namesake in another.
        control = replace(control, key=f"{control.key}@{column}")
        if column not in self.levels:
            return control
        sizes = self.levels[column].items()
        return control.offering(tuple((x, f"{x} ({size:,})") for x, size in sizes if x != taken))
