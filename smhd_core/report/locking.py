"""A lock on a folder, which the system frees if its holder is killed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from smhd_core.progress import during


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Keep other processes out of `folder`."""
    lock = FileLock(lock_of(folder))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        with during("Waiting for another build of this report"):
            lock.acquire()
    try:
        yield
    finally:
        # Removed while held, so that whoever waits starts over with a new file.
        with suppress(OSError):  # Windows removes it on release
            lock_of(folder).unlink()
        lock.release()


def lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")
