"""What a visitor can take away. Each belongs to one run, and is gone when its settings change."""

import textwrap
from pathlib import Path
from typing import Any

import yaml

from smhd_core.app.question import DATASET
from smhd_core.app.sources import UPLOAD, adapters, role_controls
from smhd_core.app.visit import Visit
from smhd_core.report.provenance.resolving import locations
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study

STUDY, NUMBERS, REPORT = "study.yaml", "results.json", "report.zip"


def download(visit: Visit, token: str, name: str) -> str | Path | None:
    """A text or a file, if the run with this token is still the visit's analysis."""
    run = visit.runs.get("analysis")
    if run is None or run.token != token:
        return None
    if name == STUDY:
        return study_file(visit, run.job.settings)
    return {NUMBERS: run.found().get("numbers"), REPORT: visit.found("report", "archive")}.get(name)


def study_file(visit: Visit, settings: dict[str, Any]) -> str:
    """The study as it was run, but with no place on the server in it."""
    dataset = settings["datasets"][DATASET]
    places = locations(adapters()[dataset["adapter"]])
    # A mirror holds what the public host does, and is left out. A file may differ, and is named.
    files = {x: Path(at).name for x, at in dataset.items() if x in places and Path(at).is_file()}
    comment = f"Run `smhd report {STUDY}` for the report, or `smhd analyze` for its numbers."
    if visit.source == UPLOAD:
        comment += " Keep this file beside the files that you uploaded."
    elif files:
        comment += (
            " The app read its own copies of the files named below. Get them from whoever runs "
            "it, or delete their lines to download the public release."
        )
    published = validate(Study, settings).model_dump(mode="json", by_alias=True, exclude_unset=True)
    published["datasets"][DATASET] = {
        "adapter": dataset["adapter"],
        **files,
        **visit.found("reading", "sheet").settings,
        **{role: dataset[role] for role in role_controls(dataset["adapter"]) if role in dataset},
    }
    published["comparisons"] = [
        {"name": each["name"], "dataset": DATASET, **each} for each in published["comparisons"]
    ]
    heading = textwrap.fill(comment, 100, initial_indent="# ", subsequent_indent="# ")
    return f"{heading}\n{yaml.safe_dump(published, allow_unicode=True, sort_keys=False)}"
