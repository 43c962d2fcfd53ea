"""The section on who was compared."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import Bullets, Heading, Paragraph, folded
from smhd_core.figures.palette import Palette
from smhd_core.sections.cohort import methods, prose, tables
from smhd_core.sections.cohort.characteristics import characteristics_table


class CohortSection(Section):
    title = "Cohort"
    order = 10
    methods_title = "Confounding"

    def blocks(self, analysis: Analysis, palette: Palette) -> Blocks:
        from smhd_core.sections.cohort import figures
        from smhd_core.sections.community.figures import outcome_by_group

        cohort = analysis.cohort
        notes = tuple(dict.fromkeys([*cohort.table.notes, *cohort.notes]))
        return [
            Heading("Inclusion"),
            figures.inclusion_flow(cohort),
            folded(tables.flow_table(cohort)),
            tables.columns_table(cohort),
            Bullets(notes) if notes else None,
            Heading("Participants"),
            characteristics_table(analysis),
            outcome_by_group(cohort, analysis.outcome, palette),
            Heading("Covariates" if cohort.per else "Matching and balance"),
            figures.screening(cohort),
            folded(tables.screening_table(cohort)),
            Paragraph(methods.matching_result(analysis)),
            figures.propensity(cohort, palette),
            figures.balance(cohort),
            folded(tables.balance_table(cohort)),
            Heading("What enters the models"),
            Paragraph(methods.selection_result(analysis)),
        ]

    def summary(self, analysis: Analysis) -> str:
        return prose.design(analysis)

    def methods(self, analysis: Analysis) -> Sequence[str]:
        return [
            methods.screening(analysis),
            methods.matching(analysis),
            methods.adjustment(analysis),
            methods.covariate_terms(analysis),
            methods.weighting(analysis),
            "Balance was judged by standardised mean differences."
            if analysis.cohort.balance
            else "",
        ]

    def references(self, analysis: Analysis) -> Sequence[str]:
        if analysis.cohort.overlap is None:
            return []
        return [
            "Li F, Morgan KL, Zaslavsky AM. Balancing covariates via propensity score "
            "weighting. Journal of the American Statistical Association 2018;113:390–400."
        ]
