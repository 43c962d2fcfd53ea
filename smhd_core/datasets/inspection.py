"""What a file holds, and how it will be read."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from smhd_core.adapter import Adapter
from smhd_core.datasets.columns import (
    Suggestions,
    how_it_is_read,
    names_sample_data,
    suggest_columns,
)
from smhd_core.datasets.registry import open_files
from smhd_core.errors import InputError, listing
from smhd_core.microbes import only_microbes
from smhd_core.study.cohort import RANKS
from smhd_core.table import Loss, Samples, Table

Content = Literal["abundances", "sample sheet", "taxonomy"]

_USE = {
    "abundances": "Give it as `abundance`, with `adapter: {}`.",
    "sample sheet": "Give it as `metadata`, beside a table of abundances.",
    "taxonomy": "Give it as `taxonomy`, beside a table of abundances.",
}
_LINEAGE_COLUMNS = {"taxon", "taxonomy", "lineage"}
_MANY_NUMERIC_COLUMNS = 20
_MOST_READINGS = 30


@dataclass(frozen=True)
class Inspection:
    """For its owner's eyes: unlike a report, it shows sample IDs."""

    file: str
    adapter: str
    content: Content
    samples: int = 0
    features: int = 0  # of a table that stacks ranks, those of the lowest
    kind: str | None = None
    values: str | None = None
    totals: tuple[float, float, float] | None = None  # a sample's least, median and greatest
    ranks: tuple[str, ...] = ()
    first_samples: tuple[str, ...] = ()
    first_features: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    suggestions: Suggestions | None = None
    readings: Mapping[str, str] = field(default_factory=dict)  # how columns would be read
    losses: tuple[Loss, ...] = ()
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def facts(self) -> dict[str, str]:
        """What was found, in words, by topic."""
        facts = {
            "Samples": _counted(self.samples, self.first_samples),
            "Features": _counted(self.features, self.first_features),
            "Ranks": ", ".join(self.ranks),
            "Values": self.values and self.totals and _values_in_words(self.values, *self.totals),
            "Columns": _counted(len(self.columns), self.columns[:3]),
            **_suggestions_in_words(self.suggestions),
        }
        return {topic: fact for topic, fact in facts.items() if fact}

    def summary(self) -> str:
        holds = f"abundances of {self.kind}" if self.kind else f"a {self.content}"
        lines = [f"{self.file} holds {holds}. {_USE[self.content].format(self.adapter)}", ""]
        lines += [f"{name:<12}{fact}" for name, fact in self.facts().items()]
        lines += (
            ["", *(f"{name}: {how}" for name, how in self.readings.items())]
            if self.readings
            else []
        )
        remarks = [*self.notes, *map(loss_in_words, self.losses)]
        return "\n".join([*lines, "", *remarks]).rstrip()


