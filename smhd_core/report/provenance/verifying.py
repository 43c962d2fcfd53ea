"""Recomputes a report from its inputs. Nothing in it is run, and no result is reused."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from smhd_core.analysis import Analysis, analyse, run_study
from smhd_core.cache import without_cache
from smhd_core.errors import InputError
from smhd_core.report.provenance import checks
from smhd_core.report.provenance.files import altered
from smhd_core.report.provenance.locating import locate
from smhd_core.report.provenance.manifest import DATA, POOLED, Manifest, read_manifest
from smhd_core.report.provenance.recording import result_files
from smhd_core.report.provenance.redrawing import check_pages
from smhd_core.report.provenance.verification import Check, Verification
from smhd_core.study.schema import Study

_GIVE_A_STUDY = "Give --study FILE, a study file whose paths lead to the data."


def verify_report(report: Path, study: Study | None = None) -> Verification:
    """Recompute a report, draw it again, and compare both with what its folder holds.

    Parameters
    ----------
    report : Path
        The folder that `smhd report` wrote.
    study : Study, optional
        A study whose paths lead to the data. Bundled and public data need none.

    Returns
    -------
    Verification
        `verified` says whether everything was compared and agrees, and `summary()` what differs.
    """
    report = Path(report).resolve()
    manifest = read_manifest(report)
    recorded = manifest.checked_study()
    # Notebooks start in their study's folder, which must not be a stranger's.
    with without_cache(), TemporaryDirectory(prefix="smhd-") as scratch:
        plain, analyses, failures = _recompute(
            recorded, lambda names: study or locate(names, manifest, report, Path(scratch))
        )
        pages = Check("pages", unchecked=("Drawing them again takes every comparison.",))
        if plain and analyses.keys() == {each.name for each in plain.comparisons} and not failures:
            in_order = {"comparisons": tuple(map(plain.comparison, analyses))}
            whole = plain.model_copy(update=in_order)
            pages = check_pages(report, manifest, whole, analyses, Path(scratch))
    return Verification(
        (
            checks.check_files(report, manifest),
            _check_data(report, manifest, analyses, failures, has_study=study is not None),
            checks.check_settings(report, manifest, plain if study else None),
            checks.check_software(manifest),
            _check_numbers(report, manifest, analyses),
            pages,
        )
    )


def _recompute(
    recorded: Study, study_of: Callable[[list[str]], Study]
) -> tuple[Study | None, dict[str, Analysis], list[str]]:
    """The study as the build runs it or, where that fails, each comparison that can be run."""
    names = [each.name for each in recorded.comparisons]
    plain, found, analyses, failures = None, dict[str, Analysis](), {}, []
    with suppress(InputError):
        plain, found = run_study(study_of(names))
    for each in recorded.comparisons:
        try:
            analysis = found.get(each.name) or analyse(study_of([each.name]), each.name)
        except InputError as error:
            failures.append(str(error))
            continue
        # A bundle gives each comparison a dataset of its own. Pooling must know which shared one.
        settings = analysis.settings.model_copy(update={"dataset": each.dataset})
        analyses[each.name] = replace(analysis, settings=settings)
    return plain, analyses, list(dict.fromkeys(failures))


def _check_data(
    report: Path,
    manifest: Manifest,
    analyses: dict[str, Analysis],
    failures: list[str],
    has_study: bool,
) -> Check:
    if manifest.bundled and not has_study:
        bundle = {name: sha for name, sha in manifest.files.items() if name.startswith(f"{DATA}/")}
        lines = tuple(f"The bundled {name} is not as it was." for name in altered(report, bundle))
        remark = "These are the bundled data. To check the files that they came from, give --study."
        return Check("data", lines, tuple(failures), (remark,))
    lines = tuple(checks.input_differences(manifest, analyses))
    needs_study = not has_study and bool(lines or failures)
    return Check("data", lines, tuple(failures), (_GIVE_A_STUDY,) if needs_study else ())


def _check_numbers(report: Path, manifest: Manifest, analyses: dict[str, Analysis]) -> Check:
    names = [each.name for each in manifest.checked_study().comparisons]
    unchecked = [f"{name} could not be recomputed." for name in names if name not in analyses]
    results = json.loads(json.dumps(result_files(analyses)))
    if unchecked:  # a pool may lack a member
        results.pop(POOLED, None)
    elif POOLED in manifest.files:
        results.setdefault(POOLED, {})
    lines = [line for each in results.items() for line in checks.result_differences(report, *each)]
    return Check(
        "numbers", tuple(lines), tuple(unchecked), tuple(map(_headline, analyses.values()))
    )


def _headline(analysis: Analysis) -> str:
    result = analysis.to_dict()
    calibrated = result.get("calibrated", result)
    measures = "; ".join(
        "{} {estimate:.3g} ({lower:.3g} to {upper:.3g})".format(name.upper(), **calibrated[name])
        for name in ("odm", "mdm", "rdm")
    )
    inference = " by calibrated inference" if calibrated is not result else ""
    return f"{analysis.settings.name}, recomputed: {measures}{inference}"
