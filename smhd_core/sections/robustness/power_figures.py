"""Power, and the smallest detectable MDM, against a study's size."""

from collections.abc import Sequence
from math import log10

import numpy as np

from smhd_core.analysis.planning import StudyPlan
from smhd_core.content.wording import Outcome, number
from smhd_core.figures.palette import ACCENT, GREY
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import FILLED, head
from smhd_core.figures.scale import Scale
from smhd_core.figures.sheet import Sheet
from smhd_core.robustness.power import POWER

_HEIGHT = 1.8


@styled()
def power_curves(plans: Sequence[StudyPlan]) -> Plot:
    sheet = Sheet(*(plan.cohort for plan in plans))
    for plan in plans:
        _draw(sheet, plan)
        sheet.skip(0.2)
    return sheet.finish(
        "power",
        "Power with its 95% Monte Carlo interval, and the smallest MDM that has "
        f"{POWER:.0%} power, in simulated studies like each comparison. The dotted line marks the "
        "comparison's own size.",
        "Line charts of power, and of the smallest detectable MDM, against the number of samples.",
    )


def _draw(sheet: Sheet, plan: StudyPlan) -> None:
    curve, name = plan.curve, plan.settings.name
    outcome = Outcome.of(plan.settings, plan.cohort)
    sizes = {log10(max(size.reference + size.comparison, 1)): size for size in curve.sizes}
    powers = {at: size.target.excludes_zero for at, size in sizes.items() if size.target}
    smallest = {
        at: outcome.factor * size.detectable for at, size in sizes.items() if size.detectable
    }
    x = Scale.around([*sizes, log10(curve.samples)], "Analysed samples, both groups", log=True)
    lefts, width = sheet.columns(2, gap=0.35)
    target = (
        f"{name}: power for an MDM of {number(outcome.factor * curve.mdm)} {outcome.unit or ''}"
    )
    head(sheet, lefts, width, [target, f"Smallest MDM with {POWER:.0%} power"])
    left = sheet.panel(lefts[0], width, _HEIGHT, x, Scale(0, 103, "Power (%)"))
    rates = 100 * np.reshape([(r.lower, r.estimate, r.upper) for r in powers.values()], (-1, 3)).T
    left.fill_between(list(powers), rates[0], rates[2], color=(ACCENT, 0.2), lw=0)
    left.plot(list(powers), rates[1], **{**FILLED, "ls": "-"})
    left.plot([x.low, x.high], [100 * POWER] * 2, color=GREY, lw=0.6)
    y = Scale(0, Scale.around([0, *smallest.values()]).high, outcome.difference)
    right = sheet.panel(lefts[1], width, _HEIGHT, x, y)
    right.plot(list(smallest), list(smallest.values()), **{**FILLED, "ls": "-"})
    for axes in left, right:
        axes.plot([log10(curve.samples)] * 2, axes.get_ylim(), color=GREY, lw=0.8, ls=":")
