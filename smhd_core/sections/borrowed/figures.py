"""Each lender's own estimate, and the borrowed result without it."""

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import interval, plural
from smhd_core.content.wording import contrast
from smhd_core.figures.chart import Chart, limits
from smhd_core.figures.forest import Rows, zero_axis
from smhd_core.figures.palette import ACCENT, FILLED, INK, Style
from smhd_core.figures.plot import Plot, styled
from smhd_core.mediation.borrowing.result import Borrowed
from smhd_core.mediation.result import Estimate
from smhd_core.sections.borrowed.prose import lender_label

_BORROWED: Style = {"color": INK, "marker": "D", "ms": 4.2, "ls": ""}
_OWN: Style = {"color": INK, "marker": "s", "ms": 4.2, "mfc": "white", "ls": ""}
_LENDER: Style = {**FILLED, "ms": 3.6}
_APART: Style = {**_LENDER, "color": "#b2182b", "marker": "^", "ms": 4.2}
_MOST_ROWS = 40
_MOST_WIDER = 3  # than the comparison group's own interval; a wider one ends in an arrow


@styled()
def lenders_forest(analysis: Analysis, result: Borrowed) -> Plot:
    cohort, outcome = analysis.cohort, analysis.cohort.outcome
    factor, own = outcome.factor, lender_label(analysis, cohort.comparison)
    shown = sorted(result.lenders, key=lambda each: -each.people)[:_MOST_ROWS]
    marks = [_APART if each.stands_out else _LENDER for each in shown]
    legend = [("Comparison group", _OWN), ("Lender", _LENDER), ("All together", _BORROWED)]
    chart = Chart(cohort, legend=legend + ([("Stands apart", _APART)] if _APART in marks else []))
    labels = [own, *(lender_label(analysis, each.name) for each in shown), "Borrowed result"]
    rows = Rows(chart, labels, ["By its slopes alone", "Borrowed, without it"], widest=1.6)
    people = [result.own_people, *(each.people for each in shown)]
    people.append(result.own_people + sum(each.people for each in result.lenders))
    rows.column("People", [f"{each:,}" for each in people])
    panels: tuple[list[Estimate | None], ...] = (
        [result.own, *(each.mdm for each in shown), result.mdm],
        [None, *(each.without for each in shown), result.mdm],
    )
    for axes, estimates in zip(rows.panels, panels, strict=True):
        held = [each for each in estimates if each and each.se <= _MOST_WIDER * result.own.se]
        ends = [factor * end for each in held for end in (each.lower, each.upper)]
        ends += [1.2 * factor * each.estimate for each in estimates if each]
        zero_axis(axes, f"MDM{f' ({outcome.unit})' if outcome.unit else ''}", limits([0, *ends]))
        axes.axvline(factor * result.mdm.estimate, color=ACCENT, lw=0.6, ls="--", zorder=1)
        rows.forest(axes, estimates, [_OWN, *marks, _BORROWED], factor)
    largest = (
        f" Only the {_MOST_ROWS} largest are shown." if len(result.lenders) > _MOST_ROWS else ""
    )
    return chart.finish(
        "lenders",
        f"MDM in {outcome.quantity}, {contrast(cohort)}, with 95% intervals. Left: the "
        "comparison's shifts times each cohort's own slopes, under the penalty that all cohorts "
        "together gave. Right, on its own scale: the borrowed result without that lender. "
        f"The dashed line marks the borrowed result.{largest}",
        f"Forest plot of {plural(len(shown), 'lender', 'lenders')}. The borrowed MDM is "
        f"{interval(result.mdm, factor)}.",
    )
