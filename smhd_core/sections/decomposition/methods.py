"""The Methods' sentences on the decomposition that depend on the settings."""

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import number
from smhd_core.content.wording import column_label, features, series
from smhd_core.mediation.blocks import DOMINANCE


def depth(analysis: Analysis) -> str:
    """The rule. `prose.depth` has one comparison's own numbers."""
    used = analysis.decomposition.model.depth
    if used is None:
        return "Samples were used at the depth they came with, as in the paper's model."
    limit = "the median of the samples' smallest shares, or less where few cells were zero"
    if used.reads is None:
        return (
            "Read depth was not known, so both groups were held to one detection limit, below "
            "which a share counted as absent: 1.5 times the higher of the groups' own limits "
            f"({limit})."
        )
    return (
        "Failed libraries were left out: those under both 1% of their group's median and "
        "100,000 reads, or under both 10% and 1,000. "
        "The groups were then compared at one depth, the 5th "
        "percentile of the shallower group's reads. Each feature of a deeper sample was replaced "
        "by its expected value under binomial thinning to that depth, so nothing was drawn at "
        "random. The detection limit was one read at that depth, or more where the table had "
        "dropped singletons."
    )


def blocks(analysis: Analysis) -> str:
    """The columns of the outcome model."""
    model, given = analysis.decomposition.model, analysis.settings.pseudocount
    one, many = features(analysis.cohort)
    if model.depth is None:
        added = f"a share of {number(given)}" if given else "half of the smallest positive share"
        return (
            f"The features were the log shares alone, after {added} was added throughout each "
            "sample that had a zero, and the sample was closed again."
        )
    zero = f"a share of {number(given)}" if given else "half of the detection limit"
    whole = (
        ", and each sample's Shannon index and log(1 + richness)" if model.whole_microbiome else ""
    )
    return (
        f"The features were each {one}'s amount (the logarithm of its share plus {zero}), its "
        f"presence, and its dominance (the square root of its share, for {many} with a mean share "
        f"of at least {DOMINANCE.least_mean:.1%} in either group){whole}."
    )


def batches(analysis: Analysis) -> str:
    column = analysis.cohort.table.samples.batch
    if column is None or analysis.decomposition.model.batches < 2:
        return ""
    return (
        f"Each batch ({column_label(analysis.cohort, column)}) had its own intercept in the "
        "outcome model, so slopes were fitted within batches. Batch entered neither ODM nor the "
        f"shifts{', except as a covariate' if column in analysis.cohort.adjusted_for else ''}."
    )


def penalty(analysis: Analysis) -> str:
    if analysis.decomposition.calibrated.estimator.name == "whole":
        return ""
    return (
        "Each kind of feature had its own penalty, from the variance of its slopes as learnt by "
        "restricted maximum likelihood, raised by a quarter and kept above a floor. Features that "
        "differed most between the groups, or acted in the reference group, were penalised least."
    )


def dependence(analysis: Analysis) -> str:
    people, column = analysis.cohort.analysed, analysis.cohort.table.samples.cluster
    units = ["matched pairs"] if people.pair is not None else []
    if people.cluster is not None and people.cluster.duplicated().any():
        shared = [f"a value of {column_label(analysis.cohort, column)}"] if column else []
        shared += ["a person"] if not column and people.subject.duplicated().any() else []
        shared += ["a nearly identical profile"] if analysis.cohort.enrolment.has_copies else []
        units.append(f"samples that share {' or '.join(shared)}")
    if not units:
        return "Samples were treated as independent."
    return f"Standard errors treated {series(units)} as clusters."


def estimator(analysis: Analysis) -> str:
    return analysis.cohort.outcome.fitting(analysis.decomposition.calibrated.estimator.name)


def splitting(analysis: Analysis) -> str:
    split = analysis.decomposition.published
    if split is None:
        return ""
    tests = f" and {split.permutations:,} permutations of group and outcome" if split.tests else ""
    bare = (
        " As in the paper, its models held no covariates."
        if analysis.settings.splits_are_unadjusted
        else ""
    )
    return (
        f"The procedure was run on {len(split.taxa):,} {features(analysis.cohort).many} alone"
        f"{', the most abundant' if analysis.cohort.taxa.is_whole else ''}, under the paper's "
        f"zero rule, with {split.splits:,} splits{tests}.{bare}"
    )


def correction(analysis: Analysis) -> str:
    if (size := analysis.settings.family_size) == 1:
        return "No correction was made for the number of comparisons."
    return (
        f"Bonferroni's correction, which holds although comparisons share subjects, was made for a "
        f"family of {size:,}: p-values and q-values were multiplied by {size:,}, and the summary's "
        f"intervals have the level 1 − 0.05/{size:,}. Those of each measure therefore cover "
        "together with a chance of at least 95%."
    )
