"""A study of entries, as a study of plain comparisons that have all been checked."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from smhd_core.adapter import Adapter
from smhd_core.cohort import check_cohort
from smhd_core.cohort.candidates import find_candidates
from smhd_core.datasets.registry import open_dataset
from smhd_core.entries.members import members_of, no_member, with_first_subgroups
from smhd_core.entries.replication import with_discovered_taxa
from smhd_core.errors import InputError, Insufficient, concerning
from smhd_core.progress import track
from smhd_core.study.families import LeftOut
from smhd_core.study.loading import validate
from smhd_core.study.schema import Comparison, Study, refuse_published
from smhd_core.table import Samples

Sources = Callable[[str], tuple[Adapter, Samples]]


def sources_of(study: Study) -> Sources:
    """Gives a dataset's adapter and samples by its name, and reads each once."""

    @cache
    def source(dataset: str) -> tuple[Adapter, Samples]:
        adapter = open_dataset(study, dataset)
        return adapter, adapter.samples()

    return source


def expand_study(study: Study, source: Sources | None = None) -> Study:
    """The same study with every comparison written out. Expanding it again changes nothing."""
    source = source or sources_of(study)
    comparisons, left_out = [], list(study.left_out)
    for entry in study.comparisons:
        with concerning(f"Comparison {entry.name!r}"):
            members, rare = _checked_members(entry, *source(entry.dataset))
        comparisons += members
        left_out += rare
    plain = _revised(study, _sized(comparisons), left_out)
    return _revised(plain, with_discovered_taxa(plain), left_out)


def written_out(study: Study, name: str) -> Comparison:
    """One plain comparison: an entry, or one of those that an entry stands for."""
    is_ready = any(each.name == name and each.is_written_out for each in study.comparisons)
    return (study if is_ready else expand_study(study)).comparison(name)


def leave_out(study: Study, failures: Mapping[str, Insufficient]) -> Study:
    """An expanded study without the members that failed. They still count in the correction."""
    kept = [each for each in study.comparisons if each.name not in failures]
    lost = [_left_out(study.comparison(name), error) for name, error in failures.items()]
    for family in {each.family for each in lost} - {e.family.name for e in kept if e.family}:
        reasons = [each for each in lost if each.family == family]
        raise InputError(f"Comparison {family!r}: {no_member(reasons)}")
    return _revised(study, kept, [*study.left_out, *lost])


def _checked_members(
    entry: Comparison, adapter: Adapter, samples: Samples
) -> tuple[list[Comparison], list[LeftOut]]:
    members, left_out = members_of(entry, adapter, samples)
    if members == [entry]:
        _check(entry, adapter, samples)
        return members, left_out
    sound = []
    for member in track(members, "Checking", len(members)):
        try:
            _check(member, adapter, samples)
            sound.append(member)
        except Insufficient as error:
            left_out.append(_left_out(member, error))
    if not sound:
        raise no_member(left_out)
    return list(with_first_subgroups(sound)) if entry.by else sound, left_out


def _check(comparison: Comparison, adapter: Adapter, samples: Samples) -> None:
    if comparison.inference == "published":
        event = find_candidates(samples, comparison, adapter.presets, ()).outcome.kind.event
        refuse_published(comparison.beyond_the_paper_with(event))
    check_cohort(adapter, samples, comparison)


def _left_out(member: Comparison, error: Insufficient) -> LeftOut:
    family = member.family.name if member.family else member.name
    return LeftOut(family=family, what=member.name, reason=f"{error.cause} {error.advice}".strip())


def _sized(comparisons: list[Comparison]) -> Iterable[Comparison]:
    sizes = Counter(each.family.name for each in comparisons if each.family)
    for each in comparisons:
        family = each.family and each.family.model_copy(
            update={"size": each.family.size or sizes[each.family.name]}
        )
        yield each.model_copy(update={"family": family})


def _revised(study: Study, comparisons: Iterable[Comparison], left_out: list[LeftOut]) -> Study:
    settings = {**dict(study), "comparisons": list(comparisons), "left_out": left_out}
    return validate(Study, settings, folder=study.folder)
