"""Downloaded files. Each has a folder of its own, with its checksum beside it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from smhd_core.cache.folders import PREFIX, cache_folder, trusted_folder
from smhd_core.cache.upkeep import trim

CHECKSUM = ".smhd-sha256"


def downloaded(address: str, name: str) -> Path | None:
    """The cache's copy of what `address` gave, unless it has been damaged since."""
    for folder in filter(None, {trusted_folder("downloads"), cache_folder("downloads")}):
        copy = _place(folder, address, name)
        with suppress(OSError):
            if copy.with_name(CHECKSUM).read_bytes() == _checksum(copy):
                with suppress(OSError):  # a cache that is read-only still answers
                    os.utime(copy.with_name(CHECKSUM))
                return copy
    return None


@contextmanager
def arriving(address: str, name: str) -> Iterator[tuple[Path, Path]]:
    """A file to write, and the place that it is moved to if the block ends well."""
    folder = cache_folder("downloads")
    copy = _place(folder, address, name)
    with TemporaryDirectory(".part", PREFIX, folder) as scratch:
        part, checksum = Path(scratch, name), Path(scratch, CHECKSUM)
        yield part, copy
        checksum.write_bytes(_checksum(part))
        copy.parent.mkdir(mode=0o700, exist_ok=True)
        for file in (checksum, part):
            file.replace(copy.with_name(file.name))
    trim("downloads")


def _place(folder: Path, address: str, name: str) -> Path:
    return folder / sha256(address.encode()).hexdigest()[:24] / name


def _checksum(file: Path) -> bytes:
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest().encode()
