"""The steps from a study to one comparison's numbers. The notebook and every command call these.

The slow ones are kept in the cache, by the content of their data and settings, and by the code.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from smhd_core.adapter import Adapter
from smhd_core.analysis.population import contrast_of_means, groups_and_clusters
from smhd_core.analysis.result import Analysis
from smhd_core.analysis.section import compute_sections
from smhd_core.cache import remember
from smhd_core.cohort import building
from smhd_core.cohort.observing import observations, paper_observations
from smhd_core.cohort.result import Cohort
from smhd_core.columns.reading import read_covariate
from smhd_core.community import description
from smhd_core.community.result import Community
from smhd_core.datasets.registry import open_dataset
from smhd_core.entries.expansion import written_out
from smhd_core.errors import InputError, Insufficient, concerning
from smhd_core.mediation.decomposition import decompose_observations
from smhd_core.mediation.result import Decomposition
from smhd_core.robustness.assessment import check, with_self_check
from smhd_core.robustness.result import Robustness
from smhd_core.runtime import workers
from smhd_core.study.inference import InferenceSettings
from smhd_core.study.loading import validate
from smhd_core.study.schema import Comparison, Study, refuse_published
from smhd_core.table import Samples

Result = TypeVar("Result")


class OpenDataset(NamedTuple):
    """A dataset's samples, and the adapter that reads the abundances of those that are needed."""

    adapter: Adapter
    samples: Samples


def analyse(study: Study, name: str, jobs: int | None = None) -> Analysis:
    """Run every step of one comparison.

    Parameters
    ----------
    study
        From `load_study`.
    name
        An entry's or, where an entry stands for several comparisons, that of one of them.
    jobs
        The number of cores to use, by default all. The numbers do not depend on it.

    Examples
    --------
    >>> from smhd_core import demo_study
    >>> study = demo_study()
    >>> analysis = analyse(study, "coast-highland")
    >>> analysis.to_dict()["groups"]
    {'reference': 'Coast', 'comparison': 'Highland'}
    """
    settings = comparison_settings(study, name)
    with concerning(f"Comparison {name!r}"), workers(jobs):
        dataset = read_dataset(study, settings.dataset)
        return analyse_cohort(build_cohort(dataset, settings, study.seed), settings, study)


def analyse_cohort(cohort: Cohort, settings: Comparison, study: Study) -> Analysis:
    """The steps that follow the cohort's."""
    community = describe_community(cohort, study.seed)
    decomposition = decompose_gap(cohort, settings, study.seed)
    robustness = check_robustness(cohort, settings, study.seed)
    analysis = Analysis(settings, study.seed, cohort, community, decomposition, robustness)
    return replace(analysis, sections=compute_sections(analysis, study))


def comparison_settings(
    study: Study, name: str, changes: Mapping[str, Any] | None = None
) -> Comparison:
    """One comparison's settings, with every default filled in.

    Parameters
    ----------
    study, name
        As for `analyse`.
    changes
        Settings to lay over the study's, written and checked as in a study file. Of a group of
        settings such as `match`, those that are not named stay as they are.

    Examples
    --------
    >>> from smhd_core import demo_study
    >>> study = demo_study()
    >>> settings = comparison_settings(study, "coast-highland", {"match": {"caliper": 0.05}})
    >>> settings.match.caliper, settings.match.covariates
    (0.05, ('age', 'sex'))
    """
    settings = written_out(study, name)
    if not changes:
        return settings
    given = settings.model_dump(by_alias=True, exclude_defaults=True)
    changed = validate(Comparison, _overlaid(given, changes), folder=study.folder, at="changes")
    if not changed.is_written_out:
        raise InputError(
            "`changes` must leave one comparison, which needs no other.",
            "Set `by`, `compare`, several outcomes or `taxa.from` in the study file.",
        )
    return changed


def read_dataset(study: Study, name: str) -> OpenDataset:
    """Read a dataset's sample sheet. Abundances wait until the cohort says whose are needed.

    Examples
    --------
    >>> from smhd_core import demo_study
    >>> study = demo_study()
    >>> dataset = read_dataset(study, "simulated")
    >>> "BMI" in dataset.samples.sheet
    True
    """
    adapter = open_dataset(study, name)
    return OpenDataset(adapter, adapter.samples())


@workers()
def build_cohort(dataset: OpenDataset, settings: Comparison, seed: int) -> Cohort:
    """Choose who is compared, and on which taxa.

    Applies the inclusion rules, takes each subject's samples, screens and matches on covariates
    where that is asked for, and sums and filters the taxa. Matching is greedy and one to one, on
    a logistic propensity score, within `caliper` standard deviations of that score.

    Returns
    -------
    Cohort
        `flow` counts the samples after each step, `analysed` holds the people, and `balance` each
        covariate's standardised mean difference: mean₁ − mean₀, over the smaller group's SD.

    References
    ----------
    Rosenbaum and Rubin (1985), The American Statistician 39:33.

    Examples
    --------
    >>> from smhd_core import demo_study
    >>> study = demo_study()
    >>> settings = comparison_settings(study, "coast-highland")
    >>> cohort = build_cohort(read_dataset(study, "simulated"), settings, seed=1)
    >>> cohort.matching.smd_after < cohort.matching.smd_before
    True
    """
    # As a new object, since a notebook may have edited the sheet since the last call.
    return cohort_from(dataset.adapter, replace(dataset.samples), settings, seed)


