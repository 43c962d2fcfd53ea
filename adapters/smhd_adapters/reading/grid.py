"""An abundance table after one pass: its numbers, and the text of the columns that label rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.columns import is_taxon, label_columns
from smhd_adapters.reading.numbers import Notation, scan
from smhd_adapters.reading.settings import Axis, Mark
from smhd_adapters.reading.sheet import SAMPLE_ID, find_id_column
from smhd_core.errors import InputError, Mend, listing, unknown
from smhd_core.microbes import is_closed


@dataclass(frozen=True)
class Layout:
    """What the study file says about a table. The rest is told from the table itself."""

    samples_in: Axis | None = None
    id_column: str | None = None
    id_suffix: str = ""
    first_taxon: str | None = None
    last_taxon: str | None = None
    decimal: Mark | None = None
    empty_as_zero: bool = False
    pathways: bool = False

    def listed(self, sheet: pd.DataFrame | None, names: Sequence[str]) -> pd.Index:
        """The sheet's IDs as the table would spell them, from the column that best fits `names`."""
        if sheet is None:
            return pd.Index([])
        ids = pd.Index([name.removesuffix(self.id_suffix) for name in names])
        return pd.Index(sheet[find_id_column(sheet, ids, self.id_column)].dropna() + self.id_suffix)


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows and columns are known by their places in `cells`."""

    cells: TextTable
    values: sparse.csr_array
    labels: dict[int, list[str]]
    numeric: list[int]  # the other columns

    def names(self, columns: Sequence[int]) -> list[str]:
        return [self.cells.header[column] for column in columns]

    def place(self, name: str) -> int:
        if name not in self.cells.header:
            raise unknown(f"column in {self.cells.name} named", name, self.cells.header)
        return self.cells.header.index(name)

    def label_places(self) -> list[int]:
        """Without the nameless column of row numbers that R and pandas write before the IDs."""
        places = list(self.labels)
        if places[:2] != [0, 1] or self.cells.header[0]:
            return places
        numbers, ids = self.labels[0], self.labels[1]
        is_counter = all(map(str.isdigit, numbers)) and len(set(ids)) == len(ids)
        return places[1:] if is_counter else places

    def abundances(
        self, names: list[str], columns: list[int], empty_as_zero: bool
    ) -> tuple[np.ndarray, sparse.csr_array, list[str]]:
        """The rows that hold abundances, their values in `columns`, and what was done to them."""
        values = self.values[:, columns]
        row_of = np.repeat(np.arange(len(names), dtype=np.int32), np.diff(values.indptr))
        blanks = np.bincount(row_of[np.isnan(values.data)], minlength=len(names))
        is_kept = blanks < len(columns)
        rows, notes = np.flatnonzero(is_kept), []
        if not is_kept.all():
            notes.append(f"Rows without numbers, left out: {(~is_kept).sum():,}.")
        if blanks[rows].any() and (empty_as_zero or _are_whole_without_blanks(values)):
            notes.append(f"Empty cells read as zero: {blanks[rows].sum():,}.")
            values.data[np.isnan(values.data)] = 0
        if (faults := np.flatnonzero(~np.isfinite(values.data) & is_kept[row_of])).size:
            raise self.not_a_number(row_of[faults[0]], columns[values.indices[faults[0]]], names)
        if not all(names[row] for row in rows) or not all(self.names(columns)):
            raise InputError(
                f"{self.cells.name} has a row or column of numbers without a name. "
                "Name it, or delete it if it holds totals."
            )
        values = values if is_kept.all() else values[rows]
        values.eliminate_zeros()
        return rows, values, notes

    def not_a_number(self, row: int, column: int, names: list[str]) -> InputError:
        cell, header = self.cells.text([column])[row][0], self.cells.header
        place = f"In {self.cells.name}, row {names[row]!r} of column {header[column]!r}"
        if not cell or np.isnan(self.values[row, column]):
            return InputError(
                f"{place} is {repr(cell) if cell else 'empty'}.",
                "Write 0 where a taxon was not seen. A file that was cut short ends like this too.",
            ).mendable(
                "To read such cells as 0, set `empty_as_zero: true`.",
                Mend("Read empty cells as zero", "empty_as_zero", True),
            )
        if len(self.numeric) > 2 and np.isinf(self.values[[row]].data).sum() == len(self.numeric):
            return InputError(
                f"In {self.cells.name}, the row {names[row]!r} holds text, such as {cell[:60]!r}. "
                "If it is sample data, move it above the taxa or to the sample sheet. If it is a "
                "second header, delete it."
            )
        if Notation(".").is_doubtful(cell) or Notation(",").is_doubtful(cell):
            return Notation.doubt(cell, place)
        return InputError(
            f"{place} holds {cell[:60]!r}, which is not a number like the others. Abundances are "
            "counts, percentages or fractions, with one decimal mark and 0 for a taxon not seen."
        )


def _are_whole_without_blanks(values: sparse.csr_array) -> bool:
    """Where every sample's shares add up already, an empty cell can only be zero."""
    filled = values.copy()
    filled.data[~np.isfinite(filled.data)] = 0
    return any(is_closed(sums, 1e-3) and sums.all() for sums in map(filled.sum, (0, 1)))


def scan_grid(cells: TextTable, sheet: pd.DataFrame | None, layout: Layout) -> Grid:
    if not cells.glance:
        raise InputError(f"{cells.name} has a header but no rows below it.")
    labels = _label_columns(cells, sheet, layout)
    others = sorted(set(range(len(cells.header))) - set(labels))
    numeric = [p for p in others if cells.header[p] or any(row[p] for row in cells.glance)]
    if not numeric or not labels:
        raise InputError(
            f"{cells.name} needs a column of names and columns of numbers, but its header is "
            f"{listing(cells.header, most=4)}. Is it the abundance table?"
        )
    written = sorted({row[place] for row in cells.glance for place in numeric})
    notation = Notation.of(written, layout.decimal, cells.name)
    values, text = scan(cells, labels, notation)
    return Grid(cells, values, dict(zip(labels, text, strict=True)), numeric)


def _label_columns(cells: TextTable, sheet: pd.DataFrame | None, layout: Layout) -> list[int]:
    header, labels = cells.header, set(label_columns(cells))
    labels |= {place for place, name in enumerate(header) if name == layout.id_column}
    if not header[0] and sheet is not None and sheet.columns.isin(header[1:2]).any():
        labels.add(1)  # numbered samples, beside the row numbers that R and pandas write
    # IDs may be numbers, so the first column is a label unless something speaks against it.
    has_ids = any(SAMPLE_ID.fullmatch(header[place]) for place in labels)
    is_data = has_ids or is_taxon(header[0]) or header[0] in layout.listed(sheet, header)
    return sorted(labels if header[0] not in ("", "index") and is_data else labels | {0})
