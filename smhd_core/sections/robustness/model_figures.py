"""What the outcome model assumes: no hidden confounder, a straight line, and overlap."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import gap, number, percent
from smhd_core.content.wording import modelled
from smhd_core.figures.chart import STEPS, Chart, hide, limits
from smhd_core.figures.microaggregation import Microaggregates, limits_of, points, sides, violin
from smhd_core.figures.palette import ACCENT, GREY, INK, PALE, TINT, Palette, Style
from smhd_core.figures.plot import Plot, styled
from smhd_core.mediation.result import Estimate
from smhd_core.robustness.confounding import as_biased, bias, bias_between, corrected
from smhd_core.robustness.result import Confounding
from smhd_core.sections.robustness.choice_figures import FLAGGED

_TO_ZERO: Style = {"color": FLAGGED["color"], "lw": 1.6}
_INTERVAL: Style = {"color": ACCENT, "lw": 1.3, "ls": "--"}
_MARKERS = "o^s"  # one for each covariate that is shown
_HEIGHT = 3.1


@styled()
def contours(analysis: Analysis) -> Plot | None:
    found = analysis.robustness.confounding if analysis.robustness else None
    if found is None or not found.scale:
        return None
    cohort, mdm = analysis.cohort, analysis.decomposition.calibrated.mdm
    outcome = cohort.outcome
    named = list(dict.fromkeys(each.covariate for each in found.benchmarks))
    styles: dict[str, Style] = {
        name: {"color": INK, "marker": marker, "ms": 4.5, "ls": "", "clip_on": False, "zorder": 5}
        for name, marker in zip(named, _MARKERS, strict=False)
    }
    shown = [each for each in found.benchmarks if each.covariate in styles]
    strengths = [share for each in shown for share in (each.microbiome, each.outcome)]
    most = min(max(2 * found.robustness_value, *(1.1 * each for each in strengths), 0.05), 0.95)
    reach = limits([0, 100 * most], margin=0)[1]
    legend = [
        ("MDM could be zero", _TO_ZERO),
        *([("Its interval could reach zero", _INTERVAL)] if mdm.excludes_zero else []),
        *((f"As strong as {cohort.label(name)}", style) for name, style in styles.items()),
        *[("3 times as strong", {**styles[each], "mfc": "white"}) for each in named[:1]],
    ]
    chart = Chart(cohort, legend=legend, width=5)
    (axes,) = chart.panels(1, _HEIGHT, xlim=(0, reach), ylim=(0, reach))
    axes.set_xlabel("Share of the microbiome pattern that the confounder explains (%)")
    axes.set_ylabel(f"Share of {outcome.name} that it explains (%)")
    _draw_contours(axes, found, mdm, reach, outcome.factor)
    biased = as_biased(mdm)
    across = np.geomspace(1e-5, min(reach / 100, 0.999), 300)
    zero = _needed(found, abs(biased.estimate), across, reach)
    axes.fill_between(100 * across, zero, 2 * reach, color=TINT, lw=0, zorder=0)
    axes.plot(100 * across, zero, **_TO_ZERO)
    if mdm.excludes_zero:
        near = _needed(found, min(abs(biased.lower), abs(biased.upper)), across, reach)
        axes.plot(100 * across, near, **_INTERVAL)
    for each in shown:
        at = (min(100 * share, reach) for share in (each.microbiome, each.outcome))
        axes.plot(*at, **styles[each.covariate], mfc=INK if each.times == 1 else "white")
    return chart.finish(
        "confounding",
        f"How strong a hidden confounder would have to be. With none, MDM is {gap(mdm, outcome)}. "
        "With a confounder that lies on a line, the true MDM could at worst be the value beside "
        "that line. In the shaded area it could be zero or of the other sign. Shares are of the "
        f"variation in {modelled(cohort)} that the model leaves. The pattern is the "
        "combination of features that MDM rests on.",
        "Contour plot of MDM against a confounder's strength. MDM could be zero where it explains "
        f"{percent(found.robustness_value)} of both a microbiome pattern and {outcome.name}.",
    )


def _needed(found: Confounding, move: float, across: np.ndarray, reach: float) -> np.ndarray:
    """The percentage of the outcome that, with each share of the microbiome, gives this bias."""
    return np.minimum(100 * (move / bias(found.scale, across, 1)) ** 2, 2 * reach)


def _draw_contours(
    axes: Axes, found: Confounding, mdm: Estimate, reach: float, factor: float
) -> None:
    """At round values of the corrected MDM, each named where it leaves the panel on the right."""
    edge = min(reach / 100, 0.999)
    across = np.geomspace(1e-5, edge, 300)
    corner = corrected(mdm, float(bias(found.scale, edge, edge)), found.risk)
    low, high = sorted([factor * mdm.estimate, factor * corner.estimate])
    values = [v for v in MaxNLocator(7, steps=STEPS).tick_values(low, high) if low <= v <= high]
    moves = {value: bias_between(mdm, value / factor, found.risk) for value in values}
    axes.text(1.02 * reach, reach, "MDM", weight="bold", color=GREY, va="top")
    last = -np.inf
    for value, move in sorted(moves.items(), key=lambda item: item[1]):
        curve = _needed(found, move, across, reach)
        if last + 0.05 * reach < curve[-1] < 0.94 * reach:  # where its label has room
            axes.plot(100 * across, curve, color=PALE, lw=0.8, zorder=1)
            axes.text(1.02 * reach, last := curve[-1], number(value), color=GREY, va="center")


@styled()
def model_fit(analysis: Analysis, palette: Palette) -> Plot | None:
    found, cohort = analysis.robustness, analysis.cohort
    if found is None or found.points is None:
        return None
    outcome, people = cohort.outcome, cohort.analysed
    both, has_residuals = sides(cohort, palette), outcome.has_residuals
    if not (has_residuals or found.overlap):
        return None
    chart = Chart(cohort, legend=[(side.label, side.dot) for side in both])
    panels = chart.panels(bool(found.overlap) + has_residuals, 2)
    if has_residuals:
        shown = both if cohort.per else both[1:]
        fitted, residual = (
            [side.of(found.points[name], people) for side in shown]
            for name in ("fitted", "residual")
        )
        x, y = (limits_of(Microaggregates.of(pd.concat(each))) for each in (fitted, residual))
        panels[0].set(title="Residuals", xlim=x, xlabel=f"Fitted {outcome.label}")
        panels[0].set(ylim=y, ylabel="Observed less fitted")
        for own in zip(fitted, residual, shown, strict=True):
            points(panels[0], *own)
        panels[0].axhline(0, color=GREY, lw=0.6)
    if found.overlap is None:
        return chart.finish(
            "fit",
            "The outcome model's residuals, which should scatter evenly about zero. Any beyond the "
            "axes are drawn at the edge.",
            "A scatterplot of residuals against fitted values.",
        )
    groups, axes = (
        [Microaggregates.of(side.of(found.points["score"], people)) for side in both],
        panels[-1],
    )
    axes.set(title="Overlap of the groups' profiles", xlim=limits_of(*groups), ylim=(1.5, -0.5))
    axes.set_xlabel(f"Distance from {both[1].label} towards {both[0].label} (SD)")
    hide(axes, "left")
    for at, (side, pooled) in enumerate(zip(both, groups, strict=True)):
        violin(axes, at, pooled, side.colour, lying=True)
    if groups[1].has_shape:
        axes.axvspan(*groups[1].quantiles([0.025, 0.975]), color=TINT, lw=0, zorder=0)
    residuals = (
        f"Left: the outcome model's residuals in {both[1].label}, which should scatter evenly "
        "about zero; any beyond the axes are drawn at the edge. Right: both"
    )
    drawn = "A scatterplot of residuals, and violin" if has_residuals else "Violin"
    return chart.finish(
        "fit",
        f"{residuals if has_residuals else 'Both'} groups along the pattern that best tells them "
        "apart, at equal covariates, with each sample scored by a pattern found without it. The "
        f"band is the central 95% of {both[1].label}: beyond it, MDM extrapolates.",
        f"{drawn} plots of the two groups' scores. Of {both[0].label}, "
        f"{found.overlap.outside:.0%} lies outside the band.",
    )
