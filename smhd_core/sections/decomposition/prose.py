"""What a result says, in plain text that follows its numbers. Every front end prints these."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isclose

from smhd_core.analysis import Analysis
from smhd_core.content.wording import (
    Label,
    Outcome,
    bounds,
    features,
    p_value,
    taxon_label,
    weakness,
)
from smhd_core.mediation.result import Estimate, Published
from smhd_core.overview.consensus import dependent_pairs, families, singles, views

_MOST_NAMED = 6
_MOST_PAIRS_NAMED = 2


def headline(analysis: Analysis) -> str:
    """The gap, and how much of it runs through the microbiome."""
    family, size = analysis.settings.family, analysis.settings.family_size
    if family is None or size == 1:
        return gap_and_part(analysis)
    return (
        f"{gap_and_part(analysis)} These intervals allow for the {size:,} comparisons of "
        f"“{family.name}”."
    )


def gap_and_part(analysis: Analysis) -> str:
    return f"{_gap(analysis)} {_mediated(analysis)}"


def mediators(analysis: Analysis) -> str:
    result, corrected = analysis.decomposition.calibrated, analysis.corrected
    one, many = features(analysis.cohort)
    called, tested = mediator_labels(analysis), f"{len(result.taxa):,} {many} tested"
    if not called:
        none = f"None of the {tested} is called a mediator at a false discovery rate of 5%."
        if corrected.mdm.excludes_zero:
            return f"{none} The evidence is for the {many} together, and singles out none."
        return f"{none} That does not show that no {one} mediates."
    verb = "is called a mediator" if len(called) == 1 else "are called mediators"
    names = series(label.text for label in called)
    sentence = f"Of the {tested}, {len(called):,} {verb} at a false discovery rate of 5%: {names}."
    if analysis.settings.family_size > 1:
        left = [taxon_label(p.taxon, analysis.cohort).text for p in corrected.taxa if p.mediator]
        sentence += (
            f" With that rate held over the whole family, this leaves {series(left) or 'none'}."
        )
    if corrected.mdm.excludes_zero:
        return sentence
    return f"{sentence} A {one} can be called while the total stays uncertain: parts may cancel."


def mediator_labels(analysis: Analysis) -> list[Label]:
    parts = sorted(analysis.decomposition.calibrated.taxa, key=weakness)
    return [taxon_label(part.taxon, analysis.cohort) for part in parts if part.mediator]


def cautions(analysis: Analysis) -> tuple[str, ...]:
    """Whatever should temper this comparison's result."""
    cohort, result = analysis.cohort, analysis.decomposition.calibrated
    found = list(cohort.cautions)
    if result.estimator.name == "debiased":
        found.append(
            "The estimate is penalised and debiased, so its interval rests on a further "
            "assumption about the size of the slopes."
        )
    if left_out := [name for name in matched_on(analysis) if name not in cohort.adjusted_for]:
        found.append(
            f"What was matched on is not in the models ({_covariates(left_out)}). It can still "
            "confound the slopes, and so show mediation that is not there."
        )
    if result.odm.excludes_zero and cohort.crude_gap * result.odm.estimate < 0:
        found.append("The crude gap and the adjusted gap point in opposite directions.")
    return tuple(found)


def study_cautions(analyses: Sequence[Analysis]) -> tuple[str, ...]:
    """Whatever should temper a reading of several comparisons together."""
    if len(analyses) < 2:
        return ()
    found, alone = [], len(singles(analyses))
    if alone == len(analyses):
        found.append(
            f"Each of the {len(analyses):,} comparisons has its own intervals and false discovery "
            "rate, with no correction for their number."
        )
    elif alone + len(families(analyses)) > 1:
        found.append("A correction covers the comparisons under its own heading, and no others.")
    if len(views(analyses)) > 1:
        found.append(
            "Taxa and pathways are two views of a microbiome. In the same people, their parts of "
            "a gap overlap: they cannot be added, and neither replicates the other."
        )
    if pairs := dependent_pairs(analyses):
        who = (
            series(f"{first} with {second}" for first, second, _ in pairs)
            if len(pairs) <= _MOST_PAIRS_NAMED
            else f"{len(pairs):,} pairs of them"
        )
        found.append(f"Some comparisons share subjects ({who}): their agreement is no replication.")
    return tuple(found)


