"""Whether a column's levels are answers in one vocabulary."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, permutations

import pandas as pd

from smhd_core.columns.cells import MOST_CODES, as_labels, fold
from smhd_core.errors import InputError, Mend, listing

_YES, _NO = ("yes", "true", "y", "1"), ("no", "false", "n", "0")
_DECLINES = re.compile(
    r".*(\b(not|no|cannot|unable)\b|n['’]?t\b).*\b(say|know|sure|answer|respon|disclos|stat(e|ed)\b"
    r"|tell|remember|recall|ask|given|assess|test|measur|done).*"
    r"|(refus|declin|un(sure|certain|clear|answered|disclosed|determined)|skip|withh|pending).*"
    r"|dk(/.*)?|unk|n[./]?[dk]|tbd|inconclusive|indeterminate|lost to .*"
)
# Either word and its opposite exhaust the real answers, so any further level is in doubt.
_AFFIRMS = re.compile(
    r"ja|oui|s[iíì]|sim|tak|ano|kyllä|evet|да|是|有|はい|positi\w+|present|cas[eo]s?"
)
_DENIES = re.compile(
    r"nein|ne[eij]?|non?|n[aã]o|nie|ei|hay[ıi]r|нет|否|无|いいえ|n[eé]gati\w+|absent|control\w*"
)
_SHORTEST_WORD = 4  # shorter labels, such as AUS and AUT, differ by one letter on purpose


def with_one_yes_and_no(labels: pd.Series) -> pd.Series:
    """`Y`, `true` and `1` beside `yes` are that answer, and so too for `no`."""
    levels = {fold(level): level for level in labels.cat.categories}
    yes, no = ([levels[word] for word in words if word in levels] for words in (_YES, _NO))
    has_words = not levels.keys().isdisjoint({*_YES[:2], *_NO[:2]})
    has_other_numbers = any(level.isdigit() and level not in "01" for level in levels)
    if not (has_words and yes and no) or has_other_numbers or len(yes + no) == 2:
        return labels
    same = dict.fromkeys(yes, yes[0]) | dict.fromkeys(no, no[0])
    return as_labels(labels.astype(object).replace(same))


def with_synonyms(values: Iterable[str]) -> list[str]:
    """A rule's values: `yes` stands for `Y`, `true` and `1` too."""
    return [
        word
        for value in values
        for word in next((words for words in (_YES, _NO) if fold(value) in words[:2]), (value,))
    ]


def is_yes_or_no(levels: Iterable[object]) -> bool:
    words = set(map(fold, levels))
    return len(words) == 2 and not words.isdisjoint(_YES) and not words.isdisjoint(_NO)


def refuse_short_forms(labels: pd.Series) -> None:
    """`F` beside `Female`, where the column is short enough for an initial to be a level."""
    levels = labels.dropna().unique()
    for short, word in permutations(levels if len(levels) <= 8 else (), 2):
        if _abbreviates(fold(short), fold(word)):
            raise _two_spellings(labels, short, word)


def refuse_numbers_among_words(labels: pd.Series) -> None:
    """Codes 1 and 2 beside `Female` and `Male`, or measurements among many `not detected`."""
    levels = labels.cat.categories
    numbers = levels[pd.to_numeric(levels, errors="coerce").notna()]
    words = levels[levels.str.match(r"[^\W\d]")]
    if len(numbers) > MOST_CODES or min(len(numbers), len(words)) > 1:
        name = str(labels.name)
        raise InputError(
            f"The column {name!r} mixes numbers and text.",
            f"It holds {listing(numbers, most=3)} beside {listing(levels.drop(numbers), most=3)}.",
        ).mendable(
            f"Under the dataset's `columns: {{{name!r}: …}}`, name the codes with `levels`, list "
            "what is `missing`, or set `type: category` if they are right as they are.",
            *_mends(name, min(numbers, levels.drop(numbers), key=len)),
        )


