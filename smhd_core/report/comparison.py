"""The sections of a comparison's page. Its notebook calls each in turn."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from smhd_core.analysis import Analysis
from smhd_core.content.blocks import Block, Bullets, Paragraph, folded
from smhd_core.content.wording import in_its_terms
from smhd_core.figures.palette import Palette
from smhd_core.overview.methods import matching_result, selection_result
from smhd_core.report.rendering.display import Section
from smhd_core.report.rendering.handover import reopen
from smhd_core.sections.cohort import tables as participants
from smhd_core.sections.community.tables import alpha_table, beta_table
from smhd_core.sections.decomposition import prose, tables
from smhd_core.sections.robustness import parts as robustness
from smhd_core.sections.robustness.prose import verdict

if TYPE_CHECKING:
    from smhd_core.figures.plot import Plot


def open_comparison(name: str, study_file: str | Path = "study.yaml") -> "ComparisonPage":
    """One comparison, analysed: that of the report being built, or else that of the study file."""
    return ComparisonPage(*reopen(name, study_file))


def answer(analysis: Analysis) -> list[Block]:
    """The result in words, with whatever should temper it."""
    return [Paragraph(prose.headline(analysis), is_finding=True), *qualifications(analysis)]


def finding(analysis: Analysis, *, named: bool) -> Paragraph:
    """The result, for a page on which its cautions come further down."""
    words, cautions = prose.headline(analysis), len(prose.cautions(analysis))
    if cautions:
        words += f" See its {f'{cautions} cautions' if cautions > 1 else 'caution'} below."
    return Paragraph(words, is_finding=True, lead=analysis.settings.name * named)


def qualifications(analysis: Analysis) -> list[Block]:
    latin = tuple(label.text for label in prose.mediator_labels(analysis) if label.italic)
    blocks: list[Block] = [
        Paragraph(f"{prose.design(analysis)} {prose.mediators(analysis)}", italic=latin),
        *map(Paragraph, filter(None, [prose.published_in_brief(analysis), verdict(analysis)])),
    ]
    if cautions := prose.cautions(analysis):
        blocks.append(Bullets(cautions, warning="Read with care"))
    return blocks


@dataclass(frozen=True, eq=False)
class ComparisonPage:
    analysis: Analysis
    palette: Palette  # each group's colour, the same throughout the report

    def result(self) -> Section:
        uncorrected = Paragraph(
            "From here on, the intervals and tests are this comparison's own, with no correction "
            "for the others."
        )
        return Section(
            *answer(self.analysis),
            uncorrected if self.analysis.settings.family_size > 1 else None,
            *self._figures("diagram"),
        )

    def inclusion(self) -> Section:
        cohort = self.analysis.cohort
        notes = dict.fromkeys([*cohort.table.notes, *cohort.notes])
        return Section(
            *self._figures("flow"),
            folded(participants.flow_table(cohort)),
            Bullets(tuple(notes)) if notes else None,
        )

    def participants(self) -> Section:
        characteristics = participants.characteristics_table(self.analysis)
        return Section(characteristics, *self._figures("outcome"))

    def balance(self) -> Section:
        cohort = self.analysis.cohort
        return Section(
            *self._figures("screening"),
            folded(participants.screening_table(cohort)),
            Paragraph(matching_result(self.analysis)),
            *self._figures("propensity", "balance"),
            folded(participants.balance_table(cohort)),
        )

    def selection(self) -> Section:
        return Section(Paragraph(selection_result(self.analysis)))

    def alpha_diversity(self) -> Section:
        return Section(*self._figures("alpha", "depth"), alpha_table(self.analysis))

    def beta_diversity(self) -> Section:
        return Section(*self._figures("pcoa"), beta_table(self.analysis))

    def measures(self) -> Section:
        both = self.analysis.decomposition
        estimator = both.calibrated.estimator
        return Section(
            *self._figures("measures"),
            tables.measures_table(self.analysis),
            tables.tests_table(self.analysis),
            Paragraph(in_its_terms(f"Estimator: {estimator.reason}", self.analysis.cohort)),
            Paragraph(in_its_terms(f"It assumes: {estimator.assumes}", self.analysis.cohort)),
            Bullets(both.notes) if both.notes else None,
        )

    def mediators(self) -> Section:
        return Section(
            *self._figures("taxa"),
            tables.mediators_table(self.analysis),
            tables.taxa_table(self.analysis),
            *self._figures("abundance", "association"),
        )

    def split_estimate(self) -> Section:
        return Section(
            Paragraph(prose.published_result(self.analysis)),
            *self._figures("splits"),
            tables.split_table(self.analysis),
        )

    def verdict(self) -> Section:
        return self._checked(robustness.summary)

    def confounding(self) -> Section:
        return self._checked(robustness.confounding)

    def choices(self) -> Section:
        return self._checked(robustness.choices)

    def batches(self) -> Section:
        return self._checked(robustness.batches)

    def model_checks(self) -> Section:
        return self._checked(robustness.models)

    def self_check(self) -> Section:
        return self._checked(robustness.self_check)

    def _checked(self, part: robustness.Part) -> Section:
        return Section(*robustness.blocks(part, self.analysis, self._figures))

    def _figures(self, *names: str) -> list["Plot"]:
        return [self._plots[name] for name in names if name in self._plots]

    @cached_property
    def _plots(self) -> dict[str, "Plot"]:
        from smhd_core.overview.gallery import comparison_plots

        return comparison_plots(self.analysis, self.palette)
