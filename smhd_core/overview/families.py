"""A family of comparisons on the first page, in words that follow the corrected result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import load_section
from smhd_core.content.blocks import (
    Block,
    Bullets,
    Cell,
    DataTable,
    Paragraph,
    Picture,
    folded,
    in_context,
)
from smhd_core.content.wording import (
    capitalised,
    exposure_label,
    group_labels,
    group_phrases,
    series,
    taxon_label,
)
from smhd_core.overview.consensus import features_of, titles
from smhd_core.overview.tables import shared_context, summary_table
from smhd_core.sections.cohort.characteristics import characteristics_table
from smhd_core.sections.cohort.prose import held_equal, later_outcome
from smhd_core.sections.decomposition import prose
from smhd_core.sections.robustness.prose import family_verdict
from smhd_core.study.families import LeftOut

_MOST_TOLD = 4  # members whose result is spelled out
_MOST_CAUTIONS = 6
_MOST_UNFOLDED = 20
_MOST_NAMED = 15

_PARTS = {
    "clear": "is clear",
    "little": "is at most a third of the gap",
    "inconclusive": "is inconclusive",
}
_OPPOSED, _NO_GAP = "works against the gap", "shows no clear gap"
_TRENDS = ("rises", "falls", "shows no clear trend")  # along an exposure
_IN_ORDER = [_OPPOSED, *_PARTS.values(), "is higher", "is lower", _NO_GAP, *_TRENDS]


def family_section(
    members: Sequence[Analysis],
    left_out: Sequence[LeftOut],
    figure: Picture,
    links: Mapping[str, str],
) -> list[Block]:
    title, shared = titles(members), shared_cautions(members)
    latin = (label.text for a in members for label in prose.mediator_labels(a) if label.italic)
    blocks = [
        Paragraph(conclusion(members), is_finding=True),
        *(Paragraph(_result(a), lead=title[a.settings.name]) for a in _told(members)),
        Paragraph(f"{mediators(members)} {reading(members)}", italic=tuple(latin)),
        Paragraph(checks) if (checks := family_verdict(members, title)) else None,
        Bullets(shared, warning="Read with care") if shared else None,
        figure,
        family_table(members, links, figure.name),
        folded(_participants(members, figure.name)),
        Bullets(not_analysed(left_out), warning="Not analysed") if left_out else None,
    ]
    return [block for block in blocks if block is not None]


def conclusion(members: Sequence[Analysis]) -> str:
    """The answer first, then the gaps, each with the groups that it holds for."""
    size, route = members[0].settings.family_size, prose.through(members[0])
    clear = sum(each.corrected.mdm.excludes_zero for each in members)
    alone = sum(each.decomposition.calibrated.mdm.excludes_zero for each in members) - clear
    by_outcome: dict[str, list[Analysis]] = {}
    for each in members:
        by_outcome.setdefault(each.cohort.outcome.average, []).append(each)
    answer = (
        f"The part of the gap that runs through {route} can be told from zero in "
        f"{_some(clear, members)}."
        if clear
        else f"No comparison shows a clear part of the gap that runs through {route}."
    )
    tried = " that were attempted" if size > len(members) else ""
    sentences = [
        answer,
        *map(_of_one_outcome, by_outcome.values()),
        f"All this allows for the {size:,} comparisons{tried}." if size > 1 else "",
        f"In {alone:,}{' more' if clear else ''}, the part's interval excludes zero only before "
        "that correction."
        if alone
        else "",
    ]
    return " ".join(filter(None, sentences))


def _of_one_outcome(members: Sequence[Analysis]) -> str:
    first, cohort = members[0], members[0].cohort
    outcome, (reference, comparison) = cohort.outcome.average, group_phrases(cohort)
    if len(members) == 1:
        link = "than in" if first.corrected.odm.excludes_zero else "against"
        where = (
            f"with {exposure_label(cohort)}"
            if cohort.per
            else f"in {comparison} {link} {reference}"
        )
        return f"{capitalised(outcome)} {_gap(first)} {where}, and that part {_part(first)}."
    groups = {each.settings.name: group_labels(each.cohort)[1] for each in members}
    references = {group_phrases(each.cohort)[0] for each in members}
    # Members that share a reference go by their other group.
    by_group = not cohort.per and len(references) == 1 and len(set(groups.values())) == len(members)
    name = groups if by_group else titles(members)

    def said(finding: Callable[[Analysis], str]) -> str:
        holders: dict[str, list[str]] = {}
        for each in sorted(members, key=lambda each: _IN_ORDER.index(finding(each))):
            holders.setdefault(finding(each), []).append(name[each.settings.name])
        clauses = [f"{found} in {_listed(names, by_group)}" for found, names in holders.items()]
        return "; it ".join(clauses)

    subject = f"Against {reference}, {outcome}" if by_group else capitalised(outcome)
    return f"{subject} {said(_gap)}. The part through {prose.through(first)} {said(_part)}."


def _listed(names: list[str], are_groups: bool) -> str:
    """A label must not stand for its people."""
    listed = series(names, _MOST_NAMED)
    return f"the {listed} group{'s' if len(names) > 1 else ''}" if are_groups else listed


def _part(member: Analysis) -> str:
    result = member.corrected
    if result.mdm.excludes_zero:
        return _OPPOSED if result.share and result.share.estimate < 0 else _PARTS["clear"]
    return _PARTS[prose.reading_of(result)]


def _gap(member: Analysis) -> str:
    odm = member.corrected.odm
    if member.cohort.per:
        return _TRENDS[odm.estimate < 0 if odm.excludes_zero else -1]
    return f"is {prose.direction(odm)}" if odm.excludes_zero else _NO_GAP


def mediators(members: Sequence[Analysis]) -> str:
    one, _ = features_of(members)
    title = titles(members)
    within = [title[each.settings.name] for each in members if prose.mediator_labels(each)]
    across = [
        f"{taxon_label(part.taxon, each.cohort).text} in {title[each.settings.name]}"
        + (", where it works against the gap" if prose.is_opposed(part, each) else "")
        for each in members
        for part in each.corrected.taxa
        if part.mediator
    ]
    if not within:
        return f"No {one} is called a mediator in any, at a false discovery rate of 5% in each."
    return (
        f"Mediators are called in {_some(len(within), members)} ({series(within, 3)}), at a false "
        "discovery rate of 5% within each comparison. Over all of them that rate may be higher. "
        f"Holding it to 5% over the whole family leaves {series(across) or 'no call'}."
    )


def reading(members: Sequence[Analysis]) -> str:
    """What the members hold equal, and what is easily misread in a family of this shape."""
    held = {held_equal(each) for each in members}
    design = f"Each is {min(held)}." if len(held) == 1 else "Their covariates differ."
    later = max(map(later_outcome, members))
    cohorts = [each.cohort for each in members]
    subgroups = {each.settings.family.subgroup for each in members if each.settings.family}
    traps = {
        "A result that is clear in one subgroup and not in another does not show that the "
        "subgroups differ.": len(subgroups) > 1,
        "Each level of the outcome is set against all the others, so a gain in one is a loss in "
        "the rest.": len({each.outcome.event for each in cohorts})
        > len({a.settings.outcome for a in members}),
        "Each pair is compared in one direction. MDM uses the comparison group's slopes, so the "
        "other direction would change more than its sign.": bool(
            {each.reference for each in cohorts} & {each.comparison for each in cohorts}
        ),
    }
    return " ".join(filter(None, [design, later, *(trap for trap in traps if traps[trap])]))


def family_table(members: Sequence[Analysis], links: Mapping[str, str], name: str) -> DataTable:
    summary = summary_table(members, links)
    calls = [
        {
            "within": sum(part.mediator for part in each.decomposition.calibrated.taxa),
            "corrected": sum(part.mediator for part in each.corrected.taxa),
        }
        for each in members
    ]
    title = list(titles(members).values())
    # The share is the last column, and would be empty throughout.
    end = (
        None
        if any(_part(a) != _PARTS["inconclusive"] and a.corrected.share for a in members)
        else -1
    )
    return replace(
        summary,
        name=name,
        columns=(*summary.columns[:end], "Mediators"),
        rows=tuple(
            (
                replace(first, text=text),
                *rest[:end],
                Cell("{within} / {corrected}".format(**n), {**n}),
            )
            for (first, *rest), text, n in zip(summary.rows, title, calls, strict=True)
        ),
        note=f"{summary.note} Mediators are those called within the comparison / after correction.",
        is_folded=len(members) > _MOST_UNFOLDED,
    )


def shared_cautions(members: Sequence[Analysis]) -> tuple[str, ...]:
    """Each kind of caution once, in the words of the first member that it applies to."""
    title = titles(members)
    kinds: dict[str, dict[str, str]] = {}
    for each in members:
        for caution in prose.cautions(each):
            kinds.setdefault(caution.kind, {}).setdefault(title[each.settings.name], caution)
    lines = []
    for cases in sorted(kinds.values(), key=len, reverse=True):
        first, words = next(iter(cases.items()))
        if len(set(cases.values())) > 1:
            lines.append(f"In {_some(len(cases), members)}, as in {first}: {words}")
        else:
            who = first if len(cases) == 1 else _some(len(cases), members)
            lines.append(f"In {who}: {words}")
    if len(lines) > _MOST_CAUTIONS:
        rest = len(lines) - _MOST_CAUTIONS + 1
        lines[-rest:] = [f"{rest:,} rarer kinds of caution are on the comparisons' own pages."]
    return tuple(lines)


def not_analysed(left_out: Sequence[LeftOut]) -> tuple[str, ...]:
    reasons: dict[str, list[str]] = {}
    for each in left_out:
        reasons.setdefault(each.reason, []).append(each.what)
    return tuple(f"{series(whats, len(whats))}: {why}" for why, whats in reasons.items())


def _participants(members: Sequence[Analysis], family: str) -> DataTable:
    whole = characteristics_table(*members, name=f"{family}-characteristics")
    return in_context(whole, shared_context(members))


def _result(member: Analysis) -> str:
    further = (load_section(name).summary(member) for name in member.sections)
    return " ".join([prose.gap_and_part(member), *filter(None, further)])


def _told(members: Sequence[Analysis]) -> Sequence[Analysis]:
    """All of a small family, and of a large one the clearest."""
    if len(members) <= _MOST_TOLD:
        return members
    clear = [each for each in members if each.corrected.mdm.excludes_zero]
    return sorted(clear, key=lambda each: each.corrected.tests.omd)[:_MOST_TOLD]


def _some(count: int, members: Sequence[Analysis]) -> str:
    if count == len(members):
        return {1: "this one", 2: "both"}.get(count, f"all {count:,}")
    return f"{count:,} of {len(members):,}" if count else "none"
