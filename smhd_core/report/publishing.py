"""Puts a finished report in its place, keeping the last one whole and the user's files safe.

A report is drawn in a private folder beside its destination, and renamed into place. Where the
destination cannot be replaced, as when it holds the user's files, each file is renamed into it.
A kill then leaves a mix, which `verify` reports. Either way, the next build completes the move.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath

from smhd_core.errors import InputError, listing
from smhd_core.report.locking import holding
from smhd_core.report.provenance.files import altered, checksum, file_names
from smhd_core.report.provenance.manifest import DATA, MANIFEST, STUDY, Manifest, read_manifest

# Not hidden, as a killed build may leave data there.
UNFINISHED = "smhd-unfinished"
_LEFT_BY_THE_SYSTEM = ("desktop.ini", "Thumbs.db")
_ELSEWHERE = "Name a new or empty folder for the report."


@dataclass(frozen=True)
class Destination:
    """A report's folder, which no other build is writing to."""

    folder: Path
    _work: Path  # on the same disk, so that moving from it is renaming
    set_aside: list[str] = field(default_factory=list)  # the user's files, by their new names

    @property
    def site(self) -> Path:
        """Where to draw the report. What lies beside it is deleted when the build ends."""
        return self._work / "site"

    def publish(self) -> None:
        """Replace the folder's report by the sealed one in `site`."""
        self._refuse_other_things()
        ready = self.site.rename(self._work / "ready")
        if self._can_be_replaced():
            shutil.copymode(self.folder, ready)
            with suppress(OSError):  # a mount point or, on Windows, a folder with an open file
                self.folder.rename(self._work / "former")
        self._finish()

    def _can_be_replaced(self) -> bool:
        """Whether the folder holds a report and nothing else, and nobody would miss it."""
        if not self.folder.exists() or Path.cwd().is_relative_to(self.folder):
            return False
        files = _recorded(self.folder)
        found = {path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*")}
        return (
            found <= {MANIFEST, *files, *_folders_of(files)}
            and not altered(self.folder, files)
            and self.folder.stat().st_gid == self._work.stat().st_gid
        )

    def _finish(self) -> None:
        """Move in a report that is ready, be it this build's or that of one that was killed."""
        ready = self._work / "ready"
        if files := _recorded(ready):
            if self.folder.exists():
                self._merge(ready, files)
            elif not altered(ready, files):
                ready.rename(self.folder)
        if self._work.exists():
            shutil.rmtree(self._work)

    def _merge(self, ready: Path, files: dict[str, str]) -> None:
        former = _recorded(self.folder)
        names = [name for name in file_names(ready) if name != MANIFEST]
        for name in names if former else (*names, MANIFEST):
            self._make_room(name, {former.get(name), checksum(ready, name)})
        for name in names:
            (ready / name).replace(self.folder / name)
        for name in sorted(former.keys() - files.keys()):
            if (found := checksum(self.folder, name)) == former[name]:
                (self.folder / name).unlink()
            elif found:
                self._move_aside(self.folder / name)
        for parent in reversed(_folders_of(former)):
            with suppress(OSError):  # it holds more
                (self.folder / parent).rmdir()
        # Last: until now, the former manifest has told its report's files from the user's.
        (ready / MANIFEST).replace(self.folder / MANIFEST)

    def _make_room(self, name: str, ours: set[str | None]) -> None:
        for parent in (self.folder / each for each in _folders_of([name])):
            if parent.is_symlink() or parent.is_file():
                self._move_aside(parent)
            parent.mkdir(exist_ok=True)
        if os.path.lexists(self.folder / name) and checksum(self.folder, name) not in ours - {None}:
            self._move_aside(self.folder / name)

    def _move_aside(self, path: Path) -> None:
        self.set_aside.append(move_aside(path).relative_to(self.folder).as_posix())

    def _refuse_other_things(self) -> None:
        if self.folder.exists() and not _recorded(self.folder):
            names = sorted(entry.name for entry in self.folder.iterdir())
            harmless = (".", UNFINISHED, *_LEFT_BY_THE_SYSTEM)
            if others := [name for name in names if not name.startswith(harmless)]:
                raise InputError(
                    f"{self.folder} holds {listing(others, most=4)}, and no {MANIFEST} that this "
                    "smhd can read, so they may be your own files.",
                    _ELSEWHERE,
                )


@contextmanager
def claim(output: Path, *, inputs: Iterable[Path] = ()) -> Iterator[Destination]:
    """Check that a report can go to `output`, and wait until no other build is writing there."""
    folder = Path(os.path.realpath(output.expanduser()))
    try:
        _refuse_unfit(folder, inputs)
        folder.parent.mkdir(parents=True, exist_ok=True)
        is_fixed = os.path.ismount(folder) or not os.access(folder.parent, os.W_OK)
        inside, beside = folder / UNFINISHED, folder.parent / f"{folder.name}.{UNFINISHED}"
        work = inside if folder.exists() and is_fixed else beside
        with holding(work):
            destination = Destination(folder, work)
            try:
                destination._finish()
                destination._refuse_other_things()
                work.mkdir(mode=0o700)
                destination.site.mkdir()
                yield destination
            finally:
                destination._finish()
    except OSError as error:
        cause = f"{error.strerror} ({error.filename})" if error.filename else error.strerror
        raise InputError(f"Cannot write the report to {folder}: {cause or error}.") from error


def refuse_private_files(folder: Path, manifest: Manifest) -> None:
    """A report without data must not be shared along with files that a build would have to keep."""
    if manifest.bundled or not (former := _recorded(folder)):
        return
    inputs = {
        i.sha256 for each in manifest.datasets.values() if not each.public for i in each.inputs
    }
    bundle = f"{DATA}/" if f"{DATA}/{STUDY}" in former else f"{DATA}/tables/"
    found = {name: checksum(folder, name) for name in file_names(folder) if "/." not in f"/{name}"}
    users = (name for name, sha in found.items() if sha != former.get(name))
    if private := [name for name in users if name.startswith(bundle) or found[name] in inputs]:
        raise InputError(
            f"{folder} holds people's data, which would be shared with the report: "
            f"{listing(private)}.",
            "You added or edited these files, so smhd does not delete them. Move them elsewhere.",
        )


def move_aside(path: Path) -> Path:
    """Keep a user's file under a name that is free."""
    names = (path.with_name(f"{path.stem}.yours-{n}{path.suffix}") for n in count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name)))


def _refuse_unfit(folder: Path, inputs: Iterable[Path]) -> None:
    if not os.path.lexists(folder):
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, and a report is a folder.", _ELSEWHERE)
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"You may not write to {folder}.", _ELSEWHERE)
    for path in (each.resolve() for each in inputs):
        if any(place.exists() and place.samefile(folder) for place in (path, *path.parents)):
            raise InputError(
                f"{folder} holds the study's own files, which would be shared with the report.",
                _ELSEWHERE,
            )


def _recorded(folder: Path) -> dict[str, str]:
    """The files of the report in `folder`, if there is one, with their checksums."""
    try:
        return read_manifest(folder).files
    except InputError:
        return {}


def _folders_of(names: Iterable[str]) -> list[str]:
    """Each one before those inside it."""
    return sorted({str(parent) for name in names for parent in PurePosixPath(name).parents[:-1]})
