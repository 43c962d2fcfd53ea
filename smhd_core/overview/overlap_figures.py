"""Which comparisons test and call the same taxa: a Venn diagram up to three, UpSet beyond."""

from collections import Counter
from collections.abc import Collection, Sequence

from matplotlib.axes import Axes
from matplotlib.patches import Circle

from smhd_core.analysis import Analysis
from smhd_core.figures.chart import Chart, hide
from smhd_core.figures.forest import Rows
from smhd_core.figures.palette import ACCENT, CALLS, FILLED, GREY, HOLLOW, PALE, UNTESTED
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.wrapping import text_height, wrap
from smhd_core.overview.consensus import Finding, caveats, features_of, findings, titles
from smhd_core.overview.taxon_figures import calls, taxa_among

MOST_PATTERNS = 18
_RADIUS = 0.75
# In inches from the top centre: each circle, its name, and each region by its circles.
_CIRCLES = ((-0.42, 0.75), (0.42, 0.75), (0, 1.45))
_NAMES = (
    (-0.08, -0.04, "right", "bottom"),
    (0.08, -0.04, "left", "bottom"),
    (0, 2.24, "center", "top"),
)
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
    found, is_venn = taxa_among(findings(analyses)), len(analyses) <= 3
    legend = [] if is_venn else [*CALLS, ("Not tested", UNTESTED)]
    chart = Chart(*(analysis.cohort for analysis in analyses), legend=legend)
    many, draw = features_of(analyses)[1], _venns if is_venn else _upset
    kind, reading = draw(chart, found, titles(analyses), many)
    summary, note = calls(analyses, found), caveats(analyses)
    return chart.finish(
        "overlap",
        f"Overlap of the {many} that the comparisons test and call. {summary} {reading}",
        f"{kind} of {len(analyses)} comparisons. {summary} {note}",
        note=note,
    )


def _venns(chart: Chart, found: list[Finding], title: dict[str, str], many: str) -> tuple[str, str]:
    def region(names: Collection[str]) -> tuple[int, ...]:
        return tuple(circle for circle, name in enumerate(title) if name in names)

    tested = Counter(region(finding.parts) for finding in found)
    called = Counter(region(finding.called) for finding in found if finding.called)
    partly = Counter(region(f.called) for f in found if f.called and len(f.parts) < len(title))
    names = [wrap(name, 1.5, 4) for name in title.values()]
    top = -0.08 - max(map(text_height, names[:2]))
    bottom = _CIRCLES[len(names) - 1][1] + _RADIUS + 0.05 + sum(map(text_height, names[2:]))
    left, right = chart.panels(2, bottom - top, xlim=(-1.65, 1.65), ylim=(bottom, top), aspect=1)
    left.set_title(f"{many.capitalize()} tested")
    right.set_title(f"{many.capitalize()} called mediators")
    _venn(left, names, tested, Counter(), GREY)
    _venn(right, names, called, partly, ACCENT)
    bracket = "In brackets are the calls that some other comparison did not test. "
    return "Venn diagrams", f"{bracket if partly else ''}Areas are not to scale."


def _venn(axes: Axes, names: list[str], counts: Counter, asides: Counter, colour: str) -> None:
    hide(axes, "left", "bottom")
    for name, centre, (x, y, ha, va) in zip(names, _CIRCLES, _NAMES, strict=False):
        axes.add_patch(Circle(centre, _RADIUS, fc=(colour, 0.1), ec=colour))
        axes.text(x, y, name, ha=ha, va=va)
    for region, (x, y) in _REGIONS[len(names)].items():
        text = f"{counts[region]:,}" + (f" ({asides[region]:,})" if asides[region] else "")
        axes.text(x, y, text, ha="center", va="center", weight=700 if counts[region] else 400)


def _upset(chart: Chart, found: list[Finding], title: dict[str, str], many: str) -> tuple[str, str]:
    """A column for each pattern of untested (0), tested (1) and called (2)."""
    patterns = Counter(
        tuple((name in finding.parts) + (name in finding.called) for name in title)
        for finding in found
    )
    shown = sorted(patterns, key=lambda p: (2 not in p, -patterns[p], -sum(p)))[:MOST_PATTERNS]
    sizes = [patterns[pattern] for pattern in shown]
    (bars,) = chart.panels(1, 0.95, xlim=(-0.5, len(shown) - 0.5), ylim=(0, 1.2 * max(sizes)))
    hide(bars, "left", "bottom")
    bars.set_title(f"Number of {many}")
    colours = [ACCENT if 2 in pattern else PALE for pattern in shown]
    bars.bar_label(bars.bar(range(len(shown)), sizes, 0.6, color=colours), padding=1)
    rows, marks = Rows(chart, list(title.values()), widest=1.7), (UNTESTED, HOLLOW, FILLED)
    for x, pattern in enumerate(shown):
        callers = [y for y, state in zip(rows.y, pattern, strict=True) if state == 2]
        rows.panels[0].plot([x] * len(callers), callers, color=ACCENT, lw=0.8)
    rows.grid([[marks[state] for state in row] for row in zip(*shown, strict=True)])
    totals = [
        f"{sum(n in f.called for f in found)} of {sum(n in f.parts for f in found)}" for n in title
    ]
    rows.column("Called", totals)
    some = f" {len(shown)} of {len(patterns)} patterns are shown, those with a call first."
    legend = f"Each bar counts the {many} with the pattern beneath it."
    legend += " The last column sets calls against tests."
    return "UpSet plot", legend + (some if len(shown) < len(patterns) else "")
