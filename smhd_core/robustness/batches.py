"""Whether studies, runs or laboratories drive the result."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from smhd_core.cohort.result import Cohort
from smhd_core.community.description import ordinated_rows
from smhd_core.community.dissimilarity import bray_curtis
from smhd_core.community.ordination import gower
from smhd_core.community.permanova import explained_share
from smhd_core.errors import FEWEST_PUBLISHED, InputError
from smhd_core.mediation.algebra import TINY, Rows
from smhd_core.mediation.calibrated.fit import Fit
from smhd_core.mediation.calibrated.linear import LinearFit
from smhd_core.progress import track
from smhd_core.robustness.result import Batches, Skipped, Variation, WithoutBatch
from smhd_core.robustness.specification import Specification, rerun

MOST_LEFT_OUT = 10
FALSE_ALARMS = 0.01  # over all batches and both measures
SMALL = f"Batches of under {FEWEST_PUBLISHED} people, together"
UNKNOWN = "Batch not recorded"
_MOST_ADJUSTED_FOR = 30


def batches(base: Specification, linear: LinearFit, seed: int) -> Batches | Skipped:
    people = base.cohort.analysed
    if people.batch is None:
        return Skipped("No column is named as the dataset's “batch”.")
    own = people.batch.astype(object).fillna(UNKNOWN)
    if own.nunique() < 2:
        return Skipped("All analysed samples come from one batch.")
    labels = _as_published(own, people.subject)
    sizes = people.subject.groupby([labels, people.group]).nunique().unstack(fill_value=0)
    sizes = sizes[sizes.sum(axis="columns") >= FEWEST_PUBLISHED]
    of_rows = labels[base.ids].to_numpy()
    chosen = sizes.index[sizes.index.isin(_most_influential(linear, of_rows, sizes.index))]
    left_out = (_leave_out(base, of_rows == name, sizes.loc[name], len(sizes)) for name in chosen)
    by_batch = people.subject.groupby([own, people.group], observed=True).nunique()
    if (by_batch < FEWEST_PUBLISHED).any():
        left_out = (_without_counts(each) for each in left_out)
    shared = int((people.group.groupby(own).nunique() > 1).sum())
    return Batches(
        column=str(people.batch.name),
        count=own.nunique(),
        shared=shared,
        variation=_variation(base.cohort, own, seed),
        left_out=tuple(track(left_out, "Leaving batches out", len(chosen))),
        not_left_out=len(sizes) - len(chosen),
        adjusted=rerun(base, "Batch", "as a covariate", partial(_adjusted, base, own, shared)),
    )


def _as_published(batch: pd.Series, subject: pd.Series) -> pd.Series:
    return batch.mask(subject.groupby(batch).transform("nunique") < FEWEST_PUBLISHED, SMALL)


def _most_influential(linear: LinearFit, batch: np.ndarray, names: pd.Index) -> pd.Index:
    """To first order, leaving a batch out moves MDM or ODM by its samples' summed influence."""
    data = linear.fit.data
    on_gap = data.contrast.gap(data.y[:, None]).influence[:, 0]
    influence = pd.DataFrame({"mdm": linear.influence, "odm": on_gap})
    totals = influence.groupby(batch).sum().abs() / (np.linalg.norm(influence, axis=0) + TINY)
    return totals.max(axis="columns")[names].round(9).nlargest(MOST_LEFT_OUT).index


def _leave_out(base: Specification, inside: Rows, sizes: pd.Series, tried: int) -> WithoutBatch:
    data = base.data

    @cache
    def without() -> Fit:
        groups = {data.reference: ~data.in_comparison, data.comparison: data.in_comparison}
        for name in (name for name, rows in groups.items() if inside[rows].all()):
            raise InputError(f"It holds all of {name}.")
        return base.without(inside)

    found = rerun(base, "Without", str(sizes.name), without)
    reference, comparison = int(sizes[base.cohort.reference]), int(sizes[base.cohort.comparison])
    if found.skipped:
        return WithoutBatch(found, None, reference, comparison, ())
    moved = moved_measures(base.fit, without(), FALSE_ALARMS / (2 * tried))
    return WithoutBatch(found, without().measures.odm, reference, comparison, moved)


def _without_counts(batch: WithoutBatch) -> WithoutBatch:
    """One batch's small count could be had from the groups' totals and all the other batches'."""
    return replace(batch, rerun=replace(batch.rerun, samples=None), reference=None, comparison=None)


def moved_measures(every: Fit, rest: Fit, level: float) -> tuple[str, ...]:
    """The measures that move by more than a standard error, and more than chance allows.

    An estimate from a part of the samples is correlated with that from all by the root of that
    part's share of them, once those that the coefficients use up are taken from both.
    """
    slopes, moved = every.slopes, []
    for name, coefficients in ("odm", 0), ("mdm", slopes.fit.kept.sum()):
        before, after = (getattr(each.measures, name) for each in (every, rest))
        used = np.array([1, 1 + coefficients + every.data.covariates.shape[1]])
        first, second = (
            np.maximum(np.bincount(each.data.in_comparison, minlength=2) - used, 1)
            for each in (every, rest)
        )
        correlation = np.sqrt(np.min(second / first))
        variance = (after.se - before.se) ** 2 + 2 * (1 - correlation) * before.se * after.se
        by_chance = stdtrit(second.min(), 1 - level / 2) * np.sqrt(variance)
        if abs(after.estimate - before.estimate) > max(by_chance, before.se):
            moved.append(name)
    return tuple(moved)


def _adjusted(base: Specification, batch: pd.Series, shared: int) -> Fit:
    """The slopes are always fitted within batches. This takes the gap and the shifts there too."""
    if not shared:
        raise InputError("No batch holds both groups.")
    if batch.nunique() > min(_MOST_ADJUSTED_FOR, len(batch) / 3):
        raise InputError(f"{batch.nunique():,} batches are too many to compare the groups within.")
    cohort, name = base.cohort, str(batch.name)
    people = replace(cohort.analysed, covariates=cohort.analysed.covariates.assign(**{name: batch}))
    adjusted_for = tuple(dict.fromkeys((*cohort.adjusted_for, name)))
    return base.varied(cohort=replace(cohort, analysed=people, adjusted_for=adjusted_for))


def _variation(cohort: Cohort, batch: pd.Series, seed: int) -> Variation:
    """Batch beyond group is what the batches explain within each group, so it always exists."""
    group = (cohort.analysed.group == cohort.comparison).to_numpy()
    rows = ordinated_rows(batch.index, group, seed)
    products = gower(bray_curtis(cohort.community.shares()[rows]))
    batches, groups = (pd.factorize(each.iloc[rows])[0] for each in (batch, cohort.analysed.group))
    cells = pd.factorize(3 * batches + groups)[0]
    by_batch, by_group, by_both = (
        explained_share(products, each) for each in (batches, groups, cells)
    )
    return Variation(
        batch=by_batch,
        group=by_group,
        batch_within_groups=round(by_both - by_group, 12) + 0.0,
        by_chance=float(
            (1 - by_group) * (cells.max() - groups.max()) / (len(rows) - groups.max() - 1)
        ),
        group_within_batches=round(by_both - by_batch, 12) + 0.0,
        samples=len(rows),
    )
