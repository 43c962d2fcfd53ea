"""The tested taxa on their taxonomy."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import plural
from smhd_core.content.wording import Label
from smhd_core.figures.chart import Chart
from smhd_core.figures.forest import Rows, room_for
from smhd_core.figures.palette import ACCENT, FILLED, GREY, HOLLOW, PALE, Style
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.wrapping import text_width, wrap
from smhd_core.overview.consensus import Finding, caveats, findings
from smhd_core.overview.taxon_figures import calls, taxa_among

_BRANCHES = ("phylum", "class", "order", "family")
_SHADES = LinearSegmentedColormap.from_list("calls", ["#a9a0dc", ACCENT])
_USUAL = 30  # leaves; a tree has more only if all of them are called
_TWIG = 0.2  # inches from a leaf to its fork

Leaf = tuple[tuple[str, ...], float, bool]  # the clades above it, its row, and whether it is called


@styled()
def taxonomy_tree(analyses: Sequence[Analysis]) -> Plot | None:
    analyses = [analysis for analysis in analyses if analysis.cohort.table.kind == "taxa"]
    everything = taxa_among(findings(analyses))
    found = [finding for finding in everything if finding.lineage]
    found = found[: max(_USUAL, sum(bool(finding.called) for finding in found))]
    found = found[: room_for(finding.label for finding in found)]
    ranks = [rank for rank in _BRANCHES if any(rank in finding.lineage for finding in found)]
    if not ranks:
        return None
    found.sort(key=lambda finding: (_path(finding, ranks), finding.label.text))
    called = np.array([len(finding.called) for finding in found])
    marks = {n: _mark(n, called.max()) for n in np.unique(called)}
    legend = [(f"Called in {n}" if n else "Tested, never called", marks[n]) for n in marks]
    chart = Chart(*(analysis.cohort for analysis in analyses), legend=legend)
    rows = Rows(chart, [finding.label for finding in found], least=0.2)
    rows.column("Called in", [f"{len(f.called)} of {len(f.parts)}" for f in found])
    # Classes and orders give way before any name is cut short.
    room = chart.room - _TWIG - 0.1
    while len(ranks) > 2 and _widths(found, ranks).sum() > room:
        del ranks[1]
    widths = _widths(found, ranks)
    forks = np.cumsum([_TWIG, *widths[::-1] * room / widths.sum()])[
        ::-1
    ]  # the root is on the right
    (axes,) = rows.panels
    axes.set_xlim(-0.07, forks[0] + 0.03)
    rows.head((forks[:-1] + forks[1:]) / 2, [Label(rank.capitalize()) for rank in ranks], 0.7)
    _branch(
        axes,
        [(_path(f, ranks), y, bool(f.called)) for f, y in zip(found, rows.y, strict=True)],
        forks,
    )
    for n, style in marks.items():
        axes.plot(0 * rows.y[called == n], rows.y[called == n], **style)
    shared = caveats(analyses) if len(analyses) > 1 else ""
    summary = calls(analyses, everything)
    some = (
        f" The leading {len(found)} with a lineage are shown."
        if len(found) < len(everything)
        else ""
    )
    return chart.finish(
        "tree",
        "The taxonomy of the tested taxa, coloured by how many comparisons call each a mediator. "
        "The last column sets that against how many tested it. Dark branches lead to a call; their "
        f"lengths mean nothing. {summary}{some}",
        f"Taxonomic tree of {plural(len(found), 'taxon', 'taxa')}. {summary} {shared}".strip(),
        note=shared,
    )


def _path(finding: Finding, ranks: list[str]) -> tuple[str, ...]:
    return tuple(finding.lineage.get(rank, "").replace("_", " ") for rank in ranks)


def _widths(found: list[Finding], ranks: list[str]) -> np.ndarray:
    columns = zip(*(_path(finding, ranks) for finding in found), strict=True)
    return np.array([min(max(*map(text_width, names), 0.5), 1.5) + 0.1 for names in columns])


def _mark(called: int, most: int) -> Style:
    if not called:
        return {**HOLLOW, "ms": 5, "zorder": 3}
    shade = _SHADES((called - 1) / (most - 1) if most > 1 else 1.0)
    return {**FILLED, "ms": 6.5, "mfc": shade, "zorder": 3}


def _branch(axes: Axes, leaves: list[Leaf], forks: np.ndarray) -> float:
    """Draw the clades that part at the first fork, and return the height of their stem."""
    x, end, limbs = forks[0], 0, [(y, called) for _, y, called in leaves]
    if len(forks) > 1:
        end, limbs = forks[1], []
        for clade, members in groupby(leaves, key=lambda leaf: leaf[0][0]):
            below = [(path[1:], y, called) for path, y, called in members]
            y, name = _branch(axes, below, forks[1:]), wrap(clade, x - end - 0.07, 1)
            axes.text((x + end) / 2, y - 0.03, name, ha="center", color=GREY, in_layout=False)
            limbs.append((y, any(called for *_, called in below)))
    stem = (limbs[0][0] + limbs[-1][0]) / 2
    for called, style in ((False, {"color": PALE}), (True, {"color": ACCENT, "zorder": 2.5})):
        paths = [[(x, stem), (x, y), (end, y), (np.nan, y)] for y, its in limbs if its == called]
        if paths:
            axes.plot(*np.concatenate(paths).T, **style)
    return stem
