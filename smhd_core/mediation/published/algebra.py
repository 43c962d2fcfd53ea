"""Compiled linear algebra for matrices so small that a call to LAPACK would cost the most."""

import numpy as np
from numpy.typing import NDArray

from smhd_core.mediation.published.compiling import inlined, internal

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

_ROWS = 8


@inlined
def dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@inlined
def distance(one: Floats, other: Floats) -> float:
    total = 0.0
    for j in range(len(one)):
        total += (one[j] - other[j]) ** 2
    return np.sqrt(total)


@inlined
def add(target: Floats, factor: float, source: Floats) -> None:
    """target += factor · source."""
    for i in range(len(target)):
        target[i] += factor * source[i]


@internal
def multiply(symmetric: Floats, vector: Floats, product: Floats) -> None:
    """product ← symmetric · vector, with several rows to each pass over `product`."""
    size = len(vector)
    product.fill(0.0)
    for block in range(size // _ROWS):
        for j in range(size):
            total = product[j]
            for k in range(_ROWS):
                row = np.uintp(block * _ROWS + k)
                total += vector[row] * symmetric[row, j]
            product[j] = total
    for rest in range(size - size % _ROWS, size):
        add(product, vector[rest], symmetric[rest])


@internal
def sweep(matrix: Floats, pivots: int) -> bool:
    """Turn the symmetric [[A, B], [B', D]] into [[A⁻¹, A⁻¹B], [B'A⁻¹, D − B'A⁻¹B]], in place.

    A has `pivots` rows, of which those that are zero stay so. False if A is indefinite. Only the
    lower triangle is read: two triangles that round differently would spoil a nearly singular A.
    """
    size = len(matrix)
    for k in range(pivots):
        if matrix[k, k] == 0:
            continue
        if not matrix[k, k] > 0:
            return False
        reciprocal = 1 / matrix[k, k]
        for i in range(k + 1, size):  # row k takes the whole of column k
            matrix[k, i], matrix[i, k] = matrix[i, k], 0.0
        matrix[k, k] = -1.0
        for i in range(size):
            factor = matrix[k, i] * reciprocal
            # Up to the diagonal, and on to the end of a vector of eight.
            for j in range(0 if i == k else min((i | 7) + 1, size)):
                matrix[i, j] -= factor * matrix[k, j]
        for j in range(k + 1):
            matrix[k, j] *= reciprocal
    for i in range(size):
        for j in range(i + 1):
            matrix[i, j] = matrix[j, i] = -matrix[i, j] if i < pivots else matrix[i, j]
    return True


@internal
def solve(lower: Floats, vector: Floats) -> None:
    """vector ← A⁻¹ vector, by Cholesky's method, which overwrites A's lower triangle."""
    size = len(vector)
    for i in range(size):
        for j in range(i + 1):
            rest = lower[i, j]
            for k in range(j):
                rest -= lower[i, k] * lower[j, k]
            # The diagonal holds reciprocals.
            lower[i, j] = rest * lower[j, j] if j < i else 1 / np.sqrt(rest)
        rest = vector[i]
        for k in range(i):
            rest -= lower[i, k] * vector[k]
        vector[i] = rest * lower[i, i]
    for i in range(size - 1, -1, -1):
        known = vector[i] = vector[i] * lower[i, i]
        for k in range(i):
            vector[k] -= known * lower[i, k]
