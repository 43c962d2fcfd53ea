"""What a worker does. Each job takes settings, and gives what it finds to `tell` as it goes."""

import json
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from smhd_core.adapter import Adapter
from smhd_core.analysis import (
    Analysis,
    build_cohort,
    comparison_settings,
    describe_community,
    read_dataset,
    run_study,
)
from smhd_core.analysis.steps import analyse_cohort
from smhd_core.app import panels
from smhd_core.app.dataset import LENT, Recognised
from smhd_core.app.lenders import is_a_file
from smhd_core.app.summary import SheetSummary
from smhd_core.columns.cells import as_labels, as_variable, is_categorical
from smhd_core.datasets.columns import Suggestions, suggest_columns
from smhd_core.datasets.inspection import Inspection, inspect_file
from smhd_core.datasets.registry import detect, open_files
from smhd_core.errors import InputError
from smhd_core.lending.files import read_offers
from smhd_core.progress import advance
from smhd_core.report.provenance.resolving import locations
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study
from smhd_core.table import ROLES, Samples

Tell = Callable[..., None]

_MOST_LISTED = 200  # a column with more has its values typed
_ROLES = {"abundances": "abundance", "sample sheet": "metadata", "taxonomy": "taxonomy"}


def recognise(upload: dict[str, Any], tell: Tell) -> None:
    """What a file is, as far as it tells by itself. Its faults are told when it is read."""
    path, adapter, role, worksheets = Path(upload["file"]), None, None, []
    advance(f"Looking at {path.name}", 0, 1)
    with suppress(InputError):
        role = LENT if is_a_file(path.name) and read_offers(path) else None
    with suppress(InputError):
        adapter = detect(path)
        role = role or _ROLES[inspect_file(path, adapter=adapter).content]
    with suppress(CalamineError), path.open("rb") as file:
        worksheets = CalamineWorkbook.from_filelike(file).sheet_names
    tell(file=Recognised(adapter, role, tuple(worksheets), path.stat().st_size))


def read_upload(dataset: dict[str, Any], tell: Tell) -> None:
    advance("Reading the files", 0, 1)
    name, adapter, settings = _open(dataset)
    samples = adapter.samples()
    found = inspect_file(
        dataset["abundance"], metadata=dataset.get("metadata"), adapter=name, settings=settings
    )
    if found.content != "abundances":
        raise InputError(f"{found.file} holds a {found.content}, where abundances should be.")
    tell(html=panels.what_was_read(found, samples))
    if found.suggestions:
        tell(sheet=_sheet(adapter, samples, found.suggestions))


def read_source(dataset: dict[str, Any], tell: Tell) -> None:
    """Only its samples: their abundances are fetched when the question says which are needed."""
    advance("Reading the samples", 0, 1)
    name, adapter, _ = _open(dataset)
    samples = adapter.samples()
    ids, columns = samples.sheet.index, tuple(samples.sheet.columns)
    found = Inspection(
        samples.description,
        name,
        "sample sheet",
        samples=len(ids),
        first_samples=tuple(ids[:3]),
        columns=columns,
        losses=samples.losses,
    )
    sheet = _sheet(adapter, samples, suggest_columns(samples))
    tell(html=panels.what_was_read(found, samples), sheet=sheet)


def analyse_all(settings: dict[str, Any], tell: Tell) -> None:
    """Several comparisons. The panels of each then find its results in the cache."""
    advance("Checking the comparisons", 0, 1)
    study, analyses = run_study(validate(Study, settings))
    tell(
        overview=panels.of_several(study, list(analyses.values())),
        numbers=_numbers(analyses.values()),
        written_out=study.model_dump(mode="json", by_alias=True),
    )


def analyse_one(settings: dict[str, Any], tell: Tell) -> None:
    study = validate(Study, settings["study"])
    comparison, seed = comparison_settings(study, settings["name"]), study.seed
    advance("Finding the cohort", 0, 1)
    cohort = build_cohort(read_dataset(study, comparison.dataset), comparison, seed)
    tell(cohort=panels.panel("cohort", Analysis(comparison, seed, cohort)))
    advance("Comparing the communities", 0, 1)
    community = describe_community(cohort, seed)
    tell(association=panels.panel("association", Analysis(comparison, seed, cohort, community)))
    advance("Decomposing the gap", 0, 1)
    analysis = analyse_cohort(cohort, comparison, study)
    tell(disparity=panels.panel("disparity", analysis))
    advance("Drawing the checks of robustness", 0, 1)
    tell(robustness=panels.panel("robustness", analysis), numbers=_numbers([analysis]))


def report(settings: dict[str, Any], tell: Tell) -> None:
    advance("Building the report", 0, 1)
    from smhd_core.report.build import build_report

    shutil.rmtree("report", ignore_errors=True)  # a cancelled build may have left part of one
    folder = build_report(validate(Study, settings), Path("report").absolute(), docx=True).folder
    archive = Path(shutil.make_archive("report", "zip", folder.parent, folder.name))
    tell(archive=archive, manuscript=folder / "manuscript.docx")


def _numbers(analyses: Iterable[Analysis]) -> str:
    numbers = {each.settings.name: each.to_dict() for each in analyses}
    return json.dumps(numbers, indent=2, allow_nan=False)


def _open(dataset: dict[str, Any]) -> tuple[str, Adapter, dict[str, Any]]:
    settings = {name: value for name, value in dataset.items() if name != "adapter"}
    return *open_files(settings, dataset["adapter"]), settings


def _sheet(adapter: Adapter, samples: Samples, suggestions: Suggestions) -> SheetSummary:
    columns = {str(name): cells for name, cells in samples.sheet.items()}
    return SheetSummary(
        columns=tuple(columns),
        levels={
            name: as_labels(cells).value_counts(sort=False).to_dict()
            for name, cells in columns.items()
            if cells.nunique() <= _MOST_LISTED
        },
        texts={
            name: str(next(iter(as_labels(cells).dropna()), ""))
            for name, cells in columns.items()
            if not _holds_numbers(cells)
        },
        likely=suggestions.to_dict(),
        sheets=tuple(samples.sheets),
        roles={role: name for role in ROLES if (name := getattr(samples, role))},
        presets=tuple(adapter.presets),
        settings=adapter.model_dump(
            mode="json", by_alias=True, exclude_defaults=True, exclude=locations(type(adapter))
        ),
    )


def _holds_numbers(cells: pd.Series) -> bool:
    try:
        return not is_categorical(as_variable(cells))
    except InputError:  # numbers with a stray cell, which is reported if the column is chosen
        return True
