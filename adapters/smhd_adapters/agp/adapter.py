"""The `agp` adapter: stool samples and their survey answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from smhd_adapters.agp.criteria import CANDIDATES, HEALTHY_ADULTS
from smhd_adapters.download import FileOrUrl, download
from smhd_adapters.reading.settings import Encoding
from smhd_core.adapter import Adapter
from smhd_core.study.rules import Rule

if TYPE_CHECKING:
    from smhd_adapters.reading.profiles import Profiles
    from smhd_core.table import Samples, Table

_2016 = "https://ftp.microbio.me/AmericanGut/ag-July-29-2016"
_QIITA = "https://qiita.ucsd.edu/public_download/?study_id=10317&data="
_ADVICE = (
    "Set `abundance` to a BIOM table or Qiita's zip of them, and `metadata` to the survey map. "
    "Qiita offers both, as study 10317."
)


@dataclass(frozen=True)
class Files:
    description: str
    abundance: str
    metadata: str


RELEASES = {
    "2016": Files(
        "release of 29 July 2016",
        f"{_2016}/03-otus/100nt/gg-13_8-97-percent/otu_table.biom",
        f"{_2016}/04-meta/ag-cleaned.txt",
    ),
    "qiita": Files(
        "Qiita study 10317", f"{_QIITA}biom&data_type=16S", f"{_QIITA}sample_information"
    ),
}


class AmericanGut(Adapter):
    """16S profiles of stool from the American Gut Project, with its survey."""

    public: ClassVar[bool] = True
    presets: ClassVar[dict[str, tuple[Rule, ...]]] = {"healthy-adults": HEALTHY_ADULTS}
    candidates: ClassVar[tuple[str, ...]] = CANDIDATES

    release: Literal["2016", "qiita"] = Field(
        "2016", description="What to download: the paper's release, or Qiita's current data."
    )
    abundance: FileOrUrl | None = Field(
        None, description="A BIOM table, or Qiita's zip of them. By default it is downloaded."
    )
    metadata: FileOrUrl | None = Field(
        None, description="The survey map, or Qiita's zip of it. By default it is downloaded."
    )
    pipeline: str | None = Field(
        None,
        description="Which tables of a zip to read, such as `reference-hit.biom 150nt`. "
        "By default the 16S pipeline with lineages that covers the most samples.",
    )
    remove_blooms: bool = Field(
        True, description="Leave out the sequences of bacteria that grow in the post."
    )
    encoding: Encoding = Field("utf-8", description="The survey map's text encoding.")

    def read_samples(self) -> Samples:
        return self._dataset[0]

    def read_table(self, samples: Samples) -> Table:
        return self._dataset[1].table(samples)

    @cached_property
    def _dataset(self) -> tuple[Samples, Profiles]:
        from smhd_adapters.agp import dataset

        release = RELEASES[self.release]
        check_survey = partial(dataset.check_survey, encoding=self.encoding)
        metadata = _local(self.metadata or release.metadata, check_survey)
        abundance = _local(self.abundance or release.abundance, dataset.check_runs)
        samples, profiles = dataset.read(
            abundance, metadata, self.pipeline, self.encoding, self.remove_blooms
        )
        origin = "" if self.abundance or self.metadata else f", {release.description}"
        return replace(samples, description=f"the American Gut Project{origin}"), profiles


def _local(place: Path | str, check: Callable[[Path], None]) -> Path:
    if isinstance(place, Path):
        return place
    name = (
        f"qiita_{place.removeprefix(_QIITA).partition('&')[0]}.zip"
        if place.startswith(_QIITA)
        else None
    )
    return download(place, check, advice=_ADVICE, name=name)
