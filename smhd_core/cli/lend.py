"""`smhd lend`."""

from pathlib import Path
from typing import Annotated

import typer

from smhd_core.cli.output import write_output
from smhd_core.cli.running import NoCache, StudyFile, checked_study, running
from smhd_core.cli.terminal import say
from smhd_core.errors import InputError, concerning, listing
from smhd_core.study.borrowing import LENT_SUFFIX

Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write: NAME.json.")
]
Name = Annotated[
    str | None,
    typer.Option(
        "--comparison",
        metavar="NAME",
        help="Gives the dataset, outcome, rules, covariates and rank. Every group lends.",
        show_default="the only one",
    ),
]
Cohorts = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Lend each level of this column as a cohort of its own."),
]


def lend(
    study_file: StudyFile,
    output: Output = Path("lent.json"),
    comparison: Name = None,
    cohorts: Cohorts = None,
    no_cache: NoCache = False,
) -> None:
    """Write a dataset's summary statistics, so that others can borrow its slopes without it."""
    study = checked_study(study_file)
    if output.suffix.casefold() != LENT_SUFFIX:
        raise InputError(f"The file's name must end in {LENT_SUFFIX}, unlike {output.name!r}.")
    if not output.parent.is_dir():
        raise InputError(f"There is no folder {str(output.parent)!r} to write the file in.")
    if comparison is None and len(study.comparisons) > 1:
        names = listing(each.name for each in study.comparisons)
        raise InputError(f"Say whose outcome and rules to lend with --comparison: {names}.")
    settings = study.comparison(comparison) if comparison else study.comparisons[0]
    if len(settings.outcomes) > 1:
        raise InputError(f"A file lends one outcome, and {settings.name!r} lists several.")
    with running(no_cache=no_cache), concerning(f"Comparison {settings.name!r}"):
        from smhd_core.lending.files import as_text
        from smhd_core.lending.lending import lend_dataset

        offer, withheld = lend_dataset(study, settings, cohorts)
        content = as_text([offer]).encode()
    write_output(output, content)
    if offer.loan.too_small:
        names = f" ({listing(each.name for each in withheld)})" if withheld else ""
        say(f"Not lent: {offer.loan.too_small:,} people in cohorts that are too small{names}.")
    for each in offer.loan.summaries:
        print(f"{each.name}: {each.people:,} people, {len(each.columns):,} features")
    print(f"Wrote {output} ({len(content) / 1e6:.1f} MB). It holds sums, and no person's values.")
