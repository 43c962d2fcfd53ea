"""A table of abundances, checked, with what is known of each sample's reads."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_core.errors import InputError, listing
from smhd_core.mediation.algebra import Array, Codes
from smhd_core.mediation.columns import numbers
from smhd_core.mediation.depth import Known
from smhd_core.table import Table, impossible_abundance


@dataclass(frozen=True, eq=False)
class Abundances:
    shares: sparse.csr_array  # samples x taxa; each row sums to 1
    samples: pd.Index
    taxa: pd.Index
    reads: Array | None = None
    known_from: Known = "shares"

    @classmethod
    def of_table(cls, table: Table) -> Self:
        shares, index = table.shares(), table.samples.sheet.index
        shares.eliminate_zeros()
        if table.is_counts:
            reads = table.abundance.sum(axis=1).astype(float)
            return cls(shares, index, table.taxonomy.index, reads, "counts")
        return cls(shares, index, table.taxonomy.index)

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Self:
        """A table of whole numbers is taken as reads."""
        frame = pd.DataFrame(frame).rename(columns=str)
        values = _checked(frame)
        totals = values.sum(axis=1)
        shares = sparse.csr_array(values / totals[:, None])
        if np.array_equal(values, np.rint(values)):
            return cls(shares, frame.index, frame.columns, totals, "counts")
        return cls(shares, frame.index, frame.columns)

    def with_depth(self, reads: Array | None) -> Self:
        """A table has no more reads than it holds, as when it has been rarefied."""
        if reads is None:
            return self
        if np.mean(np.diff(self.shares.indptr) > reads) > 0.5:
            raise InputError(
                f"The depth counts reads, but its median is {np.median(reads):g}, and most samples "
                "hold more taxa than they would have reads.",
                "If it is in thousands or millions, multiply it out.",
            )
        held = self._rarefied_to() if self.reads is None else self.reads
        if np.all(held <= reads):
            return replace(self, reads=held * np.ones(len(reads)), known_from="counts")
        return replace(self, reads=np.minimum(reads, held), known_from="column")

    def _rarefied_to(self) -> float:
        """The one depth of which every share is a whole number of reads, if there is one."""
        depth = np.rint(1 / self.shares.data.min())
        counts = self.shares.data * depth
        return depth if np.allclose(counts, np.rint(counts), rtol=0, atol=0.05) else np.inf

    def take(self, rows: Codes) -> Self:
        reads = None if self.reads is None else self.reads[rows]
        return replace(self, shares=self.shares[rows], samples=self.samples[rows], reads=reads)


def _checked(abundance: pd.DataFrame) -> Array:
    taxa = abundance.columns
    if taxa.has_duplicates:
        raise InputError(f"These taxa occur twice: {listing(taxa[taxa.duplicated()].unique())}.")
    if len(taxa) < 2 or abundance.empty:
        raise InputError(f"The table needs samples and at least two taxa; it is {abundance.shape}.")
    try:
        values = abundance.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        for taxon, column in abundance.items():
            numbers(f"abundance of {taxon!r}", column)
        raise
    for row, column in np.argwhere(~(np.isfinite(values) & (values >= 0)))[:1]:
        raise impossible_abundance(values[row, column], abundance.index[row], taxa[column])
    empty = abundance.index[values.sum(axis=1) == 0]
    if len(empty):
        raise InputError(f"These samples have none of the taxa; drop them: {listing(empty)}.")
    return values
