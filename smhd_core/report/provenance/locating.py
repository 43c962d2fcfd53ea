"""Finds a report's data without a study file.

A manifest may be anyone's. It chooses among the installed adapters of public data, and what they
select, but never a file, folder or address.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from smhd_core.adapter import Adapter
from smhd_core.cache import cache_folder
from smhd_core.datasets.registry import load_adapter, open_datasets
from smhd_core.errors import InputError
from smhd_core.report.provenance.bundle_files import SHEETS
from smhd_core.report.provenance.bundling import on_bundled_data, table_folder
from smhd_core.report.provenance.files import checksum, own_file, write_json
from smhd_core.report.provenance.manifest import (
    DATA,
    MANIFEST,
    STUDY,
    DatasetRecord,
    Manifest,
    read_manifest,
)
from smhd_core.report.provenance.resolving import given_locations, locations
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study


def locate(comparisons: Collection[str], manifest: Manifest, report: Path, folder: Path) -> Study:
    """A study, at home in `folder`, that recomputes comparisons from bundled or public data."""
    study = manifest.checked_study()
    settings = study.model_dump(by_alias=True, exclude={"pages", "templates"})
    settings["comparisons"] = [c for c in settings["comparisons"] if c["name"] in comparisons]
    if manifest.bundled:
        for name in comparisons:  # no link may lead out of the report
            own_file(report, f"{DATA}/{table_folder(name)}/{SHEETS}")
        return validate(Study, on_bundled_data(settings, report.absolute() / DATA), folder=folder)
    asked = list(map(study.comparison, comparisons))
    if any(lender.file for each in asked for lender in each.lenders):
        raise InputError("The report does not hold the lent files that it borrows from.")
    used = {name for each in asked for name in study.datasets_of(each)}
    datasets = {name: _public(settings["datasets"][name], manifest.datasets[name]) for name in used}
    return validate(Study, {**settings, "datasets": datasets}, folder=folder)


def with_its_data(study: Study) -> Study:
    """A study as it is or, if it is a report's own and its files are not beside it, located."""
    report = study.folder
    with suppress(InputError):
        open_datasets(study)
        return study
    if not (report / MANIFEST).is_file():
        return study
    manifest = read_manifest(report)
    if checksum(report, STUDY) != manifest.files.get(STUDY):  # its reader has edited it
        return study
    if manifest.needs_study:
        raise InputError(
            "The report does not hold its data.",
            "Set `data_folder` to the folder that holds them, or `study_file` to your own study.",
        )
    return locate([each.name for each in study.comparisons], manifest, report, report)


def remember_copies(manifest: Manifest, adapters: dict[str, Adapter]) -> None:
    """Note, in this user's cache alone, which mirror or files stood in for a public source."""
    for name, adapter in adapters.items():
        copies = {
            key: str(place.resolve() if isinstance(place, Path) else place)
            for key, place in given_locations(adapter).items()
            if isinstance(place, Path | str)
        }
        may_hold_a_secret = any("://" in at and {*"@?"} & {*at} for at in copies.values())
        if adapter.public and copies and not may_hold_a_secret:
            with suppress(OSError):  # the report is whole without it
                write_json(_note(manifest.datasets[name]), copies)


def _public(settings: dict[str, Any], record: DatasetRecord) -> dict[str, Any]:
    adapter = load_adapter(record.adapter)
    if not (adapter.public and record.public):
        raise InputError("The report does not hold its data, or say where they lie.")
    chosen = {key: value for key, value in settings.items() if key not in locations(adapter)}
    for key, value in chosen.items():
        # The settings that all adapters share name columns, in which a slash is harmless.
        if key not in Adapter.model_fields and {*"/\\"} & {*json.dumps(value, ensure_ascii=False)}:
            raise InputError(f"The report's `{key}` reads as a path or an address.")
    with suppress(OSError, ValueError):
        copies = json.loads(_note(record).read_bytes())
        chosen |= {key: at for key, at in copies.items() if "://" in at or Path(at).exists()}
    return {**chosen, "adapter": record.adapter}


def _note(record: DatasetRecord) -> Path:
    key = json.dumps([record.adapter, sorted(each.sha256 for each in record.inputs)])
    return cache_folder("copies") / f"{sha256(key.encode()).hexdigest()}.json"
