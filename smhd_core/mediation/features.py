"""From abundances to the columns of the outcome model, and the named parts of MDM."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from smhd_core.errors import InputError, Insufficient
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.algebra import Array, Codes, Rows
from smhd_core.mediation.blocks import AMOUNT, BLOCKS, NOUNS, PRESENCE, Block, Noun
from smhd_core.mediation.depth import Depth, at_depth
from smhd_core.mediation.result import PartKind
from smhd_core.study.cohort import LEAST_PREVALENCE, MOST_TAXA

MOST_CELLS = 50_000_000  # samples x modelled taxa
_FEWEST_CARRIERS = 2.5  # expected at the common depth, for a taxon to get a slope of its own
_CONSTANT = 1e-9


class Part(NamedTuple):
    name: str
    kind: PartKind = "taxon"


@dataclass(frozen=True, eq=False)
class Features:
    """The microbiome as the models see it. The log shares come first."""

    values: Array  # samples x columns
    blocks: tuple[Block, ...]
    block: Codes  # of each column
    parts: tuple[Part, ...]  # the taxa, then all other taxa, then diversity and richness
    part: Codes  # of each column
    noun: Noun = NOUNS["taxa"]
    is_whole: bool = False  # it stands for the whole microbiome, not for a chosen set of taxa

    @cached_property
    def zero_sum(self) -> Rows:
        """The columns whose slopes sum to zero."""
        return np.array([block.sums_to_zero for block in self.blocks])[self.block]

    @cached_property
    def leading(self) -> Codes:
        """The column that each part's shift and slope are given in: for a taxon, its log share."""
        return np.unique(self.part, return_index=True)[1]

    @property
    def logs(self) -> Array:
        return self.values[:, : self.zero_sum.sum()]

    def of_kind(self, kind: PartKind) -> Rows:
        return np.array([part.kind == kind for part in self.parts])

    def by_part(self, weights: Array) -> sparse.csr_array:
        """Parts x columns: each part's own weights, and zeros elsewhere."""
        return sparse.csr_array((weights, (self.part, np.arange(len(self.part)))))

    def take(self, rows: Codes | Rows) -> Self:
        return replace(self, values=self.values[rows])


def common_taxa(shares: sparse.csr_array, in_comparison: Rows) -> Codes:
    """Those whose prevalence, averaged over the two groups, is high enough; the commonest."""
    sizes = np.bincount(in_comparison)[in_comparison.astype(int)]
    prevalence = np.round((1 / sizes) @ shares.sign() / np.sum(1 / sizes), 12)
    ranked = np.argsort(-prevalence, kind="stable")[:MOST_TAXA]
    return np.sort(ranked[prevalence[ranked] >= LEAST_PREVALENCE])


def microbiome_features(
    abundances: Abundances,
    in_comparison: Rows,
    depth: Depth,
    chosen: Codes | None = None,
    pseudocount: float | None = None,
    noun: Noun = NOUNS["taxa"],
) -> Features:
    """Every block at the common depth, for the `chosen` taxa or else for all that are common.

    The other taxa are pooled as one. A taxon that the comparison group hardly carries has no slope
    to report. It stays in the model, where it widens the intervals, and counts among the others.
    """
    shares, names, reads = abundances.shares, abundances.taxa, abundances.reads
    kept = common_taxa(shares, in_comparison) if chosen is None else chosen
    _refuse_large(shares.shape[0], len(kept), noun)
    blocks = [block for block in BLOCKS if chosen is None or not block.summary]
    zero = pseudocount or depth.limit / 2
    transforms = [partial(block.transform, zero) for block in blocks]
    table = _with_the_rest(shares, kept)
    cells = dict(zip(blocks, at_depth(table, reads, depth, transforms), strict=True))
    members = np.r_[kept, shares.shape[1] : table.shape[1]].astype(np.intp)

    carriers = in_comparison @ cells[PRESENCE][:, members]
    is_named = (carriers >= _FEWEST_CARRIERS) & (members < shares.shape[1])
    _refuse_unnamed(is_named, noun)
    parts = [Part(names[taxon]) for taxon in members[is_named]]
    members = np.r_[members[is_named], members[~is_named][::-1]]  # the pool leads the others
    part = np.minimum(np.arange(len(members)), len(parts))
    parts += [_others(noun)] if len(members) > len(parts) else []
    groups = [group for group in (in_comparison, ~in_comparison) if group.any()]
    mean = np.max([group @ table / group.sum() for group in groups], axis=0)[members]

    columns: list[tuple[Block, Array, Codes]] = []
    for block, cell in cells.items():
        if block.summary:
            values = block.summary(cell[:, : shares.shape[1]].sum(axis=1))[:, None]
            if np.ptp(values[in_comparison]) > _CONSTANT:
                columns.append((block, values, np.array([len(parts)])))
                parts.append(Part(block.name, "diversity"))
        elif block.sums_to_zero:
            columns.append((block, cell[:, members].toarray() + np.log(zero), part))
        else:
            values = cell[:, members].toarray()
            if (used := (np.ptp(values, axis=0) > _CONSTANT) & (mean >= block.least_mean)).any():
                columns.append((block, values[:, used], part[used]))
    return Features(
        values=np.hstack([values for _, values, _ in columns]),
        blocks=tuple(block for block, _, _ in columns),
        block=np.repeat(np.arange(len(columns)), [len(part) for _, _, part in columns]),
        parts=tuple(parts),
        part=np.concatenate([part for _, _, part in columns]),
        noun=noun,
        is_whole=chosen is None,
    )


