"""The result under other choices, and without each batch."""

from collections.abc import Sequence

from matplotlib.markers import CARETLEFT, CARETRIGHT

from smhd_core.analysis import Analysis
from smhd_core.content.wording import Label, Outcome, contrast, interval, plural
from smhd_core.figures.lettering import LINE, text_width
from smhd_core.figures.palette import ACCENT, GREY, INK
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import FILLED, Rows, gutter, head, intervals, label_rows
from smhd_core.figures.scale import Scale
from smhd_core.figures.sheet import Sheet, Style
from smhd_core.mediation.result import Estimate
from smhd_core.robustness.result import Batches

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
    outcome, sheet = Outcome.of(analysis.settings, cohort), Sheet(cohort)
    marks = {"As reported": (analysis.decomposition.calibrated.mdm, REPORTED)}
    for each in analysis.robustness.choices:
        if each.mdm:
            style = FLAGGED if each.changes_conclusion else ORDINARY
            marks[f"{each.choice}: {each.label}"] = each.mdm, style
    tried, changed = len(marks) - 1, [name for name, mark in marks.items() if mark[1] is FLAGGED]
    if other.mdm:
        marks["Other direction, sign turned"] = other.mdm, _APART
    sheet.key(
        [
            ("Same conclusion", ORDINARY),
            ("Changes the conclusion", FLAGGED),
            *[("A different question", _APART)] * bool(other.mdm),
        ]
    )
    labels = [Label(name) for name in marks]
    numbers = [interval(mdm, outcome.factor) for mdm, _ in marks.values()]
    left, room = gutter(labels, 2.6), max(*map(text_width, numbers), 1.1) + 0.1
    width = sheet.right - room - 0.15 - left
    head(sheet, [left], width, [contrast(cohort)])
    middle = sheet.right - room / 2
    sheet.text(middle, sheet.y - 0.05 - LINE, "MDM (95% CI)", bold=True, ha="center")
    rows = label_rows(sheet, labels, left)
    _forest(rows, left, width, list(marks.values()), outcome)
    rows.write(middle, numbers, room, ha="center")
    return sheet.finish(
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
    outcome, sheet = Outcome.of(analysis.settings, cohort), Sheet(cohort)
    sheet.key([("Moves no more than chance allows", ORDINARY), ("Stands out", FLAGGED)])
    labels = [Label("All batches"), *(Label(f"Without {each.rerun.label}") for each in ran)]
    left = gutter(labels)
    lefts, width = sheet.columns(2, left)
    head(sheet, lefts, width, ["Overall gap (ODM)", "Through the microbiome (MDM)"])
    rows = label_rows(sheet, labels, left)
    columns = {"odm": [each.odm for each in ran], "mdm": [each.rerun.mdm for each in ran]}
    for x, (name, estimates) in zip(lefts, columns.items(), strict=True):
        styles = [FLAGGED if name in each.stands_out else ORDINARY for each in ran]
        marks = [(each, style) for each, style in zip(estimates, styles, strict=True) if each]
        _forest(rows, x, width, [(getattr(result, name), REPORTED), *marks], outcome)
    odd = ", ".join(each.rerun.label for each in ran if each.stands_out)
    return sheet.finish(
        "batches",
        f"The result without each batch ({found.column}), as {contrast(cohort)}, with 95% "
        "confidence intervals. Any matching is done again, and the modelled features stay the "
        "same. A batch stands out if leaving it out moves the estimate by more than a standard "
        "error, and by more than leaving out as many samples at random would.",
        f"Forest plot of ODM and MDM without each of {plural(len(ran), 'batch', 'batches')}. "
        + (f"These stand out: {odd}." if odd else "None stands out."),
    )


def _forest(rows: Rows, left: float, width: float, marks: Sequence[Mark], outcome: Outcome) -> None:
    """The first mark is the reported one."""
    reported, factor = marks[0][0], outcome.factor
    held = [each for each, _ in marks if each.se <= _MOST_WIDER * reported.se]
    ends = [factor * end for each in held for end in (each.lower, each.upper)]
    points = [factor * each.estimate for each, _ in marks]
    scale = Scale.around([0, *ends, *points], outcome.difference)
    axes = rows.panel(left, width, scale)
    axes.plot([points[0]] * 2, [0, rows.height], color=ACCENT, lw=0.6, ls="--", zorder=1)
    for style in REPORTED, ORDINARY, FLAGGED, _APART:
        placed = [
            (y, each) for y, (each, its) in zip(rows.centres, marks, strict=True) if its is style
        ]
        intervals(axes, placed, style, factor)
        for y, each in placed:
            for end, arrow in (factor * each.lower, CARETLEFT), (factor * each.upper, CARETRIGHT):
                if (edge := min(max(end, scale.low), scale.high)) != end:
                    axes.plot(edge, y, marker=arrow, ms=4, color=style["color"], clip_on=False)
