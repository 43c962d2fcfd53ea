"""Whether studies, runs or laboratories drive the result."""

from dataclasses import replace
from functools import cache, partial
from typing import cast

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from smhd_core.cohort.aggregation import aggregate
from smhd_core.cohort.assembly import rebuild
from smhd_core.cohort.result import FEWEST_PUBLISHED, Cohort, Participants
from smhd_core.community.description import ordinated_rows
from smhd_core.community.dissimilarity import bray_curtis
from smhd_core.community.ordination import gower
from smhd_core.community.permanova import explained_share
from smhd_core.errors import InputError
from smhd_core.mediation.outcomes.continuous.diagnostics import LinearFit
from smhd_core.progress import track
from smhd_core.robustness.result import Batches, LeftOut, Skipped, Variation
from smhd_core.robustness.specification import Specification, rerun
from smhd_core.study.cohort import Taxa
from smhd_core.study.inference import Estimator

MOST_LEFT_OUT = 20
FALSE_ALARMS = 0.01  # over all batches and both measures
SMALL = f"Batches of under {FEWEST_PUBLISHED} people, together"
UNKNOWN = "Batch not recorded"
_MOST_ADJUSTED_FOR = 30


def batches(base: Specification, fit: LinearFit, seed: int) -> Batches | Skipped:
    people = base.cohort.analysed
    if people.batch is None:
        return Skipped("No column is named as the dataset's “batch”.")
    own = people.batch.astype(object).fillna(UNKNOWN)
    if own.nunique() < 2:
        return Skipped("All analysed samples come from one batch.")
    if own.groupby(own).size().max() == 1:
        return Skipped("Every sample is a batch of its own.")
    narrow = _narrowed(base)
    sizes = _sizes(narrow.cohort.analysed)
    sizes = sizes[sizes.sum(axis="columns") >= FEWEST_PUBLISHED]
    chosen = sizes.index[sizes.index.isin(_pulling_hardest(narrow, fit, sizes.index))]
    left_out = (_leave_out(narrow, label, sizes.loc[label], len(sizes)) for label in chosen)
    shared = int((people.group.groupby(own).nunique() == 2).sum())
    return Batches(
        column=str(people.batch.name),
        count=own.nunique(),
        shared=shared,
        variation=_variation(base.cohort, own, seed),
        left_out=tuple(track(left_out, "Leaving batches out", len(chosen))),
        not_left_out=len(sizes) - len(chosen),
        adjusted=rerun(base, "Batch", "as a covariate", partial(_adjusted, base, own, shared)),
    )


def _narrowed(base: Specification) -> Specification:
    """With the taxa and the zero replacement fixed, and the batches as they are published."""
    cohort = base.cohort
    enrolment, names = cohort.enrolment, cohort.taxa.shares.columns
    table = aggregate(enrolment.table, cohort.taxa.rank)
    table = replace(
        table,
        abundance=table.abundance[:, table.taxonomy.index.get_indexer(names)],
        taxonomy=pd.DataFrame(index=names),
    )
    labels = _labels(enrolment.people, cohort.analysed)
    cohort = replace(
        cohort,
        analysed=replace(cohort.analysed, batch=labels[cohort.analysed.group.index]),
        enrolment=replace(enrolment, table=table, people=replace(enrolment.people, batch=labels)),
        plan=replace(cohort.plan, taxa=Taxa(names=tuple(names))),
    )
    return replace(base, cohort=cohort, pseudocount=base.zero)


def _labels(eligible: Participants, analysed: Participants) -> pd.Series:
    assert eligible.batch is not None
    labels = eligible.batch.astype(object).fillna(UNKNOWN)
    people = analysed.subject.groupby(labels[analysed.subject.index]).nunique()
    return labels.mask(labels.isin(people.index[people < FEWEST_PUBLISHED]), SMALL).astype(
        "category"
    )


def _sizes(people: Participants) -> pd.DataFrame:
    """People, batches x groups."""
    by_batch = people.subject.groupby([people.batch, people.group], observed=True)
    return by_batch.nunique().unstack(fill_value=0)


def _pulling_hardest(base: Specification, fit: LinearFit, labels: pd.Index) -> pd.Index:
    """To first order, leaving a batch out moves MDM or ODM by its samples' summed influence."""
    data, batch = fit.data, base.cohort.analysed.batch
    assert batch is not None
    outcome = pd.Series(data.y).groupby(data.in_comparison)
    on_gap = (data.y - outcome.transform("mean")) / outcome.transform("size")
    pulls = pd.DataFrame({"mdm": fit.influence, "odm": on_gap * (2 * data.in_comparison - 1)})
    pulls /= [base.measures.mdm.se, base.measures.odm.se]
    totals = pulls.groupby(batch[base.ids].to_numpy()).sum().abs().max(axis="columns")
    return totals[labels].round(9).nlargest(MOST_LEFT_OUT).index


