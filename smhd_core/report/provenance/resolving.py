"""A study as it is published: every default filled in, and nothing that says where files lie."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from smhd_core.adapter import Adapter
from smhd_core.cohort.inclusion import names_people, private_values
from smhd_core.columns.cells import parse_numbers
from smhd_core.datasets.registry import adapter_names, load_adapter
from smhd_core.errors import InputError
from smhd_core.study.schema import Study

WITHHELD = "(withheld)"
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]+://")
_ABSOLUTE = re.compile(r"~?/[^/]+/|[A-Za-z]:[\\/]|\\\\")


def resolve(study: Study, adapters: dict[str, Adapter]) -> dict[str, Any]:
    resolved = published(study.model_dump(by_alias=True))
    for setting in ("pages", "templates"):
        resolved[setting] = [PureWindowsPath(file).name for file in resolved[setting]]
    resolved["datasets"] = {
        name: {
            "adapter": study.datasets[name].adapter or _name_of(type(adapter)),
            **published(adapter.model_dump(by_alias=True, exclude={"mirror"}), addresses=True),
        }
        for name, adapter in adapters.items()
    }
    return resolved


def withhold_ids(resolved: dict[str, Any], adapters: dict[str, Adapter]) -> set[str]:
    """Blank the IDs and rare answers that rules or `columns` list. Gives the datasets concerned."""
    samples = cache(lambda dataset: adapters[dataset].samples())
    concerned = {
        name
        for name, adapter in adapters.items()
        if _withhold_declared_ids(resolved["datasets"][name]["columns"], adapter)
    }
    lenders = (
        each
        for c in resolved["comparisons"]
        if c["borrow"] is not True
        for each in c["borrow"] or ()
    )
    for entry in (*resolved["comparisons"], *lenders):
        name = entry["dataset"]
        for rule in _listing_values(entry["include"] or []):
            if adapters[name].public and not names_people(rule["column"], samples(name)):
                continue  # its answers are no secret, and verifying needs them
            if private := private_values(
                rule["column"], rule["is"] + rule["is_not"], samples(name)
            ):
                for verb in ("is", "is_not"):
                    rule[verb] = [WITHHELD if value in private else value for value in rule[verb]]
                concerned.add(name)
    return concerned


def _withhold_declared_ids(columns: dict[str, Any], adapter: Adapter) -> bool:
    """Whether any were listed. A measurement's many values are no IDs, so its codes stay."""
    listing = {
        name: column
        for name, column in columns.items()
        if column["levels"] or (column["missing"] and isinstance(column["missing"], list))
    }
    if not listing:
        return False
    roles = adapter.model_dump(include={"subject", "cluster"}, exclude_none=True)
    samples, found = replace(adapter.read_samples(), **roles), False  # as before the recoding
    for name, column in listing.items():
        source = name
        while source in columns and columns[source]["from"]:
            source = columns[source]["from"]
        is_text = not parse_numbers(samples.column(source))[0].count()
        if names_people(source, samples) and (
            column["levels"] or is_text or source in roles.values()
        ):
            column["levels"] = {WITHHELD: WITHHELD} if column["levels"] else {}
            if isinstance(column["missing"], list):
                column["missing"] = [WITHHELD] * len(column["missing"])
            found = True
    return found


def locations(adapter: type[Adapter]) -> set[str]:
    """The settings that say where data lies."""
    fields = {
        n: field for n, field in adapter.model_fields.items() if _holds_path(field.annotation)
    }
    return {*fields, *(field.alias for field in fields.values() if field.alias)}


def given_locations(adapter: Adapter) -> dict[str, Any]:
    """Where the study file says that a dataset's files lie."""
    given = adapter.model_fields_set & locations(type(adapter))
    return adapter.model_dump(include=given, exclude_none=True)


def paths_in(settings: Any) -> Iterator[Path]:
    if isinstance(settings, Path):
        yield settings
    elif isinstance(settings, BaseModel):
        yield from paths_in(dict(settings))
    elif isinstance(settings, dict | list | tuple):
        for value in settings.values() if isinstance(settings, dict) else settings:
            yield from paths_in(value)


def _listing_values(steps: list[Any]) -> Iterator[dict[str, Any]]:
    for rule in (step for step in steps if isinstance(step, dict)):
        yield from [rule] if rule["is"] or rule["is_not"] else _listing_values(rule["all"])


def _holds_path(annotation: Any) -> bool:
    return annotation is Path or any(map(_holds_path, get_args(annotation)))


def published(value: Any, addresses: bool = False) -> Any:
    """Settings as JSON, with each path, and with `addresses` each URL, cut to its file's name."""
    if isinstance(value, dict):
        return {key: published(each, addresses) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [published(each, addresses) for each in value]
    if isinstance(value, PurePath):
        return value.name
    plain = to_jsonable_python(value, fallback=str)
    if addresses and isinstance(plain, str):
        if _ADDRESS.match(plain):
            return urlsplit(plain).path.rpartition("/")[2]
        if _ABSOLUTE.match(plain):
            return PureWindowsPath(plain).name  # which splits at either kind of slash
    return plain


def _name_of(adapter: type[Adapter]) -> str:
    for name in adapter_names():
        try:
            if load_adapter(name) is adapter:
                return name
        except InputError:  # another's broken plugin
            continue
    raise LookupError(adapter)
