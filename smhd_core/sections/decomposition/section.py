"""The section on the gap and its parts. Its Methods hold equations, and so are in book/."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import Bullets, Heading, Paragraph
from smhd_core.content.wording import between
from smhd_core.figures.palette import Palette
from smhd_core.sections.decomposition import prose, published_prose, tables


class DecompositionSection(Section):
    title = "Decomposition"
    order = 30

    def blocks(self, analysis: Analysis, palette: Palette) -> Blocks:
        from smhd_core.sections.decomposition import measure_figures, taxon_figures

        estimator, notes = analysis.decomposition.calibrated.estimator, analysis.decomposition.notes
        alike = "in the comparison group were as in the reference group"
        alike = "did not change with the exposure" if analysis.cohort.per else alike
        return [
            Heading("The gap and its parts"),
            Paragraph(
                "The overall disparity measure (ODM) is the gap at equal covariates. Its "
                f"manipulable part (MDM) would close if {prose.through(analysis)} {alike}. "
                "Its residual part (RDM) would "
                "remain. That reading supposes no hidden confounder, no reverse causation, and "
                "models that fit."
            ),
            measure_figures.measure_bars(analysis),
            tables.measures_table(analysis),
            tables.tests_table(analysis),
            Paragraph(f"Estimator: {estimator.reason}"),
            Paragraph(f"It assumes: {estimator.assumes}"),
            tables.blocks_table(analysis),
            Bullets(notes) if notes else None,
            Heading("Mediators"),
            Paragraph(
                f"A call needs evidence on both paths: a shift {between(analysis.cohort)}, and a "
                f"slope with the outcome. {prose.untested(analysis)}".strip()
            ),
            taxon_figures.shift_against_slope(analysis),
            taxon_figures.taxon_forest(analysis),
            tables.mediators_table(analysis),
            tables.named_parts_table(analysis),
            tables.taxa_table(analysis),
            taxon_figures.abundances(analysis, palette),
            taxon_figures.associations(analysis, palette),
            *self._published(analysis),
        ]

    def _published(self, analysis: Analysis) -> Blocks:
        from smhd_core.sections.decomposition.measure_figures import split_intervals

        if analysis.decomposition.published:
            yield Heading("The published split estimate")
            yield Paragraph(published_prose.published_result(analysis))
            yield split_intervals(analysis)
            yield tables.split_table(analysis)

    def summary(self, analysis: Analysis) -> str:
        sentences = prose.depth, prose.mediators, published_prose.published_in_brief
        return " ".join(filter(None, (sentence(analysis) for sentence in sentences)))

    def references(self, analysis: Analysis) -> Sequence[str]:
        return [
            "Fieller EC. Some problems in interval estimation. Journal of the Royal Statistical "
            "Society B 1954;16:175–185.",
            "Gavrilov Y, Benjamini Y, Sarkar SK. An adaptive step-down procedure with proven FDR "
            "control under independence. Annals of Statistics 2009;37:619–629.",
            "Wang C, Ahn J, Tarpey T, Yi SS, Hayes RB, Li H. A microbial causal mediation analytic "
            "tool for health disparity and applications in body mass index. Microbiome "
            "2023;11:164. doi:10.1186/s40168-023-01608-9",
        ]
