"""From the cells of an abundance table to its samples, features and numbers."""

from dataclasses import replace

import pandas as pd

from smhd_adapters.reading import orientation
from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.columns import FEATURE_ID, LINEAGE, TOTAL, is_annotation
from smhd_adapters.reading.combined import taxon_columns
from smhd_adapters.reading.grid import Grid, Layout, scan_grid
from smhd_adapters.reading.lineage import Lineage, lineages_by_rank, rank_of, split_lineage
from smhd_adapters.reading.profiles import Profiles, make_profiles
from smhd_adapters.reading.settings import Axis
from smhd_adapters.reading.sheet import SAMPLE_ID, read_sheet
from smhd_core.errors import InputError, listing


def read_layout(cells: TextTable, sheet: pd.DataFrame | None, layout: Layout) -> Profiles:
    if cells.header[0].startswith(("# Pathway", "# Gene Family")):
        layout = replace(layout, pathways=True)
    grid = scan_grid(cells, sheet, layout)
    axis, reason = _orient(grid, sheet, layout)
    read = _samples_in_rows if axis == "rows" else _samples_in_columns
    note = f"Samples were read from the table's {axis}, going by {reason}."
    return read(grid, sheet, layout).noting(note)


def _orient(grid: Grid, sheet: pd.DataFrame | None, layout: Layout) -> tuple[Axis, str]:
    if layout.samples_in or layout.first_taxon or layout.last_taxon:
        return layout.samples_in or "rows", "the settings"
    rows, columns = grid.labels[_sample_column(grid, sheet, layout)], grid.names(grid.numeric)
    listed = layout.listed(sheet, [*rows, *columns])
    if axis := orientation.by_sample_ids(listed, rows, columns):
        return axis, "the sample IDs"
    features, labels = grid.labels[_feature_column(grid)], grid.names(grid.label_places())
    if found := orientation.by_evidence(features, columns, labels, grid.values[:, grid.numeric]):
        return found
    if sheet is not None and not listed.isin([*rows, *columns]).any():
        return "columns", "default"  # the join will fail, with examples from both files
    raise orientation.undecided(grid.cells.name)


def _sample_column(grid: Grid, sheet: pd.DataFrame | None, layout: Layout) -> int:
    if sheet is None and layout.id_column:
        return grid.place(layout.id_column)

    def overlap(place: int) -> int:
        return layout.listed(sheet, grid.labels[place]).isin(grid.labels[place]).sum()

    header = grid.cells.header
    places = sorted(grid.label_places(), key=lambda place: not SAMPLE_ID.fullmatch(header[place]))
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
    features, lineages = grid.labels[place], _lineages(grid, place)
    if lineages and rank_of(header[place]):
        features = [";".join(name for _, name in lineage) or "Unassigned" for lineage in lineages]
    listed = layout.listed(sheet, header)
    if wordy := [other for other in grid.labels if other != place and header[other] in listed]:
        raise grid.not_a_number(0, wordy[0], features)
    columns = [column for column in grid.numeric if not TOTAL.fullmatch(header[column])]
    rows, values, notes = grid.abundances(features, columns, layout.empty_as_zero)
    if totals := sorted(set(grid.numeric) - set(columns)):
        notes.append(f"Columns of totals, left out: {listing(grid.names(totals))}.")
    profiles = make_profiles(
        grid.names(columns),
        [features[row] for row in rows],
        values.T,
        lineages and [lineages[row] for row in rows],
        name=grid.cells.name,
        pathways=layout.pathways,
    )
    return profiles.noting(*notes)


def _lineages(grid: Grid, feature_column: int) -> list[Lineage] | None:
    """From a column of lineages, or one for each rank. None leaves it to the features' names."""
    header = grid.cells.header
    for place, column in grid.labels.items():
        if place != feature_column and LINEAGE.fullmatch(header[place]):
            return [split_lineage(cell) for cell in column]
    if any(rank_of(header[place]) for place in grid.labels if place != feature_column):
        rows = zip(*grid.labels.values(), strict=True)
        return lineages_by_rank(grid.names(list(grid.labels)), rows)
    for column in grid.labels.values():  # each row's rank, beside its name
        if sum(bool(rank_of(cell)) for cell in column) > len(column) / 2:
            named = next((p for p in grid.labels if header[p].lower() == "name"), feature_column)
            pairs = zip(map(rank_of, column), grid.labels[named], strict=True)
            return [((rank, name),) if rank else () for rank, name in pairs]
    return None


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
        own = read_sheet(grid.cells, layout.decimal, others).iloc[rows].set_axis(profiles.ids)
        profiles = replace(profiles, sheet=own)
        notes.append(
            f"{len(taxa):,} columns, from {taxa[0][-60:]!r} to {taxa[-1][-60:]!r}, were read as "
            f"abundances, and the other {len(others):,} as sample data."
        )
    return profiles.noting(*notes)
