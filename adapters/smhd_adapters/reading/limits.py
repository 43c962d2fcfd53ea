"""How large an input may be, and unpacking that stops at that size."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from smhd_core.errors import InputError, listing

MOST_BYTES = 2**30  # of one file, unpacked
MOST_SAMPLES = 200_000
MOST_FEATURES = 2_000_000
MOST_CELLS = 250_000_000  # of a text table, zeros included
MOST_SHEET_CELLS = 50_000_000  # of a sample sheet or a worksheet
MOST_VALUES = 100_000_000  # of a sparse table, zeros apart

ZIP = b"PK\x03\x04"
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, BadZipFile, RuntimeError, ValueError)
# What parsers of binary formats raise on a damaged file.
FAULTS = (*_DAMAGE, ArithmeticError, AssertionError, AttributeError, LookupError, TypeError)
_CHUNK = 2**20


def refuse_above(limit: int, count: int, what: str, name: str) -> None:
    if count > limit:
        raise InputError(
            f"{name} is too large: it holds more than {limit:,} {what}, which is the limit. "
            "Keep only the samples that you need, or aggregate the features to a rank."
        )


def refuse_oversized(name: str, samples: int, features: int) -> None:
    refuse_above(MOST_SAMPLES, samples, "samples", name)
    refuse_above(MOST_FEATURES, features, "features", name)


def refuse_large_file(path: Path) -> None:
    refuse_above(MOST_BYTES, path.stat().st_size, "bytes", path.name)


@contextmanager
def readable(name: str, form: str, faults: tuple[type[Exception], ...] = FAULTS) -> Iterator[None]:
    """Turn what a library raises on a damaged file into a message."""
    try:
        yield
    except InputError:
        raise
    except faults as fault:
        raise InputError(
            f"{name} cannot be read as {form} ({str(fault)[:200] or type(fault).__name__}). "
            "It may be damaged, cut short or of another format: export or copy it again."
        ) from fault


def unpacked(path: Path) -> bytes:
    """The file's bytes, out of gzip, bzip2 or xz if it is packed so."""
    data = BytesIO()
    with readable(path.name, "a file", _DAMAGE):
        refuse_large_file(path)
        with _open(path) as stream:
            while data.write(stream.read(_CHUNK)):
                refuse_above(MOST_BYTES, data.tell(), "bytes unpacked", path.name)
    return data.getvalue()


def head(path: Path, size: int = 2**16) -> bytes:
    """The first unpacked bytes, by which a file identifies itself; none if it is unreadable."""
    with suppress(*_DAMAGE), _open(path) as stream:
        return stream.read(size)
    return b""


@contextmanager
def open_archive(
    source: Path | BytesIO, name: str = "", most_bytes: int | None = None
) -> Iterator[ZipFile]:
    """A zip to read in memory. zipfile stops at the declared sizes, so they can be trusted."""
    name = source.name if isinstance(source, Path) else name
    with readable(name, "a zip archive", _DAMAGE), ZipFile(source) as archive:
        size = sum(member.file_size for member in archive.infolist())
        refuse_above(most_bytes or MOST_BYTES, size, "bytes unpacked", name)
        yield archive


def members(archive: ZipFile) -> list[str]:
    """The files of a zip, less those that macOS adds."""
    files = (name for name in archive.namelist() if not name.endswith("/"))
    return [name for name in files if not name.rpartition("/")[2].startswith(".")]


def only_member(archive: ZipFile, name: str) -> str:
    files = members(archive)
    if len(files) != 1:
        raise InputError(
            f"{name} is an archive of several files ({listing(files, most=3)}). "
            "Unpack it and name the table itself, or save the table as .xlsx or CSV."
        )
    return files[0]


def _open(path: Path) -> Any:
    with path.open("rb") as stream:
        start = stream.read(8)
    opener = next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), open)
    return opener(path, "rb")
