"""QIIME 2 artifacts. A .qza is a zip that holds its type in metadata.yaml and a file in data/."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from smhd_adapters import reading
from smhd_adapters.biom import Biom
from smhd_adapters.reading import limits
from smhd_core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from smhd_adapters.reading.cells import TextTable
    from smhd_adapters.reading.profiles import Profiles

_MANIFEST = re.compile(r"([0-9a-f-]{36})/metadata\.yaml")
_TABLES = ("FeatureTable[Frequency]", "FeatureTable[RelativeFrequency]")
_TAXONOMIES = ("FeatureData[Taxonomy]",)


class Qiime2(Biom):
    """A feature table and its taxonomy, as artifacts or as exported from them."""

    description = "a QIIME 2 feature table"
    format = "qiime2"

    def read_abundance(self, sheet: pd.DataFrame | None) -> Profiles:
        if not self.recognises(self.abundance):
            return super().read_abundance(sheet)
        table = _payload(self.abundance, "abundance", _TABLES, "feature-table.biom")
        return reading.biom.parse_biom(table, self.abundance.name)

    def taxonomy_cells(self, path: Path) -> TextTable:
        if not self.recognises(path):
            return super().taxonomy_cells(path)
        taxonomy = _payload(path, "taxonomy", _TAXONOMIES, "taxonomy.tsv")
        return reading.cells.parse_cells(taxonomy, path.name)


def _payload(path: Path, setting: str, types: tuple[str, ...], member: str) -> bytes:
    with limits.open_archive(path) as archive:
        manifest = next(filter(None, map(_MANIFEST.fullmatch, archive.namelist())), None)
        line = manifest and re.search(rb"(?m)^type: *['\"]?([ -~]+)", archive.read(manifest[0]))
        kind = line[1].decode() if line else "file of unknown type"
        if manifest is None or not kind.startswith(types):
            raise InputError(
                f"{path.name} is a QIIME 2 {kind[:80]}, but `{setting}` must be a "
                f"{' or a '.join(types)}."
            )
        with limits.readable(path.name, "a QIIME 2 artifact", (KeyError,)):
            return archive.read(f"{manifest[1]}/data/{member}")
