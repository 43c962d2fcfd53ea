"""Dissimilarities between profiles. Both need only the taxa that two samples have in common."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from smhd_core.community.compiling import kernel

_BLOCK = 200_000  # values: so many stay in the processor's cache

_kernel = kernel("the dissimilarities", fastmath=True, error_model="numpy")


def bray_curtis(shares: sparse.csr_array) -> NDArray[np.float64]:
    """½ Σ |p − q|, which for rows that sum to 1 is 1 − Σ min(p, q)."""
    by_taxon, samples = sparse.csr_array(shares.T), shares.shape[0]
    shared = np.flatnonzero(np.diff(by_taxon.indptr) > 1)
    overlap = np.zeros((samples, samples))
    for block in np.array_split(shared, 1 + len(shared) * samples // _BLOCK):
        _add_minima(by_taxon[block].toarray(), overlap)
    return _short_of(1.0, overlap)


def jensen_shannon(shares: sparse.csr_array) -> NDArray[np.float64]:
    """The divergence, not its root: ln 2 − ½ Σ [(p + q) ln(p + q) − p ln p − q ln q]."""
    by_taxon = sparse.csr_array(shares.T)
    by_taxon.eliminate_zeros()
    by_taxon.sort_indices()
    overlap = np.zeros((shares.shape[0], shares.shape[0]))
    starts, hosts = by_taxon.indptr.astype(np.intp), by_taxon.indices.astype(np.uint32)
    _add_mixing(starts, hosts, by_taxon.data, by_taxon.data * np.log(by_taxon.data), overlap)
    return _short_of(np.log(2), overlap)


def _short_of(largest: float, overlap: NDArray[np.float64]) -> NDArray[np.float64]:
    """The whole matrix of dissimilarities, from the overlaps below its diagonal."""
    apart = overlap + overlap.T
    np.fill_diagonal(apart, largest)
    return np.subtract(largest, np.minimum(apart, largest, out=apart), out=apart)


@_kernel
def _add_minima(block: NDArray[np.float64], overlap: NDArray[np.float64]) -> None:
    for sample in range(len(overlap)):
        earlier = overlap[sample, :sample]
        for taxon in range(len(block)):
            share = block[taxon, sample]
            if share > 0:
                for other in range(sample):
                    earlier[other] += min(share, block[taxon, other])


@_kernel
def _add_mixing(
    starts: NDArray[np.intp],
    samples: NDArray[np.uint32],
    shares: NDArray[np.float64],
    p_log_p: NDArray[np.float64],
    overlap: NDArray[np.float64],
) -> None:
    for taxon in range(len(starts) - 1):
        held = slice(starts[taxon], starts[taxon + 1])
        hosts, p, own = samples[held], shares[held], p_log_p[held]
        for one in range(len(p)):
            earlier = overlap[hosts[one]]
            for other in range(one):
                both = p[one] + p[other]
                earlier[hosts[other]] += (both * np.log(both) - own[one] - own[other]) / 2
