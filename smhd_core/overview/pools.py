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
from smhd_core.content.wording import features, gap, number, p_value, percent, series, taxon_label
from smhd_core.overview.consensus import features_of, findings, shared_subjects
from smhd_core.sections.decomposition.tables import MEASURES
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
    old, new, (_, many) = first.settings.name, second.settings.name, features(first.cohort)
    ours = [found.parts for found in findings([first, second]) if old in found.parts]
    opening = (
        f"{new} took its {many} from {old}, and tested {sum(new in parts for parts in ours):,} of "
        f"those {len(ours):,}."
    )
    if shared_subjects(first, second):
        return f"{opening} The two share subjects, so this is no replication."
    opening += _total(first, second)
    called = [parts for parts in ours if parts[old].mediator]
    if not called:
        return f"{opening} {old} called no mediator, so there is none to replicate."
    tested = [parts for parts in called if new in parts]
    again = [p for p in tested if p[new].mediator and p[old].mdm.estimate * p[new].mdm.estimate > 0]
    return (
        f"{opening} Of the mediators that {old} called ({len(called):,}), it tested "
        f"{len(tested):,} and called {len(again):,} again with the same sign."
    )


def _total(first: Analysis, second: Analysis) -> str:
    """Whether a clear MDM was found again."""
    old, new = first.corrected.mdm, second.corrected.mdm
    if not old.excludes_zero:
        return ""
    again = "has the same sign" if old.estimate * new.estimate > 0 else "has the opposite sign"
    return (
        f" The part that runs through the microbiome, clear in {first.settings.name}, "
        f"{again if new.excludes_zero else 'is inconclusive'} in {second.settings.name}."
    )


def pool_section(pool: Pool, figure: Picture) -> list[Block]:
    return [
        Paragraph(pooled_result(pool), is_finding=True),
        figure,
        pooled_table(pool, figure.name),
        Bullets(pool_cautions(pool), warning="Read with care"),
    ]


def pooled_result(pool: Pool) -> str:
    outcome, spread = pool.members[0].cohort.outcome, pool.mdm.heterogeneity
    unclear = "" if pool.odm.mean.excludes_zero else ", which cannot be told from zero"
    part = "" if pool.mdm.mean.excludes_zero else "inconclusive: "
    agreement = (
        "The cohorts differ in that part by more than chance"
        if spread.p <= 0.05
        else "The cohorts are not shown to differ in that part"
    )
    return (
        f"Pooled over {len(pool.members):,} cohorts, the gap in {outcome.quantity}, comparison "
        f"group less reference group, is {gap(pool.odm.mean, outcome)}{unclear}. The part that "
        f"runs through the microbiome is {part}{gap(pool.mdm.mean, outcome)}. "
        f"{agreement} (I² = {percent(spread.i2)}; Q = {number(spread.q)}, {p_value(spread.p)})."
    )


def pool_cautions(pool: Pool) -> tuple[str, ...]:
    cohorts, (_, many) = [each.cohort for each in pool.members], features_of(pool.members)
    groups = {(each.reference.casefold(), each.comparison.casefold()) for each in cohorts}
    covariates = {frozenset(map(str.casefold, each.adjusted_for)) for each in cohorts}
    cautions = {
        "Each cohort's own cautions apply, and pooling removes no bias that they share.": True,
        "So few cohorts say little about how much cohorts vary, so the interval is wide, "
        "perhaps wider than each cohort's own, and I² is rough.": len(cohorts) <= _FEW_COHORTS,
        "The cohorts' groups have different labels. The mean is of use only if they stand for the "
        "same contrast.": len(groups) > 1,
        "The cohorts adjust for different covariates.": len(covariates) > 1,
        f"The cohorts model different {many}, so their MDMs do not cover the same part of the "
        "microbiome.": any(len(each.parts) < len(cohorts) for each in pool.taxa)
        or bool(pool.tested_once),
    }
    return tuple(words for words, applies in cautions.items() if applies)


def pooled_table(pool: Pool, name: str) -> DataTable:
    outcome = pool.members[0].cohort.outcome
    rows: Rows = [
        [label, estimate_cell(each.common, outcome.factor), *_pooled_cells(each, outcome.factor)]
        for label, each in zip(MEASURES.values(), (pool.odm, pool.mdm, pool.rdm), strict=True)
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
    once = f" Tested in one cohort only: {series(pool.tested_once, 30)}." * bool(pool.tested_once)
    pooled = table(
        f"{name}-{many}",
        f"Each {one}'s part of MDM in {outcome.label}, pooled over the cohorts that tested it.",
        [one.capitalize(), "Cohorts", "Pooled (95% CI)", *_SPREAD],
        rows,
        f"These are not corrected for the number of {many}, and call no mediator: a part can "
        f"differ from zero because another {one} bloomed.{once}",
    )
    return pooled if rows else None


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
