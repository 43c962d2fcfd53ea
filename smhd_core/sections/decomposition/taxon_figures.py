"""The taxa of one comparison."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import p_value, plural
from smhd_core.content.wording import (
    Label,
    between,
    capitalised,
    contrast,
    features,
    if_weighted,
    modelled,
    series,
    taxon_label,
)
from smhd_core.figures.chart import Chart, Limits, limits, log_ticks, subtitled
from smhd_core.figures.forest import Rows, effect_axis, room_for, zero_axis
from smhd_core.figures.microaggregation import (
    Microaggregates,
    Side,
    limits_of,
    points,
    prevalence,
    sides,
    violin,
)
from smhd_core.figures.palette import ACCENT, BAND, CALLS, FILLED, GREY, HOLLOW, Palette
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.wrapping import text_width, wrap
from smhd_core.mediation.result import TaxonPart
from smhd_core.randomness import generator

MOST_IN_FOREST = 30
LEADING = 6
_MOST_NAMED = 20
_ABUNDANCE = "Relative abundance (%, log scale)"
_SEEN = "Those who were censored are drawn with those who had no event. "
_UNWEIGHTED = "These are the samples, without the survey weights."
_JITTERED = "Points at 0% and 100% are jittered; a group with 1 to 4 people at either is left out. "
_NAMED_PARTS = (
    " The parts beneath have their own scales of shift and slope: the log share of all others "
    "together, which is not tested (square), and any index of diversity, with richness as "
    "log(1 + count)."
)
_POOL = {**HOLLOW, "marker": "s"}
_STRIP = 0.14  # the width of the strip for zeros, as a share of the rest of the axis


def leading(analysis: Analysis, most: int) -> list[TaxonPart]:
    """Mediators, then by q, then by size: among hundreds, the largest parts are mostly noise."""
    ranked = sorted(_taxa(analysis), key=lambda p: (not p.mediator, p.q, -abs(p.mdm.estimate)))
    return ranked[:most]


@styled()
def taxon_forest(analysis: Analysis) -> Plot:
    cohort, parts = analysis.cohort, leading(analysis, MOST_IN_FOREST)
    parts = parts[: room_for(taxon_label(part.taxon, cohort) for part in parts)]
    outcome, chart = cohort.outcome, Chart(cohort, legend=CALLS)
    named = [part for part in analysis.decomposition.calibrated.taxa if part.kind != "taxon"]
    headings = [f"Shift {between(cohort)}", "Slope on the outcome", "Part of the gap (MDMj)"]

    def draw(rows: Rows, own: list[TaxonPart], shift: str, per: str) -> None:
        columns = [
            ([part.shift for part in own], shift, 1),
            ([part.slope for part in own], f"{outcome.slope_unit} per {per}", outcome.slope.factor),
            ([part.mdm for part in own], outcome.unit or outcome.name, outcome.factor),
        ]
        styles = [FILLED if p.mediator else _POOL if p.kind == "other" else HOLLOW for p in own]
        for axes, (estimates, title, factor) in zip(rows.panels, columns, strict=True):
            held = [p.mdm for p in parts + named] if axes is rows.panels[-1] else estimates
            effect_axis(axes, title, held, factor)
            rows.forest(axes, estimates, styles, factor)
        qs = [p_value(part.q, "").replace("=", "").replace(" ", "") for part in own]
        texts = ["–" if part.kind == "other" else q for part, q in zip(own, qs, strict=True)]
        rows.column("q" if own is parts else "", texts)

    labels = [taxon_label(part.taxon, cohort) for part in parts]
    draw(Rows(chart, labels, headings), parts, "Difference in mean log share", "unit of log share")
    if named:
        draw(Rows(chart, [p.taxon for p in named], [""] * 3), named, "Difference in mean", "unit")
    return chart.finish(
        "taxa",
        f"Both paths of each {features(cohort)[0]}, with 95% confidence intervals. The shift is "
        f"{contrast(cohort)}, the slope is that of {outcome.slope.name} within "
        f"{modelled(cohort)}, and MDMj is about {outcome.product}. To be called takes "
        "evidence on both paths, allowing for the number of tests (q); an interval that excludes "
        "zero is not enough. " + _which(analysis, parts) + (_NAMED_PARTS if named else ""),
        f"Forest plot of shifts, slopes and parts of the gap. {_called(analysis)}",
    )


@styled()
def shift_against_slope(analysis: Analysis) -> Plot:
    cohort, parts = analysis.cohort, _taxa(analysis)
    uncalled = {**HOLLOW, "ms": 3.2 if len(parts) < 100 else 2.2, "mfc": "none", "mew": 0.5}
    outcome, chart = cohort.outcome, Chart(cohort, legend=[CALLS[0], (CALLS[1][0], uncalled)])
    at = {p.taxon: (p.shift.estimate, outcome.slope.factor * p.slope.estimate) for p in parts}
    (left, right), (low, high) = (limits([0, *values]) for values in zip(*at.values(), strict=True))
    (axes,) = chart.panels(1, 3.4, ylim=(low, high))
    zero_axis(axes, f"Shift: difference in mean log share, {contrast(cohort)}", (left, right))
    axes.set_ylabel(f"Slope: {outcome.slope_unit} per unit of log share")
    axes.axhline(0, color=GREY, lw=0.6, zorder=1)
    axes.fill_between([left, 0, 0, right], [low, low, high, high], color=BAND, lw=0, zorder=0)
    for called, style in ((False, uncalled), (True, FILLED)):
        own = [at[part.taxon] for part in parts if part.mediator == called]
        axes.plot(*np.reshape(own, (-1, 2)).T, **style)
    mediators = sum(part.mediator for part in parts)
    named = leading(analysis, min(max(mediators, LEADING), _MOST_NAMED))
    labels = [taxon_label(part.taxon, cohort) for part in named]
    colours = [ACCENT if part.mediator else GREY for part in named]
    _name_points(chart, axes, labels, [at[part.taxon] for part in named], colours)
    return chart.finish(
        "shift-slope",
        f"Each tested {features(cohort)[0]}'s shift {between(cohort)}, against its slope on "
        f"{outcome.slope.name} within {modelled(cohort)}. In the shaded quadrants their "
        f"product is positive: it adds to the difference, {contrast(cohort)}. "
        "Points far from both lines may still "
        f"be uncertain. {_which(analysis, named, 'named')}",
        f"Scatterplot of shifts against slopes. {_called(analysis)} It names "
        f"{', '.join(label.text for label in labels)}.",
    )


def _name_points(
    chart: Chart, axes: Axes, labels: list[Label], at: list[tuple[float, float]], colours: list[str]
) -> None:
    """In a column beside the panel, each as near its point's height as the others allow."""
    (low, high), lines = axes.get_ylim(), 2 if len(labels) <= _MOST_NAMED // 2 else 1
    order, gap = np.argsort([y for _, y in at]), 0.045 * lines * (high - low)
    steps = gap * np.arange(len(at))
    # Less their steps, heights that keep the gap are a rising sequence: this is the minimax one.
    wanted = [at[j][1] for j in order] - steps
    lowest = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    heights = np.clip(lowest, low + gap / 2, high - gap * (len(at) - 0.5)) + steps
    leader = {"arrowstyle": "-", "alpha": 0.4, "lw": 0.5, "relpos": (0, 0.5)}
    for j, y in zip(order, heights, strict=True):
        text = wrap(labels[j].text, 2.1, lines)
        axes.annotate(
            text,
            at[j],
            (1.02, y),
            textcoords=("axes fraction", "data"),
            arrowprops={**leader, "color": colours[j]},
            color=colours[j],
            va="center",
            style="italic" if labels[j].italic else "normal",
            in_layout=False,
        )
        chart.right = max(chart.right, text_width(text) + 0.15)


