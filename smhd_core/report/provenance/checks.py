"""A report held against what is here: its files, data, settings, software and numbers."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from smhd_core.analysis import Analysis
from smhd_core.datasets.registry import open_datasets
from smhd_core.errors import InputError, listing
from smhd_core.report.provenance.differences import ABSENT, differences
from smhd_core.report.provenance.files import altered, checksum, file_names, read_bytes, read_json
from smhd_core.report.provenance.manifest import MANIFEST, STUDY, Manifest
from smhd_core.report.provenance.recording import inputs_of, lent_files, tables_read
from smhd_core.report.provenance.resolving import WITHHELD, locations, published, resolve
from smhd_core.report.provenance.software import how_to_install, running_software
from smhd_core.report.provenance.verification import Check
from smhd_core.study.loading import MOST_STUDY_BYTES
from smhd_core.study.schema import Study


def check_files(report: Path, manifest: Manifest) -> Check:
    lines = [
        f"{name} {'was changed' if checksum(report, name) else 'is missing'}."
        for name in altered(report, manifest.files)
    ]
    if "index.html" not in manifest.files:
        lines.append(f"{MANIFEST} has no checksum of index.html.")
    unlisted = set(file_names(report)) - {*manifest.files, MANIFEST}
    added = sorted(name for name in unlisted if "/." not in f"/{name}")
    remarks = [f"Added later, and no part of the report: {listing(added)}."] if added else []
    return Check("files", tuple(lines), remarks=tuple(remarks))


def input_differences(manifest: Manifest, analyses: Mapping[str, Analysis]) -> Iterator[str]:
    """Inputs are known by their checksums, so they may have been renamed."""
    study, sides = manifest.checked_study(), []
    for dataset, record in manifest.datasets.items():
        if analyses.keys() >= {
            c.name for c in study.comparisons if dataset in study.datasets_of(c)
        }:
            sides.append(
                (dataset, record.inputs, inputs_of(tables_read(analyses.values(), dataset)))
            )
    if analyses.keys() >= {each.name for each in study.comparisons if each.borrow}:
        sides.append(("Lent summaries", manifest.lent, lent_files(analyses.values())))
    for dataset, *both in sides:
        then, now = ({each.sha256: each.name for each in side} for side in both)
        lost, new = ({a[key] for key in a.keys() - b.keys()} for a, b in [(then, now), (now, then)])
        for name in sorted(lost & new):
            yield f"{dataset}: {name} has other content than the report was made from."
        for name in sorted(lost - new):
            yield f"{dataset}: The report was made from {name}, and no input here has its checksum."
        for name in sorted(new - lost):
            yield f"{dataset}: {name} is not among the report's inputs."


def check_settings(report: Path, manifest: Manifest, study: Study | None) -> Check:
    """`study` is the reviewer's study file, written out as plain comparisons."""
    lines = []
    with suppress(yaml.YAMLError, RecursionError, ValueError):  # the check of the files tells
        copy = yaml.safe_load(read_bytes(report, STUDY, MOST_STUDY_BYTES))
        found = differences(manifest.study, copy)
        lines += [each.between(f"in {MANIFEST}", f"in the report's {STUDY}") for each in found]
    recorded = manifest.checked_study()
    if manifest.seed != recorded.seed:
        lines.append(f"seed: {MANIFEST} gives both {manifest.seed} and {recorded.seed}")
    if study is not None:
        lines += _against_study_file(recorded, study)
    return Check("settings", tuple(lines))


def check_software(manifest: Manifest) -> Check:
    sides = (manifest.software, running_software())
    then, now = (each.model_dump(exclude={"commit"}) for each in sides)
    found = list(differences(then, now))
    unpaired = [e for e in found if e.place[0] == "packages" and ABSENT in (e.stored, e.found)]
    lines = [each.between("in the report", "here") for each in found if each not in unpaired]
    if unpaired:
        lines.append(f"Packages on one side only: {listing(e.place[-1] for e in unpaired)}.")
    return Check("software", tuple(lines), remarks=how_to_install(manifest) if lines else ())


def result_differences(report: Path, name: str, recomputed: Any) -> list[str]:
    try:
        found = differences(read_json(report, name), recomputed, (name,), rounding=True)
    except InputError as error:
        return [str(error)]
    return [each.between("in the report", "recomputed") for each in found]


def _against_study_file(recorded: Study, study: Study) -> Iterator[str]:
    """The place of the files is no setting that counts, nor is the order of the comparisons."""
    adapters = open_datasets(study)
    stored, given = published(recorded.model_dump(by_alias=True)), resolve(study, adapters)
    for side in (stored, given):
        side |= {"pages": [], "templates": []}
        side["comparisons"] = {each["name"]: each for each in side["comparisons"]}
        for name in adapters.keys() & side["datasets"].keys():
            side["datasets"][name] |= dict.fromkeys(locations(type(adapters[name])))
    for each in differences(stored, given):
        # An adapter may have gained a setting since. The schema has filled in all other new ones.
        is_new = each.stored is ABSENT and each.place[0] == "datasets"
        if not is_new and each.stored != WITHHELD:
            yield each.between("in the report", "in the study file")
