"""The paths, as a diagram and as a waterfall."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

from matplotlib.patches import Rectangle

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import interval
from smhd_core.content.wording import capitalised, contrast, series
from smhd_core.figures.chart import Chart, hide
from smhd_core.figures.forest import Rows, effect_axis
from smhd_core.figures.palette import ACCENT, BAND, CLADES, FILLED, GREY, INK, PALE, TINT
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.wrapping import text_height, wrap
from smhd_core.mediation.result import Estimate
from smhd_core.sections.upstream.prose import blocks_of, path_names
from smhd_core.study.upstream import MICROBIOME, REST, through_microbiome

_BLOCK, _FED = CLADES[0], CLADES[4]
_LANE = 0.62  # the height of a block's row in the diagram, in inches


@styled()
def path_diagram(analysis: Analysis, paths: dict[str, Estimate]) -> Plot:
    """Group and outcome are tall boxes at the sides, and each path has a lane between them."""
    cohort, blocks = analysis.cohort, blocks_of(analysis)
    outcome, chart = cohort.outcome, Chart(cohort)
    lanes = [0.3 + _LANE * at for at in range(len(blocks))]
    microbiome = lanes[-1] + _LANE + 0.12
    rest = microbiome + _LANE
    group, name = (wrap(text, 0.98, 8) for text in (contrast(cohort), outcome.label))
    height = max(rest + 0.25, text_height(group) + 0.5, text_height(name) + 0.5)
    (axes,) = chart.panels(1, height, xlim=(0, 6.8), ylim=(height, 0))
    hide(axes, "left", "bottom")

    def box(left: float, right: float, top: float, bottom: float, ground: str) -> None:
        axes.add_patch(Rectangle((left, top), right - left, bottom - top, fc=ground, ec=PALE))

    def arrow(start: tuple[float, float], end: tuple[float, float], colour: str) -> None:
        style = {"arrowstyle": "-|>", "color": colour, "lw": 1, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", end, start, arrowprops=style)

    def value(x: float, y: float, words: str, path: Estimate, colour: str, **place: Any) -> None:
        text = f"{words}: {interval(path, outcome.factor)}"
        axes.text(x, y, text, color=colour, **{"ha": "center", "va": "bottom", **place})

    source = "Exposure" if cohort.per else "Group"
    for left, heading, text in (0.01, source, group), (5.69, "Outcome", name):
        box(left, left + 1.1, 0.01, height - 0.01, BAND)
        top = (height - text_height(text)) / 2 + 0.07
        axes.text(left + 0.55, top - 0.03, heading, ha="center", va="bottom", weight="bold")
        axes.text(left + 0.55, top, text, ha="center", va="top")
    for at, (block, y) in enumerate(zip(blocks, lanes, strict=True)):
        box(1.45, 2.55, y - 0.17, y + 0.17, "white")
        axes.text(2, y, wrap(capitalised(block), 1, 2, True), ha="center", va="center", weight=700)
        arrow((1.11, y), (1.45, y), _BLOCK)
        arrow((2.55, y), (5.69, y), _BLOCK)
        value(4.25, y - 0.03, "Alone", paths[block], _BLOCK)
        x = 2.68 + 0.05 * (len(blocks) - 1 - at)
        axes.plot([2.55, x, x], [y + 0.1, y + 0.1, microbiome - 0.25], color=_FED)
        arrow((x, microbiome - 0.25), (x, microbiome - 0.17), _FED)
        fed = paths[through_microbiome(block)]
        value(2.72 + 0.05 * len(blocks), y + 0.25, "Through the microbiome", fed, _FED, ha="left")
    box(2.3, 3.4, microbiome - 0.17, microbiome + 0.17, TINT)
    axes.text(2.85, microbiome, "Microbiome", ha="center", va="center", weight="bold")
    arrow((1.11, microbiome), (2.3, microbiome), ACCENT)
    arrow((3.4, microbiome), (5.69, microbiome), ACCENT)
    value(4.52, microbiome - 0.03, "MDM", analysis.decomposition.calibrated.mdm, INK)
    own = paths[MICROBIOME]
    value(1.2, microbiome + 0.22, "The microbiome's own", own, ACCENT, ha="left", va="top")
    arrow((1.11, rest + 0.1), (5.69, rest + 0.1), GREY)
    value(4.52, rest + 0.07, "The rest", paths[REST], GREY)
    return chart.finish(
        "paths",
        f"The paths of the gap in {outcome.quantity}, {contrast(cohort)}, with 95% confidence "
        f"intervals. MDM is the sum of what reaches the microbiome through {series(blocks)} and of "
        "its own part. The arrows are assumed, not found.",
        f"Path diagram. {_in_words(analysis, paths)}",
    )


@styled()
def waterfall(analysis: Analysis, paths: dict[str, Estimate]) -> Plot:
    cohort, odm = analysis.cohort, analysis.decomposition.calibrated.odm
    outcome, chart, names = cohort.outcome, Chart(cohort), path_names(analysis)
    steps = [*(paths[key] for key in names), odm]
    starts = [0, *accumulate(step.estimate for step in steps[:-2]), 0]
    placed = [
        replace(step, estimate=at + step.estimate, lower=at + step.lower, upper=at + step.upper)
        for at, step in zip(starts, steps, strict=True)
    ]
    rows = Rows(chart, [*names.values(), "Overall gap (ODM)"], [contrast(cohort)], least=0.32)
    (axes,) = rows.panels
    effect_axis(axes, outcome.difference, placed, outcome.factor)
    colours = [*[_BLOCK, _FED] * len(blocks_of(analysis)), ACCENT, PALE, GREY]
    lengths = [outcome.factor * step.estimate for step in steps]
    left = [outcome.factor * at for at in starts]
    axes.barh(rows.y, lengths, 0.2, left, color=[(colour, 0.6) for colour in colours])
    ends = [outcome.factor * step.estimate for step in placed[:-1]]
    axes.vlines(ends, rows.y[:-1], rows.y[1:], color=GREY, lw=0.5, ls=(0, (2, 2)))
    rows.forest(axes, placed, [{**FILLED, "color": INK, "ms": 3}] * len(steps), outcome.factor)
    rows.column("Estimate (95% CI)", [interval(step, outcome.factor) for step in steps])
    return chart.finish(
        "waterfall",
        "The paths add up to the overall gap: each bar starts where the one above it ends. A line "
        "is that path's own 95% confidence interval, so it crosses the bar's start where the path "
        "cannot be told from zero.",
        f"Waterfall chart. {_in_words(analysis, paths)}",
    )


def _in_words(analysis: Analysis, paths: dict[str, Estimate]) -> str:
    factor, names = analysis.cohort.outcome.factor, path_names(analysis)
    return " ".join(f"{name}: {interval(paths[key], factor)}." for key, name in names.items())
