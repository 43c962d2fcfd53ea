"""What a result says, in plain text that follows its numbers. Every front end prints these."""

from dataclasses import replace
from math import isclose

from smhd_core.analysis import Analysis
from smhd_core.content.wording import (
    Label,
    bounds,
    capitalised,
    features,
    gap,
    p_value,
    series,
    taxon_label,
    weakness,
)
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.result import Estimate, Published
from smhd_core.sections.cohort.prose import covariate_list, matched_on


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
            f"What was matched on is not in the models ({covariate_list(left_out)}). It can still "
            "confound the slopes, and so show mediation that is not there."
        )
    if result.odm.excludes_zero and cohort.crude_gap * result.odm.estimate < 0:
        found.append("The crude gap and the adjusted gap point in opposite directions.")
    return tuple(found)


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
        f"{gap(result.mdm, analysis.cohort.outcome)}."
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


def _split_estimate(analysis: Analysis, split: Published) -> str:
    outcome = analysis.cohort.outcome
    value, lower, upper = bounds(split.mdm, outcome.factor)
    bare = " and, as in the paper, with no covariates" * analysis.settings.splits_are_unadjusted
    return (
        f"The published procedure, over {split.splits:,} half splits{bare}, gives an MDM of "
        f"{_with_unit(value, outcome)}, with split-to-split variation from {lower} to {upper}."
    )


def _gap(analysis: Analysis) -> str:
    cohort, odm = analysis.cohort, analysis.corrected.odm
    outcome = analysis.cohort.outcome
    if not odm.excludes_zero:
        return (
            f"The gap in {outcome.average} cannot be told from zero: {cohort.comparison} less "
            f"{cohort.reference} is {gap(odm, outcome)}."
        )
    return (
        f"{capitalised(outcome.average)} is {_direction(odm)} in {cohort.comparison} than in "
        f"{cohort.reference}, by {gap(_size(odm), outcome)}."
    )


def _mediated(analysis: Analysis) -> str:
    cohort, result = analysis.cohort, analysis.corrected
    outcome, mdm, share = analysis.cohort.outcome, result.mdm, result.share
    if not mdm.excludes_zero:
        # Measured along the gap, so that its sign agrees with the sentence before it.
        along = _negated(mdm) if share and result.odm.estimate < 0 else mdm
        part = "The part of it" if share else "The difference"
        return (
            f"{part} that runs through the microbiome is inconclusive: {gap(along, outcome)}, "
            "an interval that includes zero."
        )
    swap = f"If the link is causal, giving {cohort.comparison} the microbiome of {cohort.reference}"
    size = gap(_size(mdm), outcome)
    if share is None:
        move = "lower" if mdm.estimate > 0 else "raise"
        return (
            f"{swap} would still {move} {outcome.average} in that group by {size}. "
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


def _with_unit(value: str, outcome: Outcome) -> str:
    return f"{value} {outcome.unit}" if outcome.unit else value


def _direction(value: Estimate) -> str:
    return "higher" if value.estimate > 0 else "lower"


def _size(value: Estimate) -> Estimate:
    return value if value.estimate > 0 else _negated(value)


def _negated(value: Estimate) -> Estimate:
    return replace(value, estimate=-value.estimate, lower=-value.upper, upper=-value.lower)
