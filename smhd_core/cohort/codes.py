"""Codes in a sample sheet that would pass for a measurement, or for a level of their own."""

import re

import numpy as np
import pandas as pd

from smhd_core.columns.cells import fold, is_categorical
from smhd_core.errors import InputError

_CODE = re.compile(r"-[789]|-?(77+|88+|9+9|9+[78]|99+\.9+)")
_SHORT_FORMS = {"f": "female", "m": "male", "y": "yes", "n": "no"}


def refuse_codes(variable: pd.Series) -> pd.Series:
    """The variable itself, unless a code in it would silently change the result."""
    if is_categorical(variable):
        _refuse_short_forms(variable)
    elif code := code_for_missing(variable):
        raise InputError(
            f"The column {variable.name!r} holds {code}, which looks like a code for no answer, "
            "as it is far from the other values. Empty those cells, or add the rule "
            f"`{{column: {variable.name!r}, is_not: {code}}}` to `include`. If it was really "
            f"measured, write {float(code) + 0.001:.12g}."
        )
    return variable


def _refuse_short_forms(labels: pd.Series) -> None:
    levels = {fold(level): level for level in labels.dropna().unique()}
    for short, word in _SHORT_FORMS.items():
        if short in levels and word in levels:
            raise InputError(
                f"The column {labels.name!r} has both {levels[short]!r} and {levels[word]!r}, "
                "which would count as different levels. Spell them alike."
            )


def code_for_missing(numbers: pd.Series) -> str | None:
    """Surveys write -9 or 999 for no answer. Such a code lies far from every real one."""
    values = np.unique(numbers.dropna())
    if set(values) in ({0, 1, 9}, {1, 2, 9}):
        return "9"
    is_code = np.array([bool(_CODE.fullmatch(f"{value:.12g}")) for value in values.tolist()], bool)
    if (~is_code).sum() < 2:
        return None
    for _ in range(is_code.sum()):  # a 97 among real values brings 99 within reach
        low, high = values[~is_code][[0, -1]]
        reach = 2 * (high - low)
        is_code &= (values > high + reach) | (values < (0 if low >= 0 else low - reach))
    return f"{values[is_code][0]:.12g}" if is_code.any() else None
