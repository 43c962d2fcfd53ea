"""What the cells of a sample sheet mean: a missing answer, a label or a number."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.errors import InputError, Mend

_MISSING = re.compile(
    r"|n/?a|n\.a\.?|#n/a|<na>|nan|null|[-–—.?]+|unknown|unspecified|no[ _]data"
    r"|not[ _](provided|applicable|collected|available|reported|recorded|specified)"
    r"|missing(:.*)?|restricted[ _]access"
)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+(,\d+)?")
_THOUSANDS = re.compile(r"[+-]?([1-9]\d{0,2},\d{3}|\d+)")
_MEASUREMENT = re.compile(r"[<>≤≥~$€£]?=? ?[+-]?\d[\d.,]* ?(?!to )([^\W\d_].*|[%°]\D*|['′:]\d.*)?")
_WITH_UNIT = re.compile(r"([$€£]?) ?([+-]?\d[\d.,]*) ?((?!to )(?:[^\W\d_]|[%°]).*|)")
_PROPER_NAME = re.compile(r"\d,? [A-Z][a-z]+ [A-Z][a-z]")  # 12 Mill Lane has no unit
_POINTED = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_GROUPED = re.compile(r"[+-]?\d{1,3}(,\d{3})+(\.\d+)?")
_WHOLE = re.compile(r"(-?\d+)\.0+")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
MOST_CODES = 10  # whole values that may stand for levels, or a scale such as 0, 1, 2, 3+
_MOST_BANDS = 12  # such as 20s, 30s, 40s


def spelling(cell: object) -> str:
    """A cell as text, without stray spaces. A whole number reads alike however it is stored."""
    text = " ".join(str(cell).split())
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def fold(cell: object) -> str:
    """What all the spellings of one label have in common."""
    return _folded(spelling(cell))


def is_missing(cells: pd.Series) -> pd.Series:
    """Whether each cell is empty or says that there is no answer. `None` is an answer."""
    if pd.api.types.is_numeric_dtype(cells) or _is_declared(cells):
        return cells.isna()
    return _where(cells, lambda text: bool(_MISSING.fullmatch(text))) | cells.isna()


def is_among(cells: pd.Series, labels: Iterable[object]) -> pd.Series:
    """Whether each cell is one of `labels`, whatever its case and spaces."""
    wanted = set(map(fold, labels))
    return _where(cells, wanted.__contains__) if wanted else pd.Series(False, cells.index)


def as_labels(cells: pd.Series, literal: Iterable[object] = ()) -> pd.Series:
    """Sorted categories, each in its commonest spelling. Those in `literal` are never missing."""
    if _is_declared(cells):
        return cells.cat.remove_unused_categories()
    codes, distinct = pd.factorize(cells)
    spellings = [spelling(cell) for cell in distinct.tolist()]
    uses: dict[str, int] = {}
    for text, count in zip(spellings, np.bincount(codes[codes >= 0]).tolist(), strict=True):
        uses[text] = uses.get(text, 0) + count
    spared, keys = set(map(fold, literal)), {text: _folded(text) for text in uses}
    commonest: dict[str, str] = {}
    for text in sorted(uses, key=lambda text: (-uses[text], text)):
        if keys[text] in spared or not _MISSING.fullmatch(keys[text]):
            commonest.setdefault(keys[text], text)
    position = {key: at for at, key in enumerate(sorted(commonest))}
    recoded = np.array([*(position.get(keys[text], -1) for text in spellings), -1])
    labels = pd.Categorical.from_codes(recoded[codes], [commonest[key] for key in position])
    return pd.Series(labels, cells.index, name=cells.name)


def as_numbers(cells: pd.Series) -> pd.Series:
    """Floats, with NaN for a missing answer. Any other text is an error that names its cell."""
    numbers, stray = parse_numbers(cells)
    if stray.any():
        raise _not_a_number(cells[stray])
    return numbers


def as_variable(cells: pd.Series) -> pd.Series:
    """Numbers if most answers are numbers, else categories."""
    if _is_declared(cells):
        return as_labels(cells)
    numbers, stray = parse_numbers(cells)
    if not stray.any():
        return numbers
    is_mostly_text = numbers.count() < stray.sum() and not _are_measurements(cells[stray])
    if is_mostly_text or _is_a_scale(numbers, cells[stray]):
        return as_labels(cells)
    raise _not_a_number(cells[stray])


def is_categorical(variable: pd.Series) -> bool:
    return isinstance(variable.dtype, pd.CategoricalDtype)


def refuse_thousands_points(cells: pd.Series, numbers: pd.Series) -> None:
    """`1.108` beside `916`, where the numbers lie closer together if the point marks thousands."""
    has_fraction = numbers % 1 > 0
    if pd.api.types.is_numeric_dtype(cells) or not has_fraction.any():
        return
    if not _POINTED.match(str(cells[has_fraction].iloc[0]).strip()):
        return
    texts = cells[numbers.notna() & (numbers != 0)].astype(str).str.strip()
    has_point = texts.str.contains(".", regex=False)
    if has_point.all() or not texts[has_point].str.contains(f"^{_POINTED.pattern}(?!\\d)").all():
        return
    logs = np.log10(numbers[texts.index].abs())
    if (logs + 3 * has_point).std() < logs.std():
        raise InputError(
            f"The numbers of the column {str(cells.name)!r} can be read in two ways.",
            f"It holds {texts[has_point].min()!r} beside {texts[~has_point].max()!r}.",
        ).mendable(
            'If its points mark thousands, set `decimal: ","` on the dataset. If they do not, set '
            f"`columns: {{{str(cells.name)!r}: {{type: number}}}}` there.",
            Mend("Its points mark thousands", "decimal", ","),
            Mend("They are decimal points", "type", "number", str(cells.name)),
        )


def _is_declared(cells: pd.Series) -> bool:
    """Levels that `columns` has named are taken as they are."""
    return is_categorical(cells) and cells.cat.ordered


def _folded(text: str) -> str:
    if not text.isascii():
        text = spelling(unicodedata.normalize("NFKC", text).translate(_INVISIBLE))
    return text.casefold().removesuffix(".")


def _where(cells: pd.Series, holds: Callable[[str], bool]) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    found = np.array([*(holds(fold(cell)) for cell in distinct.tolist()), False])
    return pd.Series(found[codes], cells.index)


def parse_numbers(cells: pd.Series) -> tuple[pd.Series, NDArray[np.bool_]]:
    """The numbers among the cells, and which cells are neither a number nor missing."""
    if pd.api.types.is_numeric_dtype(cells):
        values = cells.to_numpy(float, na_value=np.nan)
        stray = np.isinf(values)
    else:
        codes, distinct = pd.factorize(cells)
        texts = [str(cell).strip().casefold().replace("−", "-") for cell in distinct.tolist()]
        answered = np.array([not (_MISSING.fullmatch(text) or text == "none") for text in texts])
        is_named = any(_PROPER_NAME.search(str(cell)) for cell in distinct[:5])
        if not is_named and _have_one_unit(list(compress(texts, answered))):
            texts = [_WITH_UNIT.sub(r"\2", text, 1) for text in texts]
        if _has_decimal_commas(list(compress(texts, answered))):
            texts = [text.replace(",", ".") for text in texts]
        parsed = np.array([float(text) if _NUMBER.fullmatch(text) else np.nan for text in texts])
        values = np.append(parsed, np.nan)[codes]
        stray = np.append(answered.astype(bool) & ~np.isfinite(parsed), False)[codes]
    return pd.Series(np.where(stray, np.nan, values), cells.index, name=cells.name), stray


def _have_one_unit(answers: list[str]) -> bool:
    """As in `43 years` or `5.6%` throughout. A few whole ones, as `20s` and `30s`, are labels."""
    first = answers and not _NUMBER.fullmatch(answers[0]) and _WITH_UNIT.fullmatch(answers[0])
    if not first or not (first[1] or first[3]):
        return False
    parts = list(map(_WITH_UNIT.fullmatch, answers))
    if not all(part and (part[1], part[3]) == (first[1], first[3]) for part in parts):
        return False
    are_whole = all(part and part[2].isdigit() for part in parts)
    return len(answers) > MOST_CODES or not are_whole or first[3] == "%"


def _has_decimal_commas(answers: list[str]) -> bool:
    """Only if no point is used, several commas are, and they cannot all mark thousands."""
    return (
        all(map(_DECIMAL_COMMA.fullmatch, answers))
        and sum("," in text for text in answers) > 1
        and not all(map(_THOUSANDS.fullmatch, answers))
    )


def _are_measurements(text: pd.Series) -> bool:
    """Numbers dressed as text: all such as `12,000`, or many different ones such as `61 kg`."""
    distinct = list(map(fold, text.unique().tolist()))
    dressed = sum(bool(_MEASUREMENT.fullmatch(cell)) for cell in distinct)
    return dressed > max(_MOST_BANDS, len(distinct) / 2) or all(map(_GROUPED.fullmatch, distinct))


def _is_a_scale(numbers: pd.Series, text: pd.Series) -> bool:
    uses = text.value_counts()[lambda count: count > 0]
    return numbers.nunique() + len(uses) <= MOST_CODES and uses.min() > 1


def _not_a_number(stray: pd.Series) -> InputError:
    sample = min(stray.index)
    others = f" So do {len(stray) - 1:,} more of its cells." if len(stray) > 1 else ""
    name, cell = str(stray.name), str(stray[sample])
    is_grouped = bool(_GROUPED.fullmatch(fold(cell)))
    return InputError(
        f"The column {name!r} should hold numbers, but has {cell!r} for sample {str(sample)!r}, "
        f"which reads as text.{others}",
        "Write a plain number with a decimal point, such as 25.3.",
    ).mendable(
        ('If its commas mark thousands, set `decimal: "."` on the dataset. ' if is_grouped else "")
        + f"Or say what the text means, under the dataset's `columns: {{{name!r}: …}}`: "
        f"`missing: [{cell!r}]`, or `type: category`.",
        *([Mend("Its commas mark thousands", "decimal", ".")] if is_grouped else []),
        Mend(f"Treat {cell!r} as missing", "missing", [cell], name),
        Mend("Read it as categories", "type", "category", name),
    )


def width(variable: pd.Series) -> int:
    """The number of columns that a covariate takes in a model."""
    return variable.nunique() - 1 if is_categorical(variable) else 1
