"""The borrowed result in words."""

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import bounds, gap, interval, p_value, percent, plural
from smhd_core.content.wording import (
    capitalised,
    column_label,
    features,
    group_label,
    modelled,
    series,
    taxon_label,
    weakness,
)
from smhd_core.lending.borrowing import BorrowedSlopes, Origin
from smhd_core.mediation.borrowing.estimation import ENOUGH_LENDERS, TELLING_PEOPLE
from smhd_core.mediation.borrowing.result import Borrowed
from smhd_core.mediation.correction import simultaneous
from smhd_core.robustness.specification import conclusion
from smhd_core.sections.decomposition.prose import at_most

_MUCH_UNLENT = 0.1  # of the squared shift


def answer(analysis: Analysis, found: BorrowedSlopes) -> str:
    result, outcome = found.result, analysis.cohort.outcome
    words = estimate(analysis, result)
    if (size := analysis.settings.family_size) > 1:
        _, lower, upper = bounds(simultaneous(result.mdm, size), outcome.factor)
        words += f" Allowing for all {size:,} comparisons, the interval is {lower} to {upper}."
    if called := _called(analysis, result, 0.05 / size):
        words += f" With the lenders' evidence, the mediators are {series(called)}."
    return words


def estimate(analysis: Analysis, result: Borrowed) -> str:
    """As for a comparison's own result, a share that may be zero is only bounded."""
    people = sum(each.people for each in result.lenders)
    words = (
        f"With slopes borrowed from {people:,} people in "
        f"{plural(len(result.lenders), 'other cohort', 'other cohorts')}, MDM is "
        f"{gap(result.mdm, analysis.cohort.outcome)}"
    )
    if result.share is None:
        return f"{words}."
    if result.mdm.excludes_zero:
        return words + ", or {}% of the gap ({}% to {}%).".format(*bounds(result.share, 100))
    much = "all" if result.share.upper >= 1 else at_most(result.share)
    return f"{words}: anything from none of the gap to {much} of it."


def cautions(analysis: Analysis, result: Borrowed) -> tuple[str, ...]:
    found, who = [], capitalised(modelled(analysis.cohort))
    if result.agreement.disagrees:
        found.append(
            f"{who}'s own slopes disagree with the lenders', so trust the result from its own data."
            + (" The lenders were given little weight." if result.agreement.set_apart else "")
        )
    overall = conclusion(result.mdm)
    decisive = [each.name for each in result.lenders if conclusion(each.without) != overall]
    if decisive and result.mdm.excludes_zero:
        found.append(f"Leaving out any one of {series(decisive)} would make it include zero.")
    if result.unlent_shift >= _MUCH_UNLENT:
        found.append(
            f"{percent(result.unlent_shift)} of the shift lies in {features(analysis.cohort).many} "
            "that the lenders lack, and gets no help."
        )
    return tuple(found)


def who_lent(analysis: Analysis, found: BorrowedSlopes) -> str:
    result, cohort = found.result, analysis.cohort
    words = " ".join(_origin(analysis, each) for each in found.origins)
    words += (
        f" They join all {result.own_people:,} eligible samples of {modelled(cohort)}. The shifts "
        "and ODM are the comparison's own."
    )
    if result.too_small:
        words += " Cohorts that were too small to lend were left out."
    many = features(cohort).many
    if not result.unlent_taxa:
        return f"{words} The lenders have all the {many} that are modelled."
    share = percent(result.unlent_shift) if result.unlent_shift >= 0.001 else "under 0.1%"
    names = series([taxon_label(name, cohort).text for name in result.unlent_taxa], 3)
    return (
        f"{words} Of the squared shift in log shares, {share} lies in "
        f"{many} that the lenders lack ({names}). That part gets no help."
    )


def assumptions(analysis: Analysis) -> tuple[str, ...]:
    who = modelled(analysis.cohort)
    return (
        f"It is assumed that {who}'s slopes differ from the lenders' no more than theirs differ "
        "from each other.",
        "The outcome and the microbiome must have been measured alike in all cohorts.",
        "No hidden cause of both the microbiome and the outcome may act in the lenders. One that "
        "all cohorts share, such as diet, biases each alike, and more people do not reveal it.",
    )


