"""Samples with nearly the same profile: one specimen or one person under several IDs."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from smhd_core.cohort.participants import Participants
from smhd_core.cohort.recurrence import (
    IF_INDEPENDENT,
    INDEPENDENT,
    Codes,
    Sketch,
    squared_distances,
)
from smhd_core.cohort.remarks import Remarks
from smhd_core.errors import FEWEST_PUBLISHED, InputError, Mend
from smhd_core.table import Table

_FEWEST_SAMPLES, _FEWEST_TAXA = 20, 8  # with fewer, strangers' profiles can be close by chance
_NEIGHBOURS = 10
_CLOSE = 0.15  # at most, of the squared distance to the last of those neighbours
_BY_CHANCE = 0.002  # of strangers may pass for copies
_SOME, _TOO_MANY = 0.02, 0.25  # of the samples. Fewer copies move a standard error by under 1%
_BLOCK = 300  # samples that are compared with all others at once


def cluster_copies(
    table: Table, profiles: Sketch, people: Participants, subject: str | None
) -> tuple[pd.Series | None, Remarks]:
    """The participants' clusters, with each set of nearly identical samples in one.

    Raises
    ------
    InputError
        If over half of the samples have a copy. Without a `subject`, also if samples are listed
        twice, or a quarter have a copy with the same outcome.
    """
    ids, person = people.group.index, pd.factorize(people.subject)[0]
    rich = np.flatnonzero(np.diff(table.abundance.indptr) >= _FEWEST_TAXA)
    if subject is None and len(same := _identical(profiles, rich)) > _SOME * len(ids):
        raise _refusal(
            "Some samples have exactly the profile of another, as when one is listed twice.",
            f"They number {len(same):,}, and include {ids[same[0]]!r} and {ids[same[1]]!r}.",
            subject,
        )
    cluster = people.subject if people.cluster is None else people.cluster
    copies, originals = find_copies(profiles, pd.factorize(cluster)[0], rich)
    if len(copies) < max(FEWEST_PUBLISHED, _SOME * len(ids)):
        return people.cluster, Remarks()
    found = (
        f"{len(copies):,} samples of {len(ids):,} have a nearly identical profile in another, as "
        "when a specimen is sequenced twice or a person is in two studies."
    )
    # Profiles that one taxon dominates can be close too, but their outcomes then differ. And a
    # source that names its subjects, as a public one does, may be beyond the user's mending.
    outcome = people.outcome.to_numpy()
    agreeing = 0 if subject else np.sum(outcome[copies] == outcome[originals])
    if max(agreeing, len(copies) / 2) > _TOO_MANY * len(ids):
        one, other = ids[copies[0]], ids[originals[0]]
        raise _refusal(found, f"Two of them are {one!r} and {other!r}.", subject)
    links = (np.ones(len(copies)), (person[copies], person[originals]))
    linked = connected_components(sparse.coo_array(links, (len(ids),) * 2), directed=False)[1]
    # Each set joins the largest of its clusters. Merging those could chain whole clinics together.
    by_size = np.argsort(-cluster.map(cluster.value_counts()).to_numpy(), kind="stable")
    joined = cluster.iloc[by_size].groupby(linked[person[by_size]]).transform("first")
    return joined[ids], Remarks.caution(
        "copies",
        f"{found} Each such set counts as one cluster in the intervals and tests, but as several "
        "samples in the groups' sizes.",
    )


def _refusal(cause: str, examples: str, subject: str | None) -> InputError:
    if subject:
        return InputError(
            cause, f"{examples} Remove the copies, or give them the same {subject!r}."
        )
    return InputError(cause, f"{examples} Remove the copies.").mendable(
        f"Or name a column that tells people apart as the dataset's `subject`. {IF_INDEPENDENT}",
        Mend("Choose a column that tells people apart", "subject"),
        INDEPENDENT,
    )


def find_copies(profiles: Sketch, unit: Codes, among: Codes) -> tuple[Codes, Codes]:
    """The samples that lie far closer to one of another `unit` than to any others, and those.

    In d dimensions, a stranger's squared distance is below r times that of the k-th neighbour with
    a chance of about (k - 1) r^(d/2). The neighbours' distances give d [1]_, and so the bound r.

    References
    ----------
    .. [1] Levina and Bickel (2004), Advances in Neural Information Processing Systems 17.
    """
    if len(among) < _FEWEST_SAMPLES:
        return among[:0], among[:0]
    blocks = -(-len(among) // _BLOCK)
    first = _neighbours(profiles, unit, among[::blocks])
    two_over_d = -np.median(np.log(first[1][:, 1:-1]).mean(axis=1))
    bound = min(_CLOSE, (_BY_CHANCE / (_NEIGHBOURS - 1)) ** two_over_d)
    if np.mean(first[1][:, 0] < bound) < _SOME / 4:  # which spares comparing everyone
        return among[:0], among[:0]
    nearest, is_copy = np.zeros(len(among), np.intp), np.zeros(len(among), bool)
    for block in (slice(start, None, blocks) for start in range(blocks)):
        nearest[block], ratios = _neighbours(profiles, unit, among[block])
        is_copy[block] = ratios[:, 0] < bound
    return among[is_copy], nearest[is_copy]


def _neighbours(profiles: Sketch, unit: Codes, rows: Codes) -> tuple[Codes, NDArray[np.float32]]:
    """Each row's nearest sample, and its neighbours' squared distances over that of the last."""
    distances = squared_distances(profiles[rows], profiles)
    distances[unit[rows, None] == unit] = distances.max()
    near = np.sort(np.partition(distances, _NEIGHBOURS)[:, :_NEIGHBOURS]).clip(1e-5)
    return distances.argmin(axis=1), near / near[:, -1:]


def _identical(profiles: Sketch, among: Codes) -> Codes:
    """The samples whose very profile another has, each next to its copies."""
    profile = pd.factorize(pd.Series([row.tobytes() for row in profiles[among]], dtype=object))[0]
    is_shared = np.bincount(profile)[profile] > 1
    return among[is_shared][np.argsort(profile[is_shared], kind="stable")]
