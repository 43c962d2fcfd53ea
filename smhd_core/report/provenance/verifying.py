"""Recomputes a report from its inputs. Nothing in the report is run, and no result is reused."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from smhd_core.analysis import Analysis, analyse, attempt
from smhd_core.cache import without_cache
from smhd_core.entries.expansion import expand_study, leave_out
from smhd_core.errors import InputError
from smhd_core.progress import track
from smhd_core.report.provenance.checks import (
    check_files,
    check_results,
    check_settings,
    check_software,
    input_differences,
    pooled_differences,
)
from smhd_core.report.provenance.checksums import altered
from smhd_core.report.provenance.finding import GIVE_A_STUDY, recorded_study, study_for
from smhd_core.report.provenance.manifest import DATA, Manifest, read_manifest
from smhd_core.report.provenance.recording import inputs_of
from smhd_core.report.provenance.software import running_software
from smhd_core.report.provenance.verdict import Check, Verdict
from smhd_core.study.schema import Study
from smhd_core.synthesis.pooling import pooled_results


def verify_report(report: Path, study: Study | None = None) -> Verdict:
    """`study` leads to the data. Without it, only bundled and public data are used."""
    report = Path(report).resolve()
    manifest = read_manifest(report)
    recorded = recorded_study(manifest)
    changed = altered(report, manifest.files)
    with without_cache():
        study = study and _written_out(study, recorded)
        analyses, failures = _recompute(report, manifest, recorded, study)
    if manifest.bundled and study is None:
        data = _check_bundle(changed, failures)
    else:
        data = _check_inputs(manifest, recorded, analyses, failures)
        if data.differences and study is None:
            data = replace(
                data, remarks=(f"The report was made from other copies. {GIVE_A_STUDY}",)
            )
    return Verdict(
        (
            check_files(report, manifest, changed),
            data,
            check_settings(report, manifest, study),
            check_software(manifest.software, running_software()),
            _check_numbers(report, manifest, _as_recorded(analyses, recorded), failures),
        )
    )


def _written_out(study: Study, recorded: Study) -> Study:
    """As the build would record it. Members that the report left out must prove too small again."""
    reported = {each.name for each in recorded.comparisons}
    with suppress(InputError):  # recomputing meets the same fault, and says what it is
        plain = expand_study(study)
        missing = [each for each in plain.comparisons if each.name not in reported]
        return leave_out(plain, attempt(study, plain, missing)[1])
    return study


def _recompute(
    report: Path, manifest: Manifest, recorded: Study, study: Study | None
) -> tuple[dict[str, Analysis], dict[str, str]]:
    analyses, failures = {}, {}
    names = [comparison.name for comparison in recorded.comparisons]
    for name in track(names, "Recomputing", len(names)):
        try:
            analyses[name] = analyse(study or study_for(name, manifest, report), name)
        except InputError as error:
            is_advised = study or manifest.bundled or GIVE_A_STUDY in str(error)
            failures[name] = str(error) if is_advised else f"{error} {GIVE_A_STUDY}"
    return analyses, failures


def _as_recorded(analyses: dict[str, Analysis], recorded: Study) -> dict[str, Analysis]:
    """A bundle gives each comparison a dataset of its own. Pooling must know which shared one."""
    origins = {each.name: {"dataset": each.dataset} for each in recorded.comparisons}
    return {
        name: replace(each, settings=each.settings.model_copy(update=origins[name]))
        for name, each in analyses.items()
    }


def _check_bundle(changed: list[str], failures: dict[str, str]) -> Check:
    return Check(
        "data",
        tuple(
            f"The bundled {name} is not as it was."
            for name in changed
            if name.startswith(f"{DATA}/")
        ),
        tuple(dict.fromkeys(failures.values())),
        ("These are the bundled data. To check the files that they came from, give --study.",),
    )


def _check_inputs(
    manifest: Manifest, recorded: Study, analyses: dict[str, Analysis], failures: dict[str, str]
) -> Check:
    lines: list[str] = []
    for dataset, record in manifest.datasets.items():
        names = [each.name for each in recorded.comparisons if each.dataset == dataset]
        if not failures.keys() & names:
            found = inputs_of(analyses[name].cohort.table for name in names)
            lines.extend(f"{dataset}: {line}" for line in input_differences(record.inputs, found))
    return Check("data", tuple(lines), tuple(dict.fromkeys(failures.values())))


def _check_numbers(
    report: Path, manifest: Manifest, analyses: dict[str, Analysis], failures: dict[str, str]
) -> Check:
    lines: list[str] = []
    replaced: set[str] = set()
    headlines = []
    for name, analysis in analyses.items():
        result = json.loads(json.dumps(analysis.to_dict()))
        try:
            found = check_results(report, name, result, manifest.software)
            lines.extend(found.differences)
            replaced.update(found.replaced)
        except InputError as error:
            lines.append(str(error))
        headlines.append(f"{name}, recomputed: {_headline(result)}")
    if not failures:
        try:
            lines.extend(pooled_differences(report, pooled_results(analyses.values())))
        except InputError as error:
            lines.append(str(error))
    unchecked = tuple(f"{name} could not be recomputed." for name in failures)
    return Check("numbers", tuple(lines), unchecked, tuple(headlines), tuple(sorted(replaced)))


def _headline(result: dict[str, Any]) -> str:
    """For the reviewer to hold against the pages, which are not drawn again."""
    calibrated = result.get("calibrated", result)
    measures = "; ".join(
        "{} {estimate:.3g} ({lower:.3g} to {upper:.3g})".format(name.upper(), **calibrated[name])
        for name in ("odm", "mdm", "rdm")
    )
    return f"{measures}{' by calibrated inference' if calibrated is not result else ''}"
