"""Numbers that stand apart from the rest of their column: codes, slips and other units."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.columns.cells import MOST_CODES
from smhd_core.errors import InputError, Mend

Array = NDArray[np.float64]

_FEWEST = 12
_GAPS_TRIED = 4  # the widest, on each side
_MOVES = 0.5  # standard errors of the mean; a third of that for a zero below positive values
# What a gap must exceed, as a multiple of:
_REACH = 0.75  # the distance from the rest's median to its end
_SPACING = 4  # the widest step on that stretch
_TAIL = 7  # its mean under an exponential tail, which leaves a chance of exp(-7)
_RATIO = 1.8  # of positive values across the gap
_POWER_LAW = 6  # distance from the median, over the rest's; a chance of 6^-3 under Student's t(3)
_CODE = re.compile(r"-?(\d)\1*(\.\1+)?")  # as 0, -1, 88 and 99.9 are


def refuse_extremes(numbers: pd.Series) -> None:
    far = far_values(numbers)
    if not far.size:
        return
    name, rest = str(numbers.name), numbers[~numbers.isin(far)]
    distinct = [f"{value:.12g}" for value in np.unique(far)]
    codes: list[str] | dict[str, str] = distinct
    if len(distinct) <= 4:
        shown, missing = " and ".join(distinct), f"[{', '.join(distinct)}]"
    else:
        shown = f"{distinct[0]} to {distinct[-1]}"
        side, limit = (
            ("at_least", distinct[0]) if far[0] > rest.max() else ("at_most", distinct[-1])
        )
        codes, missing = {side: limit}, f"{{{side}: {limit}}}"
    raise InputError(
        f"The column {name!r} has values far from the rest, which would move the result.",
        f"It holds {shown} in {len(far):,} of its cells, such as that of sample "
        f"{str(min(numbers.index[numbers.isin(far)]))!r}; the rest run from {rest.min():.6g} to "
        f"{rest.max():.6g}. Correct them if they are slips or in another unit.",
    ).mendable(
        f"If they stand for no answer, set `columns: {{{name!r}: {{missing: {missing}}}}}` on the "
        "dataset. If they were measured, set `extremes: real` there instead.",
        Mend(f"Treat {shown} as missing", "missing", codes, name),
        Mend("They were really measured", "extremes", "real", name),
    )


def far_values(numbers: pd.Series) -> Array:
    """Up to half of the values, or one code, if an empty gap parts them from the rest.

    They must move the mean, and the gap must be long beside the rest's reach, its spacing and its
    tail. Above the rest it must be so on the log scale too, which lets skewed measurements pass.
    """
    values = np.sort(numbers.dropna().to_numpy(float))
    if len(values) < _FEWEST:
        return values[:0]
    if (pile := _piled_code(values)).size:
        return pile
    above_floor = values[values > values[0]]  # most people's zeros say nothing of the others' tail
    if 2 * len(above_floor) < len(values) and len(np.unique(above_floor)) >= _FEWEST:
        values = above_floor
    for sign in (1, -1):
        line = (sign * values)[::sign]
        half = (len(line) + 1) // 2
        widest = half + np.argsort(-np.diff(line[half - 1 :]), kind="stable")[:_GAPS_TRIED]
        for at in np.sort(widest):
            rest, far = line[:at], line[at:]
            pull = np.sum(far - rest.mean()) / np.sqrt(len(line))
            least = _MOVES / 3 if sign < 0 and rest[-1] <= 0 <= far[0] else _MOVES
            matters = rest[0] < rest[-1] < far[0] and pull > least * rest.std()
            if matters and (_are_codes(rest, far) or _are_parted(rest, far, sign)):
                return sign * far
    return values[:0]


def _are_codes(rest: Array, far: Array) -> bool:
    """A few values beyond the end of a scale, as 8 and 9 are after 1 to 5, or 3 after 0 and 1."""
    levels, counts = np.unique(rest, return_counts=True)
    is_a_scale = len(levels) <= MOST_CODES + 1 and (np.diff(levels) == 1).all()
    are_piled = min(counts[-1], len(far)) >= 5 and len(np.unique(far)) <= 3
    return bool(is_a_scale and are_piled and far[0] - rest[-1] >= min(3, len(levels)))


def _piled_code(values: Array) -> Array:
    """A code that most cells hold, or the only negative value, where the tail has thinned out."""
    for end in (values[0], values[-1]):
        pile, rest = values[values == end], values[values != end]
        if len(np.unique(rest)) < MOST_CODES or not _is_a_code(end):
            continue
        is_most = len(pile) > len(rest) and abs(rest - end).min() > 3 * rest.std()
        is_negative = end < 0 <= rest[0] and len(pile) > 4 + 2 * np.sum(rest == rest[0])
        if is_most or is_negative:
            return pile
    return values[:0]


def _is_a_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.12g}"))


def _are_parted(rest: Array, far: Array, sign: int) -> bool:
    """`rest` and `far` ascend, having been multiplied by `sign`."""
    levels, counts = np.unique(rest, return_counts=True)
    steps, ends = np.diff(levels), sign * np.array([rest[-1], far[0]])
    step = steps.min()
    is_one_value = far[0] == far[-1]
    if is_one_value and ends[1] < 0 == ends[0] and counts[-1] > 4 * len(far):
        return True  # one negative value, below a floor of zeros
    widest = steps[levels[1:] >= np.median(rest)].max()
    if far[0] - rest[-1] < _SPACING * widest:
        return False
    is_a_code = is_one_value and _is_a_code(ends[1])
    if ends.min() > 0 and ends.max() < _RATIO * ends.min() and not (is_a_code and len(far) > 2):
        return False
    middle = np.median(rest)
    beyond = np.log((far[0] - middle) / (abs(rest - middle).max() + step)) * len(far)
    if not is_a_code and len(np.unique(far)) == len(far) and beyond < np.log(_POWER_LAW):
        return False  # as in a heavy tail
    is_a_cluster = len(np.unique(far)) >= 5 and len(far) > len(rest) / 20
    if is_a_cluster and ends.min() > 0 and not _in_another_unit(sign * rest, sign * far):
        return False
    # Tied values are spread over the step that they were rounded to, so that they have a tail.
    within = np.arange(len(rest)) - np.repeat(np.cumsum(counts) - counts, counts)
    spread = rest + step * ((within + 0.5) / np.repeat(counts, counts) - 0.5)
    line = np.append(spread, far[0] - step / 2)
    if sign > 0:
        is_a_pile = is_one_value and len(far) > max(2, counts[-5:].max())  # a long tail has none
        is_a_pile |= is_a_code and far[0] >= 777
        scales = [line] if is_a_pile or rest[0] < 0 else [line, np.log(line + step)]
        return all(_is_wide(scale, len(far), _REACH) for scale in scales)
    # No long tail takes a positive quantity to zero, or below it.
    reach = _REACH if ends[0] * ends[1] > 0 else _REACH / 2 if ends[1] == 0 else 0
    return _is_wide(line, len(far), reach)


def _in_another_unit(rest: Array, far: Array) -> bool:
    """A second cluster with a spread of its own may be real, as the old are beside the young."""
    one, other = (np.log(each[each > 0]) for each in (rest, far))
    gap = max(other.min() - one.max(), one.min() - other.max())
    is_tenfold = abs(np.median(other) - np.median(one)) > np.log(10) and gap > np.ptp(one) / 2
    return bool(is_tenfold or gap > 4.5 * (one.std() + other.std()))


def _is_wide(line: Array, beyond: int, reach: float) -> bool:
    """Whether the last step of `line` is too long for the values before it."""
    gap, rest = line[-1] - line[-2], line[:-1]
    outer = min(max(10, len(rest) // 10), len(rest) // 2)
    excess = rest[-outer:].mean() - rest[-outer - 1]
    return bool(gap > reach * (rest[-1] - np.median(rest)) and beyond * gap > _TAIL * excess)
