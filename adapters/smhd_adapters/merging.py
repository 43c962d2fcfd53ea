"""Tables of different samples, as one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_adapters.reading.profiles import Profiles
from smhd_core.study.cohort import RANKS
from smhd_core.table import Omission


def merge(parts: Sequence[Profiles]) -> Profiles:
    """The samples of all parts, on the sorted features that any of them has. The rest are zero."""
    seen = [part.taxonomy.iloc[np.unique(part.abundance.nonzero()[1])] for part in parts]
    taxonomy = pd.concat(seen).fillna("")
    taxonomy = taxonomy[~taxonomy.index.duplicated()].sort_index()
    return Profiles(
        ids=pd.Index([name for part in parts for name in part.ids], dtype=object),
        abundance=sparse.vstack([_widened(part, taxonomy.index) for part in parts], format="csr"),
        taxonomy=taxonomy[[rank for rank in RANKS if rank in taxonomy.columns]],
        kind=parts[0].kind,
        omissions=_pooled(parts),
    )


def _pooled(parts: Sequence[Profiles]) -> tuple[Omission, ...]:
    """What the parts left out. Its share of each says nothing of the samples that were taken."""
    omissions = sorted((o for part in parts for o in part.omissions), key=lambda o: o.features)
    return tuple({each.reason: replace(each, share=None) for each in omissions}.values())


def _widened(part: Profiles, features: pd.Index) -> sparse.csr_array:
    cells = part.abundance.tocoo(copy=True)
    cells.eliminate_zeros()
    columns = features.get_indexer(part.taxonomy.index)[cells.col]
    return sparse.csr_array((cells.data, (cells.row, columns)), (len(part.ids), len(features)))
