"""HUMAnN's pathways and gene families."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from smhd_adapters.reading.files import TextAdapter

if TYPE_CHECKING:
    from smhd_adapters.reading.grid import Layout


class Humann(TextAdapter):
    """The table that humann_join_tables writes, of which only the community's totals are read."""

    description = "a HUMAnN table"
    format = "humann"

    def layout(self) -> Layout:
        return replace(super().layout(), pathways=True)
