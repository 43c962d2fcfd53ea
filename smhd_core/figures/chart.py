"""Panels under a legend, placed by matplotlib's constrained layout."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, LogLocator, MaxNLocator
from matplotlib.transforms import offset_copy

from smhd_core.cohort.result import Cohort
from smhd_core.content.numbers import number
from smhd_core.figures.palette import GREY, Style
from smhd_core.figures.plot import Plot
from smhd_core.figures.wrapping import text_width, wrap

WIDTH, COLUMN = 7.0, 3.5  # a journal's page, and one of its two columns; all lengths are in inches
PAD = 0.07
STEPS = (1, 2, 5, 10)
Limits = tuple[float, float]


class Chart:
    """A figure that grows by rows of panels. Use it inside `styled()`.

    Titles and axis labels may be any text: `finish` wraps them.
    """

    def __init__(
        self, *cohorts: Cohort, legend: Sequence[tuple[str, Style]] = (), width: float = WIDTH
    ) -> None:
        self.figure, self.width = Figure(figsize=(width, 4)), width
        self.left = self.right = 0.0  # kept free for text beside the panels
        self._rows: list[tuple[float, list[Axes]]] = []
        FigureCanvasAgg(self.figure)  # measures text
        simulated = {cohort.table.samples.simulated for cohort in cohorts}
        mark = "Includes simulated data" if False in simulated else "Simulated data"
        if True in simulated:
            self.figure.suptitle(mark, x=1 - PAD / width, ha="right", color=GREY, weight="bold")
            width -= text_width(mark, bold=True) + PAD
        if legend:
            labels = [wrap(label, width - 0.6) for label, _ in legend]
            widths = [text_width(label) + 0.42 for label in labels]
            columns = len(labels) if sum(widths) < width else int(width // max(widths))
            handles = [Line2D([], [], **style) for _, style in legend]
            self.figure.legend(handles, labels, loc="outside upper left", ncols=columns)

    @property
    def room(self) -> float:
        """The width that is left for panels."""
        return self.width - self.left - self.right - 2 * PAD

    def panels(self, n: int, height: float, **settings: Any) -> list[Axes]:
        """Another row of panels, with settings of `Axes.set` for them all."""
        row = [self.figure.add_subplot(**settings) for _ in range(n)]
        self._rows.append((height, row))
        return row

    def finish(self, name: str, caption: str, alt: str, note: str = "") -> Plot:
        """Make the figure as tall as its panels and their words need, and lay it out."""
        figure, heights = self.figure, [height for height, _ in self._rows]
        across, room = max(len(row) for _, row in self._rows), self.room + 2 * PAD
        grid = figure.add_gridspec(len(heights), across, height_ratios=heights)
        tops = [each.get_window_extent().height for each in figure.legends]
        total = (
            sum(heights)
            + max(tops, default=12 * bool(figure.get_suptitle())) / figure.dpi
            + 2 * PAD
        )
        for down, (height, row) in enumerate(self._rows):
            for column, axes in enumerate(row):
                axes.set_subplotspec(grid[down, column])
                for spine in axes.spines.values():
                    spine.set_in_layout(False)  # inside the panel's box, and slow to measure
            width = (room - sum(_fit_beside(axes, height) for axes in row)) / across
            total += max(_fit_above_and_below(axes, width) for axes in row) + 2 * PAD
        if note:
            text = figure.supxlabel(wrap(note, self.width - 0.2, 6), x=PAD / self.width, ha="left")
            text.set_color(GREY)
            total += text.get_window_extent().height / figure.dpi + 2 * PAD
        figure.set_figheight(round(total, 2))
        rect = self.left / self.width, 0, room / self.width, 1
        # Run here, it is not run again for every file.
        gap = 0.24 * across / self.width
        ConstrainedLayoutEngine(h_pad=PAD, w_pad=PAD, hspace=0, wspace=gap, rect=rect).execute(
            figure
        )
        for axes in figure.axes:  # the solver's last digits vary, and would reach an SVG's IDs
            axes.set_position(tuple(np.round(axes.get_position(original=True).bounds, 5)))
        FigureCanvasBase(figure)  # or the figure would keep the pixels of its PNG
        return Plot(name, figure, caption, alt)


def limits(values: Iterable[float], margin: float = 0.04) -> Limits:
    """Round ends for an axis that holds the finite values."""
    finite = [value for value in values if np.isfinite(value)] or [0]
    low, high = min(finite), max(finite)
    span = high - low if high - low > 1e-9 * abs(high) else abs(high) or 1
    ticks = MaxNLocator(24, steps=STEPS).tick_values(low - margin * span, high + margin * span)
    return ticks[0], ticks[-1]


def log_ticks(axis: Axis, low: float, high: float, zero: float | None = None) -> None:
    """Label an axis of base 10 logarithms with the values, and a place for zeros with 0."""
    locator = LogLocator(subs=(1,) if high - low > 2 else (1, 2, 5), numticks=9)
    values = [v for v in locator.tick_values(10**low, 10**high) if 10**low <= v <= 10**high]
    ticks = {} if zero is None else {zero: "0"}
    ticks |= {np.log10(value): number(value, 10).removeprefix("1×") for value in values}
    axis.set_ticks(list(ticks), list(ticks.values()))


def subtitled(axes: Axes, title: str, subtitle: str, **font: Any) -> None:
    axes.set_title(title, pad=14, **font)
    axes.annotate(
        subtitle, (0.5, 1), (0, 4), "axes fraction", "offset points", ha="center", color=GREY
    )


def hide(axes: Axes, *sides: str) -> None:
    """Leave out the "left" or the "bottom" axis, or both."""
    for side in sides:
        axes.spines[side].set_visible(False)
        (axes.yaxis if side == "left" else axes.xaxis).set_visible(False)


def _fit_beside(axes: Axes, height: float) -> float:
    """Fit the y axis's ticks and label to the panel, and return the width that they add."""
    if not axes.yaxis.get_visible():
        return 0
    ticks = _ticks(axes.yaxis, int(height / 0.25))
    axes.set_yticks(list(ticks), list(ticks.values()))
    return _place_label(axes.yaxis, wrap(axes.get_ylabel(), height + 0.1, 4))


