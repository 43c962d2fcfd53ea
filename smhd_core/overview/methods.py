"""The Methods of a whole study, from the sentences of each comparison."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby

from smhd_core.analysis import Analysis
from smhd_core.analysis.section import Section, sections_of
from smhd_core.content.wording import column_label, exposure_label, group_phrases, series
from smhd_core.overview.consensus import families
from smhd_core.sections.cohort.methods import overlap_result
from smhd_core.sections.cohort.prose import among, group_size
from smhd_core.sections.decomposition.prose import depth

Sentence = Callable[[Analysis], str]

_MOST_MEMBERS = 4  # of a family, that are described one by one


def said_of(analyses: Sequence[Analysis], *sentences: Sentence) -> str:
    """Each distinct sentence once, naming its comparisons unless it holds for all.

    End a paragraph with them, or what follows would seem to be said of the last that was named.
    """
    return _merged(analyses, {a.settings.name: [each(a) for each in sentences] for a in analyses})


def section_methods(
    analyses: Sequence[Analysis], sections: Iterable[Section]
) -> list[tuple[str, str]]:
    """The heading and paragraph of each section that has any."""
    paragraphs = []
    for section in sections:
        own = {a.settings.name: section.methods(a) for a in analyses if section.applies(a)}
        if text := _merged(analyses, own):
            paragraphs.append((section.methods_title or section.title, text))
    return paragraphs


def references(analyses: Sequence[Analysis]) -> list[str]:
    """What the sections cite, and the sources of the data."""
    cited = {work for a in analyses for each in sections_of(a) for work in each.references(a)}
    return sorted(filter(None, cited | {a.cohort.table.samples.citation for a in analyses}))


def _merged(analyses: Sequence[Analysis], sentences: Mapping[str, Sequence[str]]) -> str:
    holders: dict[str, list[str]] = {}
    for place in range(max(map(len, sentences.values()), default=0)):
        for name, own in sentences.items():
            if place < len(own) and own[place]:
                holders.setdefault(own[place], []).append(name)
    passages: list[str] = []
    for is_common, run in groupby(holders, lambda text: len(holders[text]) == len(analyses)):
        if is_common:
            passages.append(("For all comparisons: " if passages else "") + " ".join(run))
            continue
        shared: dict[str, list[str]] = {}
        for text in run:
            shared.setdefault(_holders(holders[text], analyses), []).append(text)
        passages += [f"For {who}: {' '.join(texts)}" for who, texts in shared.items()]
    return " ".join(passages)


def _holders(names: list[str], analyses: Sequence[Analysis]) -> str:
    """A whole family goes by its own name, and many of its members by their number."""
    for family, members in families(analyses).items():
        own = {each.settings.name for each in members}.intersection(names)
        if len(own) == len(members) > 1 or len(own) > _MOST_MEMBERS:
            some = f"{len(own):,} of " if len(own) < len(members) else ""
            names = [name for name in names if name not in own]
            names.append(f"{some}the comparisons of “{family}”")
    return series(names, most=len(names))


def one_by_one(analyses: Sequence[Analysis]) -> list[Analysis]:
    """The comparisons that are not in a large family."""
    return [each for each in analyses if each.settings.family_size <= _MOST_MEMBERS]


def questions(analyses: Sequence[Analysis]) -> str:
    few = one_by_one(analyses)
    large = {name: members for name, members in families(analyses).items() if members[0] not in few}
    each = said_of(analyses, lambda analysis: question(analysis) if analysis in few else "")
    return " ".join([each, *(_family_question(*family) for family in large.items())]).strip()


def _family_question(name: str, members: Sequence[Analysis]) -> str:
    def listed(words: Iterable[str | None]) -> str:
        return series(filter(None, dict.fromkeys(words)), most=50)

    subgroups = listed(family.subgroup for each in members if (family := each.settings.family))
    references = {each.cohort.reference for each in members}
    groups = listed(each.cohort.comparison for each in members)
    who = f"each of {groups} and the reference group, {min(references)}"
    if members[0].cohort.per:
        who = "its lower and higher values, as a slope"
    elif len(references) > 1:
        both = ((each.cohort.reference, each.cohort.comparison) for each in members)
        who = f"pairs of {listed(group for pair in both for group in pair)}"
    return (
        f"In the {len(members):,} comparisons of “{name}”, "
        f"{listed(map(_measured, members))} was compared by "
        f"{listed(column_label(each.cohort, each.settings.group) for each in members)} between "
        f"{who}{f', separately for {subgroups}' if subgroups else ''}. Each one's own page gives "
        "its sample sizes and the particulars of its data."
    )


def question(analysis: Analysis) -> str:
    cohort, (reference, comparison) = analysis.cohort, group_phrases(analysis.cohort)
    if cohort.per:
        return (
            f"The outcome {_measured(analysis)} was related to {exposure_label(cohort)}, in "
            f"{group_size(analysis, None, 'samples')}{among(analysis)}."
        )
    return (
        f"The outcome {_measured(analysis)} was compared by "
        f"{column_label(cohort, analysis.settings.group)} between {comparison} "
        f"({group_size(analysis, cohort.comparison, 'samples')}) and, as the reference, "
        f"{reference} ({group_size(analysis, cohort.reference)}){among(analysis)}."
    )


def _measured(analysis: Analysis) -> str:
    return analysis.cohort.outcome.mention


def particulars(analysis: Analysis) -> tuple[str, ...]:
    """What was done because of the data, and not by a setting."""
    cohort = analysis.cohort
    notes = [*cohort.table.notes, *cohort.notes, *analysis.decomposition.notes]
    return tuple(filter(None, dict.fromkeys([depth(analysis), overlap_result(analysis), *notes])))
