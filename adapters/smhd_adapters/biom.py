"""The BIOM format: JSON, HDF5, or the text that `biom convert` writes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from smhd_adapters import reading
from smhd_adapters.reading import limits
from smhd_adapters.reading.files import TaxonomyAdapter
from smhd_adapters.reading.signature import is_biom

if TYPE_CHECKING:
    import pandas as pd

    from smhd_adapters.reading.profiles import Profiles


class Biom(TaxonomyAdapter):
    """A BIOM table, with the lineages and sample data that it carries."""

    description = "a BIOM table"
    format = "biom"

    def read_abundance(self, sheet: pd.DataFrame | None) -> Profiles:
        if is_biom(limits.head(self.abundance)):
            return reading.biom.read_biom(self.abundance)
        return super().read_abundance(sheet)
