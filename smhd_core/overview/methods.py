"""The sentences of the methods that depend on the settings, each true of one comparison."""

from collections.abc import Callable, Iterable, Sequence

from smhd_core.analysis import Analysis
from smhd_core.content.wording import features, number, percent
from smhd_core.overview.consensus import families
from smhd_core.sections.decomposition.prose import among, group_size, outcome_of, series

Sentence = Callable[[Analysis], str]

_MOST_MEMBERS = 4  # of a family, that are described one by one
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


def said_of(analyses: Sequence[Analysis], sentence: Sentence) -> str:
    """Each distinct sentence once, naming its comparisons unless it holds for all."""
    holders: dict[str, list[str]] = {}
    for analysis in analyses:
        holders.setdefault(sentence(analysis), []).append(analysis.settings.name)
    return " ".join(
        text
        if len(holders) == 1
        else f"In {_holders(names, analyses)}, {text[0].lower()}{text[1:]}"
        for text, names in holders.items()
        if text
    )


def _holders(names: list[str], analyses: Sequence[Analysis]) -> str:
    """A whole family goes by its own name, and many of its members by their number."""
    for family, members in families(analyses).items():
        own = {each.settings.name for each in members}.intersection(names)
        if len(own) == len(members) > 1 or len(own) > _MOST_MEMBERS:
            some = f"{len(own):,} of " * (len(own) < len(members))
            names = [name for name in names if name not in own]
            names.append(f"{some}the comparisons of “{family}”")
    return series(names, most=len(names))


def one_by_one(analyses: Sequence[Analysis]) -> list[Analysis]:
    """The comparisons that are not in a large family."""
    return [each for each in analyses if each.settings.family_size <= _MOST_MEMBERS]


def questions(analyses: Sequence[Analysis]) -> str:
    few = one_by_one(analyses)
    large = {name: members for name, members in families(analyses).items() if members[0] not in few}
    each = said_of(analyses, lambda analysis: question(analysis) if analysis in few else "")
    return " ".join([each, *(_family_question(*family) for family in large.items())]).strip()


def _family_question(name: str, members: Sequence[Analysis]) -> str:
    def listed(words: Iterable[str | None]) -> str:
        return series(filter(None, dict.fromkeys(words)), most=50)

    subgroups = listed(family.subgroup for each in members if (family := each.settings.family))
    references = {each.cohort.reference for each in members}
    groups = listed(each.cohort.comparison for each in members)
    who = f"each of {groups} and the reference group, {min(references)}"
    if len(references) > 1:
        both = ((each.cohort.reference, each.cohort.comparison) for each in members)
        who = f"pairs of {listed(group for pair in both for group in pair)}"
    return (
        f"In the {len(members):,} comparisons of “{name}”, "
        f"{listed(map(_measured, members))} was compared by "
        f"{listed(each.settings.group for each in members)} between {who}"
        f"{f', separately for {subgroups}' if subgroups else ''}. Each one's own page gives its "
        "sample sizes and the particulars of its data."
    )


def question(analysis: Analysis) -> str:
    cohort = analysis.cohort
    return (
        f"The outcome {_measured(analysis)} was compared by {analysis.settings.group} "
        f"between {cohort.comparison} ({group_size(analysis, cohort.comparison, 'samples')}) and "
        f"the reference group, {cohort.reference} ({group_size(analysis, cohort.reference)})"
        f"{among(analysis)}."
    )


def _measured(analysis: Analysis) -> str:
    outcome = outcome_of(analysis)
    return f"“{outcome.name}”" if outcome.binary else outcome.label


def inclusion(analysis: Analysis) -> str:
    cohort = analysis.cohort
    told_elsewhere = (f"In {cohort.reference} or {cohort.comparison}", "Matched")
    steps = [step.label for step in cohort.flow[1:] if step.label not in told_elsewhere]
    if not steps:
        return "Every sample of the two groups was eligible."
    return f"Eligible samples passed these steps, in order: {'; '.join(steps)}."


