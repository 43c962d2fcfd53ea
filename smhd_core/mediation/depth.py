"""Both groups at one sequencing depth, so that a deeper group does not seem the richer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from smhd_core.errors import InputError
from smhd_core.mediation.algebra import TINY, Array, Rows

Transform = Callable[[Array], Array]  # of shares, cell by cell; it maps 0 to 0
Known = Literal["counts", "column", "shares"]

_SHALLOW = 0.05  # the quantile of the shallower group's reads at which all are compared
_ENOUGH_READS, _AMPLE_READS = 1000, 100_000
_FEW = 25  # reads; below this mean, the binomial distribution is summed term by term
_TERMS = 64
_CELLS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Depth:
    """What the groups are compared at, and how it was known."""

    known_from: Known
    reads: int | None  # None where only shares are known
    limit: float  # the detection limit: a smaller share counts as absent
    median_reads: tuple[float, float] | None  # of the reference and the comparison group


def failed_libraries(reads: Array, in_comparison: Rows) -> Rows:
    """Samples under 1% of their group's median and 100,000 reads, or under 10% and 1,000.

    Examples
    --------
    >>> failed_libraries(np.array([3.0, 900, 4000, 5000, 6000]), np.ones(5, bool))
    array([ True, False, False, False, False])
    """
    typical = np.zeros(len(reads))
    for group in in_comparison, ~in_comparison:
        typical[group] = np.median(reads[group]) if group.any() else 0
    is_tiny = reads < np.minimum(typical / 100, _AMPLE_READS)
    return is_tiny | (reads < np.minimum(typical / 10, _ENOUGH_READS))


def common_depth(
    shares: sparse.csr_array, reads: Array | None, in_comparison: Rows, known_from: Known
) -> Depth:
    """The depth and the detection limit of the shallower group. No one cell or sample sets them."""
    if reads is not None and reads.sum() == shares.nnz:
        raise InputError(
            "The table holds only 0 and 1, so it tells presence and not abundance.",
            "Give the counts or shares behind it. The models take presence from those.",
        )
    groups = [group for group in (~in_comparison, in_comparison) if group.any()]
    taxa = int(np.count_nonzero(shares.sum(axis=0)))
    limit = max(_detection_limit(shares[np.flatnonzero(group)], taxa) for group in groups)
    if reads is None:
        # Midway between one read and two, a cut detects as often as sampling does.
        return Depth(known_from, None, 1.5 * limit, None)
    common = max(int(min(np.quantile(reads[g], _SHALLOW, method="lower") for g in groups)), 1)
    medians = float(np.median(reads[groups[0]])), float(np.median(reads[groups[-1]]))
    fewest = max(round(limit * min(medians)), 1)  # above 1 where a pipeline drops singletons
    return Depth(known_from, common, fewest / common, medians)


def _detection_limit(shares: sparse.csr_array, taxa: int) -> float:
    """The median of the samples' smallest shares, or less where few cells are zero.

    A short list of taxa may lie far above the limit, so it hides at most a tenth as many cells as
    are zero already. Without zeros, it only bounds a stray tiny cell.
    """
    zeros = shares.shape[0] * taxa - shares.nnz
    rank = min(zeros // 10 + 2, shares.nnz - 1)
    most = float(np.partition(shares.data, rank)[rank])
    if not zeros:
        return most / 100
    return min(float(np.median(np.minimum.reduceat(shares.data, shares.indptr[:-1]))), most)


def at_depth(
    shares: sparse.csr_array, reads: Array | None, depth: Depth, transforms: Sequence[Transform]
) -> list[sparse.csr_array]:
    """Each transform's mean over all rarefactions to the common depth. Nothing is drawn at random.

    A cell of c reads, in a sample of n, keeps Binomial(c, depth / n) of them.

    Examples
    --------
    >>> half = Depth("counts", 2, 0.5, (4, 4))
    >>> shares = sparse.csr_array([[0.25, 0.75]])
    >>> at_depth(shares, np.array([4.0]), half, [np.sign])[0].toarray()
    array([[0.5  , 0.875]])
    """
    detected = shares.data * (shares.data >= depth.limit * (1 - 1e-9))
    cells = np.stack([transform(detected) for transform in transforms])
    if reads is not None and depth.reads is not None:
        total = np.repeat(reads, np.diff(shares.indptr))
        deeper = np.flatnonzero(total > depth.reads)
        for at in np.array_split(deeper, len(deeper) // _CELLS_AT_ONCE + 1):
            counts, kept = np.rint(shares.data[at] * total[at]), depth.reads / total[at]
            cells[:, at] = _thinned(counts, kept, depth.reads, depth.limit, transforms)
    return [sparse.csr_array((each, shares.indices, shares.indptr), shares.shape) for each in cells]


def _thinned(
    counts: Array, kept: Array, reads: int, limit: float, transforms: Sequence[Transform]
) -> Array:
    """Transforms x cells. Past a few reads, two-point Gaussian quadrature is as good as the sum."""
    fewest, mean = round(limit * reads), counts * kept
    sd = np.sqrt(mean * (1 - kept))
    points = np.maximum(np.stack([mean - sd, mean + sd]), 0) / reads
    detected = ndtr((mean - fewest + 0.5) / (sd + TINY))
    cells = np.stack([detected * transform(points).mean(axis=0) for transform in transforms])

    few = mean < _FEW
    counts, kept, drawn = counts[few], kept[few], np.arange(_TERMS)
    chances, odds = np.empty((_TERMS, len(counts))), kept / (1 - kept)
    chances[0] = (1 - kept) ** counts
    for k in drawn[:-1]:
        chances[k + 1] = chances[k] * (counts - k) * odds / (k + 1)
    shares = drawn * (drawn >= fewest) / reads
    cells[:, few] = np.stack([transform(shares) for transform in transforms]) @ chances
    return cells
