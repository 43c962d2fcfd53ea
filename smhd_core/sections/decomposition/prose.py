"""What a result says, in plain text that follows its numbers. Every front end prints these."""

from math import ceil, isclose
from typing import Literal

from smhd_core.analysis import Analysis
from smhd_core.content.wording import (
    Label,
    bounds,
    capitalised,
    features,
    gap,
    group_phrases,
    p_value,
    series,
    taxon_label,
    weakness,
)
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.result import Calibrated, Estimate, Published, Share, TaxonPart, Tests
from smhd_core.sections.cohort.prose import covariate_list, matched_on

LITTLE = 1 / 3  # of a gap: an interval that reaches no further is a finding, though it holds zero


def reading_of(result: Calibrated) -> Literal["clear", "little", "inconclusive"]:
    """Whether MDM is told from zero, or else shown to be a small part of the gap, or neither."""
    if result.mdm.excludes_zero:
        return "clear"
    return "little" if result.share and result.share.upper <= LITTLE else "inconclusive"


def at_most(share: Share) -> str:
    """Its upper limit, rounded up so that the bound stays true."""
    return f"{max(ceil(round(100 * share.upper, 6)), 1):,}%"


def direction(difference: Estimate) -> str:
    return "higher" if difference.estimate > 0 else "lower"


def through(analysis: Analysis) -> str:
    """What MDM runs through."""
    return "the microbiome"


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
    if opposed := _opposed(analysis):
        sentence += f" {series(opposed)} work{'s' * (len(opposed) == 1)} against the gap."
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


def is_opposed(part: TaxonPart, analysis: Analysis) -> bool:
    """Whether its part has the other sign than a clear gap."""
    odm = analysis.corrected.odm
    return odm.excludes_zero and part.mdm.estimate * odm.estimate < 0


def _opposed(analysis: Analysis) -> list[str]:
    called = (part for part in analysis.decomposition.calibrated.taxa if part.mediator)
    parts = (part for part in sorted(called, key=weakness) if is_opposed(part, analysis))
    return [taxon_label(part.taxon, analysis.cohort).text for part in parts]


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
            f"What was matched on is not in the models ({covariate_list(cohort, left_out)}). It can "
            "still confound the slopes, and so show mediation that is not there."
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
        f"{words} The published permutation tests give {_two_tests(analysis, split.tests)}."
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
        f"complete null give {_two_tests(analysis, split.tests)}. They can reject where nothing "
        "mediates, so the finding rests on the calibrated estimate."
    )


def _two_tests(analysis: Analysis, tests: Tests) -> str:
    return (
        f"{p_value(tests.omd)} for the {features(analysis.cohort).many} overall (OMD) and "
        f"{p_value(tests.cmd)} for them one by one (component-wise, CMD)"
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
    odm, outcome = analysis.corrected.odm, analysis.cohort.outcome
    reference, comparison = group_phrases(analysis.cohort)
    if not odm.excludes_zero:
        return (
            f"{capitalised(outcome.average)} in {comparison} cannot be told from that in "
            f"{reference}: the difference is {gap(odm, outcome)}."
        )
    return (
        f"{capitalised(outcome.average)} is {direction(odm)} in {comparison} than in {reference}: "
        f"the difference is {gap(odm, outcome)}."
    )


def _mediated(analysis: Analysis) -> str:
    """Every estimate keeps its sign, comparison less reference. Words give the direction."""
    result, outcome, route = analysis.corrected, analysis.cohort.outcome, through(analysis)
    share, mdm = result.share, gap(result.mdm, outcome)
    reference, comparison = group_phrases(analysis.cohort)
    alike = f"if {route} of {comparison} were as in {reference}"
    if share is None and not result.mdm.excludes_zero:
        return f"The difference through {route} is inconclusive: {mdm}, which includes zero."
    if share is None:
        move = "fall" if result.mdm.estimate > 0 else "rise"
        return (
            f"Even so, a difference of {mdm} runs through {route}: supposing the link is causal, "
            f"{outcome.average} would {move} {alike}. No share is given of a gap that may be zero."
        )
    if reading_of(result) == "little":
        against = " It may instead work against the gap." * (share.lower < -LITTLE)
        return (
            f"At most {at_most(share)} of the gap runs through {route}. That part is {mdm}, so the "
            f"data allow none and rule out more.{against}"
        )
    if reading_of(result) == "inconclusive":
        much = "all" if share.upper >= 1 else at_most(share)
        return (
            f"The part that runs through {route} is inconclusive: {mdm}. The data allow anything "
            f"from none of the gap to {much} of it."
        )
    if share.estimate < 0:
        return (
            f"The part that runs through {route}, {mdm}, works against this gap. Supposing the "
            f"link is causal, the gap would widen by that much {alike}."
        )
    portion = "{}% of the gap (95% CI {}% to {}%)".format(*bounds(share, 100))
    opening = f"The part that runs through {route} is {mdm}, or {portion}."
    if share.estimate > 1:
        return (
            f"{opening} That is more than the whole gap: supposing the link is causal, the gap "
            f"would be reversed {alike}."
        )
    return f"{opening} Supposing the link is causal, the gap would narrow by that much {alike}."


def _with_unit(value: str, outcome: Outcome) -> str:
    return f"{value} {outcome.unit}" if outcome.unit else value
