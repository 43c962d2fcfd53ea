"""The tested taxa on their taxonomy."""

from collections.abc import Sequence
from itertools import groupby

from matplotlib.colors import LinearSegmentedColormap

from smhd_core.analysis import Analysis
from smhd_core.content.wording import plural
from smhd_core.figures.lettering import LINE, text_width, wrap
from smhd_core.figures.palette import ACCENT, GREY, PALE
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import FILLED, HOLLOW, room_for
from smhd_core.figures.sheet import EDGE, Sheet, Style
from smhd_core.overview.consensus import Finding, caveats, findings
from smhd_core.overview.taxon_figures import calls

_BRANCHES = ("phylum", "class", "order", "family")
_SHADES = LinearSegmentedColormap.from_list("calls", ["#a9a0dc", ACCENT])
_TWIG = 0.16  # from the last fork to a leaf
_TALLY = 0.62  # the width of the last column

Leaf = tuple[tuple[str, ...], float, Finding]  # the clades above it, and its height on the sheet


@styled()
def taxonomy_tree(analyses: Sequence[Analysis]) -> Plot | None:
    analyses = [analysis for analysis in analyses if analysis.cohort.table.kind == "taxa"]
    everything = findings(analyses)
    found = [finding for finding in everything if finding.lineage]
    found = found[: room_for(finding.label for finding in found)]
    ranks = [rank for rank in _BRANCHES if any(rank in finding.lineage for finding in found)]
    if not ranks:
        return None
    sheet = Sheet(*(analysis.cohort for analysis in analyses))
    most = max(len(finding.called) for finding in found)
    levels = sorted({len(finding.called) for finding in found})
    sheet.key([(f"Called in {n}" if n else "Tested, never called", _mark(n, most)) for n in levels])
    room = min(max(text_width(finding.label.text) for finding in found) + 0.02, 2.1)
    tips = sheet.right - _TALLY - room - 0.12
    # Classes and orders give way before any name is cut short.
    while len(ranks) > 2 and sum(_widths(found, ranks)) > tips - EDGE - _TWIG:
        del ranks[1]
    widths = _widths(found, ranks)
    widths = [width * (tips - EDGE - _TWIG) / sum(widths) for width in widths]
    sheet.text(
        sheet.right - _TALLY / 2, sheet.y - LINE, "Called of tested", _TALLY, bold=True, ha="center"
    )
    for depth, rank in enumerate(ranks):
        sheet.text(EDGE + sum(widths[:depth]) + 0.04, sheet.y, rank.capitalize(), bold=True)
    sheet.y += LINE + 0.14
    leaves = []
    for path, finding in sorted(
        ((_path(f, ranks), f) for f in found), key=lambda x: (x[0], x[1].label.text)
    ):
        height = len(wrap(finding.label.text, room, 4)) * LINE + 0.05
        y = sheet.y + height / 2
        sheet.text(
            tips + 0.1,
            y,
            finding.label.text,
            room,
            most=4,
            middle=True,
            italic=finding.label.italic,
        )
        tally = f"{len(finding.called)} of {len(finding.parts)}"
        sheet.text(sheet.right - _TALLY / 2, y, tally, middle=True, ha="center")
        leaves.append((path, y, finding))
        sheet.y += height
    _branch(sheet, leaves, EDGE, widths, tips)
    for n in levels:
        sheet.line([(tips, y) for _, y, f in leaves if len(f.called) == n], **_mark(n, most))
    shared = caveats(analyses) if len(analyses) > 1 else ""
    if shared:
        sheet.note(shared)
    summary = calls(analyses, everything)
    some = f" The leading {len(found)} with a lineage are shown." * (len(found) < len(everything))
    return sheet.finish(
        "tree",
        "The taxonomy of the tested taxa, coloured by how many comparisons call each a mediator. "
        "The last column sets that against how many tested it. Dark branches lead to a call; their "
        f"lengths mean nothing. {summary}{some}",
        f"Taxonomic tree of {plural(len(found), 'taxon', 'taxa')}. {summary} {shared}".strip(),
    )


def _path(finding: Finding, ranks: list[str]) -> tuple[str, ...]:
    return tuple(finding.lineage.get(rank, "").replace("_", " ") for rank in ranks)


def _widths(found: list[Finding], ranks: list[str]) -> list[float]:
    columns = zip(*(_path(finding, ranks) for finding in found), strict=True)
    return [min(max(*map(text_width, names), 0.5), 1.5) + 0.1 for names in columns]


def _mark(called: int, most: int) -> Style:
    if not called:
        return {**HOLLOW, "ms": 5, "zorder": 3}
    shade = _SHADES((called - 1) / (most - 1) if most > 1 else 1.0)
    return {**FILLED, "ms": 6.5, "mfc": shade, "zorder": 3}


def _branch(sheet: Sheet, leaves: list[Leaf], x: float, widths: list[float], tips: float) -> float:
    """Draw the clades that fork at `x`, and return the height of their stem."""
    limbs = []
    if widths:
        for clade, members in groupby(leaves, key=lambda leaf: leaf[0][0]):
            below = [(path[1:], y, finding) for path, y, finding in members]
            y = _branch(sheet, below, x + widths[0], widths[1:], tips)
            sheet.text(x + 0.04, y - LINE - 0.005, clade, widths[0] - 0.07, most=1, color=GREY)
            limbs.append((y, x + widths[0], any(finding.called for *_, finding in below)))
    else:
        limbs = [(y, tips, bool(finding.called)) for _, y, finding in leaves]
    stem = (limbs[0][0] + limbs[-1][0]) / 2
    for called, style in ((False, {"color": PALE}), (True, {"color": ACCENT, "zorder": 2.5})):
        gap = (float("nan"), float("nan"))
        paths = [[(x, stem), (x, y), (end, y), gap] for y, end, its in limbs if its == called]
        sheet.line([point for path in paths for point in path], **style)
    return stem
