"""Covariates that restate the outcome or the group, found from the data.

Matching on a restatement of the outcome erases the gap that is to be explained.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from smhd_core.columns.cells import is_categorical
from smhd_core.randomness import fixed_hashes

_FEWEST = 20  # below this many answers, chance alone explains much
_BINS = 10
_DETERMINES = 0.85  # of the outcome's variance, by two covariates together


def outcome_proxies(covariates: pd.DataFrame, outcome: pd.Series, share: float) -> dict[str, str]:
    """Why each proxy is one. A covariate is a proxy if it explains `share` of the variance."""
    is_binary = outcome.nunique() == 2
    scores = outcome if is_binary else _normal_scores(outcome)
    if is_binary:
        share *= 2 / np.pi  # what is left of a correlation's square when one side is cut in two
    order = np.lexsort([fixed_hashes(outcome.index), outcome.to_numpy()])
    reasons = {}
    for name, values in covariates.items():
        if (found := explained(scores, values)) >= share:
            reasons[str(name)] = f"it explains {found:.0%} of the outcome's variation"
        elif not is_binary and _is_a_band(values.iloc[order].dropna()):
            reasons[str(name)] = "its levels are ranges of the outcome"
    return _determining_pairs(covariates, scores) | reasons


def explained(target: pd.Series, variable: pd.Series) -> float:
    """The adjusted R² of `target` on a variable's levels, or on a number's ranks or deciles."""
    answered = variable.notna().to_numpy()
    y, variable = target.to_numpy(float)[answered], variable[answered]
    if len(y) < _FEWEST or np.ptp(y) == 0 or variable.nunique() < 2:
        return 0.0
    if is_categorical(variable) or variable.nunique() <= _BINS:
        return _by_levels(y, pd.factorize(variable)[0])
    bins = np.ceil(variable.rank(pct=True) * min(_BINS, len(y) // 10))
    straight = np.corrcoef(y, _normal_scores(variable))[0, 1] ** 2
    return max(_by_levels(y, pd.factorize(bins)[0]), _adjusted(straight, len(y), 1))


def within_levels(y: NDArray[np.float64], level: NDArray[np.intp]) -> float:
    """The sum of squares about each level's mean."""
    return float(((y - (np.bincount(level, y) / np.bincount(level))[level]) ** 2).sum())


def _by_levels(y: NDArray[np.float64], level: NDArray[np.intp]) -> float:
    if level.max() >= len(y) / 3:
        return 0.0
    return _adjusted(1 - within_levels(y, level) / (len(y) * y.var()), len(y), int(level.max()))


def _adjusted(r2: float, size: int, terms: int) -> float:
    return 1 - (1 - r2) * (size - 1) / (size - 1 - terms)


def _normal_scores(values: pd.Series) -> pd.Series:
    """Ranks on a normal scale, so that neither skew nor a mistyped value hides a relation."""
    return ndtri(values.rank() / (values.count() + 1))


def _is_a_band(by_outcome: pd.Series) -> bool:
    """Whether neighbours in outcome nearly always share a level, as under `underweight: yes`."""
    level = pd.factorize(by_outcome)[0]
    if len(level) < _FEWEST:
        return False
    changes_by_chance = (len(level) - 1) * (1 - ((np.bincount(level) / len(level)) ** 2).sum())
    return np.count_nonzero(np.diff(level)) <= changes_by_chance / 2 - 2


def _determining_pairs(covariates: pd.DataFrame, scores: pd.Series) -> dict[str, str]:
    """Numbers that give the outcome only together, as height and weight give BMI."""
    numbers = covariates.select_dtypes("number").loc[:, lambda each: each.nunique() > _BINS]
    if numbers.shape[1] < 2:
        return {}
    ranked = pd.concat([scores, numbers.apply(_normal_scores)], axis=1, ignore_index=True)
    correlation = ranked.corr(min_periods=_FEWEST).to_numpy()
    r, between = correlation[0, 1:, None], correlation[1:, 1:]
    independent = np.where(between**2 < 0.95, 1 - between**2, np.nan)
    together = (r**2 + r.T**2 - 2 * r * r.T * between) / independent
    alone = np.maximum(r**2, r.T**2)
    both_matter = (alone < 0.95) & (1 - together < (1 - alone) / 3)
    names = numbers.columns
    return {
        str(names[one]): f"together with {names[other]!r} it gives the outcome"
        for one, other in np.argwhere((together >= _DETERMINES) & both_matter)
    }
