"""The Methods' sentences on the decomposition that depend on the settings."""

from smhd_core.analysis import Analysis
from smhd_core.content.wording import number, series


def zeros(analysis: Analysis) -> str:
    given = analysis.settings.pseudocount
    added = (
        f"a share of {number(given)}" if given else "half of the table's smallest positive share"
    )
    return (
        f"Their abundances were closed to sum to one; {added} was added throughout each sample "
        "that had a zero; and they were closed again."
    )


def dependence(analysis: Analysis) -> str:
    people, column = analysis.cohort.analysed, analysis.cohort.table.samples.cluster
    units = ["matched pairs"] * (people.pair is not None)
    if people.cluster is not None and people.cluster.duplicated().any():
        units.append(f"samples that share {f'a value of {column}' if column else 'a person'}")
    if not units:
        return "Samples were treated as independent."
    return f"Standard errors treated {series(units)} as clusters."


def estimator(analysis: Analysis) -> str:
    return analysis.cohort.outcome.fitting(analysis.decomposition.calibrated.estimator.name)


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