def _fit_above_and_below(axes: Axes, width: float) -> float:
    """Fit the title and the x axis's words to the panel, and return the height that they add."""
    if axes.get_xlabel():
        _space_ticks(axes, width - 0.35)
    bold = axes.title.get_fontweight() == "bold"
    axes.title.set_text(wrap(axes.get_title(), width - 0.2, 5, bold))
    top = axes.title.get_window_extent().y1 if axes.get_title() else axes.bbox.y1
    below = _place_label(axes.xaxis, wrap(axes.get_xlabel(), width - 0.15, 5))
    return (top - axes.bbox.y1) / axes.figure.dpi + below


def _place_label(axis: Axis, text: str) -> float:
    """Return the depth of the axis's words. The label is pinned, which spares later searches."""
    axis.label.set_text(text)
    if (box := axis.get_tightbbox()) is None:
        return 0
    dpi, label = axis.figure.dpi, axis.label.get_transform().transform(axis.label.get_position())
    x, y = (label - axis.axes.bbox.min) / dpi
    is_x = isinstance(axis, XAxis)
    beside = offset_copy(axis.axes.transAxes, axis.figure.figure, x * (not is_x), y * is_x)
    axis.set_label_coords(0.5 * is_x, 0.5 * (not is_x), beside)
    return (box.height if is_x else box.width) / dpi + 0.06


def _ticks(axis: Axis, most: int) -> dict[float, str]:
    """Labels by their places: those that were set, or else round values."""
    if isinstance(axis.get_major_locator(), FixedLocator):
        places = list(axis.get_ticklocs())
        return dict(zip(places, axis.get_major_formatter().format_ticks(places), strict=True))
    low, high = sorted(axis.get_view_interval())
    values = MaxNLocator(min(max(most, 3), 8), steps=STEPS).tick_values(low, high)
    slack = 1e-9 * (high - low)
    return {value: number(value, 10) for value in values if low - slack <= value <= high + slack}


def _space_ticks(axes: Axes, width: float) -> None:
    """Matplotlib supposes that labels are short. Keep every nth, so that they have room."""
    (low, high), labels = axes.get_xlim(), _ticks(axes.xaxis, int(width / 0.2))

    def apart(a: float, b: float) -> bool:
        needed = (text_width(labels[a]) + text_width(labels[b])) / 2 + 0.06
        return (b - a) / (high - low) * width > needed

    ticks = list(labels)
    zero = next((at for at, tick in enumerate(ticks) if labels[tick] == "0"), 0)
    choices = (ticks[zero % step :: step] for step in range(1, len(ticks)))
    fitting = (each for each in choices if each[1:] and all(apart(*two) for two in pairwise(each)))
    kept = next(fitting, ticks[:1] + ticks[1:][-1:])
    axes.set_xticks(kept, [labels[tick] for tick in kept])