@styled()
def abundances(analysis: Analysis, palette: Palette) -> Plot:
    cohort, parts = analysis.cohort, leading(analysis, LEADING)
    both, labels = sides(cohort, palette), [taxon_label(part.taxon, cohort) for part in parts]
    chart = Chart(cohort, legend=[(side.label, side.square) for side in both])
    rows = Rows(chart, labels, ["Abundance where detected"], least=0.24 * len(both))
    (axes,) = rows.panels
    logs = [[_log_percent(analysis, part, side) for side in both] for part in parts]
    groups = [Microaggregates.of(each) for pair in logs for each in pair]
    axes.set(xlim=limits_of(*groups, within=(-np.inf, 2)), xlabel=_ABUNDANCE)
    log_ticks(axes.xaxis, *axes.get_xlim())
    places = np.add.outer(rows.y, 0.22 * (np.arange(len(both)) - (len(both) - 1) / 2)).ravel()
    for y, pooled, side in zip(places, groups, both * len(parts), strict=True):
        violin(axes, y, pooled, side.colour, half=0.1, lying=True)
    rows.column("Mediator", [_verdict(part) for part in parts])
    rows.column("Detected in", [prevalence(e.notna())[1] for pair in logs for e in pair], places)
    return chart.finish(
        "abundance",
        f"Abundance of the leading {features(cohort)[1]}, as a share of the whole community, "
        "in the samples where each was detected. Violins are smoothed over pools of five or more "
        f"people, and need 15; the bar is the interquartile range. {_which(analysis, parts)}"
        + if_weighted(cohort, _UNWEIGHTED),
        f"Violin plots of abundance in {series(side.label for side in both)}, for "
        f"{', '.join(label.text for label in labels)}.",
    )


