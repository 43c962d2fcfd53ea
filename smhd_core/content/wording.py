"""How taxa, groups and columns are named, in figures and in prose. All of it is plain text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from smhd_core.cohort.result import Cohort
from smhd_core.content.numbers import number
from smhd_core.mediation.blocks import NOUNS, Noun
from smhd_core.mediation.result import TaxonPart

MOST_NAMED = 6

# A level without a word of its own: a number, a band, a letter, a yes or a no.
_CODE = re.compile(r"[\W\d_]*(?:(?:[a-z]|to|yes|no|true|false)[\W\d_]*)?", re.IGNORECASE)
# A genus, or a genus and its epithets. Codes and placeholders are no Latin names.
_LATIN = re.compile(r"(Candidatus )?\[?[A-Z][a-z]+\]?([-/ ][A-Z][a-z]+| [A-Z])?( [a-z][a-z-]+)*")
_PLACEHOLDER = re.compile(
    r"\b(unclassified|uncultured|unidentified|unassigned|unknown|other|incertae|metagenome|"
    r"spp?|group|bacterium|archaeon)\b|(aceae|ales)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Label:
    text: str
    italic: bool = False


def taxon_label(name: str, cohort: Cohort) -> Label:
    """Species and genera are italic. Unclassified bins, higher ranks and pathways are not."""
    if cohort.table.kind == "pathways":
        return Label(name)
    text = " ".join(re.sub(r"^[kdpcofgs]__", "", name).replace("_", " ").split()) or name
    rank, taxonomy = cohort.taxa.rank, cohort.taxa.taxonomy
    if rank is None:
        # Without lineages, only a binomial shows its rank. Diversity is no taxon.
        named = " " in text and name in taxonomy.index
    else:
        named = rank in ("genus", "species") and bool(taxonomy[rank].get(name))
    own = text.partition(" (")[0]  # namesakes are followed by their parents
    return Label(text, named and bool(_LATIN.fullmatch(own)) and not _PLACEHOLDER.search(own))


def features(cohort: Cohort) -> Noun:
    return NOUNS[cohort.table.kind]


def capitalised(phrase: str) -> str:
    """For a phrase that opens a sentence. The rest keeps its case, as does a word like eGFR."""
    has_own_case = any(map(str.isupper, phrase.partition(" ")[0]))
    return phrase if has_own_case else phrase[:1].upper() + phrase[1:]


def contrast(cohort: Cohort) -> str:
    """The direction of every difference, or the step that it is for."""
    if cohort.per is not None:
        return f"per increase of {number(cohort.per, 6)} in {exposure_label(cohort)}"
    column = f"{exposure_label(cohort)}: " if _has_coded_groups(cohort) else ""
    return f"{column}{cohort.comparison} − {cohort.reference}"


def direction_of(cohorts: Iterable[Cohort]) -> str:
    """As `contrast`, for several comparisons."""
    own = {contrast(each): each.per for each in cohorts}
    are_several = sum(per is None for per in own.values()) > 1
    groups = "comparison group less reference group"
    phrases = (groups if are_several and per is None else text for text, per in own.items())
    return " or ".join(dict.fromkeys(phrases))


def exposure_label(cohort: Cohort) -> str:
    """The label of the numeric exposure, or of the column that holds the groups."""
    return column_label(cohort, str(cohort.analysed.group.name))


def modelled(cohort: Cohort) -> str:
    """Whose outcomes the taxa's slopes come from."""
    return "the whole sample" if cohort.per else group_phrases(cohort)[1]


def between(cohort: Cohort) -> str:
    """Completes "a shift"."""
    return "along the exposure" if cohort.per else "between the groups"


def column_label(cohort: Cohort, name: str) -> str:
    """Its label, with any transform that it is modelled under."""
    is_read = any(each.name == name for each in cohort.columns)
    return cohort.label(name) if is_read else cohort.table.samples.label(name)


def group_label(cohort: Cohort, level: str) -> str:
    """For a heading or a legend. A code or a "yes" means nothing without its column."""
    if not _has_coded_groups(cohort):
        return level
    return f"{exposure_label(cohort)} = {level}"


def group_labels(cohort: Cohort) -> tuple[str, str]:
    """The reference group's, and the comparison group's."""
    return group_label(cohort, cohort.reference), group_label(cohort, cohort.comparison)


def group_phrases(cohort: Cohort) -> tuple[str, str]:
    """The same for a sentence, in which a label must not stand for its people."""
    form = "the group with {}" if _has_coded_groups(cohort) else "the {} group"
    form = "the {}" if cohort.per else form
    reference, comparison = map(form.format, group_labels(cohort))
    return reference, comparison


def _has_coded_groups(cohort: Cohort) -> bool:
    return all(map(_CODE.fullmatch, (cohort.reference, cohort.comparison)))


def mean_test(cohort: Cohort) -> str:
    """The test that compares the groups' plain means."""
    return "a design-based t-test" if cohort.analysed.is_survey else "Welch's t-test"


def if_weighted(cohort: Cohort, sentence: str) -> str:
    """For the end of a caption, on what survey weights do or do not reach."""
    return f" {sentence}" if cohort.analysed.weight is not None else ""


def weakness(part: TaxonPart) -> tuple[bool, float, float]:
    """Sorts taxa by their evidence: mediators, then by q, then by MDMj in standard errors."""
    z = abs(part.mdm.estimate) / part.mdm.se if part.mdm.se > 0 else 0
    return not part.mediator, part.q, -z


def series(names: Iterable[str], most: int = MOST_NAMED) -> str:
    """A list in a sentence: "a, b and c", or "a, b and 7 more"."""
    words = list(names)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