def simulation_notice(analyses: Sequence[Analysis]) -> str:
    """Empty where all the data are real."""
    made_up = [each.settings.name for each in analyses if each.cohort.table.samples.simulated]
    if not made_up:
        return ""
    where = "" if len(made_up) == len(analyses) else f" in {series(made_up)}"
    return f"Simulated data{where}: these results describe no real people."


def published_result(analysis: Analysis) -> str:
    """The paper's procedure, never without the calibrated result beside it."""
    split, result = analysis.decomposition.published, analysis.decomposition.calibrated
    if split is None:
        why = analysis.decomposition.why_no_published
        apart = " Its splits would put one person's samples in both halves."
        return f"The paper's split estimate is not given, as {why}." + apart * (
            analysis.settings.repeats == "all"
        )
    own = ", likewise with no correction," * (analysis.settings.family_size > 1)
    words = (
        f"{_split_estimate(analysis, split)} That range is no confidence interval: it shrinks with "
        f"more splits, whatever the sample's size. The calibrated MDM{own} is "
        f"{outcome_of(analysis).gap(result.mdm)}."
    )
    if split.tests is None:
        return words
    outcomes = split.permutations + 1
    floor = f" With {split.permutations:,} permutations, the least p is 1/{outcomes:,}."
    is_at_floor = isclose(min(split.tests.omd, split.tests.cmd), 1 / outcomes)
    return (
        f"{words} The published permutation tests give {p_value(split.tests.omd)} (OMD) and "
        f"{p_value(split.tests.cmd)} (CMD)."
        f"{floor * is_at_floor} They test the complete "
        "null, that the groups share one microbiome and that it is unrelated to the outcome, so "
        f"they can reject where nothing mediates. The calibrated tests give "
        f"{p_value(result.tests.omd)} and {p_value(result.tests.cmd)}."
    )


def published_in_brief(analysis: Analysis) -> str:
    """For where the calibrated result has just been given. Empty unless it was asked for."""
    split = analysis.decomposition.published
    if split is None or split.tests is None:
        return ""
    return (
        f"{_split_estimate(analysis, split)} That is no confidence interval. Its tests of the "
        f"complete null give {p_value(split.tests.omd)} (OMD) and {p_value(split.tests.cmd)} "
        "(CMD), and can reject where nothing mediates. So the finding rests on the calibrated "
        "estimate."
    )


def design(analysis: Analysis) -> str:
    """Who was compared, and what was held equal."""
    cohort = analysis.cohort
    return (
        f"This compares {group_size(analysis, cohort.comparison, 'samples')} from "
        f"{cohort.comparison} with {group_size(analysis, cohort.reference)} from "
        f"{cohort.reference}{among(analysis)}, {held_equal(analysis)}. {later_outcome(analysis)}"
    ).strip()


def held_equal(analysis: Analysis) -> str:
    matched, adjusted = matched_on(analysis), analysis.cohort.adjusted_for
    if matched and set(matched) == set(adjusted):
        return f"matched on and adjusted for {_covariates(matched)}"
    ways = {"matched on": matched, "adjusted for": adjusted}
    held = [f"{how} {_covariates(names)}" for how, names in ways.items() if names]
    return ", and ".join(held) or "adjusted for nothing"


def later_outcome(analysis: Analysis) -> str:
    """How following people up changes the question."""
    return (
        "The outcome is from a later visit, so this is the gap that opens between people who "
        "started alike, and not the whole gap between the groups."
    ) * (analysis.settings.follow_up is not None)


def group_size(analysis: Analysis, group: str, unit: str = "") -> str:
    """The number of samples, and of people where that is another."""
    people = analysis.cohort.analysed
    subjects = people.subject[people.group == group]
    if people.subject.is_unique:
        return f"{len(subjects):,} {unit}".strip()
    return f"{len(subjects):,} samples of {subjects.nunique():,} people"