def cohort_from(adapter: Adapter, samples: Samples, settings: Comparison, seed: int) -> Cohort:
    """As `build_cohort`, for samples that nobody edits, so that comparisons can share work."""
    cohort = building.build_cohort(adapter, samples, settings, seed=seed)
    with concerning("table1"):  # so that a mistake there is told now, and not by a notebook
        for name in settings.table1.columns:
            read_covariate(cohort.table.samples, name, cohort.analysed.group.index)
    return cohort


@workers()
def describe_community(cohort: Cohort, seed: int) -> Community:
    """Compare the groups' whole communities, adjusting for nothing.

    Richness, Shannon's −Σ pⱼ ln pⱼ and Simpson's 1 − Σ pⱼ² get Welch's t-test, or a survey's
    design-based one. Bray–Curtis dissimilarity and Jensen–Shannon divergence get principal
    coordinates and PERMANOVA, which take no weights.

    References
    ----------
    Anderson (2001), Austral Ecology 26:32.

    Examples
    --------
    >>> from smhd_core import demo_study
    >>> study = demo_study()
    >>> settings = comparison_settings(study, "coast-highland")
    >>> cohort = build_cohort(read_dataset(study, "simulated"), settings, seed=1)
    >>> community = describe_community(cohort, seed=1)
    >>> community.ordinations["bray_curtis"].permanova.p < 0.05
    True
    """
    community = _remembered(_community_call(cohort, seed))
    if not cohort.analysed.is_survey:
        return community
    weighted = {
        str(name): contrast_of_means(each, cohort) for name, each in community.alpha.items()
    }
    return replace(community, contrasts=weighted)


@workers()
def decompose_gap(cohort: Cohort, settings: Comparison, seed: int) -> Decomposition:
    """Split a cohort's gap into what runs through the microbiome, and the rest.

    ODM, the gap at equal covariates, is MDM + RDM. For a numeric outcome MDM = Σⱼ βⱼ δⱼ, where δⱼ
    is the groups' difference in feature j (a taxon's log share, presence or root share, diversity
    or richness), and βⱼ its slope in the comparison group.
    `decompose` does the same for tables that you already hold.

    References
    ----------
    Wang et al. (2023), Microbiome 11:164.

    Examples
    --------
    >>> from smhd_core import demo_study
    >>> study = demo_study()
    >>> settings = comparison_settings(study, "coast-highland")
    >>> cohort = build_cohort(read_dataset(study, "simulated"), settings, seed=1)
    >>> result = decompose_gap(cohort, settings, seed=1).calibrated
    >>> abs(result.mdm.estimate + result.rdm.estimate - result.odm.estimate) < 1e-9
    True
    """
    call = _decomposition_call(cohort, settings, seed)
    try:
        return _remembered(call)
    except InputError as error:  # the data have been checked, so they do not bear the models
        raise Insufficient(error.cause, error.advice) from error


@workers()
def check_robustness(cohort: Cohort, settings: Comparison, seed: int) -> Robustness | None:
    """Ask what it would take to change the estimate of MDM. None under `robustness: false`.

    Bounds the bias from a hidden confounder by its partial R², reruns the analysis under other
    choices and without each batch, and checks the outcome model's fit.

    References
    ----------
    Cinelli and Hazlett (2020), Journal of the Royal Statistical Society B 82:39.

    Examples
    --------
    >>> from smhd_core import demo_study
    >>> study = demo_study()
    >>> settings = comparison_settings(study, "coast-highland")
    >>> cohort = build_cohort(read_dataset(study, "simulated"), settings, seed=1)
    >>> robustness = check_robustness(cohort, settings, seed=1)
    >>> 0 < robustness.confounding.robustness_value < 1
    True
    """
    if not settings.robustness:
        return None
    checks = _remembered(_robustness_call(cohort, settings, seed))
    return with_self_check(checks, cohort, settings, seed)


def slow_calls(cohort: Cohort, settings: Comparison, seed: int) -> list[partial[Any]]:
    """What the steps will look up in the cache, for a study to compute side by side beforehand."""
    calls: list[partial[Any]] = [_community_call(cohort, seed)]
    if settings.inference != "published":  # that procedure spreads its own permutations
        calls.append(_decomposition_call(cohort, settings, seed))
    if settings.robustness:
        calls.append(_robustness_call(cohort, settings, seed))
    return calls


# Each call is given no more than it reads: its arguments are its key, and are sent to workers.


def _community_call(cohort: Cohort, seed: int) -> partial[Community]:
    table = cohort.community.without_sheet()
    return partial(
        description.describe_community,
        table,
        *groups_and_clusters(cohort),
        seed,
        cohort.in_the_middle,
    )


def _decomposition_call(cohort: Cohort, settings: Comparison, seed: int) -> partial[Decomposition]:
    given = settings.model_dump(include=set(InferenceSettings.model_fields))
    data, paper = observations(cohort, settings.pseudocount, settings.estimator), None
    if settings.inference == "published":
        refuse_published(settings.beyond_the_paper_with(cohort.outcome.event))
        refuse_published("a survey design" if cohort.analysed.is_survey else None)
        paper = paper_observations(cohort, settings.pseudocount, not settings.splits_are_unadjusted)
    order = cohort.taxa.shares.columns.tolist()
    return partial(decompose_observations, data, InferenceSettings(**given), seed, order, paper)


def _robustness_call(cohort: Cohort, settings: Comparison, seed: int) -> partial[Robustness]:
    enrolment = cohort.enrolment.without_sheet()
    return partial(check, enrolment, cohort.plan, settings.pseudocount, settings.estimator, seed)


def _remembered(call: partial[Result]) -> Result:
    return remember(call.func, *call.args)


def _overlaid(settings: Any, changes: Any) -> Any:
    if not (isinstance(settings, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**settings, **{k: _overlaid(settings.get(k), new) for k, new in changes.items()}}
