"""Where a study's newest profiles are, on ExperimentHub's file store or a copy of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from pathlib import Path

from smhd_adapters.download import DownloadError, below, cached_copy, download, shown
from smhd_core.errors import InputError, Mend

PUBLIC_HOST = "https://mghp.osn.xsede.org/bir190004-bucket01/ExperimentHub/"
DATES = ("2022-10-19", "2022-04-13", "2021-10-14", "2021-04-02", "2021-03-31")  # newest first
REISSUE = "2021-10-14"
# The studies that have two dates: their files of that day replace earlier ones.
REISSUED = re.compile(
    r"(AsnicarF|BrooksB|ChengpingW|CosteaPI|HallAB|IjazUZ|JieZ|LiJ|LoombaR|NagySzakalD)_2017"
    r"|(GopalakrishnanV|HansenLBS|KieserS|MatsonV|MehtaRS|RosaBA)_2018"
    r"|(BackhedF|Bengtsson-PalmeJ|ShiB)_2015|(LiuW|PehrssonE)_2016|(LokmerA|YachidaS)_2019"
    r"|(KaurK|RubelMA)_2020|HMP_2019_ibdmdb|KarlssonFH_2013|OhJ_2014|QinJ_2012"
)
_ADVICE = "Set `mirror` to a folder or an address that holds the files in the same layout."
_MOST_BYTES = 2**30


@dataclass(frozen=True)
class Hub:
    mirror: Path | str
    data: str
    check: Callable[[Path], object]  # refuses a download that is not a profile

    def newest(self, study: str) -> Path:
        if not re.fullmatch(r"\w[\w.-]*", study):
            raise InputError(f"The metadata's study name {study!r} cannot name a file.")
        for date in DATES:
            if (path := self._on_disk(study, date)) and path.is_file():
                return path
        if isinstance(self.mirror, Path):
            raise self._absent(study, str(self.mirror))
        return self._download_newest(study)

    def _on_disk(self, study: str, date: str) -> Path | None:
        # A file is downloaded only when no newer one exists, so a cached one needs no network.
        place = self._place(study, date)
        if isinstance(self.mirror, Path):
            return self.mirror / place
        return cached_copy(below(self.mirror, place))

    def _download_newest(self, study: str) -> Path:
        refusal = None
        for date in DATES:
            try:
                return self._download(study, date)
            except DownloadError as error:
                if not self._means_absent(error.status, study, date):
                    raise
                refusal = error if error.status == HTTPStatus.FORBIDDEN else refusal
        raise refusal or self._absent(study, shown(str(self.mirror)))

    def _download(self, study: str, date: str) -> Path:
        url = below(str(self.mirror), self._place(study, date))
        return download(url, self.check, advice=_ADVICE, most_bytes=_MOST_BYTES)

    def _means_absent(self, status: int | None, study: str, date: str) -> bool:
        """Any other failure stops the search, lest it end at data that have been replaced."""
        if status == HTTPStatus.FORBIDDEN:
            return not supersedes(date, study) and self._forbids_what_it_lacks
        return status == HTTPStatus.NOT_FOUND

    @cached_property
    def _forbids_what_it_lacks(self) -> bool:
        """An S3 store that may not be listed answers 403 where others answer 404."""
        try:
            self._download("no_such_study", "0000-00-00")
        except DownloadError as error:
            return error.status == HTTPStatus.FORBIDDEN
        return False

    def _place(self, study: str, date: str) -> str:
        return f"curatedMetagenomicData/{date}/{study}/{date}.{study}.{self.data}.rda"

    def _absent(self, study: str, mirror: str) -> InputError:
        return InputError(
            f"{mirror} has no {self.data} file of the study {study!r}, which this comparison "
            f"needs. It was sought as {self._place(study, '<date>')}."
        ).mendable(
            f"{_ADVICE} Or list the studies to use, without this one, as `studies`.",
            Mend("List the studies to use, without this one", "studies"),
        )


def supersedes(date: str, study: str) -> bool:
    return date == REISSUE and bool(REISSUED.fullmatch(study))


def is_superseded(path: Path, study: str) -> bool:
    return path.name < REISSUE and supersedes(REISSUE, study)
