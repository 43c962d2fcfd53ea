"""The section that sets a member of a `by` family against the first subgroup's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.analysis.steps import build_cohort, decompose_gap, read_dataset
from smhd_core.content.blocks import Paragraph, Rows, table
from smhd_core.content.cells import estimate_cell, p_cell
from smhd_core.content.numbers import gap, p_value
from smhd_core.entries.expansion import expand_study
from smhd_core.errors import Insufficient
from smhd_core.mediation.result import Calibrated, plain
from smhd_core.sections.decomposition.prose import through
from smhd_core.sections.subgroups.difference import Difference, difference
from smhd_core.study.schema import Study


@dataclass(frozen=True, eq=False)
class SubgroupDifference:
    versus: str  # the other member's name
    own: str  # this and the next are subgroups, in words
    other: str
    theirs: Calibrated
    odm: Difference
    mdm: Difference
    tests: int  # the differences in the whole family
    share_people: bool

    def to_dict(self) -> dict[str, Any]:
        measures = {
            name: {**plain(found), "p_corrected": min(1.0, self.tests * found.p)}
            for name, found in (("odm", self.odm), ("mdm", self.mdm))
        }
        names = {"versus": self.versus, "subgroup": self.own, "less": self.other}
        return {**names, "tests": self.tests, "share_people": self.share_people, **measures}


class SubgroupsSection(Section):
    title = "Subgroups"
    order = 45

    def applies(self, analysis: Analysis) -> bool:
        return bool(analysis.settings.family and analysis.settings.family.versus)

    def compute(self, analysis: Analysis, study: Study) -> SubgroupDifference | None:
        """None where the first subgroup is too small to analyse."""
        settings, family = analysis.settings, analysis.settings.family
        if not all(each.is_written_out for each in study.comparisons):
            study = expand_study(study)
        first = next((e for e in study.comparisons if family and e.name == family.versus), None)
        if not (family and first and first.family):
            return None
        # This comparison's own settings, so that a change made in its notebook reaches both.
        other = settings.model_copy(update={"dataset": first.dataset, "include": first.include})
        try:
            cohort = build_cohort(read_dataset(study, other.dataset), other, analysis.seed)
            theirs = decompose_gap(cohort, other, analysis.seed).calibrated
        except Insufficient:
            return None
        ours, (one, two) = analysis.decomposition.calibrated, (analysis.cohort, cohort)
        return SubgroupDifference(
            versus=first.name,
            own=str(family.subgroup),
            other=str(first.family.subgroup),
            theirs=theirs,
            odm=difference(ours.odm, theirs.odm),
            mdm=difference(ours.mdm, theirs.mdm),
            tests=family.differences,
            share_people=bool(one.analysed.subject.isin(two.analysed.subject).any()),
        )

    def summary(self, analysis: Analysis) -> str:
        if (found := analysis.sections.get(self.name)) is None:
            return ""
        outcome = analysis.cohort.outcome
        odm, mdm = (f"{gap(each, outcome)}, {p_value(each.p)}" for each in (found.odm, found.mdm))
        words = (
            f"Among those with {found.own}, less among those with {found.other}, the gap differs "
            f"by {odm}, and the part that runs through {through(analysis)} by {mdm}."
        )
        if found.tests > 1:
            corrected = (p_value(min(1, found.tests * each.p)) for each in (found.odm, found.mdm))
            words += (
                f" Allowing for the {found.tests:,} such differences, {' and '.join(corrected)}."
            )
        if found.share_people:
            words += " Some people are in both subgroups, which these tests do not allow for."
        return words

    def blocks(self, analysis: Analysis, palette: Mapping[str, str]) -> Blocks:
        if (found := analysis.sections.get(self.name)) is None:
            return [
                Paragraph("The first subgroup could not be analysed, so none is set beside it.")
            ]
        outcome, ours = analysis.cohort.outcome, analysis.decomposition.calibrated
        rows: Rows = [
            [
                name.upper(),
                *(
                    estimate_cell(getattr(of, name), outcome.factor)
                    for of in (ours, found.theirs, found)
                ),
                p_cell(getattr(found, name).p),
            ]
            for name in ("odm", "mdm")
        ]
        caption = f"{outcome.difference} in each subgroup, and between them, with 95% intervals."
        columns = ["Measure", found.own, found.other, "Difference", "p"]
        return [Paragraph(self.summary(analysis)), table("subgroups", caption, columns, rows)]

    def methods(self, analysis: Analysis) -> Sequence[str]:
        return [
            "Each subgroup's ODM and MDM were compared with the first subgroup's, as independent "
            "estimates. The difference's interval and p-value were recovered from their intervals "
            "(Zou and Donner, 2008)."
        ]

    def references(self, analysis: Analysis) -> Sequence[str]:
        return [
            "Zou GY, Donner A (2008). Construction of confidence limits about effect measures: a "
            "general approach. Statistics in Medicine 27:1693–1702."
        ]
