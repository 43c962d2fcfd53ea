"""The section on a time to an event."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import Cell, DataTable, Paragraph, Rows, table
from smhd_core.content.cells import count_cell, estimate_cell
from smhd_core.content.numbers import number
from smhd_core.content.wording import group_labels, group_phrases
from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.figures.palette import Palette
from smhd_core.mediation.outcomes.survival.history import COMPETING
from smhd_core.mediation.outcomes.survival.pseudo_values import LEAST_UNCENSORED
from smhd_core.mediation.result import Curves, FollowedGroup, Share


class SurvivalSection(Section):
    title = "Risk over time"
    order = 31
    methods_title = "Time to the event"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.cohort.analysed.history is not None

    def summary(self, analysis: Analysis) -> str:
        curves, cohort = _curves(analysis), analysis.cohort
        competing = " Other causes compete with it, so it is a cumulative incidence."
        if cohort.per or not (curves.reference.curve.risk and curves.comparison.curve.risk):
            return f"The risk allows for censoring.{competing if _has_rivals(analysis) else ''}"
        reference, comparison = group_phrases(cohort)
        low, high = (number(100 * g.curve.risk[-1]) for g in (curves.reference, curves.comparison))
        return (
            f"Allowing for censoring{', and at equal covariates' if cohort.adjusted_for else ''}, "
            f"the risk is {high}% in {comparison} and {low}% in {reference}."
            f"{competing if _has_rivals(analysis) else ''}"
        )

    def blocks(self, analysis: Analysis, palette: Palette) -> Blocks:
        from smhd_core.sections.survival.figures import risk_curves

        curves, names = _curves(analysis), group_labels(analysis.cohort)
        if analysis.cohort.per:
            names = "Lower half", "Upper half"
        return [
            Paragraph(self.summary(analysis)),
            risk_curves(analysis, curves, names, palette),
            _follow_up_table(analysis, curves, names),
        ]

    def methods(self, analysis: Analysis) -> Sequence[str]:
        cohort = analysis.cohort
        return [
            f"The outcome was the risk of {cohort.outcome.name}, from times of follow-up.",
            "Events of other causes competed with it, so the risk was its cumulative incidence."
            if _has_rivals(analysis)
            else "",
            "Each person's event was replaced by a pseudo-value whose mean is that risk: the event "
            "weighted by the inverse chance of being uncensored, augmented with the risk left at "
            "censoring (Rubin and van der Laan 2007).",
            "Censoring was taken to be unrelated to risk within a group, given the covariates.",
            (
                "Within each group, ridge Cox models of the covariates gave the hazards of "
                "censoring and of each cause, on at most 200 times, with the chance of being "
                f"uncensored kept above {LEAST_UNCENSORED:g}."
            )
            if cohort.adjusted_for or cohort.per
            else "",
            "Those models used the first imputation." if cohort.analysed.incomplete.any() else "",
            "Without covariates, and so in a crude gap between groups, the pseudo-values' mean is "
            f"the {'Aalen–Johansen' if _has_rivals(analysis) else 'Kaplan–Meier'} estimate.",
        ]

    def references(self, analysis: Analysis) -> Sequence[str]:
        return [
            "Rubin D, van der Laan MJ. A doubly robust censoring unbiased transformation. "
            "International Journal of Biostatistics 2007;3:4."
        ]


def _curves(analysis: Analysis) -> Curves:
    found = analysis.decomposition.calibrated.curves
    assert found is not None
    return found


def _has_rivals(analysis: Analysis) -> bool:
    history = analysis.cohort.analysed.history
    return history is not None and bool((history["ending"] == COMPETING).any())


def _follow_up_table(analysis: Analysis, curves: Curves, names: tuple[str, str]) -> DataTable:
    groups = curves.reference, curves.comparison
    counts = {
        "With the event": [each.events for each in groups],
        "With a competing event": [each.competing for each in groups]
        if _has_rivals(analysis)
        else [],
        "Censored before the horizon": [each.censored for each in groups],
    }
    rows: Rows = [
        [title, *(Cell(f"<{FEWEST_PUBLISHED}") if n is None else count_cell(n) for n in row)]
        for title, row in counts.items()
        if row
    ]
    rows.append(["Risk by the horizon, % (95% CI)", *map(_risk_cell, groups)])
    caption = "Follow-up to the horizon. Counts are of samples, and risks are the curves' ends."
    return table("follow-up", caption, ["Measure", *names], rows)


def _risk_cell(group: FollowedGroup) -> Cell:
    curve = group.curve
    if not curve.risk:
        return Cell("withheld")
    return estimate_cell(Share(curve.risk[-1], curve.lower[-1], curve.upper[-1]), 100)
