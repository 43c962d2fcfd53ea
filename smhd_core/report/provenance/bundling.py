"""Chooses what a report carries of its data: what recomputing it needs, and nothing else."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from smhd_core.adapter import Adapter
from smhd_core.analysis import Analysis
from smhd_core.cohort import build_cohort
from smhd_core.cohort.candidates import Candidates, find_candidates
from smhd_core.cohort.inclusion import expand_presets
from smhd_core.cohort.screening import FREE_TEXT
from smhd_core.cohort.subjects import subjects_of
from smhd_core.columns.cells import as_labels
from smhd_core.datasets.registry import open_dataset
from smhd_core.errors import InputError, concerning
from smhd_core.lending.gathering import BUNDLED, bundled_lenders
from smhd_core.report.provenance.bundle import Bundle
from smhd_core.report.provenance.bundle_files import write_bundle
from smhd_core.report.provenance.differences import differences
from smhd_core.report.provenance.files import write_text
from smhd_core.report.provenance.manifest import DATA
from smhd_core.study.rules import Rule
from smhd_core.study.schema import Study
from smhd_core.table import ROLES


def bundle_data(study: Study, analyses: Mapping[str, Analysis], site: Path) -> None:
    for name, analysis in analyses.items():
        with concerning(f"Comparison {name!r}"):
            folder = site / DATA / table_folder(name)
            _write(open_dataset(study, analysis.settings.dataset), analysis, folder)
            _confirm(Bundle(folder=folder), analysis)
            if analysis.settings.borrow:
                write_text(folder / BUNDLED, bundled_lenders(study, analysis))


def table_folder(comparison: str) -> str:
    return f"tables/{comparison}"


def on_bundled_data(settings: dict[str, Any], data: Path = Path()) -> dict[str, Any]:
    """The same study, with each comparison reading its own bundle, and no author's file."""
    folders = {c["name"]: data / table_folder(c["name"]) for c in settings["comparisons"]}
    return {
        **settings,
        "pages": [],
        "templates": [],
        "datasets": {
            name: {"adapter": "bundle", "folder": at.as_posix()} for name, at in folders.items()
        },
        "comparisons": [{**each, "dataset": each["name"]} for each in settings["comparisons"]],
    }


def _write(adapter: Adapter, analysis: Analysis, folder: Path) -> None:
    settings = analysis.settings
    named = settings.covariates
    candidates = find_candidates(adapter.samples(), settings, adapter.presets, named)
    samples = candidates.samples
    rules = expand_presets(settings.include, adapter.presets, samples)
    write_bundle(
        folder,
        adapter.read_table(samples.only(candidates.readable)),
        replace(samples, sheet=_needed_cells(candidates, analysis, rules, named)),
        {name: steps for name, steps in adapter.presets.items() if name in settings.include},
        adapter.candidates if settings.screen else (),
    )


def _needed_cells(
    candidates: Candidates, analysis: Analysis, rules: tuple[Rule, ...], named: tuple[str, ...]
) -> pd.DataFrame:
    """The flow counts every sample, but only the two groups' included ones are measured."""
    samples, settings, screening = candidates.samples, analysis.settings, analysis.cohort.screening
    everyone, included = samples.sheet.index, candidates.covariates.index
    subject = subjects_of(samples)
    visits = everyone[subject.isin(subject[included])] if settings.follow_up else included
    needs: list[tuple[Iterable[str | None], pd.Index]] = [
        (settings.screen.exclude if settings.screen else (), everyone[:0]),
        ((each.covariate for each in screening), candidates.readable),
        (analysis.cohort.enrolment.suspects, included),
        ((*named, *(getattr(samples, role) for role in ROLES)), included),
        (settings.table1.columns, included),
        ((str(name) for block in candidates.upstream.values() for name in block), included),
        ((settings.outcome, settings.status, samples.time), visits),
        ((samples.stratum, samples.stratum and samples.cluster), everyone),  # the whole design
        ((settings.group, samples.subject, *_columns(rules)), everyone),
    ]
    rows = {name: ids for names, ids in needs for name in _in_sheet(names, samples.sheet)}
    cells = {name: samples.sheet[name].where(everyone.isin(ids)) for name, ids in rows.items()}
    for name in (each.covariate for each in screening if each.reason == FREE_TEXT):
        if name in rows and rows[name].equals(candidates.readable):  # it may hold addresses
            codes = as_labels(cells[name]).cat.codes
            cells[name] = ("answer " + codes.astype(str)).where(codes >= 0)
    return pd.DataFrame({name: cells[name] for name in samples.sheet if name in cells})


def _in_sheet(names: Iterable[str | None], sheet: pd.DataFrame) -> Iterator[str]:
    spellings = {name.casefold(): name for name in sheet}
    for name in filter(None, names):
        if name.casefold() in spellings:  # else it stands for the IDs
            yield name if name in sheet else spellings[name.casefold()]


def _columns(rules: tuple[Rule, ...]) -> Iterator[str | None]:
    for rule in rules:
        yield from (rule.column, *rule.present, *_columns(rule.all))


def _confirm(bundle: Bundle, analysis: Analysis) -> None:
    """A reviewer must not be the first to find that the bundle gives another cohort."""
    settings, cohort = analysis.settings, analysis.cohort
    again = build_cohort(bundle, bundle.samples(), settings, seed=analysis.seed)
    first, second = (
        [each.to_dict(), list(each.notes), list(each.analysed.group.index)]
        for each in (cohort, again)
    )
    if any(differences(first, second, rounding=True)):
        raise InputError(
            "The bundled data would not give the same cohort. If the data changed during the "
            "build, build again; otherwise leave out --include-data."
        )
