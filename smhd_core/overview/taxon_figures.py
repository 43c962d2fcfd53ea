"""Whether comparisons agree about their taxa."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from statistics import median

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import plural
from smhd_core.content.wording import Label, weakness
from smhd_core.figures.chart import Chart
from smhd_core.figures.forest import Rows, effect_axis, room_for
from smhd_core.figures.palette import ACCENT, CALLS, FILLED, GREY, HOLLOW, UNTESTED, Style
from smhd_core.figures.plot import Plot, styled
from smhd_core.mediation.result import Estimate
from smhd_core.overview.consensus import Finding, caveats, features_of, findings, outcomes, titles

_SIDE_BY_SIDE = 4
_MOST_FORESTS = 12
_OF_EACH = 5  # comparison's own strongest taxa
_WIDEST = 8  # times the median interval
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
    found, title = _leading(_each_ones_first(everything, shown), bands), titles(analyses)
    chart, outcome_of = Chart(*(each.cohort for each in shown), legend=CALLS), outcomes(shown)
    for start in range(0, len(shown), across):
        names = list(outcome_of)[start : start + across]
        rows = Rows(chart, [finding.label for finding in found], [title[name] for name in names])
        for axes, name in zip(rows.panels, names, strict=True):
            outcome, parts = outcome_of[name], [finding.parts.get(name) for finding in found]
            alike = [p.mdm for f in found for n, p in f.parts.items() if outcome_of[n] == outcome]
            effect_axis(axes, f"MDMj, {outcome.label}", _without_the_widest(alike), outcome.factor)
            styles = [FILLED if part and part.mediator else HOLLOW for part in parts]
            rows.forest(axes, [p.mdm if p else None for p in parts], styles, outcome.factor)
            rows.inside(axes, ["" if part else "not tested" for part in parts], color=GREY)
    one, note = features_of(analyses)[0], caveats(shown)
    some = f" Of {len(analyses)} comparisons, the {len(shown)} with the most evidence are shown."
    leading = f" The leading {len(found)} of {len(everything):,} parts are shown."
    return chart.finish(
        "joint-forest",
        f"Each {one}'s part of the gap (MDMj) in each comparison, with 95% confidence intervals "
        f"that do not allow for the number of tests."
        f"{leading if len(found) < len(everything) else ''}"
        f"{some if len(shown) < len(analyses) else ''}",
        f"Forest plots of {len(shown)} comparisons. {calls(analyses, everything)} {note}",
        note=note,
    )


@styled()
def directions(analyses: Sequence[Analysis]) -> Plot | None:
    recurring = [finding for finding in taxa_among(findings(analyses)) if len(finding.parts) > 1]
    if not recurring:
        return None
    title, tall = titles(analyses), len(analyses) <= _MOST_COLUMNS
    found = _leading(recurring) if tall else recurring[: _MOST_TAXA // 2]
    legend = [*_SIGNS.values(), ("Not tested", UNTESTED)]
    chart = Chart(*(analysis.cohort for analysis in analyses), legend=legend)
    taxa, comparisons = [finding.label for finding in found], list(map(Label, title.values()))
    cells = [[_sign(finding, name) for name in title] for finding in found]
    if tall:
        rows = Rows(chart, taxa)
        rows.column("Same sign", [f"{_majority(each)} of {len(each.parts)}" for each in found])
        rows.grid(cells, comparisons)
    else:
        Rows(chart, comparisons).grid(list(zip(*cells, strict=True)), taxa)
    agreeing = sum(_majority(finding) == len(finding.parts) for finding in recurring)
    verdict = (
        f"The sign is the same throughout for {agreeing} of the "
        f"{plural(len(recurring), *features_of(analyses))} tested more than once."
    )
    some = f" The leading {len(found)} are shown." if len(found) < len(recurring) else ""
    if len(set(outcomes(analyses).values())) > 1:
        some += " The outcomes differ, so signs need not agree."
    note = caveats(analyses)
    return chart.finish(
        "directions",
        "The sign of MDMj in each comparison. A positive part adds to the difference as it is "
        f"given. {verdict}{some} Without a call a sign may be noise, "
        f"and two such signs agree half the time.",
        f"Grid of upward and downward triangles. {verdict} {note}",
        note=note,
    )


def taxa_among(found: Sequence[Finding]) -> list[Finding]:
    """Without the indices of diversity."""
    return [each for each in found if all(part.kind == "taxon" for part in each.parts.values())]


def calls(analyses: Sequence[Analysis], found: Sequence[Finding]) -> str:
    found = taxa_among(found)
    once, again = (sum(len(finding.called) > n for finding in found) for n in (0, 1))
    tested = f"Of the {plural(len(found), *features_of(analyses))} tested"
    if not once:
        return f"{tested}, none is called a mediator."
    more = f", {again or 'none'} of them in more than one comparison" if len(analyses) > 1 else ""
    return f"{tested}, {plural(once, 'is', 'are')} called{more}."


def _without_the_widest(parts: list[Estimate]) -> list[Estimate]:
    """For an axis. One vast interval would squeeze all the others, so it ends in arrows."""
    most = _WIDEST * median([each.upper - each.lower for each in parts] or [0])
    return [
        replace(each, lower=each.estimate, upper=each.estimate)
        if each.upper - each.lower > most
        else each
        for each in parts
    ]


def _each_ones_first(found: list[Finding], analyses: Sequence[Analysis]) -> list[Finding]:
    """After the mediators, each comparison's strongest, or one might have no row at all."""
    own = ([each for each in found if a.settings.name in each.parts][:_OF_EACH] for a in analyses)
    first = {id(each) for leading in own for each in leading}
    return sorted(found, key=lambda each: (not each.called, id(each) not in first))


def _leading(found: list[Finding], bands: int = 1) -> list[Finding]:
    return found[: min(_MOST_TAXA, room_for(finding.label for finding in found)) // bands]


def _sign(finding: Finding, name: str) -> Style:
    part = finding.parts.get(name)
    return UNTESTED if part is None else _SIGNS[part.mdm.estimate > 0, part.mediator][1]


def _majority(finding: Finding) -> int:
    positive = sum(part.mdm.estimate > 0 for part in finding.parts.values())
    return max(positive, len(finding.parts) - positive)
