"""Which comparisons test and call the same taxa: a Venn diagram up to three, UpSet beyond."""

from collections import Counter
from collections.abc import Collection, Sequence

from matplotlib.patches import Circle

from smhd_core.analysis import Analysis
from smhd_core.content.wording import Label
from smhd_core.figures.lettering import LINE
from smhd_core.figures.palette import ACCENT, GREY, PALE
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import CALLS, FILLED, HOLLOW, UNTESTED, gutter, head, label_rows
from smhd_core.figures.sheet import EDGE, Sheet
from smhd_core.overview.consensus import Finding, caveats, features_of, findings, titles
from smhd_core.overview.taxon_figures import calls

MOST_PATTERNS = 18
_RADIUS = 0.75
# In inches from the top centre: each circle, and each region by the circles that it lies in.
_CIRCLES = ((-0.42, 0.75), (0.42, 0.75), (0, 1.45))
_REGIONS: dict[int, dict[tuple[int, ...], tuple[float, float]]] = {
    2: {(0,): (-0.75, 0.75), (1,): (0.75, 0.75), (0, 1): (0, 0.75)},
    3: {
        (0,): (-0.74, 0.6),
        (1,): (0.74, 0.6),
        (2,): (0, 1.8),
        (0, 1): (0, 0.48),
        (0, 2): (-0.45, 1.24),
        (1, 2): (0.45, 1.24),
        (0, 1, 2): (0, 0.98),
    },
}


@styled()
def overlap(analyses: Sequence[Analysis]) -> Plot | None:
    if len(analyses) < 2:
        return None
    sheet, found = Sheet(*(analysis.cohort for analysis in analyses)), findings(analyses)
    many, draw = features_of(analyses)[1], _venns if len(analyses) <= 3 else _upset
    kind, legend = draw(sheet, found, titles(analyses), many)
    sheet.note(caveats(analyses))
    summary = calls(analyses, found)
    return sheet.finish(
        "overlap",
        f"Overlap of the {many} that the comparisons test and call. {summary} {legend}",
        f"{kind} of {len(analyses)} comparisons. {summary} {caveats(analyses)}",
    )


def _venns(sheet: Sheet, found: list[Finding], title: dict[str, str], many: str) -> tuple[str, str]:
    def region(names: Collection[str]) -> tuple[int, ...]:
        return tuple(circle for circle, name in enumerate(title) if name in names)

    tested = Counter(region(finding.parts) for finding in found)
    called = Counter(region(finding.called) for finding in found if finding.called)
    partly = Counter(region(f.called) for f in found if f.called and len(f.parts) < len(title))
    lefts, width = sheet.columns(2)
    head(
        sheet,
        lefts,
        width,
        [f"{many.capitalize()} tested", f"{many.capitalize()} called mediators"],
    )
    names = list(title.values())
    _venn(sheet, lefts[0] + width / 2, names, tested, Counter(), GREY)
    _venn(sheet, lefts[1] + width / 2, names, called, partly, ACCENT)
    bracket = "In brackets are the calls that some other comparison did not test. "
    return "Venn diagrams", f"{bracket * bool(partly)}Areas are not to scale."


def _venn(
    sheet: Sheet, middle: float, names: list[str], counts: Counter, asides: Counter, colour: str
) -> None:
    top = (
        sheet.y
        + 0.08
        + max(
            sheet.text(middle + side * 0.08, sheet.y + 0.04, name, 1.5, most=4, ha=ha)
            for name, side, ha in zip(names, (-1, 1), ("right", "left"), strict=False)
        )
    )
    for x, y in _CIRCLES[: len(names)]:
        sheet.shape(Circle((middle + x, top + y), _RADIUS, fc=(colour, 0.1), ec=colour))
    for region, (x, y) in _REGIONS[len(names)].items():
        text = f"{counts[region]:,}" + f" ({asides[region]:,})" * bool(asides[region])
        sheet.text(middle + x, top + y, text, middle=True, ha="center", bold=counts[region] > 0)
    below = top + _CIRCLES[len(names) - 1][1] + _RADIUS + 0.03
    sheet.text(middle, below, "".join(names[2:]), 3, ha="center")


def _upset(sheet: Sheet, found: list[Finding], title: dict[str, str], many: str) -> tuple[str, str]:
    """A column for each pattern of untested (0), tested (1) and called (2)."""
    patterns = Counter(
        tuple((name in finding.parts) + (name in finding.called) for name in title)
        for finding in found
    )
    shown = sorted(patterns, key=lambda p: (2 not in p, -patterns[p], -sum(p)))[:MOST_PATTERNS]
    sheet.key([*CALLS, ("Not tested", UNTESTED)])
    labels = list(map(Label, title.values()))
    left = gutter(labels, 1.7)
    lefts, width = sheet.columns(len(shown), left, gap=0, spare=0.6)
    xs, base = [x + width / 2 for x in lefts], sheet.y + LINE + 0.8
    for x, pattern in zip(xs, shown, strict=True):
        height, half = (
            0.8 * patterns[pattern] / max(patterns[p] for p in shown),
            min(0.36 * width, 0.2),
        )
        sheet.box(
            x - half, base - height, 2 * half, height, fc=ACCENT if 2 in pattern else PALE, lw=0
        )
        sheet.text(x, base - height - LINE, str(patterns[pattern]), ha="center")
    sheet.text(EDGE + 0.04, base - 2 * LINE, f"Number of {many}", left - EDGE - 0.1, bold=True)
    sheet.text(sheet.right - 0.3, base - 2 * LINE, "Called of tested", 0.6, bold=True, ha="center")
    sheet.y = base + 0.04
    rows = label_rows(sheet, labels, left)
    for x, pattern in zip(xs, shown, strict=True):
        callers = [
            rows.top + y for y, state in zip(rows.centres, pattern, strict=True) if state == 2
        ]
        sheet.line([(x, y) for y in callers], color=ACCENT, lw=0.8)
    marks = (UNTESTED, HOLLOW, FILLED)
    rows.mark(xs, [[marks[state] for state in row] for row in zip(*shown, strict=True)])
    totals = [
        f"{sum(n in f.called for f in found)} of {sum(n in f.parts for f in found)}" for n in title
    ]
    rows.write(sheet.right - 0.3, totals, 0.68, ha="center")
    some = f" {len(shown)} of {len(patterns)} patterns are shown, those with a call first."
    legend = f"Each bar counts the {many} with the pattern beneath it."
    return "UpSet plot", legend + some * (len(shown) < len(patterns))
