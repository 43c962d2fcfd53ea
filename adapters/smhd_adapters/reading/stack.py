"""Tables in which every rank is listed, so that a read is counted once for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from smhd_adapters.reading.lineage import Lineage
from smhd_core.microbes import is_closed
from smhd_core.study.cohort import RANKS

_ROUNDING = 1e-4  # of a sample's total: what printing to a few decimals can lose
_MISMATCH = 0.02  # of all children's abundance: by how much a stack's parents may miss it


@dataclass(frozen=True)
class Unstacked:
    """The features of the lowest rank, then what each higher taxon holds beyond those."""

    abundance: sparse.csr_array
    lowest: np.ndarray  # places among the features that were given
    remainders: np.ndarray


def unstack(abundance: sparse.csr_array, lineages: Sequence[Lineage]) -> Unstacked | None:
    """Count each read once, at the lowest rank it reached; None if that is already so."""
    if all(len(lineage) <= 1 for lineage in lineages):
        return _lowest_of_bare_ranks(abundance, lineages)
    parents = _parents(lineages)
    if (parents < 0).all() or not _is_stacked(abundance, parents):
        return None
    # A species' row already holds its strains.
    is_strain = np.array([_is_below_species(lineage) for lineage in lineages]) & (parents >= 0)
    parents[is_strain] = -1
    inner = np.unique(parents[parents >= 0])
    ranked = np.array([bool(lineage) for lineage in lineages]) & ~is_strain
    ends = np.setdiff1d(np.flatnonzero(ranked), inner)
    depths = np.array([_depth(lineages[end]) for end in ends])
    lowest, stopped = ends[depths == depths.max()], ends[depths < depths.max()]
    higher = np.union1d(inner, stopped)
    beyond = (abundance - _sum_of_children(abundance, parents))[:, higher]
    # A parent and each of its children may have been rounded by half a printed digit.
    terms = 1 + np.bincount(parents[parents >= 0], minlength=len(parents))[higher]
    rounding = _last_digit(abundance.data) / 2 * terms[beyond.indices]
    # Estimated reads, such as Bracken's, are rounded too. Then next to no remainder is any larger.
    by_a_read = beyond.data <= terms[beyond.indices]
    if not _last_digit(abundance.data) and beyond.nnz > 20 and by_a_read.mean() > 0.95:
        rounding = terms[beyond.indices] * (abundance.data % 1 == 0).all()
    beyond.data[beyond.data <= np.maximum(_slack(abundance, parents, beyond), rounding)] = 0
    beyond.eliminate_zeros()
    used = np.unique(beyond.indices)
    kept = sparse.hstack([abundance[:, lowest], beyond[:, used]], format="csr")
    return Unstacked(kept, lowest, higher[used])


def _parents(lineages: Sequence[Lineage]) -> np.ndarray:
    """For each feature, the nearest other whose lineage begins its own, or -1."""
    paths = [tuple(name for _, name in lineage) for lineage in lineages]
    places = {path: place for place, path in enumerate(paths)}

    def parent(path: tuple[str, ...]) -> int:
        above = (path[:depth] for depth in range(len(path) - 1, 0, -1))
        return next((places[ancestor] for ancestor in above if ancestor in places), -1)

    if len(places) < 0.9 * sum(map(bool, lineages)):  # variants, which share their lineages
        return np.full(len(lineages), -1)
    return np.array([parent(path) for path in paths])


def _sum_of_children(abundance: sparse.csr_array, parents: np.ndarray) -> sparse.csr_array:
    children = np.flatnonzero(parents >= 0)
    links = (np.ones(len(children)), (children, parents[children]))
    return abundance @ sparse.csr_array(links, shape=(len(parents), len(parents)))


def _slack(abundance: sparse.csr_array, parents: np.ndarray, cells: sparse.csr_array) -> np.ndarray:
    """How far rounding may have moved each stored value of `cells`. Counts are exact."""
    if np.array_equal(abundance.data, np.rint(abundance.data)):
        return np.zeros(cells.nnz)
    totals = abundance[:, np.flatnonzero(parents < 0)].sum(axis=1)
    return _ROUNDING * np.repeat(totals, np.diff(cells.indptr))


def _last_digit(values: np.ndarray) -> float:
    """The unit to which shares were printed, a hair generously; 0 for counts or full precision."""
    some = values[:10_000]
    places = next((n for n in range(7) if np.array_equal(some, some.round(n))), 0)
    return 1.001 * 10.0**-places if places else 0


def _is_stacked(abundance: sparse.csr_array, parents: np.ndarray) -> bool:
    """A parent holds at least its children. A 16S table's unclassified bin need not."""
    below = _sum_of_children(abundance, parents)
    if not below.sum():
        return False
    excess = (abundance[below.tocoo().coords] - below.data) / below.sum()
    is_whole = is_closed(abundance.sum(axis=1))
    top_is_whole = is_closed(abundance[:, np.flatnonzero(parents < 0)].sum(axis=1))
    if abs(excess).sum() < _MISMATCH or (top_is_whole and not is_whole):
        return True
    # A few bins can outweigh their children by chance; then the totals tell.
    by_chance = is_whole and len(np.unique(parents)) < 20
    is_nested = -excess[excess < 0].sum() < _MISMATCH and np.mean(parents >= 0) > 0.5
    return bool(is_nested and not by_chance)


def _lowest_of_bare_ranks(
    abundance: sparse.csr_array, lineages: Sequence[Lineage]
) -> Unstacked | None:
    """Names such as p__Firmicutes hide their parents, but in a stack no rank outweighs a higher."""
    depths = np.array([_depth(lineage) for lineage in lineages])
    ranks = np.unique(depths[depths >= 0])
    if len(ranks) < 2:
        return None
    totals = np.array([abundance[:, np.flatnonzero(depths == rank)].sum(axis=1) for rank in ranks])
    least = 0.5 if len(ranks) == 2 else 0
    descends = (totals[1:] <= 1.01 * totals[:-1]) & (totals[1:] >= least * totals[:-1])
    if not descends.all() or is_closed(totals.sum(axis=0)):
        return None
    lowest = np.flatnonzero(depths == ranks[-1])
    return Unstacked(abundance[:, lowest], lowest, lowest[:0])


def _depth(lineage: Lineage) -> int:
    return RANKS.index(lineage[-1][0]) if lineage and lineage[-1][0] in RANKS else -1


def _is_below_species(lineage: Lineage) -> bool:
    return any(rank == "species" for rank, _ in lineage[:-1])