def without_refusals(labels: pd.Series, literal: Iterable[str] = ()) -> pd.Series:
    """Those who would not or could not answer are missing."""
    named = set(map(fold, literal))
    words = {level: fold(level) for level in labels.cat.categories}
    return labels.cat.remove_categories(
        [level for level, word in words.items() if _DECLINES.fullmatch(word) and word not in named]
    )


def answers_to_an_event(labels: pd.Series, event: Iterable[str]) -> pd.Series:
    """Every other level will count as "no", so each must be a real answer, and not the event."""
    named = set(map(fold, event))
    levels = {fold(level): level for level in labels.cat.categories}
    others = [word for word in levels if word not in named]
    for word in others:
        for chosen in named & levels.keys():
            if is_near(word, chosen):
                raise _two_spellings(labels, levels[word], levels[chosen])
    numbers = [word for word in levels if word[0].isdigit()]
    is_mixed = any(map(str.isdigit, numbers)) and len(numbers) < len(levels)
    has_a_yes = not levels.keys().isdisjoint(_YES[:3])
    has_a_yes |= any(map(_AFFIRMS.fullmatch, levels)) and any(map(_DENIES.fullmatch, levels))
    if (is_mixed and len(levels) > 2) or (has_a_yes and len(others) > 1):
        raise InputError(
            f"The levels of the outcome {str(labels.name)!r} are not of one vocabulary, and all "
            "but the event would count as its absence.",
            f"They are {listing(levels.values(), most=12)}.",
        ).mendable(
            f"Under the dataset's `columns: {{{str(labels.name)!r}: …}}`, list those that are no "
            "answer as `missing`, merge others with `levels`, or set `type: category` if they are "
            "right as they are.",
            *_mends(str(labels.name), [levels[word] for word in others if word not in _NO]),
        )
    return labels


def is_near(one: str, other: str) -> bool:
    """Whether two folded labels differ only as a slip of the hand or an abbreviation would."""
    if re.findall(r"\d+|\b\w\b|\b[ivx]+\b|[<>≤≥+]|-$", one) != re.findall(
        r"\d+|\b\w\b|\b[ivx]+\b|[<>≤≥+]|-$", other
    ):  # type 1 and type 2, or stage I and stage II
        return _abbreviates(*sorted((one, other), key=len))
    short, long = sorted((re.sub(r"[\W_]", "", word) for word in (one, other)), key=len)
    if short == long or _abbreviates(*sorted((one, other), key=len)):
        return True
    if len(long) < _SHORTEST_WORD or short[:1] != long[:1]:  # typical and atypical
        return False
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    swapped = long[:at] + long[at : at + 2][::-1] + long[at + 2 :]
    return short == swapped or long[at + 1 :] in (short[at:], short[at + 1 :])


def _abbreviates(short: str, word: str) -> bool:
    is_numeral = bool(re.fullmatch(r"[ivx]+", word))
    is_shorter = len(short) <= min(3, len(word) - 2) and short not in ("no", "non", "pre")
    return is_shorter and word.isalpha() and word.startswith(short) and not is_numeral


def _two_spellings(labels: pd.Series, one: str, other: str) -> InputError:
    name = str(labels.name)
    return InputError(
        f"The column {name!r} has both {one!r} and {other!r}, which would count as different "
        "levels."
    ).mendable(
        f"Spell them alike, or set `columns: {{{name!r}: {{levels: {{{one!r}: {other!r}}}}}}}` on "
        "the dataset. If they do differ, set `type: category` there instead.",
        Mend(f"Read {one!r} as {other!r}", "levels", {one: other}, name),
        Mend("They do differ", "type", "category", name),
    )


def _mends(name: str, doubtful: Iterable[str]) -> Iterator[Mend]:
    for level in islice(doubtful, 4):
        yield Mend(f"Treat {level!r} as missing", "missing", [level], name)
    yield Mend("They are right as they are", "type", "category", name)
