"""What several comparisons have in common: taxa, and subjects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from weakref import WeakKeyDictionary

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import count
from smhd_core.content.wording import (
    Label,
    contrast,
    exposure_label,
    features,
    taxon_label,
    weakness,
)
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.result import TaxonPart
from smhd_core.study.cohort import RANKS
from smhd_core.synthesis.alignment import align
from smhd_core.synthesis.people import People

_PEOPLE = WeakKeyDictionary[Analysis, People]()


@dataclass(frozen=True)
class Finding:
    """One taxon, in every comparison that tested it."""

    label: Label
    lineage: dict[str, str]  # the named ranks above it
    parts: dict[str, TaxonPart]  # by comparison; one that did not test it has no entry

    @property
    def called(self) -> tuple[str, ...]:
        return tuple(name for name, part in self.parts.items() if part.mediator)


def findings(analyses: Sequence[Analysis]) -> list[Finding]:
    """Every taxon that any comparison tested: those called most often, then the strongest."""
    cohorts = {analysis.settings.name: analysis.cohort for analysis in analyses}
    found = []
    for parts in align(analyses):
        first, part = next(iter(parts.items()))
        taxa = cohorts[first].taxa
        ranks = taxa.taxonomy.loc[part.taxon] if part.taxon in taxa.taxonomy.index else {}
        lineage = {rank: clade for rank, clade in ranks.items() if clade and rank != taxa.rank}
        found.append(Finding(taxon_label(part.taxon, cohorts[first]), lineage, parts))
    return sorted(found, key=lambda f: (-len(f.called), min(map(weakness, f.parts.values()))))


def families(analyses: Sequence[Analysis]) -> dict[str, list[Analysis]]:
    """The members of each family, by its name."""
    members: dict[str, list[Analysis]] = {}
    for analysis in analyses:
        if analysis.settings.family is not None:
            members.setdefault(analysis.settings.family.name, []).append(analysis)
    return members


def singles(analyses: Sequence[Analysis]) -> list[Analysis]:
    """The comparisons that belong to no family."""
    return [analysis for analysis in analyses if analysis.settings.family is None]


def views(analyses: Sequence[Analysis]) -> list[list[Analysis]]:
    """The comparisons of taxa, then those of pathways. One kind is never set against the other."""
    kinds = ([a for a in analyses if a.cohort.table.kind == kind] for kind in ("taxa", "pathways"))
    return [view for view in kinds if view]


def shared_subjects(first: Analysis, second: Analysis) -> int:
    """The number of people analysed in both."""
    return _people(first).shared_with(_people(second))


def dependent_pairs(analyses: Sequence[Analysis]) -> list[tuple[str, str, int]]:
    """The pairs of comparisons that cannot replicate each other, with the subjects they share."""
    people = {analysis.settings.name: _people(analysis) for analysis in analyses}
    pairs = [(a, b, people[a].shared_with(people[b])) for a, b in combinations(people, 2)]
    return [pair for pair in pairs if pair[2]]


def independence(analyses: Sequence[Analysis]) -> str:
    """A sentence on whether agreement between the comparisons is replication."""
    pairs, title = dependent_pairs(analyses), titles(analyses)
    if not pairs:
        return "No two comparisons were found to share a subject."
    first, second, shared = pairs[0]
    if len(pairs) == 1:
        which = f"{title[first]} and {title[second]} share {count(shared)} subjects"
    else:
        which = f"{len(pairs):,} pairs of these comparisons share subjects"
    return f"{which}, so their agreement is not replication."


def titles(analyses: Sequence[Analysis]) -> dict[str, str]:
    """What figures call each comparison: its groups, if they are short and tell it apart."""
    for with_event in (False, True):
        own = {each.settings.name: _title(each, with_event) for each in analyses}
        if len(set(own.values())) == len(own) and max(map(len, own.values())) <= 48:
            return own
    return {name: name for name in own}


def caveats(analyses: Sequence[Analysis]) -> str:
    """What limits every figure that sets comparisons side by side."""
    ranks = [rank for rank in RANKS if any(each.cohort.taxa.rank == rank for each in analyses)]
    apart = f" Taxa of different ranks ({', '.join(ranks)}) are never matched."
    return independence(analyses) + (apart if len(ranks) > 1 else "")


def outcomes(analyses: Sequence[Analysis]) -> dict[str, Outcome]:
    """Each comparison's outcome. Names that differ only in case are spelled as the first is."""
    spelled: dict[Outcome, Outcome] = {}
    own = {each.settings.name: each.cohort.outcome for each in analyses}
    return {
        name: spelled.setdefault(replace(o, term=o.term.casefold()), o) for name, o in own.items()
    }


def features_of(analyses: Sequence[Analysis]) -> tuple[str, str]:
    kinds = {features(analysis.cohort) for analysis in analyses}
    return kinds.pop() if len(kinds) == 1 else ("taxon or pathway", "taxa or pathways")


def _people(analysis: Analysis) -> People:
    """Made once, as every caption asks who is shared, and that takes each person's profile."""
    return _PEOPLE.setdefault(analysis, People(analysis.settings.dataset, analysis.cohort))


def _title(analysis: Analysis, with_event: bool) -> str:
    family, cohort = analysis.settings.family, analysis.cohort
    more = [family.subgroup, cohort.outcome.event if with_event else None] if family else []
    what = f"Along {exposure_label(cohort)}" if cohort.per else contrast(cohort)
    return ", ".join(filter(None, [what, *more]))