def likeness(analysis: Analysis, result: Borrowed) -> str:
    alike, tests, who = result.likeness, result.agreement, modelled(analysis.cohort)
    words = (
        f"The slopes of two cohorts correlate by about {alike.correlation:.2f}, where 1 means that "
        f"they are the same. The interval supposes {alike.granted:.2f}"
    )
    if alike.learnt:
        words += ", to allow for the error of that estimate."
    else:
        words += (
            f", as likeness is trusted only where {ENOUGH_LENDERS} lenders of {TELLING_PEOPLE} "
            "people or more come from the comparison's own dataset."
        )
    if odd := [each.name for each in result.lenders if each.stands_out]:
        words += f" Less weight goes to {series(odd)}, whose slopes stand apart."
    verdict = "disagrees" if tests.disagrees else "shows no disagreement"
    return (
        f"{words} {capitalised(who)} {verdict} with the lenders. Its outcomes have a slope of "
        f"{interval(tests.carried)} on those that the lenders' slopes foretell, where 1 is "
        f"agreement and 0 is none (against 1, {p_value(tests.carry_over)}). For a difference in "
        f"its MDM, {p_value(tests.along_shift)}; over all slopes, {p_value(tests.all_slopes)}. "
        "These tests reveal only a large difference."
    )


def mediators(analysis: Analysis, result: Borrowed) -> str:
    one, called = features(analysis.cohort).one, _called(analysis, result)
    if result.agreement.disagrees:
        return f"No {one} is tested with the lenders' evidence, as their slopes do not carry over."
    if not called:
        return f"With the lenders' evidence, no {one} is called a mediator."
    return (
        f"Called at a false discovery rate of 5%: {series(called)}. The lenders may carry most of "
        f"the evidence, so a call does not show a slope in {modelled(analysis.cohort)} by itself."
    )


def latin(analysis: Analysis, result: Borrowed) -> tuple[str, ...]:
    labels = (taxon_label(part.taxon, analysis.cohort) for part in result.taxa if part.mediator)
    return tuple(label.text for label in labels if label.italic)


def lender_label(analysis: Analysis, name: str) -> str:
    cohort = analysis.cohort
    return group_label(cohort, name) if name in (cohort.reference, cohort.comparison) else name


def methods(analysis: Analysis) -> list[str]:
    words = [
        "In a second analysis, slopes were borrowed from other cohorts. Each cohort was reduced to "
        "the sums of products of its features and outcome, at its own depth and within its own "
        "batches and covariates, and rescaled to the comparison's detection limit by regression "
        "calibration. A cohort's slopes were modelled as shared slopes plus its own, both normal, "
        "with variances estimated by restricted maximum likelihood. The shared slope along the "
        "groups' shift was not penalised, and cohorts could differ further along it. MDM is the "
        "shift times the best linear prediction of the comparison group's slopes (Robinson, 1991), "
        "and its interval holds the error of both."
    ]
    if analysis.cohort.outcome.event:
        words.append(
            "For an event, borrowed slopes were one scoring step from each cohort's logistic model "
            "without the microbiome, and MDM in log odds moved the comparison group's risk."
        )
    return words


def _origin(analysis: Analysis, origin: Origin) -> str:
    source = f"The dataset {origin.name}"
    if origin.is_own:
        source = "The rest of this dataset"
    elif origin.file:
        source = f"The file {origin.file.name}, which holds only sums,"
    if origin.description and not origin.is_own:
        source += f" ({origin.description})"
    names = origin.covariates
    labels = [column_label(analysis.cohort, name) for name in names] if origin.is_own else names
    return (
        f"{source} lent {origin.people:,} people in {plural(origin.cohorts, 'cohort', 'cohorts')}, "
        f"adjusted for {series(labels) or 'no covariates'}."
    )


def _called(analysis: Analysis, result: Borrowed, level: float = 0.05) -> list[str]:
    parts = sorted((part for part in result.taxa if part.q <= level), key=weakness)
    return [taxon_label(part.taxon, analysis.cohort).text for part in parts]
