"""Whether comparisons agree about their taxa."""

from collections.abc import Sequence
from math import ceil

from smhd_core.analysis import Analysis
from smhd_core.content.wording import Label, plural, weakness
from smhd_core.figures.palette import ACCENT, GREY
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import (
    CALLS,
    FILLED,
    HOLLOW,
    UNTESTED,
    effect_scale,
    gutter,
    head,
    judged_intervals,
    label_rows,
    matrix,
    room_for,
)
from smhd_core.figures.sheet import Sheet, Style
from smhd_core.overview.consensus import Finding, caveats, features_of, findings, outcomes, titles

_SIDE_BY_SIDE = 4
_MOST_FORESTS = 12
_MOST_TAXA = 30
_MOST_COLUMNS = 6  # of comparisons; with more, they become the rows
_SIGNS: dict[tuple[bool, bool], tuple[str, Style]] = {
    (True, True): ("Positive, called", {**FILLED, "marker": "^", "ms": 6}),
    (False, True): ("Negative, called", {**FILLED, "marker": "v", "ms": 6, "color": "#a50f15"}),
    (True, False): ("Positive, not called", {**HOLLOW, "marker": "^", "ms": 5, "color": ACCENT}),
    (False, False): (
        "Negative, not called",
        {**HOLLOW, "marker": "v", "ms": 5, "color": "#a50f15"},
    ),
}


@styled()
def joint_forest(analyses: Sequence[Analysis]) -> Plot | None:
    if len(analyses) < 2:
        return None
    strongest = sorted(analyses, key=lambda a: min(map(weakness, a.decomposition.calibrated.taxa)))
    shown = [analysis for analysis in analyses if analysis in strongest[:_MOST_FORESTS]]
    bands = ceil(len(shown) / _SIDE_BY_SIDE)
    across, everything = ceil(len(shown) / bands), findings(shown)
    found, title = _leading(everything, bands), titles(analyses)
    sheet = Sheet(*(analysis.cohort for analysis in shown))
    sheet.key(CALLS)
    labels = [finding.label for finding in found]
    left = gutter(labels, 2.1)
    lefts, width = sheet.columns(across, left)
    outcome_of = outcomes(shown)
    for start in range(0, len(shown), across):
        names = list(outcome_of)[start : start + across]
        head(sheet, lefts[: len(names)], width, [title[name] for name in names])
        rows = label_rows(sheet, labels, left)
        for x, name in zip(lefts, names, strict=False):
            outcome = outcome_of[name]
            alike = (p.mdm for f in found for n, p in f.parts.items() if outcome_of[n] == outcome)
            axes = rows.panel(
                x, width, effect_scale(alike, f"MDMj, {outcome.label}", outcome.factor)
            )
            parts = list(zip(rows.centres, (f.parts.get(name) for f in found), strict=True))
            judged_intervals(axes, [(y, p.mdm, p.mediator) for y, p in parts if p], outcome.factor)
            rows.annotate(x + width / 2, ["" if p else "not tested" for _, p in parts], color=GREY)
        sheet.skip(0.15)
    sheet.note(caveats(shown))
    one, many = features_of(analyses)
    some = f" So are the {len(shown)} of {len(analyses)} comparisons with the strongest evidence."
    leading = f" The leading {len(found)} of {plural(len(everything), one, many)} are shown."
    return sheet.finish(
        "joint-forest",
        f"Each {one}'s part of the gap (MDMj) in each comparison, with 95% confidence intervals "
        f"that do not allow for the number of tests.{leading * (len(found) < len(everything))}"
        f"{some * (len(shown) < len(analyses))}",
        f"Forest plots of {len(shown)} comparisons. {calls(analyses, everything)} {caveats(shown)}",
    )


@styled()
def directions(analyses: Sequence[Analysis]) -> Plot | None:
    recurring = [finding for finding in findings(analyses) if len(finding.parts) > 1]
    if not recurring:
        return None
    title, tall = titles(analyses), len(analyses) <= _MOST_COLUMNS
    found = _leading(recurring) if tall else recurring[: _MOST_TAXA // 2]
    sheet = Sheet(*(analysis.cohort for analysis in analyses))
    sheet.key([*_SIGNS.values(), ("Not tested", UNTESTED)])
    taxa, comparisons = [finding.label for finding in found], list(map(Label, title.values()))
    cells = [[_sign(finding, name) for name in title] for finding in found]
    if tall:
        rows = matrix(sheet, taxa, comparisons, cells, spare=0.9)
        sheet.text(sheet.right - 0.45, rows.top - 0.18, "Same sign", bold=True, ha="center")
        tallies = [f"{_majority(finding)} of {len(finding.parts)}" for finding in found]
        rows.write(sheet.right - 0.45, tallies, 0.9, ha="center")
    else:
        matrix(sheet, comparisons, taxa, list(zip(*cells, strict=True)))
    sheet.note(caveats(analyses))
    agreeing = sum(_majority(finding) == len(finding.parts) for finding in recurring)
    verdict = (
        f"The sign is the same throughout for {agreeing} of the "
        f"{plural(len(recurring), *features_of(analyses))} tested more than once."
    )
    some = f" The leading {len(found)} are shown." * (len(found) < len(recurring))
    if len(set(outcomes(analyses).values())) > 1:
        some += " The outcomes differ, so signs need not agree."
    return sheet.finish(
        "directions",
        "The sign of MDMj in each comparison. A positive part raises the comparison group's "
        f"outcome above the reference group's. {verdict}{some} Without a call a sign may be noise, "
        f"and two such signs agree half the time.",
        f"Grid of upward and downward triangles. {verdict} {caveats(analyses)}",
    )


def calls(analyses: Sequence[Analysis], found: Sequence[Finding]) -> str:
    once, again = (sum(len(finding.called) > n for finding in found) for n in (0, 1))
    tested = f"Of the {plural(len(found), *features_of(analyses))} tested"
    if not once:
        return f"{tested}, none is called a mediator."
    more = f", {again or 'none'} of them in more than one comparison" * (len(analyses) > 1)
    return f"{tested}, {plural(once, 'is', 'are')} called{more}."


def _leading(found: list[Finding], bands: int = 1) -> list[Finding]:
    return found[: min(_MOST_TAXA, room_for(finding.label for finding in found)) // bands]


def _sign(finding: Finding, name: str) -> Style:
    part = finding.parts.get(name)
    return UNTESTED if part is None else _SIGNS[part.mdm.estimate > 0, part.mediator][1]


def _majority(finding: Finding) -> int:
    positive = sum(part.mdm.estimate > 0 for part in finding.parts.values())
    return max(positive, len(finding.parts) - positive)
