"""The result under other choices, and without each batch."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import interval, plural
from smhd_core.content.wording import contrast
from smhd_core.figures.chart import Chart, limits
from smhd_core.figures.forest import Rows, zero_axis
from smhd_core.figures.palette import ACCENT, FILLED, GREY, INK, Style
from smhd_core.figures.plot import Plot, styled
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.result import Estimate
from smhd_core.robustness.result import Batches
from smhd_core.sections.decomposition.measure_figures import headings

REPORTED: Style = {"color": INK, "marker": "s", "ms": 4.2, "ls": ""}
ORDINARY: Style = {**FILLED, "ms": 3.6}
FLAGGED: Style = {"color": "#b2182b", "marker": "D", "ms": 4.2, "ls": ""}
_APART: Style = {**ORDINARY, "color": GREY, "mfc": "white"}
_MOST_WIDER = 3  # than the reported interval; a wider one ends in an arrow

Mark = tuple[Estimate, Style]


@styled()
def specifications(analysis: Analysis) -> Plot | None:
    if analysis.robustness is None:
        return None
    cohort, other = analysis.cohort, analysis.robustness.other_direction
    outcome = cohort.outcome
    marks = {"As reported": (analysis.decomposition.calibrated.mdm, REPORTED)}
    for each in analysis.robustness.choices:
        if each.mdm:
            style = FLAGGED if each.changes_conclusion else ORDINARY
            marks[f"{each.choice}: {each.label}"] = each.mdm, style
    tried, changed = len(marks) - 1, [name for name, mark in marks.items() if mark[1] is FLAGGED]
    if other.mdm:
        marks["Other direction, sign turned"] = other.mdm, _APART
    legend = [("Same conclusion", ORDINARY), ("Changes the conclusion", FLAGGED)]
    chart = Chart(cohort, legend=legend + ([("A different question", _APART)] if other.mdm else []))
    rows = Rows(chart, list(marks), [contrast(cohort)], widest=2.6)
    _forest(rows, rows.panels[0], list(marks.values()), outcome)
    rows.column("MDM (95% CI)", [interval(mdm, outcome.factor) for mdm, _ in marks.values()])
    return chart.finish(
        "choices",
        "MDM with one choice at a time made otherwise, with 95% confidence intervals. The dashed "
        "line marks the reported estimate. A choice changes the conclusion if the interval no "
        "longer lies as the reported one does: above zero, below it, or across it.",
        f"Forest plot of MDM under {plural(tried, 'other choice', 'other choices')}. The "
        f"conclusion changes under {'; '.join(changed) or 'none'}.",
    )


@styled()
def leave_one_out(analysis: Analysis) -> Plot | None:
    found = analysis.robustness and analysis.robustness.batches
    if not isinstance(found, Batches):
        return None
    ran = [each for each in found.left_out if each.rerun.mdm]
    if not ran:
        return None
    cohort, result = analysis.cohort, analysis.decomposition.calibrated
    outcome = cohort.outcome
    legend = [("Moves no more than chance allows", ORDINARY), ("Stands out", FLAGGED)]
    labels = ["All batches", *(f"Without {each.rerun.label}" for each in ran)]
    chart = Chart(cohort, legend=legend)
    rows = Rows(chart, labels, headings(analysis)[:2])
    columns = {"odm": [each.odm for each in ran], "mdm": [each.rerun.mdm for each in ran]}
    for axes, (name, estimates) in zip(rows.panels, columns.items(), strict=True):
        styles = [FLAGGED if name in each.stands_out else ORDINARY for each in ran]
        marks = [(each, style) for each, style in zip(estimates, styles, strict=True) if each]
        _forest(rows, axes, [(getattr(result, name), REPORTED), *marks], outcome)
    odd = ", ".join(each.rerun.label for each in ran if each.stands_out)
    return chart.finish(
        "batches",
        f"The result without each batch ({found.column}), as {contrast(cohort)}, with 95% "
        "confidence intervals. The features and the penalty stay the "
        "same. A batch stands out if leaving it out moves the estimate by more than a standard "
        "error, and by more than leaving out as many samples at random would.",
        f"Forest plot of ODM and MDM without each of {plural(len(ran), 'batch', 'batches')}. "
        + (f"These stand out: {odd}." if odd else "None stands out."),
    )


def _forest(rows: Rows, axes: Axes, marks: Sequence[Mark], outcome: Outcome) -> None:
    """The first mark is the reported one."""
    reported, factor = marks[0][0], outcome.factor
    held = [each for each, _ in marks if each.se <= _MOST_WIDER * reported.se]
    ends = [factor * end for each in held for end in (each.lower, each.upper)]
    points = [factor * each.estimate for each, _ in marks]
    zero_axis(axes, outcome.difference, limits([0, *ends, *points]))
    axes.axvline(points[0], color=ACCENT, lw=0.6, ls="--", zorder=1)
    rows.forest(axes, [each for each, _ in marks], [style for _, style in marks], factor)
