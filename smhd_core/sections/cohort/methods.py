"""How the cohort was chosen: sentences that follow one comparison's settings."""

from collections.abc import Sequence
from math import inf

from smhd_core.analysis import Analysis
from smhd_core.columns.cells import is_categorical
from smhd_core.content.numbers import percent, plural
from smhd_core.content.wording import capitalised, features, group_phrases, series
from smhd_core.mediation.covariates import spline_df
from smhd_core.sections.cohort.prose import covariate_list
from smhd_core.study.cohort import LEAST_PREVALENCE

_UNTIMED = " (without visit times, a fixed hash of the IDs chose one)"


_REPEATS = {
    "first": f"Where a person had several samples, the first was used{_UNTIMED}.",
    "last": f"Where a person had several samples, the last was used{_UNTIMED}.",
    "random": "Where a person had several samples, one was drawn at random.",
    "average": "Where a person had several samples, they were averaged.",
    "all": "All of a person's samples were used, and treated as one cluster.",
    "independent": "Every sample was taken to come from a different person.",
}


_EARLIER_VISITS = {
    "first": "a person's first visit",
    "last": "a person's last visit that had a follow-up",
    "random": "a visit drawn at random",
    "all": "each of a person's visits",
}


def inclusion(analysis: Analysis) -> str:
    cohort = analysis.cohort
    told_elsewhere = (f"In {cohort.reference} or {cohort.comparison}", "Matched")
    steps = [step.label for step in cohort.flow[1:] if step.label not in told_elsewhere]
    if not steps:
        return f"Every sample{' of the two groups' if not cohort.per else ''} was eligible."
    return f"Eligible samples passed these steps, in order: {'; '.join(steps)}."


def repeats(analysis: Analysis) -> str:
    settings = analysis.settings
    if follow_up := settings.follow_up:
        visit = follow_up.outcome_at
        later = f"the {visit} visit" if visit in ("next", "last") else f"visit {visit}"
        if follow_up.microbiome_at is not None:
            earlier = f"visit {follow_up.microbiome_at}"
        else:
            earlier = _EARLIER_VISITS[settings.repeats]
        return (
            f"The microbiome at {earlier} was related to the outcome at {later}, adjusting for "
            "the outcome at the earlier visit."
        )
    if analysis.cohort.table.samples.subject is None:
        return _REPEATS["independent"]
    return _REPEATS[settings.repeats]


def screening(analysis: Analysis) -> str:
    screen, screened = analysis.settings.screen, analysis.cohort.screening
    if screen is None:
        return ""
    kept = _listed(analysis, [each.covariate for each in screened if each.kept])
    tested = sum(each.p is not None for each in screened)
    usable = f"the {tested:,} testable ones among " if tested < len(screened) else ""
    return (
        f"The outcome was regressed on each of {usable}{len(screened):,} candidate covariates, one "
        f"at a time, with a threshold of p ≤ {screen.p:g}, which kept {kept or 'none'}."
    )


def matching(analysis: Analysis) -> str:
    made, asked = analysis.cohort.matching, analysis.settings.match
    if made is None or asked is None:
        return "The groups were not matched." if not analysis.cohort.per else ""
    rules = [f"exactly on {_listed(analysis, made.exact)}"] if made.exact else []
    if made.covariates:
        caliper = (
            f"a caliper of {asked.caliper:g} SD of the score" if asked.caliper else "no caliper"
        )
        score = f"on a logistic propensity score from {_listed(analysis, made.covariates)}"
        rules.insert(0, f"{score}, with {caliper}")
    return (
        f"The groups were matched one to one, greedily and without replacement, "
        f"{', and '.join(rules)}, breaking ties by a fixed hash of the sample's ID."
    )


def selection(analysis: Analysis) -> str:
    kept, (one, many) = analysis.cohort.taxa, features(analysis.cohort)
    summed = f"Abundances were summed by {kept.rank}. " if kept.rank else ""
    if kept.is_whole:
        over = "in the whole sample" if analysis.cohort.per else "averaged over the two groups"
        return (
            f"{summed}The models covered the whole microbiome: each {one} whose prevalence, "
            f"{over}, was at least {LEAST_PREVALENCE:.0%}, and all other "
            f"{many} as their sum."
        )
    return (
        f"{summed}The models used {_chosen(analysis)}, beside the sum of all other {many}. No "
        "sample was left out for lacking them."
    )


