"""mothur."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from smhd_adapters import reading
from smhd_adapters.reading.files import TaxonomyAdapter

if TYPE_CHECKING:
    import pandas as pd

    from smhd_adapters.reading.cells import TextTable


class Mothur(TaxonomyAdapter):
    """A .shared file, with its .cons.taxonomy as `taxonomy` and a .design file as `metadata`."""

    description = "a mothur shared file"
    format = "mothur"

    label: str | None = Field(None, description="The OTUs' cutoff, in a file that has several.")

    def plain_cells(self, sheet: pd.DataFrame | None) -> TextTable:
        return reading.dialects.plain_table(self.cells(), sheet, self.label)
