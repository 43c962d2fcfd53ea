"""Labelled rows with panels beside them: the frame of every forest plot."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, takewhile
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from smhd_core.content.wording import Label
from smhd_core.figures.lettering import LINE, text_width, wrap
from smhd_core.figures.palette import ACCENT, BAND, GREY, INK
from smhd_core.figures.scale import Scale
from smhd_core.figures.sheet import EDGE, Sheet, Style
from smhd_core.mediation.result import Estimate

FILLED: Style = {"color": ACCENT, "marker": "o", "ms": 4.2, "ls": ""}
HOLLOW: Style = {**FILLED, "color": GREY, "mfc": "white"}
UNTESTED: Style = {"color": GREY, "marker": "x", "ms": 2.6, "mew": 0.6, "ls": ""}
CALLS = [("Called a mediator", FILLED), ("Tested, not called", HOLLOW)]

_MOST_LINES = 4
_MOST_ROOMY = 50  # more rows than this are set close, to keep to a page


@dataclass(frozen=True)
class Rows:
    sheet: Sheet
    top: float
    height: float
    centres: tuple[float, ...]  # from the top, which is how a panel beside them counts

    def panel(self, left: float, width: float, scale: Scale, zero: bool = True) -> Axes:
        axes = self.sheet.panel(left, width, self.height, scale, Scale(self.height, 0))
        if zero:
            axes.plot([0, 0], [0, self.height], color=GREY, lw=0.6, zorder=1)
        return axes

    def write(self, x: float, texts: Iterable[str], width: float, **style: Any) -> None:
        for centre, text in zip(self.centres, texts, strict=True):
            self.sheet.text(x, self.top + centre, text, width, most=1, middle=True, **style)

    def mark(self, xs: Sequence[float], cells: Sequence[Sequence[Style]]) -> None:
        """A mark at each `x` of each row, with one artist for each style."""
        placed = [
            ((x, self.top + centre), style)
            for centre, row in zip(self.centres, cells, strict=True)
            for x, style in zip(xs, row, strict=True)
        ]
        for style in {id(style): style for _, style in placed}.values():
            self.sheet.line([point for point, its in placed if its is style], **style)

    def annotate(self, x: float, texts: Iterable[str], drop: float = 0, color: str = INK) -> None:
        """Write inside a panel, over any line that runs there."""
        for row, (centre, text) in enumerate(zip(self.centres, texts, strict=True)):
            if text:
                y, width = self.top + centre + drop - LINE / 2, text_width(text)
                ground = "white" if row % 2 else BAND
                self.sheet.box(
                    x - width / 2, y - 0.02, width, LINE + 0.04, fc=ground, lw=0, zorder=1
                )
                self.sheet.text(x, y, text, ha="center", color=color)


def gutter(labels: Iterable[Label], widest: float = 2.3) -> float:
    """Where the panels beside these labels may start."""
    return EDGE + min(max(text_width(label.text) for label in labels), widest) + 0.25


def room_for(labels: Iterable[Label], lines: int = 56) -> int:
    """How many of the first labels go into so many lines: by default, a page."""
    taken = accumulate(len(wrap(label.text, 2.1, _MOST_LINES)) for label in labels)
    return len(list(takewhile(lambda total: total <= lines, taken)))


def label_rows(sheet: Sheet, labels: Sequence[Label], left: float, least: float = 0.17) -> Rows:
    """Write the labels before `left`, and shade every other row."""
    width = left - EDGE - 0.24
    padding, least = (0.04, least) if len(labels) <= _MOST_ROOMY else (0, 0)
    heights = [
        max(len(wrap(each.text, width, _MOST_LINES)) * LINE + padding, least) for each in labels
    ]
    edges = list(accumulate(heights, initial=0.0))
    centres = tuple((top + bottom) / 2 for top, bottom in pairwise(edges))
    for row, label in enumerate(labels):
        if row % 2 == 0:
            sheet.box(EDGE, sheet.y + edges[row], sheet.right - EDGE, heights[row], fc=BAND, lw=0)
        y = sheet.y + centres[row]
        sheet.text(
            EDGE + 0.04, y, label.text, width, most=_MOST_LINES, middle=True, italic=label.italic
        )
    return Rows(sheet, sheet.y, edges[-1], centres)


def head(sheet: Sheet, lefts: Sequence[float], width: float, headings: Sequence[str]) -> None:
    """Headings over columns, ending on one line."""
    heights = [len(wrap(heading, width, 5, bold=True)) * LINE for heading in headings]
    sheet.y += max(heights)
    for left, heading, height in zip(lefts, headings, heights, strict=True):
        sheet.text(
            left + width / 2, sheet.y - height, heading, width, most=5, bold=True, ha="center"
        )
    sheet.y += 0.05


def effect_scale(estimates: Iterable[Estimate], title: str, factor: float = 1) -> Scale:
    """Holds zero and every interval."""
    ends = [factor * end for each in estimates for end in (each.lower, each.estimate, each.upper)]
    return Scale.around([0, *ends], title)


def intervals(
    axes: Axes, marks: Sequence[tuple[float, Estimate]], style: Style, factor: float = 1
) -> None:
    """Estimates with their intervals, each at its height."""
    if not marks:
        return
    y = np.array([height for height, _ in marks])
    ends = factor * np.array([(each.lower, each.upper, np.nan) for _, each in marks])
    axes.plot(np.clip(ends, *axes.get_xlim()).ravel(), y.repeat(3), color=style["color"])
    axes.plot([factor * each.estimate for _, each in marks], y, **style)


def judged_intervals(
    axes: Axes, marks: Sequence[tuple[float, Estimate, bool]], factor: float = 1
) -> None:
    """Filled where the verdict is yes, and hollow elsewhere."""
    for verdict, style in ((False, HOLLOW), (True, FILLED)):
        intervals(axes, [(y, each) for y, each, its in marks if its == verdict], style, factor)


def matrix(
    sheet: Sheet,
    down: Sequence[Label],
    across: Sequence[Label],
    cells: Sequence[Sequence[Style]],
    spare: float = 0,
) -> Rows:
    """A grid of marks. Its columns' labels stand upright where they have no room to lie."""
    left = gutter(down)
    lefts, width = sheet.columns(len(across), left, gap=0.02, spare=spare)
    if width > 0.6 and not any(label.italic for label in across):
        head(sheet, [x + 0.02 for x in lefts], width - 0.04, [label.text for label in across])
    else:
        wrapped = [wrap(label.text, 2, max(int(width / LINE), 1)) for label in across]
        sheet.y += max(text_width(line) for lines in wrapped for line in lines) + 0.05
        for x, lines, label in zip(lefts, wrapped, across, strict=True):
            start = x + (width - len(lines) * LINE) / 2
            sheet.upright(
                start, sheet.y - 0.05, lines, style="italic" if label.italic else "normal"
            )
    rows = label_rows(sheet, down, left)
    rows.mark([x + width / 2 for x in lefts], cells)
    return rows
