"""The section that takes a gap in a transformed outcome back to the sheet's units."""

from collections.abc import Callable, Mapping, Sequence
from math import exp, expm1
from typing import Any

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Blocks, Section
from smhd_core.content.blocks import Paragraph
from smhd_core.content.numbers import bounds, number
from smhd_core.content.wording import contrast, modelled
from smhd_core.mediation.result import Estimate
from smhd_core.sections.decomposition.prose import through
from smhd_core.study.schema import Study

_INVERSES: dict[str, Callable[[float], float]] = {
    "log": exp,
    "log2": lambda value: 2**value,
    "log10": lambda value: 10**value,
    "log1p": expm1,
    "sqrt": lambda value: max(value, 0) ** 2,
}
_LOGS = ("log", "log2", "log10")  # on which a difference is a ratio


class ScaleSection(Section):
    title = "In the outcome's own units"
    order = 32

    def applies(self, analysis: Analysis) -> bool:
        return _transform(analysis) is not None

    def compute(self, analysis: Analysis, study: Study) -> dict[str, Any]:
        """A gap d is g(m) − g(m − d), for the inverse transform g and comparison group's mean m.

        That is how far the group's typical value would move if the gap, or its part, were closed.
        """
        cohort, result = analysis.cohort, analysis.corrected
        transform, people = str(_transform(analysis)), cohort.analysed
        undo = _INVERSES[transform]
        mean = people.mean(people.outcome, people.design(cohort.comparison).modelled)
        found: dict[str, Any] = {"transform": transform, "typical": undo(float(mean))}
        for name, gap in (("odm", result.odm), ("mdm", result.mdm)):
            ends = {"estimate": gap.estimate, "lower": gap.lower, "upper": gap.upper}
            found[name] = {end: found["typical"] - undo(float(mean) - d) for end, d in ends.items()}
            if transform in _LOGS:
                found[f"{name}_ratio"] = {end: undo(d) for end, d in ends.items()}
        return found

    def summary(self, analysis: Analysis) -> str:
        found, cohort = analysis.sections[self.name], analysis.cohort
        samples, settings = cohort.table.samples, analysis.settings
        label, unit = samples.label(settings.outcome), settings.unit_among(samples.units)
        unit = f" {unit}" if unit else ""
        who = "the whole sample" if cohort.per else cohort.comparison
        ratio = contrast(cohort) if cohort.per else f"{cohort.comparison} over {cohort.reference}"
        words = (
            f"The typical {label} in {who} is "
            f"{number(found['typical'])}{unit}. At that level the gap is "
            f"{_told(found['odm'], unit)}, and the part that runs through {through(analysis)} is "
            f"{_told(found['mdm'], unit)}."
        )
        if "odm_ratio" not in found:
            return words
        return (
            f"{words} As ratios of geometric means, {ratio}, "
            f"they are {_told(found['odm_ratio'])} and {_told(found['mdm_ratio'])}."
        )

    def blocks(self, analysis: Analysis, palette: Mapping[str, str]) -> Blocks:
        corrected = " Like the opening's, they allow for the family's other comparisons."
        return [
            Paragraph(self.summary(analysis)),
            Paragraph(
                "The typical value is the group's mean on the modelled scale, transformed back. "
                "These are not differences in the arithmetic mean, and their intervals take that "
                f"value as known.{corrected if analysis.settings.family_size > 1 else ''}"
            ),
        ]

    def methods(self, analysis: Analysis) -> Sequence[str]:
        return [
            f"The outcome was modelled as {analysis.cohort.outcome.term}. Gaps were transformed "
            f"back at the mean of {modelled(analysis.cohort)} on that scale."
        ]


def _transform(analysis: Analysis) -> str | None:
    return analysis.cohort.transform(analysis.settings.outcome)


def _told(ends: dict[str, float], unit: str = "") -> str:
    value, lower, upper = bounds(Estimate(se=0, **ends))
    return f"{value}{unit} (95% CI {lower} to {upper})"
