"""The section on diversity within and between samples."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import Heading, Paragraph
from smhd_core.content.wording import features, mean_test
from smhd_core.figures.palette import Palette
from smhd_core.sections.community import tables


class CommunitySection(Section):
    title = "Community"
    order = 20
    methods_title = "Community analysis"

    def blocks(self, analysis: Analysis, palette: Palette) -> Blocks:
        from smhd_core.sections.community import composition_figures, figures

        cohort, community = analysis.cohort, analysis.community
        return [
            Paragraph(
                "These compare whole profiles, before any filter, and adjust for no covariate. "
                "Groups can differ in microbiome without any of their gap running through it."
                + (
                    " Tests set the highest third of the exposure against the lowest."
                    if cohort.per
                    else ""
                )
            ),
            Heading("Composition"),
            composition_figures.composition(cohort),
            Heading("Diversity within samples"),
            figures.alpha_diversity(cohort, community, palette),
            figures.sequencing_depth(cohort, community, palette),
            tables.alpha_table(analysis),
            Heading("Differences between samples"),
            figures.ordination(cohort, community, palette),
            tables.beta_table(analysis),
        ]

    def methods(self, analysis: Analysis) -> Sequence[str]:
        depth, size = analysis.community.equal_depth, analysis.community.subsample
        permutations = analysis.community.ordinations["bray_curtis"].permanova.permutations
        return [
            "Observed richness, the Shannon index (−Σ p ln p) and the Simpson index (1 − Σ p²) "
            f"were computed from the shares p of all {features(analysis.cohort)[1]}, and compared "
            f"by {mean_test(analysis.cohort)}.",
            f"Richness was also taken as that expected in {depth:,} reads." if depth else "",
            "Bray–Curtis dissimilarity and Jensen–Shannon divergence were shown by principal "
            "coordinates analysis and tested by PERMANOVA (Anderson 2001) with "
            f"{permutations:,} permutations.",
            f"Ordination and PERMANOVA used a seeded subsample of {size:,} samples."
            if size
            else "",
            "These tests adjusted for no covariate and for no multiplicity.",
        ]

    def references(self, analysis: Analysis) -> Sequence[str]:
        return [
            "Anderson MJ. A new method for non-parametric multivariate analysis of variance. "
            "Austral Ecology 2001;26:32–46."
        ]
