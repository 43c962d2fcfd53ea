"""Covariates as the columns of a model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.errors import InputError, Insufficient, listing

_NEGLIGIBLE = 1e-7  # of a standardised column's length


@dataclass(frozen=True, eq=False)
class Encoded:
    columns: NDArray[np.float64]  # centred, of unit variance and of full rank
    owners: tuple[str, ...]  # the covariate behind each column
    notes: tuple[str, ...]


def encode(covariates: pd.DataFrame, in_comparison: NDArray[np.bool_]) -> Encoded:
    """Numbers as they are and categories as indicators, less what is constant or collinear."""
    size = len(in_comparison)
    basis = np.full((size, 1), size**-0.5)
    group = _standardise(in_comparison.astype(float))
    columns, owners, notes = [], [], []
    for name, values in covariates.items():
        candidates = _numeric_columns(str(name), values)
        for column in map(_standardise, candidates):
            new = _new_direction(column, basis)
            if new is not None:
                basis = np.column_stack([basis, new])
                columns.append(column)
                owners.append(str(name))
        if str(name) not in owners:
            why = "follows from the other covariates" if candidates else "is constant"
            notes.append(f"The covariate {str(name)!r} {why}, so the models leave it out.")
        elif _separates(values, in_comparison):
            raise _no_overlap([name])
        elif _new_direction(group, basis) is None:
            raise _no_overlap(list(dict.fromkeys(owners)))
    return Encoded(np.reshape(columns, (-1, size)).T.copy(), tuple(owners), tuple(notes))


def _numeric_columns(name: str, values: pd.Series) -> list[NDArray[np.float64]]:
    if values.nunique() < 2:
        return []
    if pd.api.types.is_numeric_dtype(values):
        return [values.to_numpy(float)]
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
    residual = column - basis @ (basis.T @ column)
    residual -= basis @ (basis.T @ residual)  # once more, for nearly collinear columns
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