def inspect_file(
    path: str | Path,
    *,
    metadata: str | Path | None = None,
    taxonomy: str | Path | None = None,
    adapter: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Inspection:
    """Read a file as a study would. `settings` are further ones of the adapter's."""
    files = {"abundance": path, "metadata": metadata, "taxonomy": taxonomy}
    name, reader = open_files({**files, **(settings or {})}, adapter)
    path = Path(path).expanduser()
    try:
        table = only_microbes(reader.read_table(reader.samples()))
    except InputError as fault:
        if metadata is None and (companion := _of_companion(path, name, reader, fault)):
            return companion
        raise
    is_sheet = metadata is None and _is_a_sheet_of_numbers(table)
    return (is_sheet and _of_companion(path, name, reader)) or _of_table(path.name, name, table)


def loss_in_words(loss: Loss) -> str:
    return f"Samples left out as {loss.reason}: {_counted(loss.count, loss.examples[:3])}."


def _of_table(file: str, adapter: str, table: Table) -> Inspection:
    sheet, totals = table.samples.sheet, table.abundance.sum(axis=1)
    found = suggest_columns(table.samples, table) if len(sheet.columns) else None
    least, median, greatest = np.percentile(totals, [0, 50, 100]).tolist()
    return Inspection(
        file,
        adapter,
        "abundances",
        samples=len(sheet),
        features=len(table.taxonomy) - table.remainders,
        kind=table.kind,
        values=_unit(table, greatest),
        totals=(least, median, greatest),
        ranks=tuple(table.taxonomy.columns),
        first_samples=tuple(sheet.index[:3]),
        first_features=tuple(table.taxonomy.index[:3]),
        columns=tuple(sheet.columns),
        suggestions=found,
        readings=_readings(table.samples, found),
        losses=table.samples.losses,
        notes=(*table.notes, *(each.in_words() for each in table.omissions)),
    )


def _readings(samples: Samples, found: Suggestions | None) -> dict[str, str]:
    """Of the columns that could be a group, an outcome or a covariate, the likeliest first."""
    parts = [list(found.groups), found.outcomes, found.covariates] if found else []
    names = dict.fromkeys(name for rank in zip_longest(*parts) for name in rank if name)
    return {name: how_it_is_read(samples, name) for name in list(names)[:_MOST_READINGS]}


def _unit(table: Table, greatest: float) -> str:
    if table.is_counts:
        return "counts"
    if greatest <= 1.01:
        return "fractions"
    return "percentages" if greatest <= 101 and table.kind == "taxa" else "other abundances"


def _is_a_sheet_of_numbers(table: Table) -> bool:
    """A sample sheet without text reads as abundances too."""
    sheet, features = table.samples.sheet, table.taxonomy.index.tolist()
    are_few = len(features) <= sheet.shape[1] and sheet.apply(_is_mostly_numbers).all()
    return bool(are_few) or names_sample_data(features)


def _of_companion(
    path: Path, adapter: str, reader: Adapter, fault: InputError | None = None
) -> Inspection | None:
    """None for what is neither a sheet nor a taxonomy, such as abundances with a bad cell."""
    cells = None
    with suppress(InputError):
        cells = reader.read_companion(path)
    if cells is None or cells.shape[1] < 2:
        return None
    first, names = tuple(map(str, cells.iloc[:3, 0])), cells.columns.str.casefold()
    ranks = tuple(rank for rank in RANKS if rank in names)
    others = cells.iloc[:, 1:].loc[:, ~names[1:].isin([*RANKS, *_LINEAGE_COLUMNS])]
    numeric = sum(_is_mostly_numbers(column) for _, column in others.items())
    if numeric <= 1 and (len(ranks) > 2 or names[1:].isin(_LINEAGE_COLUMNS).any()):
        return Inspection(
            path.name, adapter, "taxonomy", features=len(cells), ranks=ranks, first_features=first
        )
    if numeric > 0.9 * others.shape[1] and not names_sample_data(others.columns.tolist()):
        return None
    may_hold_more = fault is not None and numeric >= _MANY_NUMERIC_COLUMNS
    return Inspection(
        path.name,
        adapter,
        "sample sheet",
        samples=len(cells),
        first_samples=first,
        columns=tuple(cells.columns),
        suggestions=(found := suggest_columns(Samples(cells))),
        readings=_readings(Samples(cells), found),
        notes=(f"If it holds abundances too: {fault}",) if may_hold_more else (),
    )


def _is_mostly_numbers(cells: pd.Series) -> bool:
    return (
        cells.dropna()[:200].astype(str).str.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?").mean() > 0.5
    )


def _counted(count: int, examples: Iterable[str]) -> str:
    shown = listing(name if len(name) <= 40 else f"…{name[-39:]}" for name in examples)
    return f"{count:,}{f', such as {shown}' if shown else ''}" if count else ""


def _values_in_words(values: str, least: float, median: float, greatest: float) -> str:
    low, middle, high = (f"{total:,.{3 * (total < 1000)}f}" for total in (least, median, greatest))
    spread = middle if low == high else f"{low} to {high}, with a median of {middle}"
    return f"{values}; a sample's total is {spread}"


def _suggestions_in_words(suggestions: Suggestions | None) -> dict[str, str]:
    if suggestions is None:
        return {}
    return {
        f"{part.name.capitalize()}?": listing(getattr(suggestions, part.name), most=5)
        for part in fields(suggestions)
    }
