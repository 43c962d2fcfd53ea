"""A visit's files. The browser sends their bytes and their names, and never says where they go."""

import re
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import mkdtemp

from smhd_core.errors import InputError
from smhd_core.study.schema import RESERVED_ON_WINDOWS

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:<>"|?*]|^~|[. ]$')
_LONGEST_NAME = 200  # bytes
MOST_FILES = 20


class TooLarge(InputError):
    def __init__(self, most_bytes: int) -> None:
        super().__init__(
            f"The files of one visit may hold {most_bytes / 2**20:,.0f} MiB in all. Compress the "
            "table with gzip, or use the command line."
        )


class Uploads:
    def __init__(self, folder: Path, most_bytes: int) -> None:
        self.files: dict[str, Path] = {}  # by their names on the visitor's disk
        self._folder, self._most_bytes = folder, most_bytes
        self._arriving = 0  # bytes, of all transfers under way

    async def receive(self, name: str, announced: int, chunks: AsyncIterator[bytes]) -> None:
        """Add a file, or replace its namesake. If the transfer fails, all stays as it was."""
        if len({*self.files, name}) > MOST_FILES:
            raise InputError(
                f"A visit holds up to {MOST_FILES} files. Where each sample has its own, put them "
                "in one zip."
            )
        self._refuse_above_limit(name, announced)
        # In a folder of its own: never where a program looks for its modules or settings.
        path = Path(mkdtemp(prefix="upload-", dir=self._folder), safe_name(name))
        try:
            await self._save(name, path, chunks)
        except BaseException:
            shutil.rmtree(path.parent, ignore_errors=True)
            raise
        self.remove(name)
        self.files[name] = path

    def remove(self, name: str) -> None:
        if path := self.files.pop(name, None):
            shutil.rmtree(path.parent, ignore_errors=True)

    async def _save(self, name: str, path: Path, chunks: AsyncIterator[bytes]) -> None:
        size = 0
        try:
            with path.open("wb") as file:
                async for chunk in chunks:
                    self._refuse_above_limit(name, len(chunk))
                    size += len(chunk)
                    self._arriving += len(chunk)
                    file.write(chunk)
        except OSError as error:
            raise InputError(f"{path.name} could not be stored: {error.strerror}.") from error
        finally:
            self._arriving -= size

    def _refuse_above_limit(self, name: str, more: int) -> None:
        kept = sum(path.stat().st_size for other, path in self.files.items() if other != name)
        if kept + self._arriving + more > self._most_bytes:
            raise TooLarge(self._most_bytes)


def safe_name(name: str) -> str:
    """The name as it is, unless it could lead out of a folder or Windows would not store it."""
    ending = name.encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore")
    safe = _UNSAFE.sub("_", ending) or "upload"
    return f"_{safe}" if RESERVED_ON_WINDOWS.fullmatch(safe) else safe
