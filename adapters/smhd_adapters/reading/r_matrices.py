"""Matrices that R saved: one of abundances, or one of names by rank."""

from pathlib import Path

import pandas as pd
from scipy import sparse

from smhd_adapters.reading import limits, orientation
from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.grid import Layout
from smhd_adapters.reading.layout import read_layout
from smhd_adapters.reading.profiles import Profiles, make_profiles
from smhd_adapters.reading.r import RValue, choose, read_r
from smhd_adapters.reading.r_frames import frame_cells
from smhd_adapters.reading.settings import Axis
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
            return read_layout(frame_cells(table, name), sheet, layout)
        values, rows, columns = table.matrix()
    if not (rows and columns):
        raise InputError(f"The matrix in {name} needs names for its rows and its columns.")
    if _samples_axis(values, rows, columns, sheet, layout, name) == "rows":
        return make_profiles(rows, columns, values, name=name)
    return make_profiles(columns, rows, values.T, name=name)


def read_names(path: Path) -> TextTable:
    with limits.readable(path.name, "an R matrix"):
        found = {key: value for key, value in _tables(path).items() if value.holds_text}
        if len(found) != 1:
            raise InputError(
                f"{path.name} holds {len(found)} matrices of text, so `taxonomy` is unclear. "
                "Save the result of assignTaxonomy() alone, with saveRDS()."
            )
        (table,) = found.values()
        if table.is_frame:
            return frame_cells(table, path.name)
        names, features, ranks = table.matrix()
    ranked = pd.DataFrame(names, features or None).fillna("").reset_index()
    rows = ranked.astype(str).to_numpy().tolist()
    return TextTable(path.name, [], ["", *ranks], lambda: iter(rows))


def _samples_axis(
    values: sparse.csr_array,
    rows: list[str],
    columns: list[str],
    sheet: pd.DataFrame | None,
    layout: Layout,
    name: str,
) -> Axis:
    axis = layout.samples_in
    if axis is None and sheet is not None:
        listed = layout.listed(sheet, [*rows, *columns])
        axis = orientation.by_sample_ids(listed, rows, columns)
    if axis is None and (found := orientation.by_evidence(rows, columns, [], values)):
        axis = found[0]
    if axis is None:
        raise orientation.undecided(name)
    return axis


def _tables(path: Path) -> dict[str, RValue]:
    objects = read_r(path)
    # With outputBootstraps, assignTaxonomy returns its names and their support as a list.
    for name, value in list(objects.items()):
        if value.texts_of("names") == ["tax", "boot"]:
            objects[name] = value.items()["tax"]
    return {name: value for name, value in objects.items() if value.is_table}
