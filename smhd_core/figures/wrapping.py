"""Fitting any text into a width. Matplotlib wraps only at spaces, and at the figure's edge."""

import re
from bisect import bisect_right
from functools import cache
from itertools import accumulate

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from smhd_core.figures.plot import SIZE

LINE = 0.13  # inches from one line to the next

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def text_width(text: str, bold: bool = False) -> float:
    """Of the longest line, in inches. Italics are as wide as upright letters."""
    return max(sum(_advance(letter, bold) for letter in line) for line in text.split("\n"))


def text_height(text: str) -> float:
    return (text.count("\n") + 1) * LINE


def wrap(text: str, width: float, most: int = 3, bold: bool = False) -> str:
    """At most so many lines. Longer text loses its middle, as names often differ at the end."""
    rest = _UNPRINTABLE.sub(" ", text).strip()
    lines: list[str] = []
    while text_width(rest, bold) > width and len(lines) < most - 1:
        fits = max(_fitting(rest, width, bold), 1)
        gap = max(rest.rfind(" ", 0, fits + 1), *(rest.rfind(c, 0, fits) + 1 for c in "-_/"))
        end = gap if gap > fits // 4 else fits
        lines.append(rest[:end].strip())
        rest = rest[end:].strip()
    if text_width(rest, bold) > width:
        half = (width - text_width("…", bold)) / 2
        start, end = _fitting(rest, half, bold), len(rest) - _fitting(rest[::-1], half, bold)
        rest = f"{rest[:start]}…{rest[end:]}"
    return "\n".join([*lines, rest])


def _fitting(text: str, width: float, bold: bool) -> int:
    return bisect_right(list(accumulate(_advance(character, bold) for character in text)), width)


@cache
def _advance(character: str, bold: bool) -> float:
    """How far a character moves the pen."""
    font = FontProperties(family="DejaVu Sans", size=SIZE, weight="bold" if bold else "normal")
    between, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return (between - without) / 72
