"""How the cohort was chosen: sentences that follow one comparison's settings."""

from collections.abc import Sequence
from math import inf

from smhd_core.analysis import Analysis
from smhd_core.content.wording import features, group_phrases, percent, series
from smhd_core.sections.cohort.prose import covariate_list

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
        return "Every sample of the two groups was eligible."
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
    usable = f"the {tested:,} testable ones among " * (tested < len(screened))
    return (
        f"The outcome was regressed on each of {usable}{len(screened):,} candidate covariates, one "
        f"at a time, with a threshold of p ≤ {screen.p:g}, which kept {kept or 'none'}."
    )


def matching(analysis: Analysis) -> str:
    made, asked = analysis.cohort.matching, analysis.settings.match
    if made is None or asked is None:
        return "The groups were not matched."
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
    asked, kept = analysis.settings.taxa, analysis.cohort.taxa
    _, many = features(analysis.cohort)
    summed = f"Abundances were summed by {kept.rank}, and the" if kept.rank else "The"
    if asked.from_:
        return (
            f"{summed} models used the {many} of {asked.from_} whose names matched, ignoring rank "
            "prefixes, case, underscores and a species' brackets, and allowing for known renamings."
        )
    if asked.names:
        return f"{summed} models used {len(asked.names):,} {many} that the authors named."
    floors = {
        "seen in at least {:g}% of the analysed samples": asked.min_prevalence,
        "with a mean share of at least {:g}%": asked.min_mean,
    }
    limits = [words.format(100 * floor) for words, floor in floors.items() if floor]
    is_cut = asked.top is not None and kept.shares.shape[1] >= asked.top
    which = f"the {asked.top:,} most abundant {many}" if is_cut else f"all {many}"
    among = f"{' among those' if is_cut else ''} {series(limits)}" if limits else ""
    return f"{summed} models used {which}{among}."


def adjustment(analysis: Analysis) -> str:
    if names := analysis.cohort.adjusted_for:
        return f"The covariates of both models were {_listed(analysis, names)}."
    return "The models had no covariates."


def matching_result(analysis: Analysis) -> str:
    made = analysis.cohort.matching
    if made is None:
        return f"{matching(analysis)} {adjustment(analysis)}"
    score = (
        f" The standardised mean difference of the propensity score went from "
        f"{made.smd_before:.3f} to {made.smd_after:.3f}."
    )
    return (
        f"{matching(analysis)} This gave {made.pairs:,} pairs.{score if made.covariates else ''} "
        f"{adjustment(analysis)}"
    )


def selection_result(analysis: Analysis) -> str:
    cohort, kept = analysis.cohort, analysis.cohort.taxa
    reference, comparison = group_phrases(cohort)
    return (
        f"{selection(analysis)} These are {kept.shares.shape[1]:,} of {kept.available:,}. On "
        f"average they hold {percent(kept.kept_reference)} of a sample's abundance in "
        f"{reference} and {percent(kept.kept_comparison)} in {comparison}. "
        f"The decomposition says nothing about any other {features(cohort)[0]}."
    )


def _listed(analysis: Analysis, columns: Sequence[str]) -> str:
    return covariate_list(analysis.cohort, columns, most=inf)
