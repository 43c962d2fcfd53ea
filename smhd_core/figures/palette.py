"""Colours that stay apart under colour blindness, from Okabe and Ito's and Paul Tol's schemes."""

from collections.abc import Iterable
from typing import Any

from smhd_core.cohort.result import Cohort

Palette = dict[str, str]
Style = dict[str, Any]  # of a matplotlib line and its markers

INK, GREY, PALE, BAND = "#1a1a1a", "#6b6b6b", "#c4c4c4", "#f3f3f3"
ACCENT, TINT = "#332288", "#e6e3f3"  # what runs through the microbiome; never a group's colour

FILLED: Style = {"color": ACCENT, "marker": "o", "ms": 4.2, "ls": ""}
HOLLOW: Style = {**FILLED, "color": GREY, "mfc": "white"}
UNTESTED: Style = {"color": GREY, "marker": "x", "ms": 2.6, "mew": 0.6, "ls": ""}
CALLS = [("Called a mediator", FILLED), ("Tested, not called", HOLLOW)]

# For layers of a stack: dark and light by turns, so that neighbours differ in grey too.
CLADES = ["#117733", "#88ccee", "#882255", "#ddcc77", "#4477aa", "#ffaabb", "#666633", "#99ddbb"]

_GROUPS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#882255"),
    *("#999933", "#44aa99", "#663300", "#aa4499", "#ee8866", "#225522", "#ddcc77"),
)
_THIRDS = ("#ddaa33", "#bb5566", "#004488")  # darker as an exposure rises


def group_colours(cohorts: Iterable[Cohort]) -> Palette:
    """One colour for each group of a study. Past seven, some look alike: figures name them too."""
    cohorts = list(cohorts)
    groups = dict.fromkeys(group for c in cohorts if not c.per for group in c.levels)
    thirds = {k: v for c in cohorts if c.per for k, v in zip(c.levels, _THIRDS, strict=True)}
    colours = list(_GROUPS)
    if len(groups) > len(colours):
        from seaborn import husl_palette

        colours += husl_palette(len(groups) - len(colours), l=0.55).as_hex()
    return dict(zip(groups, colours, strict=False)) | thirds
