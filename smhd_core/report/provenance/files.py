"""Reading, writing and checksumming a report's own files. A report may be a stranger's."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import yaml

from smhd_core.errors import InputError
from smhd_core.source import Source

MOST_BYTES = 64 * 2**20


def damaged(name: str, cause: str) -> InputError:
    return InputError(f"The report's {name} is damaged ({cause}).", "Ask for a fresh copy.")


def inside(name: str) -> str:
    if any(part in ("", "..") or PureWindowsPath(part).name != part for part in name.split("/")):
        raise ValueError("a file's path must lie inside the report")
    return name


def own_file(report: Path, name: str) -> Path:
    """The report's file of that name. It must be a plain file, which no link leads to."""
    with suppress(OSError, ValueError):  # not a name that this system allows
        path = report / inside(name)
        steps = (path, *path.parents[: name.count("/")])
        if path.is_file() and not any(step.is_symlink() for step in steps):
            return path
    raise damaged(name, "it is missing, or a link")


def read_bytes(report: Path, name: str, most_bytes: int = MOST_BYTES) -> bytes:
    path = own_file(report, name)
    if path.stat().st_size > most_bytes:
        raise damaged(name, f"it is over {most_bytes // 2**20} MiB, the limit")
    try:
        return path.read_bytes()
    except OSError as error:
        raise damaged(name, str(error.strerror)) from error


def read_json(report: Path, name: str, most_bytes: int = MOST_BYTES) -> Any:
    stored = read_bytes(report, name, most_bytes)
    try:
        return json.loads(stored)
    except (ValueError, RecursionError) as error:
        raise damaged(name, "it cannot be read as JSON") from error


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, allow_nan=False) + "\n")


def write_yaml(path: Path, value: Any) -> None:
    write_text(path, yaml.safe_dump(value, sort_keys=False, allow_unicode=True))


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def file_names(folder: Path) -> list[str]:
    """Everything under `folder` but its folders. Links are listed, and not followed."""
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in found)


def checksum(report: Path, name: str) -> str | None:
    """The SHA-256 of a file, or None if it is no readable file of the report's."""
    with suppress(OSError, InputError):
        return Source.of(own_file(report, name)).sha256
    return None


def checksums(folder: Path) -> dict[str, str]:
    return {name: Source.of(folder / name).sha256 for name in file_names(folder)}


def altered(report: Path, recorded: Mapping[str, str]) -> list[str]:
    """The recorded files that have changed or gone."""
    return [name for name, expected in recorded.items() if checksum(report, name) != expected]