def particulars(analysis: Analysis) -> tuple[str, ...]:
    """What was done because of the data, and not by a setting."""
    cohort = analysis.cohort
    return tuple(dict.fromkeys([*cohort.table.notes, *cohort.notes, *analysis.decomposition.notes]))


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
    kept = series((each.covariate for each in screened if each.kept), most=len(screened))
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
    rules = [f"exactly on {series(made.exact, most=50)}"] if made.exact else []
    if made.covariates:
        caliper = (
            f"a caliper of {asked.caliper:g} SD of the score" if asked.caliper else "no caliper"
        )
        score = f"on a logistic propensity score from {series(made.covariates, most=50)}"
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


def zeros(analysis: Analysis) -> str:
    given = analysis.settings.pseudocount
    added = (
        f"a share of {number(given)}" if given else "half of the table's smallest positive share"
    )
    return (
        f"Their abundances were closed to sum to one; {added} was added throughout each sample "
        "that had a zero; and they were closed again."
    )


def adjustment(analysis: Analysis) -> str:
    if names := analysis.cohort.adjusted_for:
        return f"The covariates of both models were {series(names, most=len(names))}."
    return "The models had no covariates."


def dependence(analysis: Analysis) -> str:
    people, column = analysis.cohort.analysed, analysis.cohort.table.samples.cluster
    units = ["matched pairs"] * (people.pair is not None)
    if people.cluster is not None and people.cluster.duplicated().any():
        units.append(f"samples that share {f'a value of {column}' if column else 'a person'}")
    if not units:
        return "Samples were treated as independent."
    return f"Standard errors treated {series(units)} as clusters."


def estimator(analysis: Analysis) -> str:
    whole = analysis.decomposition.calibrated.estimator.name == "whole"
    if analysis.decomposition.binary:
        step = (
            "an unpenalised Newton step."
            if whole
            else "a debiasing step, and the intervals were widened for the bias that remains."
        )
        return (
            "The logistic model was fitted in the comparison group under a ridge penalty, which "
            f"keeps it finite where events are few, followed by {step}"
        )
    if whole:
        return "The outcome model was fitted to the whole sample by least squares, unpenalised."
    return (
        "The slopes were estimated under a ridge penalty and then debiased, and the intervals were "
        "widened to allow for the bias that remains."
    )


def splitting(analysis: Analysis) -> str:
    split = analysis.decomposition.published
    if split is None:
        return f"The split estimate was not computed, as {analysis.decomposition.why_no_published}."
    tests = f" and {split.permutations:,} permutations of group and outcome" if split.tests else ""
    bare = (
        " As in the paper, its models held no covariates." * analysis.settings.splits_are_unadjusted
    )
    return f"The procedure was run with {split.splits:,} splits{tests}.{bare}"


def correction(analysis: Analysis) -> str:
    if (size := analysis.settings.family_size) == 1:
        return "No correction was made for the number of comparisons."
    return (
        f"Bonferroni's correction, which holds although comparisons share subjects, was made for a "
        f"family of {size:,}: p-values and q-values were multiplied by {size:,}, and the summary's "
        f"intervals have the level 1 − 0.05/{size:,}. Those of each measure therefore cover "
        "together with a chance of at least 95%."
    )


def equal_depth(analysis: Analysis) -> str:
    depth = analysis.community.equal_depth
    return f"Richness was also taken as that expected in {depth:,} reads." if depth else ""


def subsample(analysis: Analysis) -> str:
    size = analysis.community.subsample
    return f"Ordination and PERMANOVA used a seeded subsample of {size:,} samples." if size else ""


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
    return (
        f"{selection(analysis)} These are {kept.shares.shape[1]:,} of {kept.available:,}. On "
        f"average they hold {percent(kept.kept_reference)} of a sample's abundance in "
        f"{cohort.reference} and {percent(kept.kept_comparison)} in {cohort.comparison}. "
        f"The decomposition says nothing about any other {features(cohort)[0]}."
    )
