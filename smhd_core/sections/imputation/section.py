"""The section on missing values that were imputed."""

from collections.abc import Mapping, Sequence

import pandas as pd

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import Cell, DataTable, Paragraph, Rows, table
from smhd_core.content.cells import people_cell
from smhd_core.content.numbers import gap
from smhd_core.content.wording import column_label, series
from smhd_core.robustness.choices import MISSING_VALUES


class ImputationSection(Section):
    title = "Missing values"
    order = 40

    def applies(self, analysis: Analysis) -> bool:
        return analysis.decomposition.model.imputations > 0

    def summary(self, analysis: Analysis) -> str:
        people = analysis.cohort.analysed
        return (
            f"Missing values of {series(_gaps(analysis))} were imputed, for "
            f"{_some(analysis, people.incomplete).text} of the {len(people.group):,} samples."
        )

    def blocks(self, analysis: Analysis, palette: Mapping[str, str]) -> Blocks:
        yield Paragraph(
            f"{self.summary(analysis)} The intervals allow for not knowing them. This supposes "
            "that whether a value is missing does not depend on that value, once the outcome, the "
            "microbiome and the other columns are known."
        )
        yield _missing_table(analysis)
        for rerun in analysis.robustness.choices if analysis.robustness else ():
            if rerun.choice == MISSING_VALUES and rerun.mdm:
                yield Paragraph(
                    f"In complete cases alone, MDM is {gap(rerun.mdm, analysis.cohort.outcome)}."
                )

    def methods(self, analysis: Analysis) -> Sequence[str]:
        within = "in the whole sample" if analysis.cohort.per else "within each group"
        return [
            f"Missing values of {series(_gaps(analysis), most=20)} were imputed "
            f"{analysis.decomposition.model.imputations} times, {within}.",
            "Imputation was by chained equations (statsmodels), with predictive mean matching "
            "among ten bootstrapped donors, and local residual draws for measurements (Morris et "
            "al. 2014). Its predictors were the outcome, the columns most correlated with the "
            "incomplete one, and three scores of the microbiome.",
            "Estimates were joined by Rubin's rules (Rubin 1987), under the penalty that was "
            "learnt on the first imputation. Outcomes and groups were never imputed.",
        ]

    def references(self, analysis: Analysis) -> Sequence[str]:
        return [
            "Morris TP, White IR, Royston P. Tuning multiple imputation by predictive mean "
            "matching and local residual draws. BMC Medical Research Methodology 2014;14:75.",
            "Rubin DB. Multiple Imputation for Nonresponse in Surveys. Wiley; 1987.",
        ]


def _gaps(analysis: Analysis) -> dict[str, pd.Series]:
    """Who lacks each covariate, and any column of each block."""
    cohort, people = analysis.cohort, analysis.cohort.analysed
    found = {column_label(cohort, n): people.recorded[n].isna() for n in cohort.adjusted_for}
    found |= {name: block.isna().any(axis="columns") for name, block in people.blocks.items()}
    return {name: lacking for name, lacking in found.items() if lacking.any()}


def _missing_table(analysis: Analysis) -> DataTable:
    """Not by group, which would print counts that the participants' table withholds."""
    rows: Rows = [[name, _some(analysis, lacking)] for name, lacking in _gaps(analysis).items()]
    caption = f"Samples with a value imputed, of {len(analysis.cohort.analysed.group):,}."
    return table("missing", caption, ["Imputed", "Samples"], rows)


def _some(analysis: Analysis, lacking: pd.Series) -> Cell:
    return people_cell(int(lacking.sum()), analysis.settings.table1.min_count)
