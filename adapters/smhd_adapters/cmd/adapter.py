"""The `cmd` adapter: the metadata of a release, and the profiles of the studies that are needed."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field, ValidationInfo, field_validator

from smhd_adapters.cmd import metadata as releases
from smhd_adapters.cmd.criteria import CANDIDATES, HEALTHY_ADULTS
from smhd_adapters.cmd.hub import PUBLIC_HOST
from smhd_adapters.download import FileOrUrl, FolderOrUrl
from smhd_adapters.reading.limits import refuse_large_file
from smhd_core.adapter import Adapter
from smhd_core.errors import InputError, unknown
from smhd_core.source import Source
from smhd_core.study.rules import Rule
from smhd_core.study.settings import Names

if TYPE_CHECKING:
    from smhd_core.table import Samples, Table


class CuratedMetagenomicData(Adapter):
    """Public shotgun profiles from curatedMetagenomicData 3. Only needed studies are fetched."""

    public: ClassVar[bool] = True
    presets: ClassVar[dict[str, tuple[Rule, ...]]] = {"healthy-adults": HEALTHY_ADULTS}
    candidates: ClassVar[tuple[str, ...]] = CANDIDATES
    cohorts: ClassVar[str | None] = "study_name"

    studies: Names = Field(("all",), min_length=1, description="`all`, or a list of studies.")
    data: Literal["relative_abundance", "pathway_abundance"] = Field(
        "relative_abundance", description="Species from MetaPhlAn, or pathways from HUMAnN."
    )
    mirror: FolderOrUrl | None = Field(
        None, description="A folder or address with the profiles. By default, the public host."
    )
    metadata: FileOrUrl | None = Field(
        None, description="A file or address of sampleMetadata.rda. By default it is downloaded."
    )
    release: str | None = Field(
        None,
        validate_default=True,
        pattern=r"^\d+\.\d+(\.\d+)?$",
        description="The release of the metadata: 3.2.3, 3.4.2 or 3.11.0. By default that of "
        "`metadata`, or else 3.2.3, which gives the paper's cohort.",
    )

    @field_validator("release")
    @classmethod
    def _agrees_with_the_metadata(cls, release: str | None, info: ValidationInfo) -> str | None:
        metadata = info.data.get("metadata", "invalid, and reported already")
        if metadata is None and release not in (None, *releases.RELEASES):
            error = unknown("known release", release, releases.RELEASES)
            raise InputError(f"{error} For another, give its sampleMetadata.rda as `metadata`.")
        if isinstance(metadata, Path):
            refuse_large_file(metadata)
            return releases.confirmed(release, Source.of(metadata).sha256) or release
        return release

    def read_samples(self) -> Samples:
        from smhd_adapters.cmd import dataset

        path = self._metadata_file()
        checksum = Source.of(path).sha256
        return dataset.read_samples(path, checksum, self.studies, self._description(checksum))

    def read_table(self, samples: Samples) -> Table:
        from smhd_adapters.cmd import dataset

        return dataset.read_table(samples, self.mirror or PUBLIC_HOST, self.data)

    def _metadata_file(self) -> Path:
        if self.metadata is None:
            return releases.download_release(self.release or releases.PAPERS_RELEASE)
        if isinstance(self.metadata, str):
            return releases.download_metadata(self.metadata)
        return self.metadata

    def _description(self, checksum: str) -> str:
        if found := releases.confirmed(self.release, checksum):
            return f"curatedMetagenomicData {found}"
        return f"curatedMetagenomicData {self.release or '3'}, with metadata supplied separately"
