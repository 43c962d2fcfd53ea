"""Each group's risk over time, above the numbers at risk."""

import numpy as np
from matplotlib.axes import Axes

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import count, number
from smhd_core.content.wording import capitalised, column_label, group_phrases
from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.figures.chart import Chart, hide, limits
from smhd_core.figures.microaggregation import sides
from smhd_core.figures.palette import ACCENT, Palette, Style
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.wrapping import wrap
from smhd_core.mediation.result import Curves
from smhd_core.sections.decomposition.prose import through

_SWAPPED: Style = {"color": ACCENT, "ls": (0, (1, 1.2)), "lw": 1.8}
_MARGIN = 0.04  # of the horizon, so that the outer numbers at risk have room


@styled()
def risk_curves(
    analysis: Analysis, curves: Curves, names: tuple[str, str], palette: Palette
) -> Plot:
    cohort, settings = analysis.cohort, analysis.settings
    first, *_, last = sides(cohort, palette)
    groups = {first: curves.reference.curve, last: curves.comparison.curve}
    legend = [(name, side.stroke) for name, side in zip(names, groups, strict=True)]
    if curves.counterfactual:
        reference, comparison = group_phrases(cohort)
        swap = f"{capitalised(comparison)}, with {through(analysis)} as in {reference}"
        legend.append((swap, _SWAPPED))
    chart, ends = Chart(cohort, legend=legend), (-_MARGIN, 1 + _MARGIN)
    time, unit = (
        column_label(cohort, settings.outcome),
        settings.unit_among(cohort.table.samples.units),
    )
    highest = [
        *(risk for curve in groups.values() for risk in curve.upper),
        *(curves.counterfactual or ()),
    ]
    (axes,) = chart.panels(
        1,
        2.3,
        xlim=curves.horizon * np.array(ends),
        ylim=(0, min(limits([0, *(100 * risk for risk in highest)])[1], 100)),
        xlabel=capitalised(f"{time} ({unit})" if unit else time),
        ylabel="Cumulative risk (%)",
    )
    axes.set_xticks(curves.counted_at, list(map(number, curves.counted_at)))
    for side, curve in groups.items():
        risk, lower, upper = 100 * np.array([curve.risk, curve.lower, curve.upper])
        axes.fill_between(curve.time, lower, upper, fc=(side.colour, 0.15), lw=0)
        axes.plot(curve.time, risk, **side.stroke)
    if curves.counterfactual:
        axes.plot(groups[last].time, 100 * np.array(curves.counterfactual), **_SWAPPED)
    (below,) = chart.panels(
        1, 0.36, xlim=axes.get_xlim(), ylim=(1.6, -0.6), title="Samples at risk"
    )
    _numbers_at_risk(below, curves, names)

    held = ", at equal covariates" if cohort.adjusted_for else ""
    if cohort.per:
        held = " in the two halves of the exposure, with no covariate held equal"
    swapped = (
        " The dotted curve ends at the comparison group's risk less MDM. Only that end is "
        "estimated, with the uncertainty of MDM: the rest is drawn at the same odds ratio."
    )
    at_the_end = [
        f"{number(100 * curve.risk[-1])}% in {name}"
        for name, curve in zip(names, groups.values(), strict=True)
        if curve.risk
    ]
    return chart.finish(
        "risk",
        f"The risk of {cohort.outcome.name}, as it builds up{held}, with pointwise 95% confidence "
        f"bands{' and survey weights' if cohort.analysed.weight is not None else ''}. Lines join "
        f"times that are at least five events apart.{swapped if curves.counterfactual else ''}",
        f"Curves of cumulative risk, which end at {' and '.join(at_the_end)}.",
        note="No curve is drawn for a group with one to four events."
        if len(at_the_end) < 2
        else "",
    )


def _numbers_at_risk(axes: Axes, curves: Curves, names: tuple[str, str]) -> None:
    hide(axes, "bottom")
    axes.spines["left"].set_visible(False)
    axes.tick_params(left=False)
    axes.set_yticks([0, 1], [wrap(name, 1.4, 1) for name in names])
    for row, group in enumerate((curves.reference, curves.comparison)):
        for time, people in zip(curves.counted_at, group.at_risk, strict=True):
            text = f"<{FEWEST_PUBLISHED}" if people is None else count(people)
            axes.text(time, row, text, ha="center", va="center")
