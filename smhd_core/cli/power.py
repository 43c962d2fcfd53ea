"""`smhd power`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from smhd_core.cli.output import write_output
from smhd_core.cli.running import (
    AsJson,
    Jobs,
    NoCache,
    Scheduler,
    StudyFile,
    checked_study,
    running,
)
from smhd_core.errors import InputError

Name = Annotated[
    str | None,
    typer.Option("--comparison", metavar="NAME", help="The one to plan from.", show_default="all"),
]
Target = Annotated[
    float | None,
    typer.Option(
        metavar="X",
        help="The MDM to detect, in the outcome's units. A risk of 5 points is 0.05.",
        show_default="a quarter of the gap",
    ),
]
Sizes = Annotated[
    str | None,
    typer.Option(
        metavar="N,N,...",
        help="Analysed samples, in both groups together.",
        show_default="0.5, 1, 2, 4 and 8 times the study's",
    ),
]
Figure = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the curves: .svg or .png.")]


def power(
    study_file: StudyFile,
    comparison: Name = None,
    mdm: Target = None,
    sizes: Sizes = None,
    figure: Figure = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
) -> None:
    """Simulate studies like yours, to see what a larger or smaller one could detect."""
    study, totals = checked_study(study_file), _totals(sizes)
    if figure is not None:
        _check_figure(figure)
    with running(jobs, no_cache, scheduler):
        from smhd_core.analysis.planning import plan_study
        from smhd_core.entries.expansion import expand_study
        from smhd_core.mediation.result import plain
        from smhd_core.sections.borrowed.power import gains, gains_in_words

        study = study if comparison else expand_study(study)
        names = [comparison] if comparison else [each.name for each in study.comparisons]
        plans = [plan_study(study, name, mdm, totals) for name in names]
        borrowed = [gains(study, plan) for plan in plans]
    if as_json:
        curves = {plan.settings.name: plain(plan.curve) for plan in plans}
        for plan, found in zip(plans, borrowed, strict=True):
            curves[plan.settings.name] |= {"borrowed": plain(found)} if found else {}
        print(json.dumps(curves, indent=2, allow_nan=False))
    else:
        from smhd_core.sections.robustness.power_prose import power_in_words

        both = zip(plans, borrowed, strict=True)
        print("\n\n".join(power_in_words(plan) + gains_in_words(plan, each) for plan, each in both))
    if figure is not None:
        from smhd_core.figures.plot import render
        from smhd_core.sections.robustness.power_figures import power_curves

        is_svg = figure.suffix.lower() == ".svg"
        write_output(figure, render(power_curves(plans), "svg" if is_svg else "png"))


def _totals(sizes: str | None) -> list[int] | None:
    if sizes is None:
        return None
    words = sizes.replace(",", " ").split()
    if not words or not all(word.isdecimal() and int(word) for word in words):
        raise InputError(f"--sizes takes whole numbers such as 200,400,1000, not {sizes!r}.")
    return sorted(set(map(int, words)))


def _check_figure(figure: Path) -> None:
    if figure.suffix.lower() not in (".svg", ".png"):
        raise InputError(f"The figure's name must end in .svg or .png, unlike {figure.name!r}.")
    if not figure.parent.is_dir():
        raise InputError(f"There is no folder {str(figure.parent)!r} to write the figure in.")
