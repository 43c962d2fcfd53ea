"""An smhd section on dominance: the share of a sample that its most abundant taxon holds."""

from smhd_core.analysis.section import Section
from smhd_core.content.blocks import Paragraph, table
from smhd_core.content.cells import fixed_cell


class Dominance(Section):
    title = "Dominance"
    order = 25  # after the community's section

    def applies(self, analysis):
        return analysis.cohort.table.kind == "taxa"

    def compute(self, analysis, study):
        cohort = analysis.cohort
        largest = cohort.community.shares().max(axis=1).toarray().ravel()
        return {
            "reference": float(largest[cohort.analysed.group == cohort.reference].mean()),
            "comparison": float(largest[cohort.analysed.group == cohort.comparison].mean()),
        }

    def blocks(self, analysis, palette):
        cohort, means = analysis.cohort, analysis.sections[self.name]
        rows = [
            [cohort.reference, fixed_cell(100 * means["reference"], 1)],
            [cohort.comparison, fixed_cell(100 * means["comparison"], 1)],
        ]
        yield Paragraph(self.summary(analysis))
        yield table("dominance", "Mean Berger–Parker dominance.", ["Group", "Dominance, %"], rows)

    def summary(self, analysis):
        cohort, means = analysis.cohort, analysis.sections[self.name]
        return (
            f"A sample's commonest taxon holds on average {means['comparison']:.0%} of it in "
            f"{cohort.comparison}, and {means['reference']:.0%} in {cohort.reference}."
        )

    def methods(self, analysis):
        return ["Dominance was taken as the largest share of any taxon in a sample."]
