"""What a visitor can take away. A result belongs to one run, and goes when its settings change."""

import textwrap
from pathlib import Path

import yaml

from smhd_core.app import sources
from smhd_core.app.comparisons import study_settings
from smhd_core.app.lenders import DATASET
from smhd_core.app.opening import tidied
from smhd_core.app.uploads import safe_name
from smhd_core.app.visit import Visit

STUDY, NUMBERS, REPORT, MANUSCRIPT = "study.yaml", "results.json", "report.zip", "manuscript.docx"


def download(visit: Visit, token: str, name: str) -> str | Path | None:
    """A text or a file, if the run with this token is still the visit's analysis."""
    if visit.analysis is None or visit.analysis.token != token:
        return None
    return {
        NUMBERS: visit.analysis.found().get("numbers"),
        REPORT: visit.found("report", "archive"),
        MANUSCRIPT: visit.found("report", "manuscript"),
    }.get(name)


def study_file(visit: Visit) -> str | None:
    """The present choices, complete or not, with no place on the server in them."""
    if visit.source is None:
        return None
    settings = study_settings(visit.choices, visit.dataset.settings(visit.choices, safe_name))
    copies: dict[str, str] = {}
    for name, dataset in settings["datasets"].items():
        fixed = visit.fixed if name == DATASET else visit.operator.settings.get(name, {})
        places = sources.file_settings(dataset["adapter"])
        # A mirror holds what the public host does, and is left out. A file may differ.
        files = {x: Path(at).name for x, at in fixed.items() if x in places and Path(at).is_file()}
        dataset |= {x: value for x, value in fixed.items() if x not in places} | files
        copies |= files
    if sheet := visit.found("reading", "sheet"):
        for name, value in sheet.settings.items():
            settings["datasets"][DATASET].setdefault(name, value)
    settings["comparisons"] = list(map(tidied, settings["comparisons"]))
    comment = f"Open this file in the app to go on, or run `smhd report {STUDY}`."
    if visit.dataset.files:
        comment += " Keep it beside the files that you uploaded."
    if copies:
        comment += (
            " The app read its own copies of the files named below. Get them from whoever runs "
            "it, or delete their lines to download the public release."
        )
    heading = textwrap.fill(comment, 100, initial_indent="# ", subsequent_indent="# ")
    return f"{heading}\n{yaml.safe_dump(settings, allow_unicode=True, sort_keys=False)}"
