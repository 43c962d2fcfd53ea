"""The people of a dataset who can lend."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from smhd_core.adapter import Adapter
from smhd_core.cohort.aggregation import aggregate, choose_rank
from smhd_core.cohort.inclusion import apply_rules, expand_presets, names_people
from smhd_core.cohort.outcome import read_outcome
from smhd_core.cohort.subjects import (
    clusters_of,
    preference,
    refuse_undeclared_subjects,
    subjects_of,
)
from smhd_core.cohort.visits import as_times
from smhd_core.columns.cells import as_labels, as_numbers
from smhd_core.columns.reading import read_covariate
from smhd_core.errors import InputError, listing
from smhd_core.lending.overlap import fingerprints, near_copies
from smhd_core.lending.terms import Terms
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.borrowing.summary import Members
from smhd_core.microbes import only_microbes
from smhd_core.study.borrowing import refuse_borrowing
from smhd_core.study.cohort import RANKS
from smhd_core.study.schema import Comparison
from smhd_core.table import Samples, Table


@dataclass(frozen=True, eq=False)
class Lenders:
    """One sample of each person. Never published."""

    table: Table  # as it was read
    members: Members
    subject: pd.Series
    prints: pd.Series
    terms: Terms


def passing(adapter: Adapter, samples: Samples, settings: Comparison) -> pd.Index:
    """The samples that pass the rules, sorted by ID."""
    ids = samples.sheet.index
    for step in apply_rules(samples, expand_presets(settings.include, adapter.presets, samples)):
        ids = step.kept.index[step.kept]
    return ids.sort_values()


def cohorts_of(samples: Samples, column: str, ids: pd.Index) -> pd.Series:
    """Their names are published, so the column must not name people."""
    if names_people(column, samples):
        raise InputError(f"The column {column!r} names people, so it cannot name `cohorts`.")
    return as_labels(samples.column(column)[ids], literal=["NA"])


def enrol_lenders(
    adapter: Adapter,
    samples: Samples,
    ids: pd.Index,
    settings: Comparison,
    rank: str | None,
    *,
    screened: tuple[str, ...] = (),
    taken: Table | None = None,
) -> Lenders | None:
    """Those of `ids` with the outcome, the named covariates and a profile, if there are any.

    `rank` is the borrower's. A profile that recurs is left out. In the borrower's own dataset, so
    is one that the comparison group has `taken`.
    """
    refuse_borrowing("a survey design" if samples.is_survey else None)
    if ids.empty:
        return None
    outcome = read_outcome(samples, ids, settings)
    known = pd.DataFrame({name: read_covariate(samples, name, ids) for name in settings.covariates})
    has_all = outcome.measure.notna() & known.reindex(ids).notna().all(axis="columns")
    depth = None if samples.depth is None else as_numbers(samples.column(samples.depth)[ids])
    ids = ids[has_all if depth is None else has_all & (depth >= 1)]
    ids = _first_of_each(samples, ids)
    if ids.empty:
        return None
    _refuse_several_sites(samples, ids)
    refuse_undeclared_subjects(samples, ids, settings)
    table = only_microbes(adapter.read_table(samples.only(ids)), settings.taxa.exclude)
    prints = fingerprints(table)
    is_new = ~(prints.duplicated() | prints.isin([] if taken is None else fingerprints(taken)))
    ids = ids[(table.abundance.sum(axis=1) > 0) & ~ids.isin(prints.index[~is_new])]
    if ids.empty:
        return None
    table = table.only(ids)
    if taken is None:
        rank = None if settings.taxa.rank == "feature" else _resolved(table, rank)
    if settings.repeats != "independent":
        own = [] if taken is None else [Abundances.of_table(taken)]
        copies, others = near_copies(Abundances.of_table(table), *own)
        ids = ids.delete(copies[(others < copies) | (others >= len(ids))])
    table, subject = table.only(ids), subjects_of(samples)[ids]
    known = known.reindex(ids)
    for name in screened:
        known[name] = read_covariate(samples, name, ids, is_checked=False)
    y = outcome.values(outcome.measure[ids]).astype(float)
    reads = None if depth is None else depth[ids].to_numpy(float)
    members = Members(
        Abundances.of_table(aggregate(table, rank)).with_depth(reads),
        y.to_numpy(),
        known,
        None if samples.batch is None else as_labels(samples.column(samples.batch)[ids]),
        clusters_of(samples, subject, "first"),
    )
    terms = Terms.of(settings, outcome.kind, y, table, rank, tuple(map(str, known.columns)))
    return Lenders(table, members, subject, prints[is_new], terms)


def _first_of_each(samples: Samples, ids: pd.Index) -> pd.Index:
    subject, times = subjects_of(samples)[ids], pd.Series(np.nan, ids)
    if samples.time is not None:
        repeated = ids[subject.duplicated(keep=False)]
        times = as_times(samples.column(samples.time)[repeated]).reindex(ids)
    in_order = subject[preference(times, "first", 0).sort_values().index]
    return in_order.index[~in_order.duplicated()].sort_values()


def _resolved(table: Table, wanted: str | None) -> str | None:
    """The borrower's, unless the table does not resolve it."""
    own = choose_rank(table, None)
    if own is None or wanted is None or wanted not in table.taxonomy:
        return own
    return min(own, wanted, key=RANKS.index)


def _refuse_several_sites(samples: Samples, ids: pd.Index) -> None:
    """A compendium holds several body sites, and says which in a column."""
    if "body_site" in samples.sheet and not samples.body_site:
        sites = as_labels(samples.column("body_site")[ids]).dropna().unique()
        if len(sites) > 1:
            raise InputError(
                f"The samples are from several body sites: {listing(sites)}.",
                "Choose one under `include`, as in `borrow: [{dataset: cmd, include: "
                "healthy-adults}]`.",
            )
