"""What the published procedure found, and how far that can be believed."""

from math import isclose

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import bounds, gap, in_unit, p_value
from smhd_core.content.wording import features
from smhd_core.mediation.result import Published, Tests
from smhd_core.sections.decomposition.prose import through


def published_result(analysis: Analysis) -> str:
    """The paper's procedure, never without the calibrated result beside it."""
    split, result = analysis.decomposition.published, analysis.decomposition.calibrated
    if split is None:
        return ""
    own = ", likewise with no correction," if analysis.settings.family_size > 1 else ""
    words = (
        f"{_split_estimate(analysis, split)} That range is no confidence interval: it shrinks with "
        f"more splits, whatever the sample's size. The calibrated MDM, through {through(analysis)}"
        f"{own or ','} is "
        f"{gap(result.mdm, analysis.cohort.outcome)}."
    )
    if split.tests is None:
        return words
    outcomes = split.permutations + 1
    floor = f" With {split.permutations:,} permutations, the least p is 1/{outcomes:,}."
    is_at_floor = isclose(min(split.tests.omd, split.tests.cmd), 1 / outcomes)
    return (
        f"{words} The published permutation tests give {_two_tests(analysis, split.tests)}."
        f"{floor if is_at_floor else ''} They test the complete "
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
    bare = (
        " and, as in the paper, with no covariates"
        if analysis.settings.splits_are_unadjusted
        else ""
    )
    return (
        f"The published procedure, on {len(split.taxa):,} {features(analysis.cohort).many} and "
        f"over {split.splits:,} half splits{bare}, gives an MDM of {in_unit(value, outcome)}, "
        f"with split-to-split variation from {lower} to {upper}."
    )
