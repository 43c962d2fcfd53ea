"""Labelled rows across panels: forest plots, and grids of marks."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.markers import CARETLEFT, CARETRIGHT
from matplotlib.transforms import blended_transform_factory

from smhd_core.content.numbers import interval
from smhd_core.content.wording import Label
from smhd_core.figures.chart import PAD, Chart, Limits, hide, limits
from smhd_core.figures.palette import BAND, GREY, Style
from smhd_core.figures.wrapping import LINE, text_height, text_width, wrap
from smhd_core.mediation.result import Estimate

_MOST_ROOMY = 50  # more rows than this are set close, to keep to a page


class Rows:
    """A panel under each heading. `y` holds the rows' centres, in inches from the top."""

    def __init__(
        self,
        chart: Chart,
        labels: Sequence[Label | str],
        headings: Sequence[str] = ("",),
        least: float = 0.17,
        widest: float = 2.1,
    ) -> None:
        named = [Label(each) if isinstance(each, str) else each for each in labels]
        texts = [wrap(label.text, widest, 4) for label in named]
        padding, least = (0.05, least) if len(labels) <= _MOST_ROOMY else (0, 0)
        edges = np.cumsum([0, *(max(text_height(text) + padding, least) for text in texts)])
        self.chart, self.y = chart, (edges[:-1] + edges[1:]) / 2
        self.panels = chart.panels(len(headings), edges[-1], ylim=(edges[-1], 0), facecolor="none")
        for axes, heading in zip(self.panels, headings, strict=True):
            hide(axes, "left")
            axes.set_title(heading)
        figure, self._right = chart.figure, 0.0  # what its columns of text take
        self._page = blended_transform_factory(figure.dpi_scale_trans, self.panels[0].transData)
        left, right = PAD, chart.width - PAD
        shaded = zip(edges[::2], edges[1::2], strict=False)
        bands = [[(left, a), (right, a), (right, b), (left, b)] for a, b in shaded]
        self.bands = PolyCollection(bands, fc=BAND, lw=0, transform=self._page, zorder=-1)
        figure.add_artist(self.bands)
        for y, text, label in zip(self.y, texts, named, strict=True):
            self.write(PAD + 0.04, y, text, style="italic" if label.italic else "normal")
        chart.left = max(chart.left, *(text_width(text) + 0.15 for text in texts))

    def write(self, x: float, y: float, text: str, va: str = "center", **style: Any) -> None:
        """At `x` inches from the figure's left edge."""
        self.chart.figure.text(x, y, text, transform=self._page, va=va, **style)

    def column(self, heading: str, texts: Sequence[str], y: np.ndarray | None = None) -> None:
        """Text to the right of the panels. Columns are added from right to left."""
        width = max(text_width(heading, bold=True), *map(text_width, texts), 0.42) + 0.18
        x = self.chart.width - self._right - width / 2 - 0.02
        self._right += width
        self.chart.right = max(self.chart.right, self._right)
        self.write(x, -0.07, heading, va="baseline", ha="center", weight="bold")
        for at, text in zip(self.y if y is None else y, texts, strict=True):
            self.write(x, at, text, ha="center")

    def forest(
        self,
        axes: Axes,
        estimates: Sequence[Estimate | None],
        styles: Sequence[Style],
        factor: float = 1,
        shift: float = 0,
        numbers: bool = False,
    ) -> None:
        """Estimates with their intervals. One that the axis does not hold ends in an arrow."""
        shift -= 0.08 * numbers
        rows = [row for row in zip(self.y + shift, estimates, styles, strict=True) if row[1]]
        for style in {id(style): style for *_, style in rows}.values():
            own = [
                (y, e.estimate, e.lower, e.upper, np.nan) for y, e, s in rows if e and s is style
            ]
            table = np.array(own) * [1, *[factor] * 4]
            y, ends, colour = table[:, 0], np.clip(table[:, 2:], *axes.get_xlim()), style["color"]
            axes.plot(ends.ravel(), y.repeat(3), color=colour)
            axes.plot(table[:, 1], y, **style)
            for end, arrow in enumerate((CARETLEFT, CARETRIGHT)):
                if (cut := ends[:, end] != table[:, 2 + end]).any():
                    axes.plot(ends[cut, end], y[cut], ls="", marker=arrow, ms=4, color=colour)
        if numbers:
            self.inside(axes, [interval(e, factor) if e else "" for e in estimates], shift=0.085)

    def inside(self, axes: Axes, texts: Iterable[str], shift: float = 0, **style: Any) -> None:
        """Write along the middle of a panel, over any line that runs there."""
        style |= {"transform": axes.get_yaxis_transform(), "ha": "center", "va": "center"}
        for row, (y, text) in enumerate(zip(self.y + shift, texts, strict=True)):
            if text:
                ground = {"fc": "white" if row % 2 else BAND, "lw": 0, "pad": 1}
                axes.text(0.5, y, text, bbox=ground, in_layout=False, **style)

    def grid(self, cells: Sequence[Sequence[Style]], across: Sequence[Label] = ()) -> None:
        """A mark in each cell, under the columns' labels."""
        (axes,), n = self.panels, len(cells[0])
        axes.set_xlim(-0.5, n - 0.5)
        placed = [(x, y, s) for y, r in zip(self.y, cells, strict=True) for x, s in enumerate(r)]
        for style in {id(style): style for *_, style in placed}.values():
            axes.plot(*np.transpose([(x, y) for x, y, its in placed if its is style]), **style)
        self.head(np.arange(len(across)), across, self.chart.room / n)

    def head(self, places: np.ndarray, labels: Sequence[Label], width: float) -> None:
        """Labels along the top, in place of an axis. They stand upright if `width` is narrow."""
        (axes,), upright = self.panels, width < 0.6 or any(label.italic for label in labels)
        size = (2, max(int(width / LINE), 1)) if upright else (width - 0.08, 5, True)
        axes.spines["bottom"].set_visible(False)
        axes.tick_params(labeltop=True, labelbottom=False, length=0, labelrotation=90 * upright)
        axes.set_xticks(places, [wrap(label.text, *size) for label in labels])
        for text, label in zip(axes.get_xticklabels(), labels, strict=True):
            text.set(style="italic" if label.italic else "normal", weight=400 if upright else 700)


def effect_axis(axes: Axes, label: str, estimates: Iterable[Estimate], factor: float = 1) -> None:
    """An axis that holds every interval, with a line at zero."""
    ends = [factor * end for each in estimates for end in (each.lower, each.estimate, each.upper)]
    zero_axis(axes, label, limits([0, *ends]))


def zero_axis(axes: Axes, label: str, ends: Limits) -> None:
    axes.set(xlim=ends, xlabel=label)
    axes.axvline(0, color=GREY, lw=0.6, zorder=1)


def room_for(labels: Iterable[Label]) -> int:
    """How many of the first labels go on a page."""
    heights = accumulate(text_height(wrap(label.text, 2.1, 4)) for label in labels)
    return next((n for n, total in enumerate(heights) if total > 7.3), None) or 56
