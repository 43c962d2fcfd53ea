"""PERMANOVA (Anderson 2001), from Gower's matrix G."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from smhd_core.community.compiling import kernel
from smhd_core.community.result import Permanova
from smhd_core.randomness import generator, permutation_p
from smhd_core.runtime import spread

PERMUTATIONS = 9999
_BITS = 6  # labels packed in a code; a table of all pairs of codes fits the fastest cache
_STRIPES = 8
_FEW_CODES = 50  # fewer are not worth a second thread

_kernel = kernel("PERMANOVA")


def explained_share(products: NDArray[np.float64], levels: NDArray[np.intp]) -> float:
    """R²: the share of the total sum of squares that lies between `levels`, numbered from 0."""
    sizes = np.bincount(levels)
    return float(np.sum(np.diag(_pooled(products, levels, len(sizes))) / sizes) / products.trace())


def permanova(
    products: NDArray[np.float64],
    in_comparison: NDArray[np.bool_],
    cluster: NDArray[np.intp],
    seed: int,
    permutations: int = PERMUTATIONS,
) -> Permanova:
    """Test for a difference between two groups. A cluster's members change group together."""
    _, first, unit = np.unique(2 * cluster + in_comparison, return_index=True, return_inverse=True)
    codes, compared = _labellings(
        in_comparison[first], np.bincount(unit), permutations, generator(seed, "permanova")
    )
    pooled = _pooled(products, unit, _BITS * len(codes))
    # The sum of squares between the groups, with which F rises.
    between = _quadratic_forms(pooled, codes) * len(unit) / (compared * (len(unit) - compared))
    observed, total = between[0], products.trace()
    return Permanova(
        pseudo_f=float((len(unit) - 2) * observed / max(total - observed, 1e-15 * total)),
        r2=float(observed / total),
        p=permutation_p(observed, between[1:]),
        permutations=permutations,
    )


def _labellings(
    labels: NDArray[np.bool_], sizes: NDArray[np.intp], permutations: int, rng: np.random.Generator
) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """The observed labels and then shuffles of them, as columns of codes, with their sizes.

    Each unit in turn joins with the chance (places left) / (units left), which shuffles evenly.
    """
    codes = np.zeros((-(-len(labels) // _BITS), 1 + permutations), np.uint8)
    places, compared = np.full(1 + permutations, float(labels.sum())), np.zeros(1 + permutations)
    for unit, label in enumerate(labels):
        joins = rng.random(1 + permutations) * (len(labels) - unit) < places
        joins[0] = label
        places -= joins
        compared += joins * float(sizes[unit])
        codes[unit // _BITS] += joins * np.uint8(1 << unit % _BITS)
    return codes, compared


def _quadratic_forms(
    products: NDArray[np.float64], codes: NDArray[np.uint8]
) -> NDArray[np.float64]:
    """x'Gx for every labelling x, as a sum over stripes of G that the workers share."""
    stripe, batch = partial(_stripe, products, codes), _STRIPES if len(codes) < _FEW_CODES else 1
    stripe(len(codes))  # is empty, but compiles here, where the wait can be shown
    return np.sum(spread(stripe, range(_STRIPES), "PERMANOVA", batch=batch, threads=True), axis=0)


def _stripe(
    products: NDArray[np.float64], codes: NDArray[np.uint8], first: int
) -> NDArray[np.float64]:
    forms, sums = np.zeros(codes.shape[1]), np.zeros((2**_BITS, 2**_BITS))
    _add_blocks(products, codes, first, np.zeros((2**_BITS, len(products))), sums, forms)
    return forms


@_kernel
def _add_blocks(
    products: NDArray[np.float64],
    codes: NDArray[np.uint8],
    first: int,
    rows: NDArray[np.float64],
    sums: NDArray[np.float64],
    forms: NDArray[np.float64],
) -> None:
    """A block of G has few possible sums, so they are made once and then looked up.

    Row c of `rows` is the sum of those of a band's rows whose bits are set in c. Likewise, row c of
    `sums` adds up some of a block's columns of `rows`.
    """

    def add(one: NDArray, other: NDArray, total: NDArray) -> None:
        for at in range(len(total)):
            total[at] = one[at] + other[at]

    for one in range(first, len(codes), _STRIPES):
        for bit in range(_BITS):
            for code in range(1 << bit):
                add(rows[code], products[one * _BITS + bit], rows[code + (1 << bit)])
        for other in range(one + 1):
            for bit in range(_BITS):
                column = sums[1 << bit]
                for code in range(2**_BITS):
                    column[code] = rows[code, other * _BITS + bit]
                for code in range(1, 1 << bit):
                    add(sums[code], column, sums[code + (1 << bit)])
            weight = 1.0 if one == other else 2.0
            for labelling in range(len(forms)):
                forms[labelling] += weight * sums[codes[other, labelling], codes[one, labelling]]


def _pooled(
    products: NDArray[np.float64], levels: NDArray[np.intp], size: int
) -> NDArray[np.float64]:
    """G summed over the members of each level, by rows and by columns."""
    members = sparse.csr_array(
        (np.ones(len(levels)), (levels, np.arange(len(levels)))), (size, len(levels))
    )
    return members @ (members @ products).T
