"""A power curve as plain text."""

import textwrap

from smhd_core.analysis.planning import StudyPlan
from smhd_core.figures.wording import Outcome, number
from smhd_core.report.content.robustness_prose import amount, on_pilot, on_refusals
from smhd_core.robustness.power import POWER, Planned
from smhd_core.robustness.result import Rate

_COLUMNS = ("Power", "Coverage", "False alarms", "Detectable MDM")


def power_in_words(plan: StudyPlan) -> str:
    cohort, curve = plan.cohort, plan.curve
    outcome = Outcome.of(plan.settings, cohort)
    header = cohort.reference, cohort.comparison, *_COLUMNS
    rows = [header, *(_row(size, outcome) for size in curve.sizes)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.rjust, row, widths)) for row in rows]
    trials = [each for size in curve.sizes for each in (size.no_effect, size.target) if each]
    notes = [
        f"Each rate is a share of {curve.replicates:,} simulated studies, ± its Monte Carlo "
        f"error. The detectable MDM is the smallest with {POWER:.0%} power. Sizes count analysed "
        f"samples, after any matching; this study has {curve.samples:,}."
        + on_refusals(trials, curve.replicates),
        on_pilot(curve, cohort),
        *(
            f"{size.reference + size.comparison:,} samples: {size.skipped}"
            for size in curve.sizes
            if size.skipped
        ),
    ]
    title = f"{plan.settings.name}: detecting an MDM of {amount(curve.mdm, outcome)}"
    wrapped = (textwrap.indent(textwrap.fill(note, 98), "  ") for note in notes)
    simulated = ["  Simulated data: these results describe no real people."]
    return "\n".join([title, *lines, *wrapped, *simulated * cohort.table.samples.simulated])


def _row(size: Planned, outcome: Outcome) -> tuple[str, ...]:
    counts = f"{size.reference:,}", f"{size.comparison:,}"
    if size.target is None or size.no_effect is None:
        return *counts, *["–"] * len(_COLUMNS)
    rates = size.target.excludes_zero, size.target.coverage, size.no_effect.excludes_zero
    detectable = number(outcome.factor * size.detectable, 2) if size.detectable else "none"
    return *counts, *map(_rate, rates), detectable


def _rate(rate: Rate) -> str:
    return f"{rate.estimate:.0%} ± {100 * rate.se:.1f}"
