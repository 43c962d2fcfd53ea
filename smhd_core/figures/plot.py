"""A finished figure, its style, and its files."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from threading import RLock
from typing import Any, Literal

import matplotlib.style
from matplotlib.figure import Figure

from smhd_core.figures.palette import GREY, INK

SIZE = 7.5  # of most text, in points
DPI = 300

_STYLE: dict[str, Any] = {
    # Text is measured in the first, which matplotlib ships. A reader's stand-in is narrower.
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "font.size": SIZE,
    "text.color": INK,
    "text.hinting": "no_hinting",
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # TrueType, which journals can edit
    "svg.hashsalt": "smhd",
    "lines.linewidth": 1,
    "lines.markeredgewidth": 0.8,
    "patch.linewidth": 0.7,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1,  # spares a search for the title's place
    "axes.titlepad": 5,
    "axes.titleweight": "bold",
    **dict.fromkeys(["axes.titlesize", "figure.titlesize", "figure.labelsize"], SIZE),
    "axes.labelcolor": INK,
    "legend.frameon": False,
    "legend.borderpad": 0.1,
    "legend.handlelength": 1.8,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.4,
    **{
        f"{axis}tick.{setting}": value
        for axis in "xy"
        for setting, value in {
            "color": GREY,
            "labelcolor": INK,
            "major.size": 2.5,
            "major.width": 0.6,
            "major.pad": 2,
        }.items()
    },
}
_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(["Creator", "Date", "Format", "Type"])},
    "pdf": {"metadata": dict.fromkeys(["CreationDate", "Creator", "Producer"])},
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
}
_DRAWING = RLock()  # matplotlib's settings are shared between threads


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure with its words. They are plain text, to be escaped by whoever shows them."""

    name: str  # safe as a file's name
    figure: Figure
    caption: str
    alt: str


@contextmanager
def styled() -> Iterator[None]:
    """The style of every figure, whatever the user's own settings. It also decorates."""
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # An SVG holds such characters as text, which the reader's own fonts show.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


@styled()
def render(plot: Plot, format: Literal["svg", "png", "pdf"]) -> bytes:
    """The same bytes for the same result: they hold no date, path or user."""
    file = BytesIO()
    plot.figure.savefig(file, format=format, dpi=DPI, **_OPTIONS[format])
    return file.getvalue()
