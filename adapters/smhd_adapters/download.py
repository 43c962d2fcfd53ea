"""Downloads into the user's cache. A file gets there whole and readable, or not at all."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from time import sleep
from typing import Annotated, Any, BinaryIO
from urllib.parse import urlsplit

from pydantic import PlainValidator, TypeAdapter, ValidationInfo

from smhd_core.cache import cache_folder, trim
from smhd_core.cache.folders import trusted_folder
from smhd_core.errors import InputError
from smhd_core.progress import advance
from smhd_core.source import Source
from smhd_core.study.settings import DataFile, beside_study

MOST_DOWNLOAD_BYTES = 16 * 2**30
PATIENCE_SECONDS = 300  # Qiita packs its archive before it sends the first byte
PAUSES_SECONDS = (1, 4, 15)  # before each new try at a transfer that broke off
_MEBIBYTE = 2**20
_CHECKSUM = ".smhd-sha256"
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|!--|\?xml|html|head|body)", re.IGNORECASE)


class DownloadError(InputError):
    """A download that failed, with the status of the server's refusal if there was one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def download(
    url: str,
    check: Callable[[Path], object] | str,
    *,
    advice: str,
    name: str | None = None,
    most_bytes: int = MOST_DOWNLOAD_BYTES,
) -> Path:
    """The cached copy of `url`, which is fetched if there is none.

    `check` is the file's SHA-256, or a function that raises an InputError for a file that must not
    be kept. `advice` ends every message of failure, and says how to supply the file instead.
    """
    if copy := cached_copy(url, name):
        return copy
    folder = cache_folder("downloads")
    copy = folder / _place(url, name)
    try:
        with TemporaryDirectory(".part", "smhd-", folder) as scratch:
            part = Path(scratch, copy.name)
            _fetch(url, part, check if isinstance(check, str) else None, most_bytes)
            if callable(check):
                check(part)
            copy.parent.mkdir(mode=0o700, exist_ok=True)
            copy.with_name(_CHECKSUM).write_text(Source.of(part).sha256)
            part.replace(copy)
    except (InputError, OSError) as error:
        cause = (
            f"The cache cannot be written: {error.strerror}."
            if isinstance(error, OSError)
            else error
        )
        status = getattr(error, "status", None)
        failure = DownloadError(f"Cannot download {shown(url)}. {cause}", status)
        raise failure.mendable(advice) from None
    trim("downloads")
    return copy


def cached_copy(url: str, name: str | None = None) -> Path | None:
    """The cache's copy of what `url` gave, unless it has been damaged since."""
    for folder in filter(None, {trusted_folder("downloads"), cache_folder("downloads")}):
        copy = folder / _place(url, name)
        with suppress(OSError):
            if copy.with_name(_CHECKSUM).read_bytes() == Source.of(copy).sha256.encode():
                with suppress(OSError):  # a cache that is read-only still answers
                    os.utime(copy.with_name(_CHECKSUM))
                return copy
    return None


def _place(url: str, name: str | None) -> Path:
    """A download's path within the cache. A new password finds the same copy."""
    parts = urlsplit(url)
    name = name or re.sub(r"[^\w.-]", "_", PurePosixPath(parts.path).name).lstrip(".")
    return Path(sha256(f"{shown(url)}?{parts.query}".encode()).hexdigest()[:24], name or "download")


