"""Whether a lender's people are also the comparison's."""

from hashlib import sha256

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.table import Table

_TELLING_VALUES = 10  # a profile with so many different shares is never met twice by chance
_PEOPLE_A_BUCKET = 2
_BEYOND_CHANCE = 4.5  # standard deviations


def fingerprints(table: Table) -> pd.Series:
    """Of each telling profile's sorted shares, which survive new IDs and new names for the taxa."""
    shares = table.shares()
    rows = (np.unique(row[row > 0]) for row in np.split(shares.data.round(9), shares.indptr[1:-1]))
    digests = {
        sample: int.from_bytes(sha256(values.astype("<f8").tobytes()).digest()[:7])
        for sample, values in zip(table.samples.sheet.index, rows, strict=True)
        if len(values) >= _TELLING_VALUES
    }
    return pd.Series(digests, dtype=np.int64)


def sketch(prints: pd.Series, buckets: int | None = None) -> NDArray[np.int64]:
    """Each person adds 1 or -1 to one bucket. That shows a crowd in common, and no one person.

    References
    ----------
    Charikar, Chen and Farach-Colton (2004), Theoretical Computer Science 312:3.
    """
    buckets, digests = buckets or max(len(prints) // _PEOPLE_A_BUCKET, 1), prints.to_numpy()
    return np.bincount(digests // 2 % buckets, 2 * (digests % 2) - 1, buckets).astype(np.int64)


def people_in_common(ours: pd.Series, theirs: NDArray[np.int64]) -> int:
    """Estimated from the lender's sketch, or 0 where chance could give as much."""
    own = sketch(ours.drop_duplicates(), len(theirs))
    common, sd = own @ theirs, np.sqrt(own @ own * np.mean(theirs**2.0))
    return int(min(common, len(ours))) if common > _BEYOND_CHANCE * sd else 0