def paper_features(
    abundances: Abundances,
    chosen: Codes | None = None,
    pseudocount: float | None = None,
    noun: Noun = NOUNS["taxa"],
) -> Features:
    """The paper's model: log shares alone, under its zero rule, at whatever depth they came."""
    size, width = abundances.shares.shape
    kept = np.arange(width) if chosen is None else chosen
    _refuse_large(size, len(kept), noun)
    table = _with_the_rest(abundances.shares, kept)
    parts = (*map(Part, abundances.taxa[kept]), *[_others(noun)] * (table.shape[1] - width))
    shares = table[:, np.r_[kept, width : table.shape[1]].astype(np.intp)].toarray()
    each = np.arange(len(parts))
    logs = log_shares(shares, pseudocount)
    return Features(logs, (AMOUNT,), np.zeros_like(each), parts, each, noun, chosen is None)


def log_shares(abundance: Array, pseudocount: float | None = None) -> Array:
    """Close each row; add `pseudocount` throughout each row that has a zero; close again; log.

    Examples
    --------
    >>> np.exp(log_shares(np.array([[0.0, 1, 1]]), pseudocount=1))
    array([[0.25 , 0.375, 0.375]])
    """
    shares = abundance / abundance.sum(axis=1, keepdims=True)
    if pseudocount is None:
        pseudocount = default_pseudocount(abundance)
    shares += pseudocount * (shares == 0).any(axis=1, keepdims=True)
    return np.log(shares / shares.sum(axis=1, keepdims=True))


def default_pseudocount(abundance: Array) -> float:
    """The paper's: half the table's smallest positive share."""
    shares = abundance / abundance.sum(axis=1, keepdims=True)
    return float(max(shares[shares > 0].min() / 2, np.finfo(float).tiny))


def _others(noun: Noun) -> Part:
    return Part(f"All other {noun.many}", "other")


def _refuse_large(samples: int, taxa: int, noun: Noun) -> None:
    if samples * taxa > MOST_CELLS:
        raise InputError(
            f"The models take at most {MOST_CELLS:,} values, but the table has {samples:,} "
            f"samples of {taxa:,} {noun.many}.",
            f"Use a higher rank, or keep fewer {noun.many}.",
        )


def _with_the_rest(shares: sparse.csr_array, kept: Codes) -> sparse.csr_array:
    """With one more column for the sum of the taxa that are not `kept`, if any are seen."""
    rest = shares @ ~np.isin(np.arange(shares.shape[1]), kept)
    return sparse.hstack([shares, sparse.csr_array(rest[:, None])], "csr") if rest.any() else shares


def _refuse_unnamed(is_named: Rows, noun: Noun) -> None:
    if not is_named.any():
        raise Insufficient(
            f"No modelled {noun.one} is carried by three samples of the comparison group, so none "
            "can be related to the outcome.",
            f"Use a higher rank, or other {noun.many}.",
        )
    if len(is_named) < 2:
        raise Insufficient(f"The table holds one {noun.one}, whose share never varies.")
