"""An adapter's files, parsed once and joined by sample ID."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd

from smhd_adapters.reading import limits
from smhd_adapters.reading.cells import read_cells
from smhd_adapters.reading.files import FileAdapter
from smhd_adapters.reading.profiles import Profiles
from smhd_adapters.reading.r_tables import read_text
from smhd_adapters.reading.settings import Mark, as_paths
from smhd_adapters.reading.sheet import join, read_sheet, side_by_side
from smhd_adapters.reading.signature import R_FILE
from smhd_core.adapter import Adapter
from smhd_core.cache import remember
from smhd_core.table import Samples, Source, refuse_repeats


def parsed(adapter: FileAdapter) -> tuple[Samples, Profiles]:
    """Kept by the files' content, so that every comparison of a study shares one parse."""
    paths = dict.fromkeys(path for _, setting in adapter for path in as_paths(setting))
    for path in paths:
        limits.refuse_large_file(path)
    sources = tuple(map(Source.of, paths))
    return remember(
        _parse, type(adapter), adapter.model_dump(exclude=set(Adapter.model_fields)), sources
    )


def _parse(
    kind: type[FileAdapter], settings: dict, sources: tuple[Source, ...]
) -> tuple[Samples, Profiles]:
    adapter = kind.model_construct(**settings)
    sheets = {
        path: sheet_in(path, adapter.encoding, adapter.metadata_worksheet, adapter.decimal)
        for path in as_paths(adapter.metadata or adapter.abundance)
        if path != adapter.abundance or adapter.metadata_worksheet
    }
    profiles = adapter.read_profiles(next(iter(sheets.values()), None))
    ids = profiles.ids.str.removesuffix(adapter.id_suffix)
    refuse_repeats(ids, "sample ID", adapter.abundance.name)
    own = pd.DataFrame(index=ids) if profiles.sheet is None else profiles.sheet.set_axis(ids)
    losses = profiles.losses
    notes: list[str] = []
    of_sheets: dict[str, tuple[str, ...]] = {}
    if sheets:
        sheet, id_column = next(iter(sheets.values())), adapter.id_column
        if len(sheets) > 1:
            sheet, notes = side_by_side(sheets, ids, id_column)
            sheet, id_column = sheet.reset_index(), str(sheet.index.name)
            holders = Counter(name for each in sheets.values() for name in each)
            of_sheets = {
                path.name: tuple(
                    n for n in each if holders[n] == 1 and n != id_column and n in sheet
                )
                for path, each in sheets.items()
            }
        sheet, unjoined = join(sheet, ids, id_column)
        own = sheet.join(own.drop(columns=sheet.columns, errors="ignore"))
        losses += unjoined
    samples = Samples(
        own, sources=sources, losses=losses, description=adapter.description, sheets=of_sheets
    )
    return samples, replace(profiles, ids=ids, sheet=None, notes=(*profiles.notes, *notes))


def sheet_in(
    path: Path, encoding: str = "utf-8", worksheet: str | None = None, decimal: Mark | None = None
) -> pd.DataFrame:
    is_r = R_FILE.match(limits.head(path))
    return read_sheet(
        read_text(path, "metadata") if is_r else read_cells(path, encoding, worksheet), decimal
    )
