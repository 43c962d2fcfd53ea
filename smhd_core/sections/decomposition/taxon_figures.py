"""The taxa of one comparison."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from smhd_core.analysis import Analysis
from smhd_core.content.wording import (
    Outcome,
    contrast,
    features,
    p_value,
    plural,
    slope_wording,
    taxon_label,
    weakness,
)
from smhd_core.figures.crowd import Crowd, Side, points, prevalence, scale_for, sides, violin
from smhd_core.figures.lettering import LINE, wrap
from smhd_core.figures.palette import BAND, GREY, Palette
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import (
    CALLS,
    effect_scale,
    gutter,
    head,
    judged_intervals,
    label_rows,
    room_for,
)
from smhd_core.figures.scale import Scale
from smhd_core.figures.sheet import Sheet
from smhd_core.mediation.result import TaxonPart
from smhd_core.randomness import generator

MOST_IN_FOREST = 30
LEADING = 6
_ABUNDANCE = "Relative abundance (%, log scale)"
_JITTERED = "Points at 0% and 100% are jittered; a group with 1 to 4 people at either is left out. "
_STRIP = 0.12  # the share of an axis that is set aside for zeros


def leading(analysis: Analysis, most: int) -> list[TaxonPart]:
    """The taxa with the strongest evidence of mediating, whether or not any is called."""
    return sorted(analysis.decomposition.calibrated.taxa, key=weakness)[:most]


@styled()
def taxon_forest(analysis: Analysis) -> Plot:
    cohort, parts = analysis.cohort, leading(analysis, MOST_IN_FOREST)
    parts = parts[: room_for(taxon_label(part.taxon, cohort) for part in parts)]
    outcome, sheet = Outcome.of(analysis.settings, cohort), Sheet(cohort)
    sheet.key(CALLS)
    labels = [taxon_label(part.taxon, cohort) for part in parts]
    left, unit = gutter(labels, 2.2), outcome.unit or outcome.name
    slopes, product = slope_wording(outcome, analysis.decomposition.binary)
    slope_unit = "log odds" if analysis.decomposition.binary else unit
    lefts, width = sheet.columns(3, left, spare=0.5)
    head(
        sheet,
        lefts,
        width,
        ["Shift between groups", "Slope on the outcome", "Part of the gap (MDMj)"],
    )
    sheet.text(sheet.right - 0.26, sheet.y - 0.05 - LINE, "q", bold=True, ha="center")
    rows = label_rows(sheet, labels, left)
    columns = [
        ([part.shift for part in parts], "Difference in mean log share", 1),
        ([part.slope for part in parts], f"{slope_unit} per unit of log share", slopes.factor),
        ([part.mdm for part in parts], unit, outcome.factor),
    ]
    for x, (estimates, title, factor) in zip(lefts, columns, strict=True):
        axes = rows.panel(x, width, effect_scale(estimates, title, factor))
        marks = zip(rows.centres, estimates, (part.mediator for part in parts), strict=True)
        judged_intervals(axes, list(marks), factor)
    values = [p_value(part.q, "").replace("=", "").replace(" ", "") for part in parts]
    rows.write(sheet.right - 0.26, values, 0.5, ha="center")
    return sheet.finish(
        "taxa",
        f"Both paths of each {features(cohort)[0]}, with 95% confidence intervals. The shift is "
        f"{contrast(cohort)}, the slope is that of {slopes.name} within {cohort.comparison}, and "
        f"MDMj is {product}. To be called a mediator takes evidence on both paths, allowing "
        "for the number of tests (q); an interval that excludes zero is not enough. "
        + _which(analysis, parts),
        f"Forest plot of shifts, slopes and parts of the gap. {_called(analysis)}",
    )


@styled()
def abundances(analysis: Analysis, palette: Palette) -> Plot:
    cohort, parts = analysis.cohort, leading(analysis, LEADING)
    sheet, both = Sheet(cohort), sides(cohort, palette)
    sheet.key([(side.label, {**side.dot, "marker": "s", "ms": 6}) for side in both])
    labels = [taxon_label(part.taxon, cohort) for part in parts]
    (left,), width = sheet.columns(1, gutter(labels), spare=1.65)
    head(sheet, [sheet.right - 1.65, sheet.right - 0.8], 0.8, ["Detected in", "Mediator"])
    rows = label_rows(sheet, labels, left, least=0.48)
    logs = [[_log_percent(analysis, part, side) for side in both] for part in parts]
    crowds = [[Crowd.of(each) for each in pair] for pair in logs]
    scale = scale_for(
        [crowd for pair in crowds for crowd in pair], _ABUNDANCE, within=(-np.inf, 2), log=True
    )
    axes = rows.panel(left, width, scale, zero=False)
    for centre, pair, values in zip(rows.centres, crowds, logs, strict=True):
        for y, side, crowd, each in zip(
            (centre - 0.11, centre + 0.11), both, pair, values, strict=True
        ):
            violin(axes, y, crowd, scale, side.colour, half=0.1, lying=True)
            seen = prevalence(each.notna())[1]
            sheet.text(sheet.right - 1.25, rows.top + y, seen, middle=True, ha="center")
    rows.write(sheet.right - 0.4, map(_verdict, parts), 0.8, ha="center")
    return sheet.finish(
        "abundance",
        f"Abundance of the leading {features(cohort)[1]}, as a share of the whole community, "
        "in the samples where each was detected. Violins are smoothed over pools of five or more "
        f"people, and need 15; the bar is the interquartile range. {_which(analysis, parts)}",
        f"Violin plots of abundance in {cohort.reference} and {cohort.comparison}, for "
        f"{', '.join(label.text for label in labels)}.",
    )


@dataclass(frozen=True)
class _WithZero(Scale):
    """A logarithmic axis that starts with a strip for zeros."""

    @property
    def start(self) -> float:
        return self.low + _STRIP * (self.high - self.low)

    def ticks(self, most: int) -> dict[float, str]:
        above = Scale(self.start, self.high, log=True).ticks(most)
        clear = 2 * self.start - self.low
        return {(self.low + self.start) / 2: "0", **{x: s for x, s in above.items() if x > clear}}


@styled()
def associations(analysis: Analysis, palette: Palette) -> Plot:
    cohort, parts = analysis.cohort, leading(analysis, LEADING)
    outcome, people = Outcome.of(analysis.settings, cohort), cohort.analysed
    sheet, both = Sheet(cohort), sides(cohort, palette)
    sheet.key([(side.label, {**side.dot, **side.stroke}) for side in both])
    outcomes = [outcome.factor * side.of(people.outcome, people) for side in both]
    if outcome.binary:
        y = Scale(-15, 115, f"{outcome.name} (%)")
    else:
        y = scale_for([Crowd.of(pd.concat(outcomes))], outcome.label)
    lefts, width = sheet.columns(3, gap=0.15)
    labels = [taxon_label(part.taxon, cohort) for part in parts]
    for start in range(0, len(parts), 3):
        row = list(zip(lefts, parts[start:], labels[start:], strict=False))
        sheet.y += max(len(wrap(label.text, width, 4)) for *_, label in row) * LINE
        for left, part, label in row:
            top = sheet.y - len(wrap(label.text, width, 4)) * LINE
            sheet.text(left, top, label.text, width, most=4, italic=label.italic)
            sheet.text(left, sheet.y, f"{_verdict(part)}, {p_value(part.q, 'q')}", color=GREY)
        sheet.y += LINE + 0.08
        for left, part, _ in row:
            logs = [_log_percent(analysis, part, side) for side in both]
            seen = scale_for([Crowd.of(pd.concat(logs))], "", (-np.inf, 2), log=True)
            low = seen.low - (seen.high - seen.low) * _STRIP / (1 - _STRIP)
            x = _WithZero(low, seen.high, "Abundance (%, log scale)", log=True)
            axes = sheet.panel(left, width, 1.4, x, y if left == lefts[0] else replace(y, title=""))
            axes.axvspan(x.low, x.start, fc=BAND, zorder=-1)
            groups = zip(both, logs, outcomes, strict=True)
            for side, values, heights in sorted(groups, key=lambda group: -len(group[1])):
                _scatter(axes, x, values, heights, side, outcome.binary)
        sheet.skip(0.15)
    return sheet.finish(
        "association",
        f"{outcome.name} against the abundance of the leading {features(cohort)[1]}. Lines are "
        "least-squares fits within each group, where it was detected. They adjust for nothing, so "
        "they may differ from the model's slopes. Zeros are spread over the grey strip, and "
        "samples beyond an axis are drawn at its edge. "
        + _JITTERED * outcome.binary
        + _which(analysis, parts),
        f"Scatterplots of {outcome.name} against the abundance of "
        f"{', '.join(label.text for label in labels)}.",
    )


def _scatter(
    axes: Axes, x: _WithZero, logs: pd.Series, heights: pd.Series, side: Side, binary: bool
) -> None:
    if binary and prevalence(heights > 0)[0] is None:
        return
    seen = logs.notna().to_numpy()
    across, down = generator(0, "jitter").uniform(size=(2, len(logs)))
    placed = np.where(
        seen, np.maximum(logs, x.start), x.low + (0.2 + 0.6 * across) * (x.start - x.low)
    )
    points(axes, placed, heights + binary * 20 * (down - 0.5), side, size=2.2)
    crowd = Crowd.of(logs)
    if crowd.has_shape:
        ends = np.clip(crowd.quantiles([0.025, 0.975]), x.start, x.high)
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


def _called(analysis: Analysis) -> str:
    taxa = analysis.decomposition.calibrated.taxa
    called = sum(part.mediator for part in taxa)
    tested = plural(len(taxa), *features(analysis.cohort))
    verdict = "are called mediators" if called > 1 else "is called a mediator"
    return f"Of the {tested} tested, {called or 'none'} {verdict}."


def _which(analysis: Analysis, parts: list[TaxonPart]) -> str:
    some = len(parts) < len(analysis.decomposition.calibrated.taxa)
    return _called(analysis) + f" The {len(parts)} with the strongest evidence are shown." * some
