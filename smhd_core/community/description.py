"""The comparison of two groups' whole communities."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.community.contrast import welch
from smhd_core.community.dissimilarity import bray_curtis, jensen_shannon
from smhd_core.community.diversity import alpha_diversity, equal_depth, rarefied_richness
from smhd_core.community.ordination import gower, pcoa
from smhd_core.community.permanova import permanova
from smhd_core.community.result import Community, Ordination
from smhd_core.errors import InputError
from smhd_core.randomness import fixed_hashes, generator
from smhd_core.table import Table

MOST_ORDINATED = 3000  # pairwise work grows with the square of this
DISSIMILARITIES = {"bray_curtis": bray_curtis, "jensen_shannon": jensen_shannon}


def describe_community(
    table: Table,
    in_comparison: NDArray[np.bool_],
    cluster: NDArray[np.intp],
    seed: int,
    middle: NDArray[np.bool_] | None = None,
) -> Community:
    """Alpha diversity with t-tests, and an ordination with PERMANOVA for each dissimilarity.

    The `middle` third of an exposure is described, and stays out of the tests.
    """
    middle = np.zeros_like(in_comparison) if middle is None else middle
    alpha, depth = alpha_diversity(table), None
    if table.is_counts:
        alpha["depth"] = table.abundance.sum(axis=1)
        depth = min(
            equal_depth(alpha["depth"].to_numpy()[side]) for side in (in_comparison, ~in_comparison)
        )
        alpha["observed_at_equal_depth"] = rarefied_richness(table, depth)
    known = {name: column.notna().to_numpy() for name, column in alpha.items()}
    rows = ordinated_rows(alpha.index, in_comparison, seed)
    shares = table.shares()[rows]
    clusters = pd.factorize(cluster[rows])[0]
    return Community(
        alpha=alpha,
        contrasts={
            name: welch(alpha[name].to_numpy()[has], in_comparison[has], cluster[has], middle[has])
            for name, has in known.items()
        },
        equal_depth=depth,
        ordinations={
            name: _ordinate(
                gower(measure(shares)),
                alpha.index[rows],
                in_comparison[rows],
                clusters,
                seed,
                ~middle[rows],
            )
            for name, measure in DISSIMILARITIES.items()
        },
        subsample=len(rows) if len(rows) < len(alpha) else None,
    )


def ordinated_rows(ids: pd.Index, in_comparison: NDArray[np.bool_], seed: int) -> NDArray[np.intp]:
    """All rows in a fixed order or, past the limit, a subsample that spares a small group."""
    rows = np.argsort(fixed_hashes(ids))
    if len(rows) <= MOST_ORDINATED:
        return rows
    rows = generator(seed, "subsample").permutation(rows)
    smaller, larger = sorted([rows[in_comparison[rows]], rows[~in_comparison[rows]]], key=len)
    return np.concatenate([smaller[: MOST_ORDINATED // 2], larger])[:MOST_ORDINATED]


def _ordinate(
    products: NDArray[np.float64],
    ids: pd.Index,
    in_comparison: NDArray[np.bool_],
    cluster: NDArray[np.intp],
    seed: int,
    tested: NDArray[np.bool_],
) -> Ordination:
    if products.trace() < 1e-20:
        raise InputError("Every sample has the same profile, so there is nothing to compare.")
    values, coordinates = pcoa(products)
    # An axis has no direction of its own: point it towards the comparison group.
    coordinates *= np.where(coordinates[in_comparison].sum(axis=0) < 0, -1, 1)
    explained = tuple((values / products.trace()).tolist())
    if not tested.all():
        products, cluster = products[np.ix_(tested, tested)], pd.factorize(cluster[tested])[0]
        means = products.mean(axis=0)
        products = products - means - means[:, None] + means.mean()
    return Ordination(
        coordinates=pd.DataFrame(coordinates, ids, ["PCo1", "PCo2"]),
        eigenvalues=tuple(values.tolist()),
        explained=explained,
        permanova=permanova(products, in_comparison[tested], cluster, seed),
    )
