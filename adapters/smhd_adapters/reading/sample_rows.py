"""Sample data in rows above the taxa, as LEfSe, MetaPhlAn and MicrobiomeAnalyst keep it."""

from dataclasses import replace
from itertools import islice

import pandas as pd

from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.columns import is_annotation, is_taxon, is_text
from smhd_adapters.reading.grid import Layout
from smhd_adapters.reading.sheet import SAMPLE_ID, read_sheet
from smhd_core.taxon_names import looks_like_taxon

_MOST_ROWS = 500


def split_sample_rows(
    cells: TextTable, sheet: pd.DataFrame | None, layout: Layout
) -> tuple[TextTable, pd.DataFrame | None]:
    """The table below any such rows, headed by its sample IDs, and those rows as a sheet."""
    samples = [
        place for place, name in enumerate(cells.header) if place and not is_annotation(name)
    ]
    if len(samples) < 2 or layout.samples_in == "rows" or layout.first_taxon:
        return cells, None

    def is_wordy(row: list[str]) -> bool:
        return is_text([row[place].strip() for place in samples])

    # LEfSe starts with the classes, so the header may be sample data too.
    has_classes = len(set(cells.header)) <= 1 + len(samples) / 2
    if not (has_classes or any(map(is_wordy, cells.glance))):
        return cells, None
    rows = list(islice(cells.rows(), _MOST_ROWS))
    are_taxa = [is_taxon(row[0]) or looks_like_taxon(row[0].strip()) for row in rows]
    last = max((place for place, row in enumerate(rows) if is_wordy(row)), default=-1)
    count = next((place for place in range(last + 1, len(rows)) if are_taxa[place]), 0)
    if not count or sum(are_taxa[:count]) > count / 2 or sum(are_taxa) < (len(rows) - count) / 2:
        return cells, None
    top = [[cell.strip() for cell in row] for row in (cells.header, *rows[:count])]
    unique = [row for row in top if len({row[place] for place in samples}) == len(samples)]
    numbered = ["sample", *(f"sample {place}" for place in range(1, len(cells.header)))]

    def fit(row: list[str]) -> tuple[bool, int, bool]:
        overlap = layout.listed(sheet, row).isin(row).sum()
        return row[0] == layout.id_column, overlap, bool(SAMPLE_ID.fullmatch(row[0]))

    ids = max(unique, key=fit, default=numbered)
    header = [ids[place] if place in samples else name for place, name in enumerate(cells.header)]
    about = [row for row in top if row is not ids]
    turned = [["", *(row[place] for row in about)] for place in samples]
    names = ["", *(row[0].lstrip("#") for row in about)]
    own = read_sheet(TextTable(cells.name, [], names, lambda: iter(turned)), layout.decimal)
    below = replace(
        cells, header=["taxon", *header[1:]], records=lambda: islice(cells.rows(), count, None)
    )
    return below, own.set_axis([ids[place] for place in samples])
