"""What the cache holds, and its trimming.

SMHD_CACHE may point anywhere, so nothing is counted or deleted unless it is named as smhd names it.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from math import inf
from pathlib import Path
from time import time
from typing import NamedTuple

from smhd_core.cache.folders import PREFIX, cache_root, warn_once

JOBLIB = f"{PREFIX}joblib"  # the folder of the results' `joblib.Memory`
_GIB_BY_DEFAULT = 20
SHARES = {"results": 0.2, "downloads": 0.8}  # builds go as they end, and copies are a line each
_TRIMMED_TO = 0.9  # of a limit, so that the folder is listed again only once the rest is written
_SECONDS_TO_ABANDON = 3600
_PART = rf"{PREFIX}\w+\.part"
_NAMES = {
    "results": rf"[0-9a-f]{{40}}\.result|{_PART}",  # and what joblib holds
    "downloads": rf"[0-9a-f]{{24}}|{_PART}",
    "builds": rf"{PREFIX}[0-9a-f]{{32}}(\.lock)?",
    "copies": r"[0-9a-f]{64}\.json",
    "compiled": r"(community|published)_[0-9a-f]{40}",
}

_room: dict[Path, float] = {}  # the bytes that a folder takes before it is listed again


class Entry(NamedTuple):
    used: float
    size: int
    path: Path

    @property
    def is_in_use(self) -> bool:
        return self.path.suffix == ".part" and time() - self.used < _SECONDS_TO_ABANDON

    def delete(self) -> None:
        if self.path.is_dir():
            shutil.rmtree(self.path, ignore_errors=True)
        else:
            with suppress(OSError):
                self.path.unlink()


def limit(kind: str) -> float:
    """The most bytes of results, or of downloads."""
    gibibytes = os.environ.get("SMHD_CACHE_GIB") or _GIB_BY_DEFAULT
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", str(gibibytes)):
        warn_once(f"SMHD_CACHE_GIB is ignored: it takes a number such as 0.5, not {gibibytes!r}.")
        gibibytes = _GIB_BY_DEFAULT
    return float(gibibytes) * 2**30 * SHARES[kind]


def names(folder: Path, kind: str) -> list[Path]:
    ours = (path for path in folder.iterdir() if re.fullmatch(_NAMES[kind], path.name))
    return [path for path in ours if not path.is_symlink()]


def entries(kind: str) -> Iterator[Entry]:
    folder, paths = cache_root() / kind, []
    with suppress(OSError):  # nothing has been kept yet
        paths += names(folder, kind)
        paths += folder.glob(f"{JOBLIB}/smhd_core/cache/*/*/*/")
    for path in paths:
        with suppress(OSError):  # another run deleted it first
            within = [file.lstat() for file in path.rglob("*")] if path.is_dir() else []
            files = within or [path.stat()]
            # joblib marks no use of a result, but the file system notes when it was last read.
            is_joblibs = path.parent != folder
            used = max(file.st_atime if is_joblibs else file.st_mtime for file in files)
            yield Entry(used, sum(file.st_size for file in files), path)


def trim(kind: str, added: float = inf) -> None:
    """Keep the results or the downloads within their limit, now that `added` bytes were written.

    The least recently used go first. The newest stays at any size, since this run needs it.
    """
    folder = cache_root() / kind
    _room[folder] = _room.get(folder, 0) - added
    if _room[folder] > 0:
        return
    _room[folder] = limit(kind) * (1 - _TRIMMED_TO)
    kept, most = 0, limit(kind) * _TRIMMED_TO
    for entry in sorted(entries(kind), reverse=True):
        if entry.is_in_use:
            continue
        if entry.path.suffix == ".part" or (kept and kept + entry.size > most):
            entry.delete()
        else:
            kept += entry.size