def among(analysis: Analysis) -> str:
    family = analysis.settings.family
    return f", among those with {family.subgroup}" if family and family.subgroup else ""


def matched_on(analysis: Analysis) -> tuple[str, ...]:
    matching = analysis.cohort.matching
    return tuple(dict.fromkeys((*matching.covariates, *matching.exact))) if matching else ()


def outcome_of(analysis: Analysis) -> Outcome:
    return Outcome.of(analysis.settings, analysis.cohort)


def series(names: Iterable[str], most: int = _MOST_NAMED) -> str:
    """A list in a sentence: "a, b and c", or "a, b and 7 more"."""
    words = list(names)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _split_estimate(analysis: Analysis, split: Published) -> str:
    outcome = outcome_of(analysis)
    value, lower, upper = bounds(split.mdm, outcome.factor)
    bare = " and, as in the paper, with no covariates" * analysis.settings.splits_are_unadjusted
    return (
        f"The published procedure, over {split.splits:,} half splits{bare}, gives an MDM of "
        f"{_with_unit(value, outcome)}, with split-to-split variation from {lower} to {upper}."
    )


def _gap(analysis: Analysis) -> str:
    cohort, odm = analysis.cohort, analysis.corrected.odm
    outcome = outcome_of(analysis)
    if not odm.excludes_zero:
        return (
            f"The gap in {_average(outcome)} cannot be told from zero: {cohort.comparison} less "
            f"{cohort.reference} is {outcome.gap(odm)}."
        )
    average = _average(outcome)
    return (
        f"{average[0].upper()}{average[1:]} is {_direction(odm)} in {cohort.comparison} than in "
        f"{cohort.reference}, by {outcome.gap(_size(odm))}."
    )


def _mediated(analysis: Analysis) -> str:
    cohort, result = analysis.cohort, analysis.corrected
    outcome, mdm, share = outcome_of(analysis), result.mdm, result.share
    if not mdm.excludes_zero:
        # Measured along the gap, so that its sign agrees with the sentence before it.
        along = _negated(mdm) if share and result.odm.estimate < 0 else mdm
        part = "The part of it" if share else "The difference"
        return (
            f"{part} that runs through the microbiome is inconclusive: {outcome.gap(along)}, "
            "an interval that includes zero."
        )
    swap = f"If the link is causal, giving {cohort.comparison} the microbiome of {cohort.reference}"
    size = outcome.gap(_size(mdm))
    if share is None:
        move = "lower" if mdm.estimate > 0 else "raise"
        return (
            f"{swap} would still {move} its {_average(outcome).removeprefix('the ')} by {size}. "
            "No share is given of a gap that may be zero."
        )
    if share.estimate < 0:
        return f"The microbiome works against this gap. {swap} would widen it by {size}."
    portion = "{}% of it (95% CI {}% to {}%)".format(*bounds(share, 100))
    if share.estimate > 1:
        return (
            f"{swap} would change the gap by {size}, which is {portion}. That is more than the "
            "whole gap: the remaining difference is estimated to point the other way."
        )
    return f"{swap} would narrow the gap by {size}, which is {portion}."


def _covariates(names: Sequence[str]) -> str:
    return series(names) if len(names) <= _MOST_NAMED else f"{len(names):,} covariates"


def _average(outcome: Outcome) -> str:
    return f"the risk of {outcome.name}" if outcome.binary else f"mean {outcome.name}"


def _with_unit(value: str, outcome: Outcome) -> str:
    return f"{value} {outcome.unit}" if outcome.unit else value


def _direction(gap: Estimate) -> str:
    return "higher" if gap.estimate > 0 else "lower"


def _size(gap: Estimate) -> Estimate:
    return gap if gap.estimate > 0 else _negated(gap)


def _negated(gap: Estimate) -> Estimate:
    return replace(gap, estimate=-gap.estimate, lower=-gap.upper, upper=-gap.lower)
