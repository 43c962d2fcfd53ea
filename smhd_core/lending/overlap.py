"""Whether a lender's people are also the comparison's."""

from hashlib import sha256

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from smhd_core.cohort import independence
from smhd_core.cohort.copies import find_copies
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.algebra import Codes
from smhd_core.table import Samples, Table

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


def near_copies(*tables: Abundances) -> tuple[Codes, Codes]:
    """Rows of the first table with nearly another's profile, and those others' among all rows."""
    taxa = pd.Index(sorted({taxon for each in tables for taxon in each.taxa}))
    shares = sparse.vstack([each.shares @ _placing(each.taxa, taxa) for each in tables], "csr")
    rows = np.arange(shares.shape[0])
    joint = Table(Samples(pd.DataFrame(index=rows)), shares, pd.DataFrame(index=taxa))
    telling = np.flatnonzero(np.diff(tables[0].shares.indptr) >= _TELLING_VALUES)
    return find_copies(independence.sketch(joint), rows, telling)


def _placing(names: pd.Index, among: pd.Index) -> sparse.csr_array:
    return sparse.eye_array(len(among), format="csr")[among.get_indexer(names)]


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
    return min(int(common), len(ours)) if common > _BEYOND_CHANCE * sd else 0
