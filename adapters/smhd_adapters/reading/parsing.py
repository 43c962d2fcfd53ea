"""An adapter's files, parsed once and joined by sample ID."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from smhd_adapters.reading import limits
from smhd_adapters.reading.cells import read_cells
from smhd_adapters.reading.files import FileAdapter
from smhd_adapters.reading.profiles import Profiles
from smhd_adapters.reading.r_frames import read_frame
from smhd_adapters.reading.sheet import join, read_sheet
from smhd_adapters.reading.signature import R_FILE
from smhd_core.cache import remember
from smhd_core.table import ROLES, Samples, Source, refuse_repeats


def parsed(adapter: FileAdapter) -> tuple[Samples, Profiles]:
    """Kept by the files' content, so that every comparison of a study shares one parse."""
    paths = dict.fromkeys(value for _, value in adapter if isinstance(value, Path))
    for path in paths:
        limits.refuse_large_file(path)
    sources = tuple(map(Source.of, paths))
    return remember(_parse, type(adapter), adapter.model_dump(exclude=set(ROLES)), sources)


def _parse(
    kind: type[FileAdapter], settings: dict, sources: tuple[Source, ...]
) -> tuple[Samples, Profiles]:
    adapter, sheet = kind.model_construct(**settings), None
    metadata = adapter.metadata or adapter.abundance
    if metadata != adapter.abundance or adapter.metadata_worksheet:
        is_r = R_FILE.match(limits.head(metadata))
        worksheet = adapter.metadata_worksheet
        cells = read_frame(metadata) if is_r else read_cells(metadata, adapter.encoding, worksheet)
        sheet = read_sheet(cells, adapter.decimal)
    profiles = adapter.read_profiles(sheet)
    ids = profiles.ids.str.removesuffix(adapter.id_suffix)
    refuse_repeats(ids, "sample ID", adapter.abundance.name)
    own = pd.DataFrame(index=ids) if profiles.sheet is None else profiles.sheet.set_axis(ids)
    losses = profiles.losses
    if sheet is not None:
        sheet, unjoined = join(sheet, ids, adapter.id_column)
        own = sheet.join(own.drop(columns=sheet.columns, errors="ignore"))
        losses += unjoined
    samples = Samples(own, sources=sources, losses=losses, description=adapter.description)
    return samples, replace(profiles, ids=ids, sheet=None)