def _chosen(analysis: Analysis) -> str:
    asked, kept, noun = (
        analysis.settings.modelled_taxa,
        analysis.cohort.taxa,
        features(analysis.cohort),
    )
    many = noun.many
    if asked.from_:
        return (
            f"the {many} of {asked.from_} whose names matched (ignoring rank prefixes, case, "
            "underscores and a species' brackets, and allowing for known renamings)"
        )
    if asked.names:
        return f"{plural(len(asked.names), *noun)} that the authors named"
    floors = {
        "seen in at least {:g}% of the analysed samples": asked.prevalence,
        "with a mean share of at least {:g}%": asked.min_mean,
    }
    limits = [words.format(100 * floor) for words, floor in floors.items() if floor]
    is_cut = asked.top is not None and kept.shares.shape[1] >= asked.top
    which = f"the {asked.top:,} most abundant {many}" if is_cut else f"all {many}"
    among = f"{' among those' if is_cut else ''} {series(limits)}" if limits else ""
    return f"{which}{among}"


def adjustment(analysis: Analysis) -> str:
    if names := analysis.cohort.adjusted_for:
        return f"The covariate{'s were' if names[1:] else ' was'} {_listed(analysis, names)}."
    return "The models had no covariates."


def covariate_terms(analysis: Analysis) -> str:
    """Exactly enough to build the columns again."""
    cohort, people = analysis.cohort, analysis.cohort.analysed
    known = people.covariates[list(cohort.adjusted_for)]
    is_number = {name: not is_categorical(values) for name, values in known.items()}
    df = spline_df(known, people.design(cohort.comparison).in_comparison)
    knots = series(f"{knot}/{df - 2}" for knot in range(1, df - 2))
    form = {1: "a straight line", 2: "a quadratic", 3: "a cubic"}.get(
        df,
        f"a cubic spline with {'a knot' if df == 4 else 'knots'} at the {knots} "
        f"quantile{'s' if df > 4 else ''} of the analysed samples",
    )
    terms = [
        *([f"each numeric covariate entered as {form}"] if any(is_number.values()) else []),
        *(["each category entered as indicators"] if not all(is_number.values()) else []),
    ]
    return f"{capitalised(', and '.join(terms))}, with no interactions." if terms else ""


def weighting(analysis: Analysis) -> str:
    if analysis.cohort.overlap is None:
        return ""
    after = "After matching, a" if analysis.cohort.matching else "A"
    return (
        f"{after} logistic regression of group on those terms gave each analysed sample's "
        "propensity e to be in the comparison group. Its samples were weighted by 1 − e and those "
        "of the reference group by e (overlap weights; Li et al. 2018), which makes the groups' "
        "means of every term equal. The results therefore describe people with covariate values "
        "that both groups have."
    )


def matching_result(analysis: Analysis) -> str:
    sentences = [matching(analysis)]
    if made := analysis.cohort.matching:
        sentences.append(f"This gave {made.pairs:,} pairs.")
        if made.covariates:
            sentences.append(
                "The standardised mean difference of the propensity score went from "
                f"{made.smd_before:.3f} to {made.smd_after:.3f}."
            )
    return " ".join(filter(None, [*sentences, adjustment(analysis), overlap_result(analysis)]))


def overlap_result(analysis: Analysis) -> str:
    if (overlap := analysis.cohort.overlap) is None:
        return ""
    (reference, comparison), n = group_phrases(analysis.cohort), overlap.effective_n
    return (
        f"Samples are weighted to the covariate values that both groups have"
        f"{f' ({overlap.who})' if overlap.who else ''}. So weighted, {comparison} counts as "
        f"{n['comparison']:,.0f} samples and {reference} as {n['reference']:,.0f}."
    )


def selection_result(analysis: Analysis) -> str:
    cohort, kept = analysis.cohort, analysis.cohort.taxa
    (reference, comparison), noun = group_phrases(cohort), features(cohort)
    beyond = (
        f" The result says nothing about any other {noun.one} on its own."
        if not kept.is_whole
        else ""
    )
    return (
        f"{selection(analysis)} That is {kept.shares.shape[1]:,} of "
        f"{plural(kept.available, *noun)} one by one. On average they hold "
        f"{percent(kept.kept_comparison)} of a sample's abundance in {comparison} and "
        f"{percent(kept.kept_reference)} in {reference}.{beyond}"
    )


def _listed(analysis: Analysis, columns: Sequence[str]) -> str:
    return covariate_list(analysis.cohort, columns, most=inf)
