"""Covariates as the columns of a model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.errors import InputError, Insufficient, listing

_NEGLIGIBLE = 1e-7  # of a standardised column's length
_SAMPLES_PER_COLUMN = 8  # of the smaller group
_SAMPLES_PER_KNOT = 150


@dataclass(frozen=True, eq=False)
class Encoded:
    columns: NDArray[np.float64]  # centred, of unit variance and of full rank
    owners: tuple[str, ...]  # the covariate behind each column
    notes: tuple[str, ...]


def encode(
    covariates: pd.DataFrame,
    in_comparison: NDArray[np.bool_],
    curved: bool = True,
    exposure: NDArray[np.float64] | None = None,
) -> Encoded:
    """Numbers as cubic splines and categories as indicators, less what is constant or collinear.

    A number's first column is the number itself. Unless `curved`, it is the only one.
    """
    straight = _encoded(covariates, in_comparison, exposure, df=1)
    used = covariates.loc[:, [str(name) in straight.owners for name in covariates]]
    if not (curved and used.size) or (df := spline_df(used, in_comparison)) == 1:
        return straight
    return replace(_encoded(used, in_comparison, exposure, df), notes=straight.notes)


def _encoded(
    covariates: pd.DataFrame,
    in_comparison: NDArray[np.bool_],
    exposure: NDArray[np.float64] | None,
    df: int,
) -> Encoded:
    size = len(in_comparison)
    basis = np.full((1, size), size**-0.5)  # a row for each direction so far
    group = _standardise(in_comparison.astype(float) if exposure is None else exposure)
    columns: list[np.ndarray] = []
    owners, notes = [], []
    for name, values in covariates.items():
        candidates = _numeric_columns(str(name), values, df)
        basis = np.vstack([basis, np.empty((len(candidates), size))])
        for column in map(_standardise, candidates):
            new = _new_direction(column, basis[: len(columns) + 1])
            if new is not None:
                columns.append(column)
                owners.append(str(name))
                basis[len(columns)] = new
        basis = basis[: len(columns) + 1]
        if str(name) not in owners:
            why = "follows from the other covariates" if candidates else "is constant"
            notes.append(f"The covariate {str(name)!r} {why}, so the models leave it out.")
        elif exposure is not None and _new_direction(group, basis) is None:
            raise Insufficient(
                f"The exposure follows from {listing(list(dict.fromkeys(owners)))}, so its slope "
                "cannot be told from their effects.",
                "Leave one of them out of the covariates.",
            )
        elif exposure is None and _separates(values, in_comparison):
            raise _no_overlap([name])
        elif _new_direction(group, basis) is None:
            raise _no_overlap(list(dict.fromkeys(owners)))
    return Encoded(np.reshape(columns, (-1, size)).T.copy(), tuple(owners), tuple(notes))


def spline_df(covariates: pd.DataFrame, in_comparison: NDArray[np.bool_]) -> int:
    """The columns of each number: a cubic with up to three knots, as the smaller group can bear."""
    smaller = int(min(in_comparison.sum(), (~in_comparison).sum()))
    levels = covariates.nunique()
    is_number = covariates.dtypes.map(pd.api.types.is_numeric_dtype).astype(bool) & (levels > 2)
    room = smaller // _SAMPLES_PER_COLUMN - int((levels[~is_number] - 1).clip(lower=0).sum())
    most = 3 + min(smaller // _SAMPLES_PER_KNOT, 3)
    return int(np.clip(room // max(is_number.sum(), 1), 1, most))


def curve(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """A number as the centred columns of a cubic. The first is the straight line."""
    return np.column_stack([_standardise(column) for column in _spline(values, 3)])


def indicators(name: str, values: pd.Series) -> NDArray[np.float64]:
    """A number as it is, or a column for every level of a category; standardised."""
    columns = _numeric_columns(name, values, 1)
    if len(columns) > 1:
        columns.append(1 - np.sum(columns, axis=0))
    return np.reshape([_standardise(each) for each in columns], (len(columns), len(values))).T


def _spline(values: NDArray[np.float64], df: int) -> list[NDArray[np.float64]]:
    """The truncated power basis, with knots at equally spaced quantiles."""
    x = _standardise(values)
    knots = np.quantile(x, np.linspace(0, 1, max(df - 1, 2))[1:-1])
    powers = [x**power for power in range(1, min(df, 3) + 1)]
    return [c for c in (*powers, *(np.maximum(x - k, 0) ** 3 for k in knots)) if np.ptp(c) > 1e-9]


def _numeric_columns(name: str, values: pd.Series, df: int) -> list[NDArray[np.float64]]:
    if values.nunique() < 2:
        return []
    if pd.api.types.is_numeric_dtype(values):
        return _spline(values.to_numpy(float), df)
    codes, levels = pd.factorize(values.astype(str), sort=True)
    if len(levels) > len(values) / 3:
        raise InputError(
            f"The covariate {name!r} is text with {len(levels):,} different values among "
            f"{len(values):,} samples.",
            f"It holds {listing(levels, most=3)}. If those are numbers, convert it; if "
            "categories, merge the rare ones.",
        )
    return [(codes == level).astype(float) for level in range(1, len(levels))]


def _standardise(column: NDArray[np.float64]) -> NDArray[np.float64]:
    return (column - column.mean()) / column.std()


def _new_direction(
    column: NDArray[np.float64], basis: NDArray[np.float64]
) -> NDArray[np.float64] | None:
    """The unit vector of `column` that is orthogonal to `basis`, if anything is left."""
    residual = column - (basis @ column) @ basis
    residual -= (basis @ residual) @ basis  # once more, for nearly collinear columns
    length = np.linalg.norm(residual)
    return residual / length if length > _NEGLIGIBLE * np.linalg.norm(column) else None


def _separates(values: pd.Series, in_comparison: NDArray[np.bool_]) -> bool:
    one, other = values[in_comparison], values[~in_comparison]
    if pd.api.types.is_numeric_dtype(values):
        return one.min() > other.max() or other.min() > one.max()
    return not one.isin(other).any()


def _no_overlap(names: list) -> Insufficient:
    return Insufficient(
        f"The groups are wholly separated by {listing(names)}, so the gap cannot be told from "
        "its effect.",
        "Leave it out of the covariates, or compare groups that overlap in it.",
    )
