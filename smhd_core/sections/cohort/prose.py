"""Who was compared, in plain text."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.cohort.result import Cohort
from smhd_core.content.wording import (
    MOST_NAMED,
    column_label,
    exposure_label,
    group_phrases,
    series,
)


def simulation_notice(analyses: Sequence[Analysis]) -> str:
    """Empty where all the data are real."""
    made_up = [each.settings.name for each in analyses if each.cohort.table.samples.simulated]
    if not made_up:
        return ""
    where = "" if len(made_up) == len(analyses) else f" in {series(made_up)}"
    return f"Simulated data{where}: these results describe no real people."


def design(analysis: Analysis) -> str:
    """Who was compared, and what was held equal."""
    cohort, (reference, comparison) = analysis.cohort, group_phrases(analysis.cohort)
    who = cohort.overlap.who if cohort.overlap else ""
    compared = (
        f"This compares {group_size(analysis, None, 'samples')} by {exposure_label(cohort)}"
        if cohort.per
        else f"This compares {group_size(analysis, cohort.comparison, 'samples')} from "
        f"{comparison} with {group_size(analysis, cohort.reference)} from {reference}"
    )
    sentences = [
        f"{compared}{among(analysis)}, {held_equal(analysis)}.",
        f"It describes people who could be in either group: {who}."
        if who and len(cohort.adjusted_for) <= MOST_NAMED
        else ("It describes people with covariate values that both groups have." if who else ""),
        later_outcome(analysis),
    ]
    return " ".join(filter(None, sentences))


def held_equal(analysis: Analysis) -> str:
    matched, adjusted = matched_on(analysis), analysis.cohort.adjusted_for
    if matched and set(matched) == set(adjusted):
        return f"matched on and adjusted for {covariate_list(analysis.cohort, matched)}"
    ways = {"matched on": matched, "adjusted for": adjusted}
    held = [
        f"{how} {covariate_list(analysis.cohort, names)}" for how, names in ways.items() if names
    ]
    return ", and ".join(held) or "adjusted for nothing"


def later_outcome(analysis: Analysis) -> str:
    """How following people up changes the question."""
    if analysis.settings.follow_up is None:
        return ""
    return (
        "The outcome is from a later visit, so this is the gap that opens between people who "
        "started alike, and not the whole gap between the groups."
    )


def group_size(analysis: Analysis, group: str | None, unit: str = "") -> str:
    """The number of samples, and of people where that is another. None stands for everyone."""
    people = analysis.cohort.analysed
    subjects = people.subject if group is None else people.subject[people.group == group]
    if people.subject.is_unique:
        return f"{len(subjects):,} {unit}".strip()
    return f"{len(subjects):,} samples of {subjects.nunique():,} people"


def among(analysis: Analysis) -> str:
    family = analysis.settings.family
    return f", among those with {family.subgroup}" if family and family.subgroup else ""


def matched_on(analysis: Analysis) -> tuple[str, ...]:
    matching = analysis.cohort.matching
    return tuple(dict.fromkeys((*matching.covariates, *matching.exact))) if matching else ()


def covariate_list(cohort: Cohort, names: Sequence[str], most: float = MOST_NAMED) -> str:
    if len(names) > most:
        return f"{len(names):,} covariates"
    return series((column_label(cohort, name) for name in names), len(names))
