"""The adapters' common ground: their settings, and the steps that a format may override."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from smhd_adapters import reading
from smhd_adapters.reading.settings import Axis, DataFiles, Encoding, Mark
from smhd_adapters.reading.signature import format_of
from smhd_core.adapter import Adapter
from smhd_core.study.settings import DataFile

if TYPE_CHECKING:
    import pandas as pd

    from smhd_adapters.reading.cells import TextTable
    from smhd_adapters.reading.grid import Layout
    from smhd_adapters.reading.profiles import Profiles
    from smhd_core.table import Samples, Table


class FileAdapter(Adapter):
    """An abundance file and a sample sheet. A subclass says how to read the first."""

    description: ClassVar[str] = "an abundance table"  # for the report's methods
    format: ClassVar[str] = ""  # as `format_of` names it

    abundance: DataFile = Field(description="The file of abundances.")
    metadata: DataFiles | None = Field(
        None,
        description="The sample sheet, or a list of sheets to join by ID. Leave it out if the "
        "abundance file holds sample data.",
    )
    id_column: str | None = Field(
        None, description="The column of sample IDs. By default, the one that holds the table's."
    )
    id_suffix: str = Field("", description="An ending to drop from the abundance file's IDs.")
    metadata_worksheet: str | None = Field(
        None, description="The sample sheet's worksheet, in a workbook that has several."
    )
    encoding: Encoding = Field(
        "utf-8", description="The encoding of text files that have no byte order mark."
    )
    decimal: Mark | None = Field(None, description="The decimal mark, where a file leaves doubt.")

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return format_of(path) == cls.format

    def read_companion(self, path: Path) -> pd.DataFrame | None:
        return reading.parsing.sheet_in(path, self.encoding, self.metadata_worksheet, self.decimal)

    @abstractmethod
    def read_profiles(self, sheet: pd.DataFrame | None) -> Profiles:
        """Every sample of the abundance file. `sheet` may help to tell how it is laid out."""

    def read_samples(self) -> Samples:
        return reading.parsing.parsed(self)[0]

    def read_table(self, samples: Samples) -> Table:
        return reading.parsing.parsed(self)[1].table(samples)


class TextAdapter(FileAdapter):
    """Abundances as delimited text or a worksheet."""

    worksheet: str | None = Field(
        None, description="The abundances' worksheet, in a workbook that has several."
    )
    samples_in: Axis | None = Field(
        None, description="Whether samples are rows or columns. By default, their IDs tell."
    )
    empty_as_zero: bool = Field(False, description="Read empty and NA abundances as zero.")

    def read_profiles(self, sheet: pd.DataFrame | None) -> Profiles:
        return reading.layout.read_layout(self.plain_cells(sheet), sheet, self.layout())

    def cells(self) -> TextTable:
        if reading.per_sample.is_collection(self.abundance):
            return reading.per_sample.read_collection(self.abundance, self.encoding)
        return reading.cells.read_cells(self.abundance, self.encoding, self.worksheet)

    def plain_cells(self, sheet: pd.DataFrame | None) -> TextTable:
        return reading.dialects.plain_table(self.cells(), sheet)

    def layout(self) -> Layout:
        names = set(reading.grid.Layout.__dataclass_fields__)
        return reading.grid.Layout(**self.model_dump(include=names))


class TaxonomyAdapter(TextAdapter):
    """Abundances whose features' lineages may be in a file of their own."""

    taxonomy: DataFile | None = Field(None, description="The file of the features' lineages.")

    def read_companion(self, path: Path) -> pd.DataFrame | None:
        if worksheet := self.worksheet or self.metadata_worksheet:
            cells = reading.cells.read_cells(path, worksheet=worksheet)
        else:
            cells = self.taxonomy_cells(path)
        return reading.sheet.read_sheet(cells, self.decimal)

    def read_profiles(self, sheet: pd.DataFrame | None) -> Profiles:
        profiles = self.read_abundance(sheet)
        if self.taxonomy is None:
            return profiles
        return reading.taxonomy.with_taxonomy(profiles, self.taxonomy_cells(self.taxonomy))

    def read_abundance(self, sheet: pd.DataFrame | None) -> Profiles:
        return super().read_profiles(sheet)

    def taxonomy_cells(self, path: Path) -> TextTable:
        return reading.cells.read_cells(path, self.encoding)
