"""From eligible samples to a cohort: match, aggregate, filter. No source is read again."""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from smhd_core.cohort import cautions
from smhd_core.cohort.adjustment import adjust
from smhd_core.cohort.aggregation import aggregate, choose_rank, without_unseen
from smhd_core.cohort.balance import balance, smd
from smhd_core.cohort.batches import on_batches
from smhd_core.cohort.groups import Groups, find_level
from smhd_core.cohort.matching import match_subjects, refuse_few_pairs
from smhd_core.cohort.outcome import refuse_constant
from smhd_core.cohort.overlap import overlap_of
from smhd_core.cohort.participants import Participants
from smhd_core.cohort.remarks import Remarks
from smhd_core.cohort.result import (
    Balance,
    Cohort,
    Enrolment,
    Matching,
    Overlap,
    Plan,
    TaxonSelection,
)
from smhd_core.cohort.taxa import filter_taxa
from smhd_core.columns.cells import width
from smhd_core.study.cohort import Match, Taxa
from smhd_core.table import Table


def rebuild(cohort: Cohort, **changes: Any) -> Cohort:
    """Repeat the steps from matching onwards with other choices, without reading the source.

    Parameters
    ----------
    cohort : Cohort
    **changes
        Fields of its `Plan`: `match`, `adjust`, `taxa`, `salt` or `without_batch`. Another `salt`
        breaks ties in another order. ``match=None, adjust=None`` matches nobody, and adjusts for
        what was matched on.

    Returns
    -------
    Cohort
    """
    return assemble(cohort.enrolment, replace(cohort.plan, **changes))


def assemble(enrolment: Enrolment, plan: Plan, call: Callable[..., Any] = operator.call) -> Cohort:
    """`call` makes the call that matches. `remember` will do, though never on a worker."""
    groups = Groups(enrolment.reference, enrolment.comparison, enrolment.middle)
    eligible, flow, remarks = enrolment.people, enrolment.flow, enrolment.remarks
    if plan.without_batch is not None and eligible.batch is not None:
        eligible = eligible.only(eligible.batch != find_level(plan.without_batch, eligible.batch))
        flow += (groups.count(f"Not in {plan.without_batch}", eligible.group),)
        groups.refuse_empty(flow)

    matched, score = eligible, None
    match = completed_match(plan.match, eligible.covariates, enrolment.screened)
    if match is not None:
        matched, score, on_matching = call(match_participants, eligible, groups, match, plan.salt)
        flow += (groups.count("Matched", matched.group),)
        remarks += on_matching
    elif plan.match is not None:
        remarks += Remarks.caution(
            "nothing to match on", "No covariate was left to match on, so nobody was matched."
        )

    community, taxa, on_taxa = select_taxa(enrolment.table, matched, groups, plan.taxa)
    refuse_constant(matched.outcome, enrolment.outcome)
    analysed, adjusted_for, on_adjustment = adjust(enrolment, plan, matched)
    if match and matched.pair is not None:
        columns = sum(width(analysed.covariates[name]) for name in adjusted_for)
        refuse_few_pairs(matched.pair.nunique(), eligible.subjects().group, match, columns)
    terms = {each.name: each.term for each in enrolment.readings}
    labels = {name: terms.get(name, name) for name in adjusted_for}
    overlap, on_overlap = overlap_of(analysed, groups, {} if groups.middle else labels)
    subjects = eligible.subjects()
    balances, matching, on_balance = _assess(subjects, analysed, groups, match, score, overlap)
    remarks += on_balance + on_adjustment + on_overlap + on_taxa
    remarks += on_batches(analysed.group, analysed.batch, groups)
    return Cohort(
        reference=groups.reference,
        comparison=groups.comparison,
        flow=flow,
        eligible=eligible,
        analysed=analysed,
        adjusted_for=adjusted_for,
        balance=balances,
        matching=matching,
        screening=enrolment.screening,
        table=_rows(enrolment.table, eligible),
        community=community,
        taxa=taxa,
        notes=remarks.notes,
        cautions=remarks.cautions,
        outcome=enrolment.outcome,
        enrolment=enrolment,
        plan=plan,
        overlap=overlap,
    )


