"""Pickled results by key: on disk in a `joblib.Memory`, and in memory where they cannot be."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock

from smhd_core.cache.folders import warn_unwritable
from smhd_core.cache.upkeep import trim

_MOST_IN_MEMORY = 2**30
_lock = Lock()


class Store:
    """`folder` must be private, since joblib's own files and folders are not."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder: Path | None = None
        self.in_memory: dict[str, bytes] = {}
        if folder:
            from joblib import Memory

            with _quietly():
                self._disk = Memory(folder, verbose=0).cache(_entry, ignore=["checksum", "payload"])
                self._disk.check_call_in_cache("")  # joblib may miss on its first look-up
                self.folder = folder
            if not self.folder:
                warn_unwritable()

    def get(self, key: str) -> bytes | None:
        with _quietly():
            if self.folder and self._disk.check_call_in_cache(key):
                entry = self._disk.call_and_shelve(key)
                with suppress(Exception):  # a damaged pickle can raise anything
                    checksum, payload = entry.get()
                    if checksum == _checksum(key, payload):
                        return payload
                entry.clear()
        return self.in_memory.get(key)

    def put(self, key: str, payload: bytes) -> None:
        if self.folder:
            with _quietly():
                entry = self._disk.call_and_shelve(key, _checksum(key, payload), payload)
                if self._disk.check_call_in_cache(key):
                    return trim("results", added=len(payload))
                entry.clear()  # the part that was written
            warn_unwritable()
        with _lock:
            self.in_memory[key] = payload
            size = sum(map(len, self.in_memory.values()))
            while size > _MOST_IN_MEMORY and len(self.in_memory) > 1:
                size -= len(self.in_memory.pop(next(iter(self.in_memory))))
        return None

    def drop(self, key: str) -> None:
        with _quietly():
            self.in_memory.pop(key, None)
            if self.folder:
                self._disk.call_and_shelve(key).clear()


def _entry(key: str, checksum: bytes = b"", payload: bytes = b"") -> tuple[bytes, bytes]:
    """What joblib memoises. It cannot be the computation itself, which may run on a cluster."""
    return checksum, payload


def _checksum(key: str, payload: bytes) -> bytes:
    return sha256(key.encode() + sha256(payload).digest()).digest()


@contextmanager
def _quietly() -> Iterator[None]:
    """A disk that fails costs only the cache. joblib would warn of it once for each result."""
    with _lock, warnings.catch_warnings(action="ignore"), suppress(OSError):
        yield
