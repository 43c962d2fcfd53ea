"""The section on a survey's weights, strata and clusters."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import DataTable, Paragraph, Rows, table
from smhd_core.content.cells import count_cell
from smhd_core.content.numbers import plural
from smhd_core.content.wording import group_label
from smhd_core.figures.palette import Palette

_FEW_DF = 8


class SurveySection(Section):
    title = "Survey design"
    order = 12

    def applies(self, analysis: Analysis) -> bool:
        return analysis.cohort.analysed.is_survey

    def summary(self, analysis: Analysis) -> str:
        # From the cohort alone, as a notebook may show this before the gap is decomposed.
        cohort = analysis.cohort
        design = cohort.analysed.design(cohort.comparison)
        words = (
            "Estimates are weighted to the survey's population."
            if design.weight is not None
            else "No survey weight is named, so estimates describe the samples."
        )
        if design.strata is None:
            return words
        strata, clusters = design.strata.counts(design.clusters)
        words += (
            f" Intervals are design-based, from {plural(clusters, 'cluster', 'clusters')} in "
            f"{plural(strata, 'stratum', 'strata')} "
            f"({plural(int(design.most_df), 'degree', 'degrees')} of freedom"
            f"{', too few for a stable standard error' if design.most_df < _FEW_DF else ''})."
        )
        if lonely := design.strata.lonely:
            words += (
                f" In {plural(lonely, 'stratum', 'strata')} the survey has a single cluster, which "
                "is measured from the overall mean. That errs towards wider intervals."
            )
        return words

    def blocks(self, analysis: Analysis, palette: Palette) -> Blocks:
        is_weighted = analysis.cohort.analysed.weight is not None
        return [
            Paragraph(self.summary(analysis)),
            _sizes_table(analysis) if is_weighted else None,
            Paragraph(_WEIGHTED) if is_weighted else None,
        ]

    def methods(self, analysis: Analysis) -> Sequence[str]:
        samples = analysis.cohort.table.samples
        units = f"the clusters in {samples.cluster}" if samples.cluster else "people"
        weighted = [
            f"Samples were weighted by {samples.weight}, which also entered the fit of any overlap "
            "weights and multiplied them.",
            _WEIGHTED,
            "The penalty was learnt without the weights, and multiplied by Kish's design effect.",
        ]
        stratified = [
            f"Variances were found by Taylor linearisation (Binder 1983), taking {units} as drawn "
            f"with replacement within the strata in {samples.stratum}.",
            "Those analysed were a domain of the whole design, so clusters with none of them still "
            "counted, and a stratum's only cluster was centred at the overall mean.",
            "Degrees of freedom for sampling error were at most the number of clusters less the "
            "number of strata that held analysed samples.",
        ]
        return (weighted if samples.weight else []) + (stratified if samples.stratum else [])

    def references(self, analysis: Analysis) -> Sequence[str]:
        if not analysis.cohort.table.samples.stratum:
            return []
        return [
            "Binder DA. On the variances of asymptotically normal estimators from "
            "complex surveys. International Statistical Review 1983;51:279–292."
        ]


_WEIGHTED = (
    "The weights apply to the gaps, shifts and slopes, and to the participants' characteristics, "
    "balance, composition and mean diversity. They do not apply to counts, the choice of taxa and "
    "depth, any screening of covariates or thirds of an exposure, ordination and PERMANOVA, the "
    "overlap of the profiles, or plots of people's own values: those describe the samples. They "
    "were not adjusted for who lacks a usable profile or outcome."
)


def _sizes_table(analysis: Analysis) -> DataTable:
    cohort = analysis.cohort
    rows: Rows = []
    for level in cohort.levels:
        weights = cohort.analysed.weights[cohort.analysed.group == level]
        sizes = len(weights), weights.sum(), weights.sum() ** 2 / (weights**2).sum()
        rows.append([group_label(cohort, level), *(count_cell(round(each)) for each in sizes)])
    return table(
        "weights",
        "The analysed samples, and what their survey weights amount to.",
        ["Group", "Samples", "Sum of weights", "Effective samples"],
        rows,
        "Effective samples are Kish's: as many of equal weight would give a mean as precisely. "
        "Clustering lowers that further.",
    )
