"""Matrices and data frames that R saved: abundances, a taxonomy or a sample sheet."""

from pathlib import Path

import pandas as pd
from scipy import sparse

from smhd_adapters.reading import limits
from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.grid import Grid, Layout
from smhd_adapters.reading.layout import read_grid, read_layout
from smhd_adapters.reading.profiles import Profiles
from smhd_adapters.reading.r import RValue, choose, read_r
from smhd_adapters.reading.typed import frame_rows
from smhd_core.errors import InputError


def read_matrix(
    path: Path, chosen: str | None, sheet: pd.DataFrame | None, layout: Layout
) -> Profiles:
    name = path.name
    with limits.readable(name, "an R matrix"):
        tables = _tables(path)
        frames = {key: value for key, value in tables.items() if value.is_frame}
        found = {key: value for key, value in tables.items() if not value.holds_text}
        table = choose(found or frames, chosen, "matrix of numbers", "object", name)
        if table.holds_text:  # a column of IDs, lineages or sample data
            return read_layout(_as_text(table, name), sheet, layout)
        values, rows, columns = table.matrix()
    if not (rows and columns):
        raise InputError(f"The matrix in {name} needs names for its rows and its columns.")
    values = sparse.hstack([sparse.csr_array((len(rows), 1)), values], format="csr")
    cells = TextTable(name, [], ["", *columns], lambda: _as_text(table, name).records())
    grid = Grid(cells, values, {0: list(map(str, rows))}, list(range(1, len(columns) + 1)))
    return read_grid(grid, sheet, layout)


def read_text(path: Path, setting: str) -> TextTable:
    """The one data frame for `metadata`, or the one table with text in it for `taxonomy`."""
    with limits.readable(path.name, "an R table"):
        tables = _tables(path).values()
        found = [t for t in tables if (t.holds_text if setting == "taxonomy" else t.is_frame)]
        if len(found) != 1:
            raise InputError(
                f"{path.name} holds {len(found)} tables that could be the `{setting}`. "
                "Save that one alone, with saveRDS() or write.csv()."
            )
        return _as_text(found[0], path.name)


def _as_text(table: RValue, name: str) -> TextTable:
    """The cells that `write.csv` would make of it."""
    if table.is_frame:
        frame = table.frame()
    else:
        cells, rows, columns = table.matrix()
        frame = pd.DataFrame(
            cells.toarray() if sparse.issparse(cells) else cells, rows or None, columns
        )
    if not isinstance(frame.index, pd.RangeIndex):  # row names of its own
        frame = frame.reset_index(names="")
    header, *body = frame_rows(frame)
    return TextTable(name, [], header, lambda: iter(body))


def _tables(path: Path) -> dict[str, RValue]:
    objects = read_r(path)
    # With outputBootstraps, assignTaxonomy returns its names and their support as a list.
    for name, value in list(objects.items()):
        if value.texts_of("names") == ["tax", "boot"]:
            objects[name] = value.items()["tax"]
    return {name: value for name, value in objects.items() if value.is_table}
