"""The section that sets the borrowed result beside the comparison's own."""

from collections.abc import Mapping, Sequence

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import Bullets, Heading, Paragraph
from smhd_core.lending.borrowing import BorrowedSlopes, borrow_slopes
from smhd_core.sections.borrowed import prose, tables
from smhd_core.study.schema import Study


class BorrowedSection(Section):
    title = "Borrowed slopes"
    order = 40

    def applies(self, analysis: Analysis) -> bool:
        return bool(analysis.settings.borrow)

    def compute(self, analysis: Analysis, study: Study) -> BorrowedSlopes:
        odm = analysis.decomposition.calibrated.odm
        return borrow_slopes(study, analysis.settings, analysis.cohort, odm)

    def summary(self, analysis: Analysis) -> str:
        found = analysis.sections[self.name]
        return " ".join([prose.answer(analysis, found), *prose.cautions(analysis, found.result)])

    def blocks(self, analysis: Analysis, palette: Mapping[str, str]) -> Blocks:
        from smhd_core.sections.borrowed.figures import lenders_forest

        found: BorrowedSlopes = analysis.sections[self.name]
        result, cautions = found.result, prose.cautions(analysis, found.result)
        return [
            Paragraph(prose.answer(analysis, found), italic=prose.latin(analysis, result)),
            Bullets(cautions, warning="Read with care") if cautions else None,
            tables.measures(analysis, result),
            Heading("Who lent, and what is assumed"),
            Paragraph(prose.who_lent(analysis, found)),
            Bullets(prose.assumptions(analysis)),
            Heading("How alike the cohorts are"),
            Paragraph(prose.likeness(analysis, result)),
            lenders_forest(analysis, result),
            tables.lenders(analysis, result),
            Heading("Mediators, with the lenders' evidence"),
            Paragraph(prose.mediators(analysis, result), italic=prose.latin(analysis, result)),
            tables.taxa(analysis, result),
        ]

    def methods(self, analysis: Analysis) -> Sequence[str]:
        return prose.methods(analysis)

    def references(self, analysis: Analysis) -> Sequence[str]:
        origins = analysis.sections[self.name].origins
        return [
            "Robinson GK (1991). That BLUP is a good thing: the estimation of random effects. "
            "Statistical Science 6:15–32.",
            *(each.citation for each in origins if each.citation and not each.is_own),
        ]
