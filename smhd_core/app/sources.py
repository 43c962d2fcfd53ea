"""Where a visitor's data can come from: a public source, or files that they upload."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from math import inf
from pathlib import Path
from typing import Any

from smhd_core.adapter import Adapter
from smhd_core.app.controls import Control, controls_of, types_in
from smhd_core.datasets.registry import adapter_names, load_adapter
from smhd_core.errors import InputError, unknown
from smhd_core.report.provenance.resolving import locations
from smhd_core.study.loading import validate
from smhd_core.table import ROLES

UPLOAD, DEMO = "upload", "simulated"
TITLES = {
    DEMO: "The demo",
    "cmd": "curatedMetagenomicData",
    "agp": "American Gut",
    "nhanes": "NHANES",
}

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


def file_settings(adapter: str) -> set[str]:
    return locations(adapters()[adapter])


def takes_sheets(source: str) -> bool:
    """Whether a visitor may add sheets of their own to a public source."""
    field = adapters()[source].model_fields.get("metadata")
    return field is not None and tuple in types_in(field.annotation)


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
