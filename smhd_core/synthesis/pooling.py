"""Comparisons that name one `pool`, combined overall and by taxon."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from smhd_core.analysis import Analysis
from smhd_core.errors import InputError, concerning, listing
from smhd_core.mediation.result import TaxonPart, plain
from smhd_core.synthesis.alignment import align
from smhd_core.synthesis.meta_analysis import Pooled, pool
from smhd_core.synthesis.people import People


@dataclass(frozen=True, eq=False)
class PooledTaxon:
    parts: dict[str, TaxonPart]  # by comparison
    mdm: Pooled

    @property
    def taxon(self) -> str:
        return next(iter(self.parts.values())).taxon


@dataclass(frozen=True, eq=False)
class Pool:
    name: str
    members: tuple[Analysis, ...]
    odm: Pooled
    mdm: Pooled
    rdm: Pooled
    taxa: tuple[PooledTaxon, ...]  # those tested in two cohorts or more, strongest first
    tested_once: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "comparisons": [member.settings.name for member in self.members],
            **{name: _flat(getattr(self, name)) for name in ("odm", "mdm", "rdm")},
            "taxa": [
                {"taxon": each.taxon, "comparisons": list(each.parts), **_flat(each.mdm)}
                for each in self.taxa
            ],
            "tested_once": list(self.tested_once),
        }


def pool_analyses(analyses: Iterable[Analysis]) -> dict[str, Pool]:
    """Every pool, by name. An InputError says why cohorts cannot be pooled."""
    members: dict[str, list[Analysis]] = {}
    for analysis in analyses:
        if analysis.settings.pool is not None:
            members.setdefault(analysis.settings.pool, []).append(analysis)
    return {name: _pool(name, cohorts) for name, cohorts in members.items()}


def pooled_results(analyses: Iterable[Analysis]) -> dict[str, Any]:
    return {name: each.to_dict() for name, each in pool_analyses(analyses).items()}


def _pool(name: str, members: Sequence[Analysis]) -> Pool:
    with concerning(f"Pool {name!r}"):
        _refuse_unlike(members)
        _refuse_shared_subjects(members)
    results = [member.decomposition.calibrated for member in members]
    odm, mdm, rdm = (pool([getattr(r, key) for r in results]) for key in ("odm", "mdm", "rdm"))
    aligned = align(members)
    taxa = [
        PooledTaxon(parts, pool([part.mdm for part in parts.values()]))
        for parts in aligned
        if len(parts) > 1
    ]
    taxa.sort(key=lambda each: (each.mdm.p, each.taxon))
    once = [part.taxon for parts in aligned if len(parts) == 1 for part in parts.values()]
    return Pool(name, tuple(members), odm, mdm, rdm, tuple(taxa), tuple(sorted(once)))


def _refuse_unlike(members: Sequence[Analysis]) -> None:
    first, *others = members
    if not others:
        raise InputError(
            f"It holds only {first.settings.name!r}, and pooling needs two cohorts. Give another "
            "comparison the same `pool`, or leave the setting out."
        )
    for other in others:
        for (what, fix), ours in _traits(first).items():
            theirs = _traits(other)[what, fix]
            if ours.casefold() != theirs.casefold():
                raise InputError(
                    f"The {what} is {ours!r} in {first.settings.name!r} but {theirs!r} in "
                    f"{other.settings.name!r}. {fix}"
                )
    if (
        len(sites := {each.cohort.table.samples.body_site.casefold() for each in members} - {""})
        > 1
    ):
        raise InputError(
            f"Its cohorts' body sites are {listing(sorted(sites))}.", "Pool each apart."
        )
    for one, other in combinations(members, 2):
        a, b = (
            (each.cohort.reference.casefold(), each.cohort.comparison.casefold())
            for each in (one, other)
        )
        if a[0] == b[1] or a[1] == b[0]:
            raise InputError(
                f"A group is the reference in one of {one.settings.name!r} and "
                f"{other.settings.name!r} and the comparison in the other. Give both one direction."
            )


def _traits(analysis: Analysis) -> dict[tuple[str, str], str]:
    """What pooled cohorts must have in common, each with the way to mend a difference."""
    outcome, same_scale = analysis.cohort.outcome, "Give it one `transform` in both datasets."
    return {
        (
            "outcome",
            "If they are one outcome, give its columns one name and its events one form.",
        ): (outcome.event or analysis.settings.outcome),
        ("outcome's transform", same_scale): _transform(analysis, analysis.settings.outcome),
        ("unit", "Convert one, or if they are the same, set `unit` on both."): (
            outcome.unit or "not given"
        ),
        ("contrast", "Pool gradients apart, and give them one `exposure` and `per`."): (
            f"{analysis.cohort.per:g} of {analysis.settings.exposure}"
            if analysis.cohort.per
            else "two groups"
        ),
        ("exposure's transform", same_scale): _transform(analysis, analysis.settings.exposure),
        ("list of upstream blocks", "MDM is net of them, so give both the same."): (
            ", ".join(sorted(analysis.settings.upstream)) or "empty"
        ),
        ("table's content", "Pool taxa and pathways apart."): analysis.cohort.table.kind,
        ("mediator", "Choose `taxa` in both, or in neither."): (
            "the whole microbiome" if analysis.cohort.taxa.is_whole else "a chosen set"
        ),
        ("outcome's visit", "Pool follow-ups apart."): "later" if outcome.later else "the same",
    }


def _transform(analysis: Analysis, column: str | None) -> str:
    return analysis.cohort.transform(column) or "none"


def _refuse_shared_subjects(members: Sequence[Analysis]) -> None:
    people = {each.settings.name: People(each.settings.dataset, each.cohort) for each in members}
    for first, second in combinations(people, 2):
        ours, theirs = people[first], people[second]
        if shared := ours.shared_with(theirs) or ours.twice_listed(theirs):
            raise InputError(
                f"{first!r} and {second!r} share {shared:,} of their subjects, so pooling would "
                "count those people twice. Pool only cohorts of different people."
            )


def _flat(pooled: Pooled) -> dict[str, Any]:
    fields = plain(pooled)
    return {**fields.pop("mean"), **fields}
