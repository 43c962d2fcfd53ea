"""Power, and the smallest detectable MDM, against a study's size."""

from collections.abc import Sequence
from math import log10

import numpy as np

from smhd_core.analysis.planning import StudyPlan
from smhd_core.content.numbers import number
from smhd_core.figures.chart import Chart, limits, log_ticks
from smhd_core.figures.palette import ACCENT, FILLED, GREY
from smhd_core.figures.plot import Plot, styled
from smhd_core.robustness.power import POWER

_HEIGHT = 1.8


@styled()
def power_curves(plans: Sequence[StudyPlan]) -> Plot:
    chart = Chart(*(plan.cohort for plan in plans))
    for plan in plans:
        _draw(chart, plan)
    return chart.finish(
        "power",
        "Power with its 95% Monte Carlo interval, and the smallest MDM that has "
        f"{POWER:.0%} power, in simulated studies like each comparison. The dotted line marks the "
        "comparison's own size.",
        "Line charts of power, and of the smallest detectable MDM, against the number of samples.",
    )


def _draw(chart: Chart, plan: StudyPlan) -> None:
    curve, name = plan.curve, plan.settings.name
    outcome = plan.cohort.outcome
    sizes = {log10(max(size.reference + size.comparison, 1)): size for size in curve.sizes}
    powers = {at: size.target.excludes_zero for at, size in sizes.items() if size.target}
    smallest = {
        at: outcome.factor * size.detectable for at, size in sizes.items() if size.detectable
    }
    ends = limits([*sizes, log10(curve.samples)])
    left, right = chart.panels(2, _HEIGHT, xlim=ends, xlabel="Analysed samples, both groups")
    target = f"{number(outcome.factor * curve.mdm)} {outcome.unit or ''}"
    left.set(title=f"{name}: power for an MDM of {target}", ylim=(0, 103), ylabel="Power (%)")
    rates = 100 * np.reshape([(r.lower, r.estimate, r.upper) for r in powers.values()], (-1, 3)).T
    left.fill_between(list(powers), rates[0], rates[2], color=(ACCENT, 0.2), lw=0)
    left.plot(list(powers), rates[1], **{**FILLED, "ls": "-"})
    left.axhline(100 * POWER, color=GREY, lw=0.6)
    right.set_title(f"Smallest MDM with {POWER:.0%} power")
    right.set(ylim=(0, limits([0, *smallest.values()])[1]), ylabel=outcome.difference)
    right.plot(list(smallest), list(smallest.values()), **{**FILLED, "ls": "-"})
    for axes in left, right:
        log_ticks(axes.xaxis, *ends)
        axes.axvline(log10(curve.samples), color=GREY, lw=0.8, ls=":")
