"""A visit's private folder. All that comes of its uploads lies there, and goes with it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from tempfile import gettempdir

from filelock import Timeout

from smhd_core.cache import cache_folder
from smhd_core.report.locking import holding

# Short, as a notebook's socket lies below it, and a socket's path is limited to about 100 bytes.
PREFIX = "smhd-visit-"


@contextmanager
def private_folder() -> Iterator[Path]:
    folder = Path(gettempdir()).resolve() / f"{PREFIX}{token_hex(5)}"
    with holding(folder):
        folder.mkdir(mode=0o700)
        try:
            (folder / "cache").mkdir()
            with suppress(OSError):  # where links are not allowed, each visit downloads anew
                (folder / "cache" / "downloads").symlink_to(cache_folder("downloads").resolve())
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def environment(folder: Path) -> dict[str, str]:
    """What makes a process and its children write nowhere else."""
    scratch = dict.fromkeys(["TMPDIR", "TEMP", "TMP", "JOBLIB_TEMP_FOLDER"], str(folder))
    return {**scratch, "SMHD_CACHE": str(folder / "cache")}


def clear_abandoned() -> None:
    """Delete the folders that no running server holds, as after a power cut."""
    for folder in {entry.with_suffix("") for entry in Path(gettempdir()).glob(f"{PREFIX}*")}:
        with suppress(Timeout, OSError), holding(folder, wait=False):
            shutil.rmtree(folder, ignore_errors=True)
