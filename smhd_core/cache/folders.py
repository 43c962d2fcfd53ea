"""Where the cache lies, and whether it can be trusted."""

import logging
import os
import stat
import sys
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

KINDS = ("results", "downloads", "builds", "copies", "compiled")
PREFIX = "smhd-"  # of whatever is still being written


def cache_root() -> Path:
    root = os.environ.get("SMHD_CACHE") or user_cache_path("smhd", appauthor=False)
    return Path(root).expanduser().absolute()


def cache_folder(kind: str) -> Path:
    """A private folder to write in: the cache's or, failing that, one that lasts for this run."""
    folder = trusted_folder(kind)
    if folder and os.access(folder, os.W_OK):
        return folder
    folder = Path(_for_this_run().name, kind)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def trusted_folder(*names: str) -> Path | None:
    """A folder in the cache, made if need be, unless someone else could have filled it."""
    root = cache_root()
    try:
        root.parent.mkdir(parents=True, exist_ok=True)
        for folder in accumulate(names, Path.joinpath, initial=root):
            folder.mkdir(mode=0o700, exist_ok=True)
            if folder is root:
                _close(root)
                if root.stat().st_mode & stat.S_ISVTX:  # as in /tmp: none can replace another's
                    continue
            if _is_exposed(folder.stat()):
                warn_once(
                    f"Others can write to {folder}, so smhd neither reads nor keeps anything "
                    "there. Set SMHD_CACHE to a folder of your own, or close this one with "
                    "`chmod go-w`."
                )
                return None
    except OSError:
        warn_unwritable()
        return None
    return folder


def _is_exposed(status: os.stat_result) -> bool:
    """Whether another user could write there. Reading a result runs whatever code it holds."""
    if sys.platform == "win32":  # the user's own folders are closed by access lists
        return False
    return status.st_uid not in (0, os.getuid()) or bool(status.st_mode & 0o022)


def warn_unwritable() -> None:
    warn_once(
        f"The cache in {cache_root()} is read-only or its disk is full, so this run's results are "
        "not kept. Set SMHD_CACHE to another folder, or make room with `smhd cache --clear`."
    )


def _close(root: Path) -> None:
    """Make the folder private, unless it also holds files of the user's own."""
    with suppress(OSError):
        mode = root.stat().st_mode
        is_ours = mode & 0o077 and all(entry.name in KINDS for entry in root.iterdir())
        if is_ours and not mode & stat.S_ISVTX:
            root.chmod(mode & 0o700)


@cache
def warn_once(message: str) -> None:
    logging.getLogger("smhd").warning(message)


@cache
def _for_this_run() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix=PREFIX)
