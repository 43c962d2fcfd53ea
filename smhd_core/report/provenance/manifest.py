"""The record of what a report was made from. Every later release must read format 1 whole."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError

from smhd_core.errors import InputError
from smhd_core.report.provenance.files import damaged, inside, read_json
from smhd_core.source import Source
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study

FORMAT = 1
MANIFEST = "manifest.json"
REQUIREMENTS = "requirements.txt"
STUDY = "study.yaml"
POOLED = "pooled.json"
DATA = "data"

Checksum = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
WheelName = Annotated[str, StringConstraints(pattern=r"^smhd-[\w.+]+-py3-none-any\.whl$")]
ReportPath = Annotated[str, AfterValidator(inside)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


Stored = TypeVar("Stored", bound=Record)


class DatasetRecord(Record):
    adapter: str
    package: str  # the adapter's, with its version
    description: str
    citation: str
    simulated: bool
    public: bool  # anyone can get it, so verifying needs no study file
    inputs: tuple[Source, ...]
    body_site: str = ""
    from_copies: bool = False  # the authors read public data from a mirror or their own files


class Software(Record):
    version: str
    source_sha256: Checksum
    commit: str | None  # known where smhd was installed from a repository
    python: str
    platform: str
    packages: dict[str, str]  # what smhd needs, directly or not, with the installed versions
    sections: dict[str, str] = {}  # the other packages that add sections, likewise


class Manifest(Record):
    format: int = FORMAT
    created: date
    study: dict[str, Any]  # with defaults filled in, and no folder, address or ID
    seed: int
    datasets: dict[str, DatasetRecord]
    software: Software
    bundled: bool  # whether the report holds the data
    wheel: WheelName | None = None  # the report's copy of the smhd that built it
    docx: bool = False  # whether it holds a manuscript, a workbook and figures as PDF
    lent: tuple[Source, ...] = ()  # the files of summary statistics that were borrowed from
    files: dict[ReportPath, Checksum] = {}  # all the report's others; known once it is rendered

    @property
    def needs_study(self) -> bool:
        """Whether verifying takes a study file, to find private data."""
        is_public = not self.lent and all(dataset.public for dataset in self.datasets.values())
        return not (self.bundled or is_public)

    def checked_study(self) -> Study:
        """The study, whose files and datasets must not be opened: use `locate`."""
        try:
            study = validate(Study, self.study)
        except InputError as error:
            raise InputError(
                f"The study in the report's {MANIFEST} is damaged, or needs a newer smhd than this "
                f"one.\n{error}"
            ) from error
        if study.datasets.keys() != self.datasets.keys():
            raise damaged(MANIFEST, "its datasets are not its study's")
        return study


def results_path(comparison: str) -> str:
    return f"results/{comparison}/results.json"


def read_manifest(report: Path) -> Manifest:
    if not (report / MANIFEST).is_file():
        raise InputError(
            f"{report} has no {MANIFEST}. Name the folder that `smhd report` wrote, which also "
            "holds index.html."
        )
    stored = read_json(report, MANIFEST)
    version = stored.get("format") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"This report's manifest has format {version}, and this smhd reads up to format "
            f"{FORMAT}. Install a newer smhd."
        )
    if version != FORMAT:
        raise damaged(MANIFEST, "it names no format")
    return as_record(Manifest, stored, MANIFEST)


def as_record(record: type[Stored], stored: Any, name: str) -> Stored:
    try:
        return record.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(name, f"{' > '.join(map(str, first['loc']))!r}: {first['msg']}") from error
