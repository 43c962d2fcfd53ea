"""`smhd report` and `smhd demo`."""

from pathlib import Path
from typing import Annotated

import typer

from smhd_core.cli.running import Jobs, NoCache, Scheduler, StudyFile, checked_study, running
from smhd_core.cli.terminal import say

DEMO = Path(__file__).parents[1] / "simulation" / "demo.yaml"

Output = Annotated[
    Path,
    typer.Option(
        "--output", "-o", metavar="DIR", help="A new or empty folder, or that of a former report."
    ),
]
IncludeData = Annotated[
    bool,
    typer.Option(
        "--include-data",
        help="Put the analysed data in the report, with sample IDs and each person's values, so "
        "that `smhd verify` needs nothing else.",
    ),
]


Docx = Annotated[
    bool,
    typer.Option(
        "--docx", help="Also write manuscript.docx, a workbook of all tables, and figures as PDF."
    ),
]


def report(
    study_file: StudyFile,
    output: Output = Path("report"),
    include_data: IncludeData = False,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
    docx: Docx = False,
) -> None:
    """Build a study's report."""
    study = checked_study(study_file)
    with running(jobs, no_cache, scheduler):
        from smhd_core.datasets.inspection import loss_in_words
        from smhd_core.report.build import build_report

        built = build_report(study, output, include_data=include_data, docx=docx)
    for loss in built.losses:
        say(loss_in_words(loss))
    for name in built.set_aside:
        say(f"A file that you added or edited has been kept as {built.folder / name}")
    if include_data:
        say("The report holds sample IDs and each person's values. Share it as you would the data.")
    state = "is up to date" if built.unchanged else "is ready"
    say(f"The report {state}: {built.folder / 'index.html'}")
    if docx:
        say(f"Its manuscript is {built.folder / 'manuscript.docx'}")


def demo(
    output: Output = Path("smhd-demo"),
    include_data: IncludeData = False,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    docx: Docx = False,
) -> None:
    """Build a report on a simulated cohort."""
    report(DEMO, output, include_data, jobs, no_cache, docx=docx)
