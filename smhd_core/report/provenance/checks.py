"""A report held against what is here: its files, data, settings, software and numbers."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from smhd_core.adapter import Adapter
from smhd_core.analysis import RESULT_FORMAT
from smhd_core.datasets.registry import open_dataset
from smhd_core.errors import InputError, listing
from smhd_core.report.provenance.checksums import file_names
from smhd_core.report.provenance.differences import ABSENT, Difference, differences
from smhd_core.report.provenance.manifest import (
    MANIFEST,
    POOLED,
    STUDY,
    Input,
    Manifest,
    Software,
    damaged,
    own_file,
    read_json,
    results_path,
)
from smhd_core.report.provenance.resolving import WITHHELD, computing_part, locations, resolve
from smhd_core.report.provenance.software import running_software
from smhd_core.report.provenance.verdict import Check
from smhd_core.study.loading import MOST_STUDY_BYTES
from smhd_core.study.schema import Study

_ALWAYS_STORED = ("n", "odm", "mdm", "rdm", "tests", "taxa")
_PROSE = {"notes", "cautions", "reason", "assumes", "meaning", "label", "skipped"}
# Robustness checks that a release got wrong, and later ones compute otherwise: see the changelog.
_REPLACED = {"0.1.0": ("residuals", "self_check")}


def check_files(report: Path, manifest: Manifest, changed: list[str]) -> Check:
    lines = [
        f"{name} {'was changed' if own_file(report, name) else 'is missing'}." for name in changed
    ]
    if "index.html" not in manifest.files:
        lines.append(f"{MANIFEST} has no checksum of index.html.")
    added = [
        name
        for name in file_names(report)
        if name not in manifest.files and name != MANIFEST and "/." not in f"/{name}"
    ]
    remarks = [f"Added later, and no part of the report: {listing(added)}."] if added else []
    return Check("files", tuple(lines), remarks=tuple(remarks))


def input_differences(recorded: tuple[Input, ...], found: tuple[Input, ...]) -> Iterator[str]:
    """Inputs are known by their checksums, so they may have been renamed."""
    lost, new = _not_in(recorded, found), _not_in(found, recorded)
    for name in dict.fromkeys([*lost, *new]):
        if name in lost and name in new:
            yield f"{name} has other content than the report was made from."
        elif name in lost:
            yield f"The report was made from {name}, and no input here has its checksum."
        else:
            yield f"{name} is not among the report's inputs."


def check_settings(report: Path, manifest: Manifest, study: Study | None) -> Check:
    recorded = manifest.study
    lines = [
        each.between(f"in {MANIFEST}", f"in the report's {STUDY}")
        for each in differences(recorded, _published_study(report) or recorded)
    ]
    if manifest.seed != recorded.get("seed"):
        lines.append(f"seed: {MANIFEST} gives both {manifest.seed} and {recorded.get('seed')}")
    if study is not None:
        found = _against_study(recorded, study)
        lines.extend(each.between("in the report", "in the study file") for each in found)
    return Check("settings", tuple(lines))


def check_software(recorded: Software, running: Software) -> Check:
    then, now = (each.model_dump(exclude={"commit"}) for each in (recorded, running))
    found = list(differences(then, now))
    lines = [each.between("in the report", "here") for each in found if each.is_on_both_sides]
    if unpaired := [each.place[-1] for each in found if not each.is_on_both_sides]:
        lines.append(f"Packages on one side only: {listing(unpaired)}.")
    return Check("software", tuple(lines))


def check_results(report: Path, name: str, result: Mapping[str, Any], made_by: Software) -> Check:
    """Another release may word things anew, and add results. It may not drop or change one."""
    stored = read_json(report, results_path(name))
    if not isinstance(stored, dict) or any(key not in stored for key in _ALWAYS_STORED):
        raise damaged(results_path(name), "it lacks the decomposition")
    if stored.get("format") != RESULT_FORMAT:
        raise damaged(results_path(name), f"this smhd reads only format {RESULT_FORMAT}")
    same_code = made_by.source_sha256 == running_software().source_sha256
    outdated = [("robustness", check) for check in _REPLACED.get(made_by.version, ())]
    lines, replaced = [], set()
    for each in differences(stored, result, rounding=True):
        if not same_code and (each.stored is ABSENT or _PROSE & {*each.place}):
            continue
        if each.place[:2] in outdated:
            replaced.add(" > ".join(each.place[:2]))
        else:
            lines.append(f"{name} > {each.between('in the report', 'recomputed')}")
    return Check("numbers", tuple(lines), replaced=tuple(sorted(replaced)))


def pooled_differences(report: Path, pooled: Mapping[str, Any]) -> list[str]:
    if not (pooled or own_file(report, POOLED)):
        return []
    return [
        f"{POOLED} > {each.between('in the report', 'recomputed')}"
        for each in differences(read_json(report, POOLED), pooled, rounding=True)
    ]


def _not_in(inputs: tuple[Input, ...], others: tuple[Input, ...]) -> list[str]:
    known = {each.sha256 for each in others}
    return [each.name for each in inputs if each.sha256 not in known]


def _published_study(report: Path) -> Any:
    """Nothing, if it cannot be read: its checksum has then already told."""
    path = own_file(report, STUDY)
    with suppress(yaml.YAMLError, RecursionError, ValueError):
        if path and path.stat().st_size <= MOST_STUDY_BYTES:
            return yaml.safe_load(path.read_bytes())
    return None


def _against_study(recorded: dict[str, Any], study: Study) -> Iterator[Difference]:
    adapters: dict[str, Adapter] = {}
    for name in filter(study.datasets.__contains__, recorded["datasets"]):
        with suppress(InputError):  # the check of the data says why
            adapters[name] = open_dataset(study, name)
    stored, given = (_comparable(each, adapters) for each in (recorded, resolve(study, adapters)))
    for each in differences(stored, given):
        is_a_comparison = each.place[:-1] == ("comparisons",)
        is_younger_than_the_report = each.stored is ABSENT and not is_a_comparison
        if not is_younger_than_the_report and each.stored != WITHHELD:
            yield each


def _comparable(resolved: dict[str, Any], adapters: dict[str, Adapter]) -> dict[str, Any]:
    """Neither the order of the comparisons nor the place of the files is a setting that counts."""
    datasets = {
        name: {
            k: v for k, v in resolved["datasets"][name].items() if k not in locations(type(each))
        }
        for name, each in adapters.items()
    }
    comparisons = {each["name"]: each for each in resolved["comparisons"]}
    return {**computing_part(resolved), "datasets": datasets, "comparisons": comparisons}
