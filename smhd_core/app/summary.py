"""What a form needs to know of a sample sheet: its columns, and their levels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from smhd_core.app.controls import Control, as_options


@dataclass(frozen=True)
class SheetSummary:
    """Without columns it stands for any sheet, so that a form keeps every choice as it is."""

    columns: tuple[str, ...] = ()
    # Samples at each level, of the columns that have few enough.
    levels: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)  # a cell of each column of text
    likely: Mapping[str, Iterable[str]] = field(default_factory=dict)  # columns, by their part
    roles: Mapping[str, str] = field(default_factory=dict)  # as the source itself names them
    presets: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()  # the files that the columns come from
    lent: tuple[str, ...] = ()  # the files of other studies' slopes that lie beside it
    settings: Mapping[str, Any] = field(default_factory=dict)  # filled in by the adapter

    def with_columns(
        self, control: Control, part: str = "", taken: Iterable[object] = ()
    ) -> Control:
        """The control as a choice among columns, with those first that are likely for a part."""
        if not self.columns:
            return control
        control = replace(control, taken=tuple(taken))
        first = [name for name in self.likely.get(part, ()) if name not in control.taken]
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
