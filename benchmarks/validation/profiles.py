"""Real stool profiles of healthy adults, from curatedMetagenomicData."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pandas as pd

from benchmarks.simulation.resampling import Census
from smhd_core.cohort import build_cohort
from smhd_core.datasets.registry import open_files
from smhd_core.mediation.features import log_shares
from smhd_core.study.cohort import CohortSettings
from smhd_core.table import Samples


@dataclass(frozen=True)
class Source:
    """Where the profiles come from. By default they are downloaded."""

    mirror: str | None = None
    metadata: str | None = None
    migration: str = "../shared/data/imp"  # the files of Vangay et al. (2018), never downloaded
    nhanes: str | None = None


@cache
def migrants(source):
    """16S profiles of genera, and who lives in the USA and not in Thailand."""
    folder = Path(source.migration)
    shares = pd.read_csv(folder / "taxatable_L6.txt", sep="\t", index_col=0).T
    group = pd.read_csv(folder / "map.txt", sep="\t", index_col=0)["Sample.Group"]
    ids = shares.index.intersection(group.dropna().index)
    return shares.loc[ids], ~group[ids].str.endswith("Thai").to_numpy(bool)


@cache
def census(source, reference, comparison, taxa=25, repeats="first"):
    """Two countries. Zeros are replaced once, here, so the truth does not depend on a sample."""
    adapter = open_files({"mirror": source.mirror, "metadata": source.metadata}, "cmd")[1]
    settings = CohortSettings(
        group="country",
        reference=reference,
        comparison=comparison,
        outcome="BMI",
        include="healthy-adults",
        repeats=repeats,
        adjust=("age", "gender"),
        taxa={"top": taxa, "min_prevalence": 0},
    )
    cohort = build_cohort(adapter, adapter.samples(), settings, seed=1)
    shares = cohort.taxa.shares[cohort.taxa.shares.any(axis="columns")]
    people = cohort.analysed.only(shares.index)
    in_comparison = (people.group == comparison).to_numpy()

    return Census(
        table=replace(cohort.community.only(shares.index), samples=Samples(people.covariates)),
        logs=pd.DataFrame(log_shares(shares.to_numpy()), shares.index, shares.columns),
        in_comparison=in_comparison,
        subject=pd.factorize(people.subject)[0],
        unit=pd.factorize(people.subject if people.cluster is None else people.cluster)[0],
    )
