"""The survey's ordered answers as numbers, at about the middle of each answer's range.

As categories, a rare extreme such as "Never" would be pooled with levels that are far from it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_TIMES_A_WEEK = {"never": 0, "rarely": 0.5, "occasionally": 1.5, "regularly": 4, "daily": 7}
_TIMES_A_WEEK |= dict.fromkeys(("once a day", "2 times a day", "more than 2 times a day"), 7)
_HOURS = {
    "less than 5 hours": 4.5,
    "5-6 hours": 5.5,
    "6-7 hours": 6.5,
    "7-8 hours": 7.5,
    "8 or more hours": 8.5,
}
_PLANTS = {"less than 5": 3, "6 to 10": 8, "11 to 20": 15.5, "21 to 30": 25.5, "more than 30": 35}

_HOW_OFTEN = (
    "alcohol",
    "smoking",
    "exercise",
    "flossing",
    "teethbrushing",
    "pool",
    "probiotic",
    "fruit",
    "vegetable",
    "whole_grain",
    "red_meat",
    "seafood",
    "milk_cheese",
    "sugary_sweets",
    "sugar_sweetened_drink",
    "homecooked_meals",
)
# The new column, by the question that it comes from.
SCALES = {
    **{f"{name}_frequency": (f"{name}_per_week", _TIMES_A_WEEK) for name in _HOW_OFTEN},
    "sleep_duration": ("sleep_hours", _HOURS),
    "types_of_plants": ("plants_per_week", _PLANTS),
}


def as_quantities(sheet: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        name: _without_gloss(sheet[question]).map(scale).astype(float)
        for question, (name, scale) in SCALES.items()
        if question in sheet
    }


def _without_gloss(answers: pd.Series) -> pd.Series:
    """What "Rarely (a few times/month)" and "Rarely (less than once/week)" have in common."""
    return answers.astype(str).str.replace(r" \(.*", "", regex=True).str.lower()
