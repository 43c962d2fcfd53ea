"""The releases of the sample metadata, which live in the R package's repository."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from smhd_adapters import reading
from smhd_adapters.download import download
from smhd_adapters.reading.limits import readable
from smhd_core.errors import InputError, listing

if TYPE_CHECKING:
    import pandas as pd

REPOSITORY = "https://github.com/waldronlab/curatedMetagenomicData"
FILE_NAME = "sampleMetadata.rda"
_KEYS = ["study_name", "sample_id", "subject_id"]
_ADVICE = f"Set `metadata` to a copy of data/{FILE_NAME} from the R package's source."
_MOST_BYTES = 2**27


@dataclass(frozen=True)
class Release:
    commit: str
    sha256: str


RELEASES = {
    "3.2.3": Release(
        "7e9fe2a03de011dd584eb495ceeb288856e4900e",
        "b0438d196687ef4f2a2ec2f7193e9da81efd9fe329351d5ccc8f45fb519c3a7b",
    ),
    "3.4.2": Release(
        "1300c1969a72a9d7357469dc3fa179da8bdd0f80",
        "5777d506bd5cc808e3614cc3375194d514d4a9d6b13adc5445cba57d97f6b214",
    ),
    "3.11.0": Release(
        "e34504a8ce4889d5078b86a416eb82f4a1b469fc",
        "d037885efab4d8c185bb2826e0284c7ec84ece8a3ec8b03a2842985c9064b94b",
    ),
}
PAPERS_RELEASE = "3.2.3"


def confirmed(release: str | None, checksum: str) -> str | None:
    """The release that a file of metadata is known as, which must be the one asked for."""
    found = next((name for name, known in RELEASES.items() if known.sha256 == checksum), None)
    if found and release not in (None, found):
        raise InputError(
            f"`metadata` is the file of release {found}, not {release}. Change it, or leave "
            "`release` out."
        )
    return found


def download_release(release: str) -> Path:
    url = f"{REPOSITORY}/raw/{RELEASES[release].commit}/data/{FILE_NAME}"
    return download(url, RELEASES[release].sha256, advice=_ADVICE, most_bytes=_MOST_BYTES)


def download_metadata(url: str) -> Path:
    return download(url, read_metadata, advice=_ADVICE, name=FILE_NAME, most_bytes=_MOST_BYTES)


def read_metadata(path: Path) -> pd.DataFrame:
    """A row for each sample, keyed on study and sample, since studies share sample IDs."""
    import pandas as pd

    tables = [value for value in reading.r.read_r(path).values() if "data.frame" in value.classes]
    with readable(path.name, "an R data frame"):
        sheet = tables[0].frame() if tables else pd.DataFrame()
    if absent := [column for column in _KEYS if column not in sheet.columns]:
        raise InputError(f"{path.name} is not cMD's sampleMetadata: it lacks {listing(absent)}.")
    sheet = sheet.dropna(subset=_KEYS[:2])
    keys = sheet["study_name"].astype(str) + "/" + sheet["sample_id"].astype(str)
    return sheet.set_axis(pd.Index(keys, dtype=object))