@styled()
def associations(analysis: Analysis, palette: Palette) -> Plot:
    cohort, parts = analysis.cohort, leading(analysis, LEADING)
    outcome, people = cohort.outcome, cohort.analysed
    both, labels = sides(cohort, palette), [taxon_label(part.taxon, cohort) for part in parts]
    chart = Chart(cohort, legend=[(side.label, {**side.dot, **side.stroke}) for side in both])
    outcomes = [outcome.factor * side.of(people.outcome, people) for side in both]
    flags = outcome.summary == "proportion"  # each person is at 0% or 100%
    ylim = (-15, 115) if flags else limits_of(Microaggregates.of(pd.concat(outcomes)))
    panels = []
    for start in range(0, len(parts), 3):
        panels += chart.panels(len(parts[start:][:3]), 1.4, ylim=ylim)
        panels[start].set_ylabel(f"{outcome.name} (%)" if flags else outcome.label)
    for axes, part, label in zip(panels, parts, labels, strict=True):
        font = {"weight": "normal", "style": "italic" if label.italic else "normal"}
        subtitled(axes, label.text, f"{_verdict(part)}, {p_value(part.q, 'q')}", **font)
        logs = [_log_percent(analysis, part, side) for side in both]
        low, high = limits_of(Microaggregates.of(pd.concat(logs)), within=(-np.inf, 2))
        strip = low - (high - low) * _STRIP, low
        axes.set(xlim=(strip[0], high), xlabel="Abundance (%, log scale)")
        axes.tick_params(labelleft=bool(axes.get_ylabel()))
        axes.axvspan(*strip, fc=BAND, zorder=-1)
        log_ticks(axes.xaxis, 2 * low - strip[0], high, zero=sum(strip) / 2)
        groups = zip(both, logs, outcomes, strict=True)
        for side, values, heights in sorted(groups, key=lambda group: -len(group[1])):
            _scatter(axes, strip, values, heights, side, flags)
    return chart.finish(
        "association",
        f"{capitalised(outcome.name)} against the abundance of the leading {features(cohort)[1]}. "
        "Lines are least-squares fits within each group, where it was detected. They adjust for "
        "nothing, so they may differ from the model's slopes. Zeros are spread over the grey "
        "strip, and samples beyond an axis are drawn at its edge. "
        + (_JITTERED if flags else "")
        + (_SEEN if people.history is not None else "")
        + _which(analysis, parts)
        + if_weighted(cohort, _UNWEIGHTED),
        f"Scatterplots of {outcome.name} against the abundance of "
        f"{', '.join(label.text for label in labels)}.",
    )


def _scatter(
    axes: Axes, strip: Limits, logs: pd.Series, heights: pd.Series, side: Side, flags: bool
) -> None:
    if flags and prevalence(heights > 0)[0] is None:
        return
    seen = logs.notna().to_numpy()
    across, down = generator(0, "jitter").uniform(size=(2, len(logs)))
    placed = np.where(
        seen, np.maximum(logs, strip[1]), np.interp(0.2 + 0.6 * across, (0, 1), strip)
    )
    points(axes, placed, heights + flags * 20 * (down - 0.5), side, size=2.2)
    pooled = Microaggregates.of(logs)
    if pooled.has_shape:
        ends = np.clip(pooled.quantiles([0.025, 0.975]), strip[1], axes.get_xlim()[1])
        fitted = np.polyval(np.polyfit(logs[seen], heights[seen], 1), ends)
        axes.plot(ends, fitted, color="white", lw=3, zorder=1)
        axes.plot(ends, fitted, **side.stroke)


def _log_percent(analysis: Analysis, part: TaxonPart, side: Side) -> pd.Series:
    """NaN where the taxon was not detected."""
    people = analysis.cohort.analysed
    shares = side.of(analysis.cohort.taxa.shares[part.taxon].loc[people.group.index], people)
    return np.log10(100 * shares.where(shares > 0))


def _verdict(part: TaxonPart) -> str:
    return "called" if part.mediator else "not called"


def _taxa(analysis: Analysis) -> list[TaxonPart]:
    return [part for part in analysis.decomposition.calibrated.taxa if part.kind == "taxon"]


def _called(analysis: Analysis) -> str:
    taxa, parts = _taxa(analysis), analysis.decomposition.calibrated.taxa
    called = sum(part.mediator for part in taxa)
    tested = plural(len(taxa), *features(analysis.cohort))
    verdict = "are called mediators" if called > 1 else "is called a mediator"
    indices = (f" {p.taxon} is called one." for p in parts if p.mediator and p.kind != "taxon")
    return f"Of the {tested} tested, {called or 'none'} {verdict}.{''.join(indices)}"


def _which(analysis: Analysis, parts: list[TaxonPart], how: str = "shown") -> str:
    some = len(parts) < len(_taxa(analysis))
    return _called(analysis) + (
        f" The leading {len(parts)}, by q and then size, are {how}." if some else ""
    )