def shown(url: str) -> str:
    """The address without its user, password and query, any of which may be a secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def below(url: str, path: str) -> str:
    """The address of `path` in the folder at `url`."""
    parts = urlsplit(url)
    return parts._replace(path=f"{parts.path.rstrip('/')}/{path}").geturl()


def _fetch(url: str, target: Path, checksum: str | None, most_bytes: int) -> None:
    import pooch
    from requests import exceptions

    def transfer(url: str, path: str, _pooch: object) -> None:
        with Path(path).open("wb") as file:
            _Transfer(file, target.name, most_bytes).complete(url)

    # The libraries' own messages quote the address, secrets and all, so they are not passed on.
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, checksum, target.name, target.parent, downloader=transfer)
    except exceptions.HTTPError as error:
        status = error.response.status_code
        raise DownloadError(f"The server answered {status}.", status) from None
    except exceptions.ChunkedEncodingError:
        raise DownloadError("The transfer was cut off.") from None
    except exceptions.SSLError:
        raise DownloadError("The server's certificate could not be verified.") from None
    except exceptions.RequestException:
        raise DownloadError(
            f"The server could not be reached, or was silent for {PATIENCE_SECONDS} seconds."
        ) from None
    except InputError:
        raise
    except ValueError:
        raise DownloadError("Its checksum is not that of the published file.") from None
    with target.open("rb") as file:
        start = file.read(2**10)
    if not start or _WEB_PAGE.match(start):
        raise DownloadError(f"The server sent {'a web page' if start else 'an empty file'}.")


@dataclass
class _Transfer:
    """The file that pooch writes to. It reports progress, holds the limit of size, and resumes."""

    file: BinaryIO
    name: str
    most_bytes: int
    status: int = 0
    announced: int = 0
    version: str | None = None  # of the server's file, without which a part cannot be continued

    def complete(self, url: str) -> None:
        from pooch import HTTPDownloader
        from requests import RequestException

        for pause in (*PAUSES_SECONDS, None):
            rest = {"Range": f"bytes={self.file.tell()}-", "If-Range": self.version}
            downloader = HTTPDownloader(
                chunk_size=_MEBIBYTE // 4,
                timeout=(30, PATIENCE_SECONDS),
                headers={"Accept-Encoding": "identity", **(rest if self.version else {})},
                hooks={"response": self._begin},
            )
            try:
                downloader(url, self, None)
                return
            except RequestException:
                if pause is None or not (self.status in (200, 206) or self.status >= 500):
                    raise
                sleep(pause)

    def _begin(self, response: Any, **_: object) -> None:
        self.status, headers = response.status_code, response.headers
        if self.status == 200:  # the whole file, even if only the rest was asked for
            self.file.seek(0)
            self.file.truncate()
            self.announced = int(headers.get("Content-Length", 0))
            self.version = headers.get("ETag") or headers.get("Last-Modified")

    def write(self, chunk: bytes) -> None:
        received = self.file.tell() + len(chunk)
        if (total := max(self.announced, received)) > self.most_bytes:
            raise DownloadError(f"It is over {self.most_bytes / _MEBIBYTE:,.0f} MiB, the limit.")
        self.file.write(chunk)
        if total >= 2 * _MEBIBYTE:
            advance(f"Downloading {self.name} (MiB)", received // _MEBIBYTE, total // _MEBIBYTE)

    def flush(self) -> None:
        self.file.flush()


def _url(given: Any) -> str | None:
    if not isinstance(given, str | Path):
        raise ValueError("Give a path or an address.")
    if not (isinstance(given, str) and re.match(r"[A-Za-z]{2,}://", given)):
        return None
    parts = urlsplit(given)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("An address starts with http:// or https:// and a host's name.")
    return given


def _file_or_url(given: Any, info: ValidationInfo) -> Path | str:
    return _url(given) or TypeAdapter(DataFile).validate_python(given, context=info.context)


def _folder_or_url(given: Any, info: ValidationInfo) -> Path | str:
    if url := _url(given):
        return url
    folder = beside_study(Path(given), info)
    if not folder.is_dir():
        raise ValueError(f"There is no folder {str(folder)!r}.")
    return folder


# Once validated, a Path is local and a str is an address.
FileOrUrl = Annotated[Path | str, PlainValidator(_file_or_url, json_schema_input_type=str)]
FolderOrUrl = Annotated[Path | str, PlainValidator(_folder_or_url, json_schema_input_type=str)]
