"""One comparison, from its dataset to its numbers. Every front end runs these steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from smhd_core.adapter import Adapter
from smhd_core.analysis.result import Analysis
from smhd_core.cache import Remembered
from smhd_core.cohort import build_cohort
from smhd_core.cohort.observing import observations
from smhd_core.cohort.result import Cohort
from smhd_core.community.contrast import welch
from smhd_core.community.description import describe_community
from smhd_core.community.result import Contrast
from smhd_core.datasets.registry import open_dataset
from smhd_core.entries.expansion import written_out
from smhd_core.errors import InputError, Insufficient, concerning
from smhd_core.mediation.decomposition import decompose_observations
from smhd_core.robustness.assessment import checking, with_self_check
from smhd_core.runtime import gather, workers
from smhd_core.study.inference import InferenceSettings
from smhd_core.study.schema import Comparison, Study, refuse_published
from smhd_core.table import Samples


def analyse(
    study: Study,
    name: str,
    jobs: int | None = None,
    *,
    found: Callable[..., None] = lambda **_: None,
) -> Analysis:
    """Run one comparison. Its slow steps are kept in the cache, by data, settings and code.

    `name` is an entry's or, where an entry stands for several comparisons, that of one of them.
    `found` is called with the first fields of the Analysis as each becomes known, by name.
    """
    comparison = written_out(study, name)
    with concerning(f"Comparison {name!r}"), workers(jobs):
        prepared = prepare(*open_source(study, comparison.dataset), comparison, study.seed, found)
        calls = prepared.for_workers
        with gather(calls.values(), len(calls)) as answers:
            return finish(prepared, dict(zip(calls, answers, strict=True)), found)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A comparison whose data have been read. What is left needs no files."""

    settings: Comparison
    seed: int
    cohort: Cohort
    outcome: Contrast
    calls: dict[str, Remembered]

    @property
    def for_workers(self) -> dict[str, Remembered]:
        """The published procedure stays here, to spread its own permutations."""
        stays = "decomposition" if self.settings.inference == "published" else None
        return {name: call for name, call in self.calls.items() if name != stays}


def open_source(study: Study, dataset: str) -> tuple[Adapter, Samples]:
    adapter = open_dataset(study, dataset)
    return adapter, adapter.samples()


def prepare(
    adapter: Adapter,
    samples: Samples,
    comparison: Comparison,
    seed: int,
    found: Callable[..., None] = lambda **_: None,
) -> Prepared:
    cohort = build_cohort(adapter, samples, comparison, seed=seed)
    beyond_the_paper = comparison.beyond_the_paper_with(cohort.event)
    if comparison.inference == "published":
        refuse_published(beyond_the_paper)
    people = cohort.analysed
    in_comparison = (people.group == cohort.comparison).to_numpy()
    family = people.subject if people.cluster is None else people.cluster
    cluster = pd.factorize(family)[0]
    outcome = welch(people.outcome.to_numpy(), in_comparison, cluster)
    found(cohort=cohort, outcome=outcome)
    inference = InferenceSettings(
        **comparison.model_dump(include=set(InferenceSettings.model_fields))
    )
    table, data = cohort.community.without_sheet(), observations(cohort, inference.pseudocount)
    calls: dict[str, Remembered] = {
        "community": Remembered(describe_community, table, in_comparison, cluster, seed),
        "decomposition": Remembered(
            decompose_observations,
            data,
            inference,
            seed,
            beyond_the_paper,
            comparison.splits_are_unadjusted,
        ),
    }
    if comparison.robustness:
        calls["checks"] = checking(cohort, comparison, seed)
    return Prepared(comparison, seed, cohort, outcome, calls)


def finish(
    prepared: Prepared,
    answered: Mapping[str, Callable[[], Any]],
    found: Callable[..., None] = lambda **_: None,
) -> Analysis:
    settings, seed, cohort = prepared.settings, prepared.seed, prepared.cohort
    steps: dict[str, Callable[[], Any]] = {**prepared.calls, **answered}
    community = steps["community"]()
    found(community=community)
    try:
        decomposition = steps["decomposition"]()
    except InputError as error:  # the data have been checked, so they do not bear the models
        raise Insufficient(str(error)) from error
    checks = steps["checks"]() if settings.robustness else None
    return Analysis(
        settings=settings,
        seed=seed,
        cohort=cohort,
        outcome=prepared.outcome,
        community=community,
        decomposition=decomposition,
        robustness=checks and with_self_check(checks, cohort, settings, seed),
    )
