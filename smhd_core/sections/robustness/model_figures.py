"""What the outcome model assumes: no hidden confounder, a straight line, and overlap."""

import numpy as np
from matplotlib.axes import Axes

from smhd_core.analysis import Analysis
from smhd_core.content.wording import Outcome, number, percent
from smhd_core.figures.crowd import Crowd, points, scale_for, sides, violin
from smhd_core.figures.palette import ACCENT, GREY, INK, PALE, TINT, Palette
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import head
from smhd_core.figures.scale import Scale
from smhd_core.figures.sheet import EDGE, Sheet, Style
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
    outcome, sheet = Outcome.of(analysis.settings, cohort), Sheet(cohort, width=5)
    named = list(dict.fromkeys(each.covariate for each in found.benchmarks))
    styles: dict[str, Style] = {
        name: {"color": INK, "marker": marker, "ms": 4.5, "ls": "", "clip_on": False, "zorder": 5}
        for name, marker in zip(named, _MARKERS, strict=False)
    }
    shown = [each for each in found.benchmarks if each.covariate in styles]
    strengths = [share for each in shown for share in (each.microbiome, each.outcome)]
    most = min(max(2 * found.robustness_value, *(1.1 * each for each in strengths), 0.05), 0.95)
    reach = Scale.around([0, 100 * most], margin=0).high
    sheet.key(
        [
            ("MDM could be zero", _TO_ZERO),
            *[("Its interval could reach zero", _INTERVAL)] * mdm.excludes_zero,
            *((f"As strong as {name}", style) for name, style in styles.items()),
            *[("3 times as strong", {**styles[each], "mfc": "white"}) for each in named[:1]],
        ]
    )
    sheet.y += 0.08
    x = Scale(0, reach, "Share of the microbiome pattern that the confounder explains (%)")
    y = Scale(0, reach, f"Share of {outcome.name} that it explains (%)")
    axes = sheet.panel(EDGE, sheet.right - EDGE - 0.5, _HEIGHT, x, y)
    _draw_contours(sheet, axes, found, mdm, reach, outcome.factor)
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
    return sheet.finish(
        "confounding",
        f"How strong a hidden confounder would have to be. With none, MDM is {outcome.gap(mdm)}. "
        "With a confounder that lies on a line, the true MDM could at worst be the value beside "
        "that line. In the shaded area it could be zero or of the other sign. Shares are of the "
        f"variation in {cohort.comparison} that the model leaves. The pattern is the combination "
        "of log shares that MDM rests on.",
        "Contour plot of MDM against a confounder's strength. MDM could be zero where it explains "
        f"{percent(found.robustness_value)} of both a microbiome pattern and {outcome.name}.",
    )


def _needed(found: Confounding, move: float, across: np.ndarray, reach: float) -> np.ndarray:
    """The percentage of the outcome that, with each share of the microbiome, gives this bias."""
    return np.minimum(100 * (move / bias(found.scale, across, 1)) ** 2, 2 * reach)


def _draw_contours(
    sheet: Sheet, axes: Axes, found: Confounding, mdm: Estimate, reach: float, factor: float
) -> None:
    """At round values of the corrected MDM, each named where it leaves the panel on the right."""
    edge = min(reach / 100, 0.999)
    across, (left, width) = np.geomspace(1e-5, edge, 300), sheet.span(axes)
    corner = corrected(mdm, float(bias(found.scale, edge, edge)), found.risk)
    low, high = sorted([factor * mdm.estimate, factor * corner.estimate])
    values = Scale(low, high).ticks(7)
    moves = {value: bias_between(mdm, value / factor, found.risk) for value in values}
    sheet.text(left + width + 0.06, sheet.y - 0.1, "MDM", bold=True, color=GREY)
    last = -np.inf
    for value, move in sorted(moves.items(), key=lambda item: item[1]):
        inches = _HEIGHT * float(_needed(found, move, np.array(edge), reach)) / reach
        if last + 0.16 < inches < _HEIGHT - 0.12:
            curve = _needed(found, move, across, reach)
            axes.plot(100 * across, curve, color=PALE, lw=0.8, zorder=1)
            y, last = sheet.y + _HEIGHT - inches, inches
            sheet.text(left + width + 0.06, y, number(value), 0.46, most=1, middle=True, color=GREY)


@styled()
def model_fit(analysis: Analysis, palette: Palette) -> Plot | None:
    found, cohort = analysis.robustness, analysis.cohort
    if found is None or found.points is None:
        return None
    outcome, sheet, people = Outcome.of(analysis.settings, cohort), Sheet(cohort), cohort.analysed
    both, has_residuals = sides(cohort, palette), not outcome.binary
    sheet.key([(side.label, side.dot) for side in both])
    lefts, width = sheet.columns(1 + has_residuals, gap=0.35)
    head(sheet, lefts, width, [*["Residuals"] * has_residuals, "Overlap of the groups' profiles"])
    if has_residuals:
        fitted, residual = (
            both[1].of(found.points[name], people) for name in ("fitted", "residual")
        )
        x = scale_for([Crowd.of(fitted)], f"Fitted {outcome.label}")
        y = scale_for([Crowd.of(residual)], "Observed less fitted")
        axes = sheet.panel(lefts[0], width, 2, x, y)
        points(axes, fitted, residual, both[1])
        axes.plot([x.low, x.high], [0, 0], color=GREY, lw=0.6)
    crowds = [Crowd.of(side.of(found.points["score"], people)) for side in both]
    scale = scale_for(crowds, f"Distance from {cohort.comparison} towards {cohort.reference} (SD)")
    axes = sheet.panel(lefts[-1], width, 2, scale, Scale(-0.5, 1.5))
    for at, (side, crowd) in enumerate(zip(both, crowds, strict=True)):
        violin(axes, 1 - at, crowd, scale, side.colour, 0.42, lying=True)
    if crowds[1].has_shape:
        axes.axvspan(*crowds[1].quantiles([0.025, 0.975]), color=TINT, lw=0, zorder=0)
    residuals = (
        f"Left: the outcome model's residuals in {cohort.comparison}, which should scatter evenly "
        "about zero; any beyond the axes are drawn at the edge. Right: both"
    )
    drawn = "A scatterplot of residuals, and violin" if has_residuals else "Violin"
    return sheet.finish(
        "fit",
        f"{residuals if has_residuals else 'Both'} groups along the pattern that best tells them "
        "apart, at equal covariates, with each sample scored by a pattern found without it. The "
        f"band is the central 95% of {cohort.comparison}: beyond it, MDM extrapolates.",
        f"{drawn} plots of the two groups' scores. Of {cohort.reference}, "
        f"{found.overlap.outside:.0%} lies outside the band.",
    )
