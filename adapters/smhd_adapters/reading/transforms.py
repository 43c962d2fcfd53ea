"""Transformed abundances that are not negative, and so could pass for untransformed ones."""

import numpy as np
from scipy import sparse

from smhd_core.errors import InputError
from smhd_core.microbes import is_closed

_LOGARITHMS = {"log(count + 1)": np.e, "log2(count + 1)": 2.0, "log10(count + 1)": 10.0}
_FEWEST_CLUES = 8
_SMALL_COUNT = 200  # up to which a logarithm, rounded to four decimals, gives its count back


def refuse_transformed(values: sparse.csr_array, name: str) -> None:
    transform = _logarithm(values.data[:100_000]) or _square_root(values[:1000]) or _scaled(values)
    if transform:
        raise InputError(
            f"The values in {name} are {transform}. smhd transforms abundances itself: "
            "give the counts, percentages or fractions that these were made from."
        )


def _logarithm(values: np.ndarray) -> str | None:
    """Undoing the right logarithm gives whole numbers."""
    distinct = np.unique(values[values != np.rint(values)])
    for transform, base in _LOGARITHMS.items():
        counts = base ** distinct[distinct < np.log(_SMALL_COUNT) / np.log(base)] - 1
        if len(counts) >= _FEWEST_CLUES and np.allclose(counts, np.rint(counts).clip(1), 0, 0.03):
            return transform
    return None


def _scaled(values: sparse.csr_array) -> str | None:
    if min(values.shape) < _FEWEST_CLUES or not values.nnz:
        return None
    if (values.data == 1).all():
        return "only presence and absence"
    if is_closed(values.sum(axis=0)) and not is_closed(values.sum(axis=1), tolerance=0.5):
        return "shares of each feature's total, not of each sample's"
    return None


def _square_root(values: sparse.csr_array) -> str | None:
    seen = values.sum(axis=1) > 0
    totals, squares = values.sum(axis=1)[seen], values.power(2).sum(axis=1)[seen]
    is_root = (totals > 1.1).sum() >= _FEWEST_CLUES and np.allclose(squares, 1, atol=0.005)
    return "square roots of shares (the Hellinger transform)" if is_root else None
