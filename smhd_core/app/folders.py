"""A visit's private folder. All that comes of its uploads lies there, and goes with it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from smhd_core.cache import cache_folder

# Short, as a notebook's socket lies below it, and a socket's path is limited to about 100 bytes.
PREFIX = "smhd-visit-"


@contextmanager
def private_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        with FileLock(folder / "lock"):
            (folder / "cache").mkdir(mode=0o700)
            with suppress(OSError):  # where links are not allowed, each visit downloads anew
                (folder / "cache" / "downloads").symlink_to(cache_folder("downloads").resolve())
            yield folder


def write_only_in(folder: Path) -> None:
    """Make this process and its children keep their temporary files and cache in `folder`."""
    os.chdir(folder)
    os.environ.update(dict.fromkeys(["TMPDIR", "TEMP", "TMP", "JOBLIB_TEMP_FOLDER"], str(folder)))
    os.environ["SMHD_CACHE"] = str(folder / "cache")
    tempfile.tempdir = str(folder)


def clear_abandoned() -> None:
    """Delete the folders that no running server holds, as after a power cut."""
    # A folder has its cache only once it is locked, so none is taken while it is being made.
    for cache in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/cache"):
        with suppress(OSError):  # the lock's Timeout is one
            with FileLock(cache.with_name("lock"), timeout=0):
                pass
            shutil.rmtree(cache.parent)
