"""How alike the groups are in their covariates, before and after matching or weighting."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.cohort.result import Balance
from smhd_core.columns.cells import is_categorical
from smhd_core.errors import FEWEST_PUBLISHED


def smaller_group(in_comparison: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return in_comparison if in_comparison.mean() <= 0.5 else ~in_comparison


def weighted_sd(values: NDArray[np.float64], weights: NDArray, ddof: int = 1) -> float:
    """That of the population which the weights stand for, whatever their sum."""
    squares = np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)
    return float(np.sqrt(squares * len(values) / max(len(values) - ddof, 1)))


def smd(
    values: NDArray[np.float64],
    in_comparison: NDArray[np.bool_],
    among: NDArray | None,
    survey: NDArray | None = None,
) -> float:
    """Comparison less reference `among` marked or weighted subjects, in the smaller group's SDs.

    Those SDs are under the `survey` weights, and by default so are the means.
    """
    if np.ptp(values) == 0:
        return 0.0
    yardstick = smaller_group(in_comparison)
    yardstick = yardstick | (np.ptp(values[yardstick]) == 0)
    is_binary = ((values == values.min()) | (values == values.max())).all()
    survey = np.ones(len(values)) if survey is None else survey
    among = survey if among is None else among
    means = [np.average(values[g], weights=among[g]) for g in (~in_comparison, in_comparison)]
    gap = means[1] - means[0]
    return float(gap / weighted_sd(values[yardstick], survey[yardstick], 0 if is_binary else 1))


def balance(
    covariates: pd.DataFrame,
    in_comparison: NDArray[np.bool_],
    matched: NDArray | None,
    survey: NDArray | None = None,
) -> tuple[Balance, ...]:
    return tuple(
        Balance(
            str(name),
            level,
            smd(values, in_comparison, None, survey),
            None if matched is None else smd(values, in_comparison, matched, survey),
        )
        for name, variable in covariates.items()
        for level, values in _terms(variable)
    )


def _terms(variable: pd.Series) -> Iterator[tuple[str | None, NDArray[np.float64]]]:
    if not is_categorical(variable):
        yield None, variable.to_numpy(float)
        return
    sizes = variable.value_counts(sort=False)[lambda size: size > 0]
    if len(sizes) <= 2:  # one level tells all
        shown = sizes.index[-1:] if sizes.iloc[-1] >= FEWEST_PUBLISHED else [sizes.idxmax()]
    else:
        shown = sizes.index[sizes >= FEWEST_PUBLISHED]
    for level in shown:
        yield str(level), (variable == level).to_numpy(float)