def _leave_out(base: Specification, label: str, sizes: pd.Series, tried: int) -> LeftOut:
    cohort = base.cohort

    @cache
    def without() -> Specification:
        people = cohort.enrolment.people
        if emptied := sorted(set(people.group) - set(people.group[people.batch != label])):
            raise InputError(f"It holds all of {emptied[0]}.")
        return _fitted_alike(base, replace(base, cohort=rebuild(cohort, without_batch=label)))

    found = rerun(base, "Without", label, without)
    is_few = sizes.between(1, FEWEST_PUBLISHED - 1).any()
    reference, comparison = (
        None if is_few else int(sizes[group]) for group in (cohort.reference, cohort.comparison)
    )
    if found.skipped:
        return LeftOut(found, None, reference, comparison, ())
    moved = _moved(base, without(), FALSE_ALARMS / (2 * tried))
    return LeftOut(found, without().measures.odm, reference, comparison, moved)


def _fitted_alike(base: Specification, rest: Specification) -> Specification:
    """With the reported estimator wherever it can be had, as a switch moves MDM by itself."""
    alike = replace(rest, estimator=cast(Estimator, base.measures.estimator.name))
    try:
        _ = alike.measures
    except InputError:
        return rest
    return alike


def _moved(base: Specification, rest: Specification, level: float) -> tuple[str, ...]:
    """The measures that move by more than a standard error, and more than chance allows.

    Two estimates are as correlated as their samples are common to both, less those samples that
    the coefficients use up.
    """
    data, moved = base.data, []
    is_whole = base.measures.estimator.name == "whole"
    is_alike = rest.measures.estimator.name == base.measures.estimator.name
    for name, coefficients in ("odm", 1), ("mdm", len(data.taxa) * is_whole):
        before, after = (getattr(each.measures, name) for each in (base, rest))
        used = np.array([1, coefficients + data.covariates.shape[1]])
        first, second, common = (
            np.maximum(np.bincount(groups, minlength=2) - used, 1)
            for groups in (
                data.in_comparison,
                rest.data.in_comparison,
                data.in_comparison[base.ids.isin(rest.ids)],
            )
        )
        likeness = np.min(common / np.sqrt(first * second))
        variance = (after.se - before.se) ** 2 + 2 * (1 - likeness) * before.se * after.se
        by_chance = stdtrit(second.min(), 1 - level / 2) * np.sqrt(variance)
        if abs(after.estimate - before.estimate) > max(by_chance, before.se):
            moved.append(name)
    return tuple(name for name in moved if is_alike or name == "odm")


def _adjusted(base: Specification, batch: pd.Series, shared: int) -> Specification:
    if not shared:
        raise InputError("No batch holds both groups.")
    if batch.nunique() > min(_MOST_ADJUSTED_FOR, len(batch) / 3):
        raise InputError(f"{batch.nunique():,} batches are too many for the models.")
    cohort, name = base.cohort, str(batch.name)
    people = replace(cohort.analysed, covariates=cohort.analysed.covariates.assign(**{name: batch}))
    adjusted_for = tuple(dict.fromkeys((*cohort.adjusted_for, name)))
    return replace(base, cohort=replace(cohort, analysed=people, adjusted_for=adjusted_for))


def _variation(cohort: Cohort, batch: pd.Series, seed: int) -> Variation:
    """Batch beyond group is what the batches explain within each group, so it always exists."""
    group = (cohort.analysed.group == cohort.comparison).to_numpy()
    rows = ordinated_rows(batch.index, group, seed)
    products = gower(bray_curtis(cohort.community.shares()[rows]))
    batches, groups = pd.factorize(batch.iloc[rows])[0], group[rows].astype(np.intp)
    cells = pd.factorize(2 * batches + groups)[0]
    by_batch, by_group, by_both = (
        explained_share(products, each) for each in (batches, groups, cells)
    )
    return Variation(
        batch=by_batch,
        group=by_group,
        batch_within_groups=round(by_both - by_group, 12) + 0.0,
        by_chance=float((1 - by_group) * (cells.max() - 1) / (len(rows) - 2)),
        group_within_batches=round(by_both - by_batch, 12) + 0.0,
        samples=len(rows),
    )
