"""The section on whether the gradient is a straight line."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import DataTable, Paragraph, Rows, folded, table
from smhd_core.content.cells import count_cell, estimate_cell, number_cell
from smhd_core.content.numbers import p_value
from smhd_core.content.wording import contrast, exposure_label, series
from smhd_core.figures.palette import Palette
from smhd_core.mediation.intervals import LEVEL
from smhd_core.mediation.result import Gradient


class GradientSection(Section):
    title = "Along the exposure"
    order = 33
    methods_title = "A numeric exposure"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.cohort.per is not None

    def summary(self, analysis: Analysis) -> str:
        found = _gradient(analysis)
        tests = {"the outcome": found.outcome_curve_p, "its mediated part": found.mediated_curve_p}
        known = {what: p for what, p in tests.items() if p is not None}
        along = f"Along {exposure_label(analysis.cohort)}"
        if curved := [f"{what} ({p_value(p)})" for what, p in known.items() if p < LEVEL]:
            return (
                f"{along}, there is a curve in {series(curved)}. These slopes are those of the "
                "best straight lines, and hold for no one stretch: see the plot."
            )
        if not known:
            return f"{along}, there are too few distinct values to check for a curve."
        shown = " or ".join(f"{what} ({p_value(p)})" for what, p in known.items())
        return f"{along}, no curve is found in {shown}."

    def blocks(self, analysis: Analysis, palette: Palette) -> Blocks:
        from smhd_core.sections.gradient.figures import along_the_exposure

        found = _gradient(analysis)
        return [
            Paragraph(self.summary(analysis)),
            along_the_exposure(analysis, found),
            folded(_bands_table(analysis, found)),
        ]

    def methods(self, analysis: Analysis) -> Sequence[str]:
        cohort = analysis.cohort
        return [
            f"The measures are given {contrast(cohort)}.",
            "The exposure took the place of the groups: ODM and each shift were least-squares "
            "slopes on it, at equal covariates, and no overlap weights were used.",
            "The slopes on the features were fitted in everyone, beside a cubic in the exposure. "
            "So no reference group informed the penalty or the tests of mediators.",
            "Where a rule above speaks of each group's reads, taxa or spread, the lower and the "
            "upper half of the exposure stood in for the groups.",
            "The event was coded 0 or 1 and modelled as a number (a linear probability model)."
            if cohort.outcome.summary == "proportion"
            else "",
            "Participants and communities were described by thirds of the exposure, and tested "
            "between the lowest and the highest.",
            "A curve was sought by adding the exposure's square, its cube or its rank, for the "
            "outcome and for its mediated part. Simes's rule joined the three p-values.",
        ]


def _gradient(analysis: Analysis) -> Gradient:
    found = analysis.decomposition.calibrated.gradient
    assert found is not None
    return found


def _bands_table(analysis: Analysis, found: Gradient) -> DataTable | None:
    outcome = analysis.cohort.outcome
    rows: Rows = [
        [
            number_cell(band.exposure),
            count_cell(band.samples),
            *(estimate_cell(each, outcome.factor) for each in (band.outcome, band.mediated)),
        ]
        for band in found.bands
    ]
    caption = (
        f"{outcome.difference} between each band of the exposure and the mean of all, at "
        "equal covariates, with 95% confidence intervals."
    )
    mean = f"Mean {exposure_label(analysis.cohort)}"
    columns = [mean, "Samples", "Difference", "Its mediated part"]
    return table("bands", caption, columns, rows) if rows else None
