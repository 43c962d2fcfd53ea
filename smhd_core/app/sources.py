"""Where a visitor's data can come from: a public source, or files that they upload."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from math import inf
from pathlib import Path
from typing import Any

from smhd_core.adapter import Adapter
from smhd_core.app.controls import Choices, Control, as_options, controls_of
from smhd_core.datasets.registry import PLAIN_TABLE, adapter_names, load_adapter
from smhd_core.errors import InputError, unknown
from smhd_core.report.provenance.resolving import locations
from smhd_core.study.loading import validate
from smhd_core.study.schema import Dataset
from smhd_core.table import ROLES

UPLOAD, DEMO = "upload", "simulated"

# The files that a reading setting is about. Any other setting is about the abundances.
_OF_THE_SHEET, _OF_EVERY_FILE = ("id_column", "metadata_worksheet"), ("encoding", "decimal")
_A_PLACE = re.compile(r"^([/\\~]|[A-Za-z]:[/\\])|://|\.\.[/\\]")


@dataclass(frozen=True)
class Operator:
    """What whoever runs the server has decided. No visitor can change it."""

    settings: Mapping[str, Mapping[str, str]]  # of public sources, by adapter
    upload_bytes: int
    visits: int
    jobs: int | None
    hosts: tuple[str, ...]
    keep_minutes: float = 0  # how long a visit outlasts its page
    most_gib: float = inf  # of memory, over a visit's processes
    most_minutes: float = inf  # of one job


@cache
def adapters() -> dict[str, type[Adapter]]:
    found = {}
    for name in adapter_names():
        with suppress(InputError):  # a broken plugin
            found[name] = load_adapter(name)
    return found


def public_sources() -> dict[str, type[Adapter]]:
    return {name: adapter for name, adapter in adapters().items() if adapter.public}


def fixed_settings(given: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The operator's `SOURCE.SETTING: value`, checked, by source and with absolute paths."""
    by_source: dict[str, dict[str, str]] = {}
    for name, value in given.items():
        source, _, setting = name.partition(".")
        if source not in public_sources():
            raise unknown("public source", source, public_sources())
        by_source.setdefault(source, {})[setting] = value
    for source, settings in by_source.items():
        adapter = validate(adapters()[source], settings, folder=Path.cwd(), at=f"--set {source}")
        settings |= {name: str(value) for name, value in adapter if isinstance(value, Path)}
    return by_source


def file_settings(adapter: str | None) -> dict[str, str]:
    """The settings that an upload can fill, with their descriptions."""
    kinds = [adapters()[name] for name in (PLAIN_TABLE, adapter or PLAIN_TABLE)]
    found: dict[str, str] = {}
    for kind in kinds:
        for name, field in kind.model_fields.items():
            if name in locations(kind):
                found.setdefault(name, field.description or "")
    return found


def format_control(detected: str | None) -> Control:
    names = [name for name, adapter in adapters().items() if "abundance" in locations(adapter)]
    return replace(
        controls_of(Dataset)["adapter"].offering(as_options(names)), default=detected or ""
    )


def reading_controls(
    source: str, adapter: str, fixed: Mapping[str, str], choices: Choices
) -> list[Control]:
    """The adapter's own settings, but for its roles."""
    controls = controls_of(adapters()[adapter], f"{source}.", choices=choices)
    return [each for x, each in controls.items() if x not in (*role_controls(adapter), *fixed)]


def tied_to_files(control: Control, uploads: Mapping[str, Path]) -> Control:
    """The control under a key that ends with its files, so that its choice lapses with them."""
    own = "metadata" if control.name in _OF_THE_SHEET else "abundance"
    slots = sorted(x for x in uploads if x == own or control.name in _OF_EVERY_FILE)
    return replace(control, key="@".join([control.key, *(uploads[x].parent.name for x in slots)]))


def role_controls(adapter: str) -> dict[str, Control]:
    """The adapter's settings that name columns. They are chosen once the columns are known."""
    controls = controls_of(adapters()[adapter])
    return {x: each for x, each in controls.items() if x in ROLES or each.names_columns}


def refuse_places(settings: Mapping[str, Any]) -> None:
    """A plugin may take a path or an address as plain text."""
    for name, value in settings.items():
        if isinstance(value, dict):
            refuse_places(value)
        elif any(_A_PLACE.search(str(x)) for x in (value if isinstance(value, list) else [value])):
            raise InputError(f"`{name}` reads as a path or an address, which the app never takes.")


def refuse_leftovers(adapter: str, files: Mapping[str, str]) -> None:
    for slot in sorted({*files} - locations(adapters()[adapter])):
        raise InputError(f"This format takes no {slot} file. Remove {Path(files[slot]).name}.")


def refuse_unasked_downloads(adapter: str, files: Mapping[str, str]) -> None:
    """A public source's adapter would download what was not uploaded."""
    kind = adapters()[adapter]
    if kind.public and (absent := sorted(locations(kind) - {*files})):
        raise InputError(f"To read files as {adapter!r}, upload `{'` and `'.join(absent)}` too.")
