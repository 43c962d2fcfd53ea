"""What a form needs to know of a sample sheet: its columns, and their levels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from smhd_core.app.controls import Control, as_options
from smhd_core.datasets.columns import Suggestions


@dataclass(frozen=True)
class SheetSummary:
    columns: tuple[str, ...]
    levels: Mapping[str, Mapping[str, int]]  # samples at each level, of columns with few enough
    texts: Mapping[str, str]  # an example from each column that holds no numbers
    suggestions: Suggestions
    roles: Mapping[str, str]  # the columns that the source itself names as subject, time...
    presets: tuple[str, ...]
    settings: Mapping[str, Any]  # those that the adapter filled in, such as a release

    def with_columns(
        self, control: Control, likely: Iterable[str] = (), taken: Iterable[object] = ()
    ) -> Control:
        """The control as a choice among columns, the likely ones first."""
        control = replace(control, taken=tuple(taken))
        first = [name for name in likely if name not in control.taken]
        names = dict.fromkeys([*first, *(x for x in self.columns if x not in control.taken)])
        return control.offering(as_options(names), len(first))

    def with_levels(self, control: Control, column: str, taken: object = None) -> Control:
        """The control as a choice among a column's levels, or as text where it has too many."""
        # A level that was chosen for one column must not stand for its namesake in another.
        control = replace(control, key=f"{control.key}@{column}", taken=(taken,))
        if column not in self.levels:
            return control
        sizes = self.levels[column].items()
        return control.offering(tuple((x, f"{x} ({size:,})") for x, size in sizes if x != taken))
