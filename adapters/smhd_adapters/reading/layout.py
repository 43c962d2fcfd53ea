"""From the cells of an abundance table to its samples, features and numbers."""

import re
from dataclasses import replace

import pandas as pd

from smhd_adapters.reading import orientation
from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.columns import FEATURE_ID, is_annotation
from smhd_adapters.reading.combined import taxon_columns
from smhd_adapters.reading.grid import Grid, Layout, scan_grid
from smhd_adapters.reading.lineage import lineages_in_columns, rank_of
from smhd_adapters.reading.profiles import Profiles, make_profiles
from smhd_adapters.reading.sample_rows import split_sample_rows
from smhd_adapters.reading.settings import Axis
from smhd_adapters.reading.sheet import SAMPLE_ID, read_sheet
from smhd_core.errors import InputError, Mend

_TAXON_ID = re.compile(r"tax(onomy)?_?id", re.IGNORECASE)


def read_layout(cells: TextTable, sheet: pd.DataFrame | None, layout: Layout) -> Profiles:
    if cells.header[0].startswith(("# Pathway", "# Gene Family")):
        layout = replace(layout, pathways=True)
    if "superkingdom" in cells.header:  # Emu leaves what it did not see empty
        layout = replace(layout, empty_as_zero=True)
    cells, above = split_sample_rows(cells, sheet, layout)
    grid = scan_grid(cells, sheet, layout if above is None else replace(layout, id_column=None))
    if above is not None:
        return read_grid(grid, None, replace(layout, samples_in="columns")).with_sample_data(above)
    return read_grid(grid, sheet, layout)


def read_grid(grid: Grid, sheet: pd.DataFrame | None, layout: Layout) -> Profiles:
    axis, reason = _orient(grid, sheet, layout)
    read = _samples_in_rows if axis == "rows" else _samples_in_columns
    note = f"Samples were read from the table's {axis}, going by {reason}."
    return read(grid, sheet, layout).noting(note)


def _orient(grid: Grid, sheet: pd.DataFrame | None, layout: Layout) -> tuple[Axis, str]:
    if layout.samples_in or layout.first_taxon or layout.last_taxon:
        return layout.samples_in or "rows", "its stated layout"
    rows, columns = grid.labels[_sample_column(grid, sheet, layout)], grid.names(grid.numeric)
    listed = layout.listed(sheet, [*rows, *columns])
    if axis := orientation.by_sample_ids(listed, rows, columns):
        return axis, "the sample IDs"
    features, labels = grid.labels[_feature_column(grid)], grid.names(grid.label_places())
    if found := orientation.by_evidence(features, columns, labels, grid.values[:, grid.numeric]):
        return found
    if sheet is not None and not listed.isin([*rows, *columns]).any():
        return "columns", "default"  # the join will fail, with examples from both files
    raise InputError(
        f"Nothing in {grid.cells.name} shows whether its samples are rows or columns."
    ).mendable(
        "Give the sample sheet as `metadata`, or set `samples_in: rows` or `samples_in: columns`.",
        *(Mend(f"Samples are {axis}", "samples_in", axis) for axis in ("rows", "columns")),
    )


def _sample_column(grid: Grid, sheet: pd.DataFrame | None, layout: Layout) -> int:
    if sheet is None and layout.id_column:
        return grid.place(layout.id_column)

    def overlap(place: int) -> int:
        return layout.listed(sheet, grid.labels[place]).isin(grid.labels[place]).sum()

    header = grid.cells.header
    places = sorted(grid.label_places(), key=lambda place: not SAMPLE_ID.fullmatch(header[place]))
    # A column may be called a sample's name and yet name its tube or its person.
    places.sort(key=lambda place: len(set(grid.labels[place])) < 0.9 * len(grid.labels[place]))
    return max(places[:20], key=overlap)


def _feature_column(grid: Grid) -> int:
    def priority(place: int) -> tuple[bool, ...]:
        name = grid.cells.header[place]
        is_constant = len(set(grid.labels[place])) == 1
        is_id = bool(FEATURE_ID.fullmatch(name)) and not is_annotation(name)
        return is_constant, not is_id, place > 0, is_annotation(name)

    return min(grid.label_places(), key=priority)


def _samples_in_columns(grid: Grid, sheet: pd.DataFrame | None, layout: Layout) -> Profiles:
    header, place = grid.cells.header, _feature_column(grid)
    features, described = grid.labels[place], {header[p]: grid.labels[p] for p in grid.labels}
    if not rank_of(header[place]) or sum(bool(rank_of(name)) for name in described) == 1:
        del described[header[place]]  # the features' own names are looked at later
    lineages = lineages_in_columns(described)
    if lineages and rank_of(header[place]):
        features = [";".join(name for _, name in lineage) or "Unassigned" for lineage in lineages]
    elif lineages is None and _TAXON_ID.fullmatch(header[place]):  # taxpasta's 0 is no taxon
        names = zip(features, described.get("name", features), strict=True)
        features = ["unclassified" if taxid == "0" else name or taxid for taxid, name in names]
    listed = layout.listed(sheet, header)
    if wordy := [other for other in grid.labels if other != place and header[other] in listed]:
        raise grid.not_a_number(0, wordy[0], features)
    rows, values, notes = grid.abundances(features, grid.numeric, layout.empty_as_zero)
    profiles = make_profiles(
        grid.names(grid.numeric),
        [features[row] for row in rows],
        values.T,
        lineages and [lineages[row] for row in rows],
        name=grid.cells.name,
        pathways=layout.pathways,
        header=header[place],
    )
    return profiles.noting(*notes)


def _samples_in_rows(grid: Grid, sheet: pd.DataFrame | None, layout: Layout) -> Profiles:
    place = _sample_column(grid, sheet, layout)
    if len(grid.numeric) <= 2 and len(set(grid.labels[place])) <= len(grid.labels[place]) / 2:
        raise InputError(
            f"{grid.cells.name} has several rows for each sample, as a long table does. "
            "Pivot it to one row for each sample and one column for each taxon."
        )
    known = set() if sheet is None else set(sheet.columns)
    ids, columns = grid.labels[place], taxon_columns(grid, place, known, layout)
    if wordy := sorted(grid.labels.keys() & columns):
        raise grid.not_a_number(0, wordy[0], ids)
    rows, values, notes = grid.abundances(ids, columns, layout.empty_as_zero)
    taxa, name = grid.names(columns), grid.cells.name
    kept = [ids[row] for row in rows]
    profiles = make_profiles(kept, taxa, values, name=name, pathways=layout.pathways)
    if others := sorted({*grid.label_places(), *grid.numeric} - {*columns, place}):
        own = read_sheet(grid.cells, layout.decimal, others).iloc[rows].set_axis(kept)
        profiles = profiles.with_sample_data(own)
        notes.append(
            f"{len(taxa):,} columns, from {taxa[0][-60:]!r} to {taxa[-1][-60:]!r}, were read as "
            f"abundances, and the other {len(others):,} as sample data."
        )
    return profiles.noting(*notes)
