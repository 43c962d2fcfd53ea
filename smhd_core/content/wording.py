"""How numbers, units and taxa are written, in figures and in prose. All of it is plain text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import floor, isfinite, log10

from smhd_core.cohort.result import FEWEST_PUBLISHED, Cohort
from smhd_core.mediation.blocks import NOUNS, Noun
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.result import Estimate, Share, TaxonPart

MOST_NAMED = 6

# A level without a word of its own: a number, a band, a letter, a yes or a no.
_CODE = re.compile(r"[\W\d_]*(?:(?:[a-z]|to|yes|no|true|false)[\W\d_]*)?", re.IGNORECASE)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# A genus, or a genus and its epithets. Codes and placeholders are no Latin names.
_LATIN = re.compile(r"(Candidatus )?\[?[A-Z][a-z]+\]?([-/ ][A-Z][a-z]+| [A-Z])?( [a-z][a-z-]+)*")
_PLACEHOLDER = re.compile(
    r"\b(unclassified|uncultured|unidentified|unassigned|unknown|other|incertae|metagenome|"
    r"spp?|group|bacterium|archaeon)\b|(aceae|ales)\b",
    re.IGNORECASE,
)


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits, less trailing zeros; whole numbers keep all of theirs."""
    if value == 0 or not isfinite(value):
        return f"{value + 0:g}".replace("-0", "0").replace("inf", "∞").replace("-", "−")
    written = _to_place(value, digits - 1 - _magnitude(value))
    return re.sub(r"(\.\d*?)0*(?=×|$)", lambda zeros: zeros[1].rstrip("."), written)


def bounds(estimate: Estimate | Share, factor: float = 1) -> tuple[str, str, str]:
    """The estimate, lower and upper bound, to the place that the interval's width warrants."""
    value, lower, upper = (factor * x for x in (estimate.estimate, estimate.lower, estimate.upper))
    if not 0 < upper - lower < float("inf"):
        return number(value), number(lower), number(upper)
    place = 1 - _magnitude((upper - lower) / 4)

    def bound(end: float) -> str:
        # Rounding must not move a bound onto zero: its side of zero is the finding.
        return _to_place(end, place) if round(end, place) or end == 0 else number(end, 1)

    return _to_place(value, place), bound(lower), bound(upper)


def interval(estimate: Estimate | Share, factor: float = 1) -> str:
    return "{} ({} to {})".format(*bounds(estimate, factor))


def p_value(p: float | None, symbol: str = "p") -> str:
    if p is None:
        return "not tested"
    if p < 0.001:
        return f"{symbol} < 0.001"
    # Rounding must not carry a value onto the usual threshold.
    digits = next((n for n in (2, 3, 4) if float(f"{p:.{n}g}") != 0.05), 2)
    return f"{symbol} = {_to_place(p, digits - 1 - _magnitude(min(p, 0.9)))}"


def is_few(people: int) -> bool:
    return 0 < people < FEWEST_PUBLISHED


def count(people: int) -> str:
    return f"<{FEWEST_PUBLISHED}" if is_few(people) else f"{people:,}"


def percent(share: float) -> str:
    return f"{number(100 * share, 3 if 0.99 < share < 1 else 2)}%"


def proportion(some: int, people: int) -> str:
    """As a percentage, unless that would tell of a few people on either side."""
    if 0 < some < FEWEST_PUBLISHED or people < FEWEST_PUBLISHED:
        return f"<{FEWEST_PUBLISHED} people"
    if 0 < people - some < FEWEST_PUBLISHED:
        return f"all but <{FEWEST_PUBLISHED}"
    return percent(some / people)


def plural(n: int, one: str, many: str) -> str:
    return f"{n:,} {one if n == 1 else many}"


def _magnitude(value: float) -> int:
    return floor(log10(abs(value)))


def _to_place(value: float, place: int) -> str:
    """Rounded to a decimal place, with a power of ten where that would take a run of zeros."""
    if not 1e-4 <= abs(value) < 1e7 and round(value, place):
        if not -5 < place < 6:
            mantissa, power = f"{value:.{max(place + _magnitude(value), 0)}e}".split("e")
            return f"{mantissa}×10{str(int(power)).translate(_RAISED)}".replace("-", "−")
    elif place > 6 and not round(value, place):
        return "0"
    return f"{value:z,.{max(place, 0)}f}".replace("-", "−")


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


def gap(estimate: Estimate, outcome: Outcome) -> str:
    """A difference in an outcome, with its unit and interval."""
    value, lower, upper = bounds(estimate, outcome.factor)
    return f"{in_unit(value, outcome)} (95% CI {lower} to {upper})"


def in_unit(difference: str, outcome: Outcome) -> str:
    """Of an outcome in percent, "0.2 %" would be read as a relative difference."""
    unit = "percentage points" if outcome.unit == "%" else outcome.unit
    return f"{difference} {unit}" if unit else difference


def capitalised(phrase: str) -> str:
    """For a phrase that opens a sentence. The rest keeps its case, as does a word like eGFR."""
    has_own_case = any(map(str.isupper, phrase.partition(" ")[0]))
    return phrase if has_own_case else phrase[:1].upper() + phrase[1:]


def contrast(cohort: Cohort) -> str:
    """The direction of every difference, or the step that it is for."""
    if cohort.per is not None:
        return f"per increase of {number(cohort.per, 6)} in {exposure_label(cohort)}"
    column = f"{_group_column(cohort)}: " * _has_coded_groups(cohort)
    return f"{column}{cohort.comparison} − {cohort.reference}"


def direction_of(cohorts: Iterable[Cohort]) -> str:
    """As `contrast`, for several comparisons."""
    own = {contrast(each): each.per for each in cohorts}
    are_several = sum(per is None for per in own.values()) > 1
    groups = "comparison group less reference group"
    phrases = (groups if are_several and per is None else text for text, per in own.items())
    return " or ".join(dict.fromkeys(phrases))


def exposure_label(cohort: Cohort) -> str:
    return _group_column(cohort)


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
    return f"{_group_column(cohort)} = {level}"


def group_labels(cohort: Cohort) -> tuple[str, str]:
    """The reference group's, and the comparison group's."""
    return group_label(cohort, cohort.reference), group_label(cohort, cohort.comparison)


def group_phrases(cohort: Cohort) -> tuple[str, str]:
    """The same for a sentence, in which a label must not stand for its people."""
    form = "the group with {}" if _has_coded_groups(cohort) else "the {} group"
    form = "the {}" if cohort.per else form
    reference, comparison = map(form.format, group_labels(cohort))
    return reference, comparison


def _group_column(cohort: Cohort) -> str:
    return column_label(cohort, str(cohort.analysed.group.name))


def _has_coded_groups(cohort: Cohort) -> bool:
    return all(map(_CODE.fullmatch, (cohort.reference, cohort.comparison)))


def mean_test(cohort: Cohort) -> str:
    """The test that compares the groups' plain means."""
    return "a design-based t-test" if cohort.analysed.is_survey else "Welch's t-test"


def if_weighted(cohort: Cohort, sentence: str) -> str:
    """For the end of a caption, on what survey weights do or do not reach."""
    return f" {sentence}" * (cohort.analysed.weight is not None)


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
