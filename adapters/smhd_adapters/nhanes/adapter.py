"""The `nhanes` adapter: four public files, by commit and checksum."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from smhd_adapters.download import FolderOrUrl, below, download
from smhd_adapters.reading.settings import DataFiles, as_paths
from smhd_core.adapter import Adapter
from smhd_core.errors import InputError
from smhd_core.source import Source
from smhd_core.study.rules import Rule

if TYPE_CHECKING:
    from smhd_adapters.reading.profiles import Profiles
    from smhd_core.table import Samples, Table

HOST = "https://github.com"
_DEATHS = (
    "ehsanx/EpiMethods/raw/d90c57e91c28c9644f18069a93a956991af51e18/"
    "LabExercises/accessingE2/Data/nhanes-external-data"
)
# Each file's folder on the host, and its SHA-256: profiles, examinations, then deaths.
FILES = {
    "ubiome_counts.rds": (
        "terry-b-cho/OralMicroNHANES/raw/5f88f3713ef8cf7484fb351d72ea4218c8f65794/"
        "results/analyses_results/2_preprocess_db_n_phyloseq_out/intermediate",
        "8cd951a47362ccb9a6b464f56a5ab682dba67c29ac32a227a562bdca1fae6dee",
    ),
    "NHANES4.rda": (
        "dayoonkwon/BioAge/raw/b1f9fc02f086cd4aa74185f2335ab1366082e7fe/data",
        "de407b8bae125d07eefe383b8c08d558ef74d46f39f6ed563518e312cf564b46",
    ),
    "NHANES_2009_2010_MORT_2019_PUBLIC.dat": (
        _DEATHS,
        "333eaa3d1df4ac2ae0c973856a380629c301b14a3db06db49b173c1ba2c02a45",
    ),
    "NHANES_2011_2012_MORT_2019_PUBLIC.dat": (
        _DEATHS,
        "b143b7c80d8c0a088a345be5662fbaf46eb89d4e84d4eebe7b36b01eeb632f1a",
    ),
}
_ADVICE = f"Set `mirror` to a folder or an address that holds {', '.join(FILES)}."
_MOST_BYTES = 2**26


class Nhanes(Adapter):
    """16S profiles of oral rinses from NHANES 2009–2012, with examinations and deaths to 2019."""

    public: ClassVar[bool] = True
    presets: ClassVar[dict[str, tuple[Rule, ...]]] = {
        "adults": (Rule(label="Aged 20 or over", column="RIDAGEYR", at_least=20),)
    }
    candidates: ClassVar[tuple[str, ...]] = (
        *("RIDAGEYR", "Gender", "EducationLevel", "INDFMPIR"),
        *("BornInUSA", "Marital_Status", "Household_Size"),
    )

    mirror: FolderOrUrl | None = Field(
        None, description="A folder or address with the four files. By default they are downloaded."
    )
    metadata: DataFiles | None = Field(
        None, description="Further sheets to join by SEQN, such as NHANES's own .XPT files."
    )

    def read_samples(self) -> Samples:
        return self._dataset[0]

    def read_table(self, samples: Samples) -> Table:
        return self._dataset[1].table(samples)

    @cached_property
    def _dataset(self) -> tuple[Samples, Profiles]:
        from smhd_adapters.nhanes import dataset

        return dataset.read([self._file(name) for name in FILES], as_paths(self.metadata))

    def _file(self, name: str) -> Path:
        folder, checksum = FILES[name]
        if not isinstance(self.mirror, Path):
            url = below(self.mirror or f"{HOST}/{folder}", name)
            return download(url, checksum, advice=_ADVICE, most_bytes=_MOST_BYTES)
        path = self.mirror / name
        if not path.is_file():
            raise InputError(f"The mirror lacks {name}.").mendable(_ADVICE)
        if Source.of(path).sha256 != checksum:
            raise InputError(f"The mirror's {name} is not the published file.", "Copy it again.")
        return path
