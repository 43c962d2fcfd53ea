"""`smhd verify`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from smhd_core.cli.running import AsJson, Jobs, running
from smhd_core.errors import InputError

Report = Annotated[Path, typer.Argument(metavar="DIR", help="The report's folder.")]
StudyOption = Annotated[
    Path | None,
    typer.Option(
        "--study",
        metavar="FILE",
        help="The study file whose paths lead to the data. Simulated, public and bundled data "
        "need none.",
    ),
]


def verify(
    report: Report, study_file: StudyOption = None, as_json: AsJson = False, jobs: Jobs = None
) -> None:
    """Recompute a report, and say what differs. Exits with 0 only if its numbers agree."""
    from smhd_core.report.provenance.verification import printable
    from smhd_core.study.loading import load_study

    try:
        study = load_study(study_file) if study_file else None
        with running(jobs):
            from smhd_core.report.provenance.verifying import verify_report

            verification = verify_report(report, study)
    except InputError as error:
        raise InputError("\n".join(map(printable, str(error).split("\n")))) from error
    print(json.dumps(verification.to_dict(), indent=2) if as_json else verification.summary())
    raise typer.Exit(0 if verification.verified else 1)
