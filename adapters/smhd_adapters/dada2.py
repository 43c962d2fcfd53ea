"""DADA2, and any other matrix of abundances that R saved."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from smhd_adapters import reading
from smhd_adapters.reading import limits
from smhd_adapters.reading.files import TaxonomyAdapter
from smhd_adapters.reading.signature import R_FILE

if TYPE_CHECKING:
    import pandas as pd

    from smhd_adapters.reading.cells import TextTable
    from smhd_adapters.reading.profiles import Profiles


class Dada2(TaxonomyAdapter):
    """A sequence table and the result of assignTaxonomy, as R files or as text."""

    description = "a DADA2 table or R matrix"
    format = "dada2"

    object: str | None = Field(None, description="The table's name, in an .RData with several.")

    def read_abundance(self, sheet: pd.DataFrame | None) -> Profiles:
        if not R_FILE.match(limits.head(self.abundance)):
            return super().read_abundance(sheet)
        return reading.r_tables.read_matrix(self.abundance, self.object, sheet, self.layout())

    def taxonomy_cells(self, path: Path) -> TextTable:
        if not R_FILE.match(limits.head(path)):
            return super().taxonomy_cells(path)
        return reading.r_tables.read_text(path, "taxonomy")