def completed_match(
    match: Match | None, known: pd.DataFrame, screened: tuple[str, ...]
) -> Match | None:
    """With the screened covariates and without those left out; None if nothing is left."""
    if match is None:
        return None
    covariates = tuple(name for name in dict.fromkeys(match.covariates + screened) if name in known)
    exact = tuple(name for name in dict.fromkeys(match.exact) if name in known)
    if not covariates + exact:
        return None
    return Match(covariates=covariates, exact=exact, caliper=match.caliper)


def match_participants(
    people: Participants, groups: Groups, match: Match, salt: str = ""
) -> tuple[Participants, pd.Series, Remarks]:
    """All samples of the subjects who found a partner, and every sample's propensity score."""
    subjects = people.subjects()
    in_comparison = groups.in_comparison(subjects.group)
    pair, score, remarks = match_subjects(subjects.covariates, in_comparison, match, salt)
    first = people.first_visits()
    pair, score = (each.reindex(first).set_axis(people.subject.index) for each in (pair, score))
    return replace(people.only(pair.notna()), pair=pair.dropna().astype(int)), score, remarks


def select_taxa(
    table: Table, people: Participants, groups: Groups, settings: Taxa
) -> tuple[Table, TaxonSelection, Remarks]:
    """The community at one rank, and the taxa that are modelled one by one. Everyone stays."""
    table = _rows(table, people)
    rank = choose_rank(table, settings.rank)
    community = aggregate(table, rank)
    modelled = people.design(groups.comparison).modelled
    shares, absent, remarks = filter_taxa(community, modelled, settings)
    if settings.rank not in (None, "feature") and not rank:
        remarks += Remarks.caution(
            "no lineages",
            f"The table has no lineages, so it was used as it is, not summed to {settings.rank}.",
        )
    taxonomy = community.taxonomy.loc[shares.columns]
    community = without_unseen(community)
    kept = shares.sum(axis="columns")
    selection = TaxonSelection(
        shares=shares,
        taxonomy=taxonomy,
        rank=rank,
        available=len(community.taxonomy),
        kept_reference=people.mean(kept, people.group == groups.reference),
        kept_comparison=people.mean(kept, people.group == groups.comparison),
        absent=absent,
        is_whole=settings.is_whole,
    )
    return community, selection, remarks


def _assess(
    subjects: Participants,
    analysed: Participants,
    groups: Groups,
    match: Match | None,
    score: pd.Series | None,
    overlap: Overlap | None,
) -> tuple[tuple[Balance, ...], Matching | None, Remarks]:
    """The balance of the eligible subjects, and of those in pairs, or else as they are weighted."""
    in_comparison = groups.in_comparison(subjects.group)
    if subjects.exposure is not None:  # the participants' table shows each third's covariates
        return (), None, Remarks()
    if match is None or score is None:
        weights = None
        if overlap is not None:
            weights = overlap.weights.groupby(analysed.subject).sum()[subjects.subject].to_numpy()
        survey = subjects.weights.to_numpy()
        return balance(subjects.covariates, in_comparison, weights, survey), None, Remarks()
    is_paired = subjects.subject.isin(analysed.subject).to_numpy()
    scores = score[subjects.group.index].to_numpy()
    matching = Matching(
        pairs=int(is_paired.sum()) // 2,
        smd_before=abs(smd(scores, in_comparison, None)),
        smd_after=abs(smd(scores, in_comparison, is_paired)),
        covariates=match.covariates,
        exact=match.exact,
        propensity=score,
    )
    rows = balance(subjects.covariates, in_comparison, is_paired)
    remarks = cautions.on_balance(matching, rows) + cautions.on_unmatched(subjects, matching.pairs)
    return rows, matching, remarks


def _rows(table: Table, people: Participants) -> Table:
    ids = people.group.index
    return table if table.samples.sheet.index.equals(ids) else table.only(ids)
