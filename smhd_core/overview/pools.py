"""What a second cohort adds: replication of the first one's taxa, and pooled estimates."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.content.blocks import (
    Block,
    Bullets,
    Cell,
    DataTable,
    Paragraph,
    Picture,
    Rows,
    in_context,
    table,
)
from smhd_core.content.cells import (
    count_cell,
    estimate_cell,
    fixed_cell,
    label_cell,
    number_cell,
    p_cell,
)
from smhd_core.content.numbers import gap, number, p_value, percent
from smhd_core.content.wording import contrast, features, series, taxon_label
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.result import Estimate
from smhd_core.overview.consensus import features_of, shared_subjects
from smhd_core.overview.tables import shared_context
from smhd_core.sections.decomposition.prose import through
from smhd_core.sections.decomposition.tables import measure_names
from smhd_core.synthesis.alignment import align
from smhd_core.synthesis.meta_analysis import Pooled
from smhd_core.synthesis.pooling import Pool

_SPREAD = ["p", "Q", "p of Q", "I², %", "τ²"]
_FEW_COHORTS = 4


def replications(analyses: Sequence[Analysis]) -> tuple[str, ...]:
    """For each comparison that took another's taxa, what became of that one's mediators."""
    by_name = {each.settings.name: each for each in analyses}
    return tuple(
        _replication(by_name[lender], each)
        for each in analyses
        if (lender := each.settings.taxa.from_) in by_name
    )


def _replication(first: Analysis, second: Analysis) -> str:
    """The verdict, then its grounds."""
    old, new, many = first.settings.name, second.settings.name, features(first.cohort).many
    ours = [parts for parts in align([first, second]) if old in parts]
    retested = sum(new in parts for parts in ours)
    taken = (
        f"{new} modelled its whole microbiome, and tested {retested:,} of the {len(ours):,} parts "
        f"that {old} did."
        if second.cohort.taxa.is_whole
        else f"{new} took its {many} from {old}, and tested {retested:,} of those {len(ours):,}."
    )
    if shared_subjects(first, second):
        both = f"{_named(first)} and {_named(second)}"
        return f"{both} share subjects, so this is no replication. {taken}"
    called = [parts for parts in ours if parts[old].mediator]
    tested = [parts for parts in called if new in parts]
    again = [p for p in tested if p[new].mediator and p[old].mdm.estimate * p[new].mdm.estimate > 0]
    mediators = (
        f"Of the mediators that {old} called ({len(called):,}), it tested {len(tested):,} and "
        f"called {len(again):,} again with the same sign."
        if called
        else f"{old} called no mediator, so there is none to replicate."
    )
    return f"{_verdict(first, second)} {taken} {mediators}"


def _verdict(first: Analysis, second: Analysis) -> str:
    old, new = first.corrected, second.corrected
    part = f"part through {through(second)}"
    if not old.odm.excludes_zero:
        gaps = f"{_named(first)} shows no clear gap for {_named(second)} to replicate."
    else:
        gaps = f"The gap in {_named(first)} {_found_again(old.odm, new.odm)} in {_named(second)}."
    if old.mdm.excludes_zero:
        return f"{gaps} The first one's {part} {_found_again(old.mdm, new.mdm)} in the second."
    if new.mdm.excludes_zero:
        return f"{gaps} A {part} is clear only in the second, so it awaits replication."
    return f"{gaps} Neither shows a clear {part}."


def _found_again(old: Estimate, new: Estimate) -> str:
    if not new.excludes_zero:
        return "cannot be told from zero"
    return "is replicated" if old.estimate * new.estimate > 0 else "is reversed"


def _named(analysis: Analysis) -> str:
    return f"{analysis.settings.name} ({contrast(analysis.cohort)})"


def pool_section(pool: Pool, figure: Picture) -> list[Block]:
    return [
        Paragraph(pooled_result(pool), is_finding=True),
        figure,
        in_context(pooled_table(pool, figure.name), shared_context(pool.members)),
        Bullets(pool_cautions(pool), warning="Read with care"),
    ]


def pooled_result(pool: Pool) -> str:
    """What the cohorts each show comes first: few of them give a mean with a very wide interval."""
    members, spread = pool.members, pool.mdm.heterogeneity
    outcome, route = members[0].cohort.outcome, through(members[0])
    contrasts = series(dict.fromkeys(contrast(each.cohort) for each in members))
    agreement = (
        "The cohorts differ in that part by more than chance"
        if spread.p <= 0.05
        else "The cohorts are not shown to differ in that part"
    )
    gaps = _pooled(pool.odm, [each.corrected.odm for each in members], outcome)
    parts = _pooled(pool.mdm, [each.corrected.mdm for each in members], outcome)
    return (
        f"The gap in {outcome.quantity} ({contrasts}) {gaps} The part that runs through {route} "
        f"{parts} {agreement} (I² = {percent(spread.i2)}; Q = {number(spread.q)}, "
        f"{p_value(spread.p)})."
    )


def _pooled(pooled: Pooled, own: Sequence[Estimate], outcome: Outcome) -> str:
    cohorts, mean = len(own), gap(pooled.mean, outcome)
    clear = [each.estimate > 0 for each in own if each.excludes_zero]
    if len(clear) < cohorts or len(set(clear)) > 1:
        unclear = ", which cannot be told from zero" if not pooled.mean.excludes_zero else ""
        return f"is {mean}, pooled over {cohorts:,} cohorts{unclear}."
    every = "both" if cohorts == 2 else f"all {cohorts:,}"
    if pooled.mean.excludes_zero:
        return f"is clear in {every} cohorts, and is {mean} when they are pooled."
    return (
        f"is clear in {every} cohorts, in the same direction, and averages "
        f"{gap(pooled.common, outcome)} in them. They are too few to say as much of cohorts at "
        f"large, for which the pooled mean is {mean}."
    )


def pool_cautions(pool: Pool) -> tuple[str, ...]:
    cohorts, (_, many) = [each.cohort for each in pool.members], features_of(pool.members)
    groups = {(each.reference.casefold(), each.comparison.casefold()) for each in cohorts}
    covariates = {frozenset(map(str.casefold, each.adjusted_for)) for each in cohorts}
    differ = bool(pool.tested_once) or any(len(each.parts) < len(cohorts) for each in pool.taxa)
    cautions = {
        "Each cohort's own cautions apply, and pooling removes no bias that they share.": True,
        "So few cohorts say little about how much cohorts vary, so the interval is wide, "
        "perhaps wider than each cohort's own, and I² is rough.": len(cohorts) <= _FEW_COHORTS,
        "The cohorts' groups have different labels. The mean is of use only if they stand for the "
        "same contrast.": len(groups) > 1,
        "The cohorts adjust for different covariates.": len(covariates) > 1,
        f"The cohorts model different {many}, so their MDMs do not cover the same part of the "
        "microbiome.": differ and not all(each.taxa.is_whole for each in cohorts),
    }
    return tuple(words for words, applies in cautions.items() if applies)


def pooled_table(pool: Pool, name: str) -> DataTable:
    outcome = pool.members[0].cohort.outcome
    rows: Rows = [
        [label, estimate_cell(each.common, outcome.factor), *_pooled_cells(each, outcome.factor)]
        for label, each in zip(
            measure_names(*pool.members).values(), (pool.odm, pool.mdm, pool.rdm), strict=True
        )
    ]
    return table(
        name,
        f"{outcome.difference}, pooled over {series(a.settings.name for a in pool.members)}.",
        ["Measure", "These cohorts alone", "Pooled (95% CI)", *_SPREAD],
        rows,
        "“These cohorts alone” is the fixed-effect mean. Its interval ignores how cohorts vary, so "
        "it says nothing of any other. "
        "Each measure has its own weights, so the pooled parts need not add up to the pooled gap. "
        "Q tests whether the cohorts agree. τ² is the variance between them, and I² its share of "
        "all variance.",
    )


def pooled_taxa_table(pool: Pool, name: str) -> DataTable | None:
    (one, many), outcome = features_of(pool.members), pool.members[0].cohort.outcome
    cohorts = {each.settings.name: each.cohort for each in pool.members}
    rows: Rows = [
        [
            label_cell(taxon_label(each.taxon, cohorts[next(iter(each.parts))])),
            count_cell(len(each.parts)),
            *_pooled_cells(each.mdm, outcome.factor),
        ]
        for each in pool.taxa
    ]
    once = (
        f" Tested in one cohort only: {series(pool.tested_once, 30)}." if pool.tested_once else ""
    )
    pooled = table(
        f"{name}-{many}",
        f"Each {one}'s part of MDM in {outcome.label}, pooled over the cohorts that tested it.",
        [one.capitalize(), "Cohorts", "Pooled (95% CI)", *_SPREAD],
        rows,
        f"These are not corrected for the number of {many}, and call no mediator: a part can "
        f"differ from zero because another {one} bloomed.{once}",
    )
    return in_context(pooled, shared_context(pool.members)) if rows else None


def _pooled_cells(pooled: Pooled, factor: float) -> list[Cell]:
    spread = pooled.heterogeneity
    return [
        estimate_cell(pooled.mean, factor),
        p_cell(pooled.p),
        number_cell(spread.q, 2),
        p_cell(spread.p),
        fixed_cell(100 * spread.i2, 0),
        number_cell(spread.tau2 * factor**2, 2),
    ]
