"""The linear algebra behind every calibrated fit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg.lapack import dpstrf

Array = NDArray[np.float64]
Rows = NDArray[np.bool_]  # a mask of samples
Codes = NDArray[np.intp]  # labels, numbered from 0

TINY = 1e-150  # added to a divisor, it keeps 0 / 0 at 0
CELLS_AT_ONCE = 2**17  # of a large array, so that temporary ones stay in the processor's cache
_NEGLIGIBLE = 1e-11  # of a squared singular value, against the largest or 1


class SVD(NamedTuple):
    """matrix = left diag(values) right', without the directions in which it is zero."""

    left: Array
    values: Array
    right: Array


def svd(matrix: Array) -> SVD:
    """From the smaller Gram matrix, which is several times faster than a direct SVD."""
    if len(matrix) < matrix.shape[1]:
        return SVD(*reversed(svd(matrix.T)))
    squares, right = np.linalg.eigh(matrix.T @ matrix)
    kept = squares > _NEGLIGIBLE * squares.max(initial=1)
    values, right = np.sqrt(squares[kept]), right[:, kept]
    return SVD(matrix @ (right / values), values, right)


def compressed(features: Array, outcome: Array) -> tuple[Array, Array]:
    """A tall regression in as few rows as keep its sums of products, and so its likelihood."""
    if len(features) <= 2 * features.shape[1]:
        return features, outcome
    across = outcome @ features
    products = np.block([[features.T @ features, across[:, None]], [across, outcome @ outcome]])
    scale = np.sqrt(np.diag(products)) + TINY
    factor, pivots, rank, _ = dpstrf(products / np.outer(scale, scale))  # Cholesky's, of any rank
    root = np.triu(factor)[:rank, np.argsort(pivots)] * scale
    return root[:, :-1], root[:, -1]


def orthonormal_basis(*columns: Array) -> Array:
    """Of the space that the columns span. They may be collinear."""
    return svd(np.column_stack(columns)).left


def residualise(columns: Array, basis: Array) -> Array:
    """The residuals of least squares on an orthonormal basis."""
    fitted = basis @ (basis.T @ columns)
    return np.subtract(columns, fitted, out=fitted)


def trace_of_covariances(one: Array, other: Array) -> float:
    """tr(one'one other'other), through whichever products take the fewer steps."""
    if 2 * len(one) * len(other) < (len(one) + len(other)) * one.shape[1]:
        return float(np.sum((one @ other.T) ** 2))
    return float(np.vdot(one.T @ one, other.T @ other))


def among_all(values: Array, rows: Rows) -> Array:
    """The values of `rows`, with zeros for the other samples."""
    padded = np.zeros((len(rows), *values.shape[1:]))
    padded[rows] = values
    return padded


def totals(values: Array, codes: Codes | None) -> Array:
    """The sum of the rows that have each code. Without codes, each row is its own."""
    if codes is None:
        return values
    return sparse.csc_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1))) @ values
