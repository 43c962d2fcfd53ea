"""A survey's weights and strata, and the variance that follows from how it was drawn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from smhd_core.errors import InputError, listing
from smhd_core.mediation import columns
from smhd_core.mediation.algebra import Array, Codes, totals

NO_MATCHING = (
    "A survey cannot be matched: pairs would cross its clusters, and the weights of those who "
    "found a partner would stand for no population."
)


@dataclass(frozen=True, eq=False)
class Strata:
    """Clusters drawn with replacement within strata. The samples may be any domain of the survey.

    With t the cluster totals of a stratum's n clusters, a sum's variance is
    Σ n / (n - 1) Σ (t - mean t)² over the strata. A cluster with nobody in the domain counts, with
    a total of zero. A stratum's only cluster is measured from zero, which errs on the wide side.

    References
    ----------
    Binder (1983), International Statistical Review 51:279.

    Examples
    --------
    >>> strata = Strata(np.array([0, 0, 1]), np.array([2, 2, 2]))
    >>> strata.variance(np.array([[3.0], [1], [-4]]), np.arange(3))  # (3 - 1)² + (-4 - 0)²
    array([20.])
    """

    stratum: Codes  # of each sample
    size: Codes  # the clusters in each sample's stratum, in the whole survey

    def take(self, rows: Codes | np.ndarray) -> Self:
        return type(self)(self.stratum[rows], self.size[rows])

    def variance(self, influence: Array, cluster: Codes) -> Array:
        """Of each column's sum."""
        of_cluster = totals(influence, cluster)
        stratum, size = np.zeros((2, len(of_cluster)), np.intp)
        stratum[cluster], size[cluster] = self.stratum, self.size
        per_other = (size > 1) / np.maximum(size - 1, 1)
        of_stratum = totals(np.sqrt(per_other)[:, None] * of_cluster, stratum)
        return np.maximum((1 + per_other) @ of_cluster**2 - np.sum(of_stratum**2, axis=0), 0)

    def counts(self, cluster: Codes) -> tuple[int, int]:
        """Of the strata and the clusters that hold any of the samples."""
        strata, clusters = (np.count_nonzero(np.bincount(each)) for each in (self.stratum, cluster))
        return int(strata), int(clusters)

    @property
    def lonely(self) -> int:
        """The number of strata with a single cluster."""
        return len(np.unique(self.stratum[self.size == 1]))


def checked_weights(weight: pd.Series, name: str = "weight") -> pd.Series:
    """As numbers, none of them negative."""
    values = columns.complete(name, columns.numbers(name, weight)).astype(float)
    if len(negative := values.index[values < 0]):
        raise InputError(
            f"The {name} is negative for the samples {listing(negative)}.",
            "A survey weight is the number of people that a sample stands for.",
        )
    if not values.any():
        raise InputError(f"The {name} is zero for every sample.")
    return values


def nested(stratum: pd.Series, cluster: pd.Series) -> pd.Series:
    """A number for each cluster, as surveys use the same labels in every stratum."""
    return cluster.groupby([stratum, cluster], observed=True, sort=False).ngroup()


def stratum_sizes(stratum: pd.Series, cluster: pd.Series) -> pd.Series:
    """For each sample, the number of clusters in its stratum."""
    sizes = cluster.groupby(stratum, observed=True).transform("nunique")
    if not (sizes > 1).any():
        raise InputError(
            "Every stratum holds a single cluster, so the design shows no variance.",
            "Check that `stratum` and `cluster` are not exchanged, or leave out `stratum`.",
        )
    return sizes


def domain(
    abundance: pd.DataFrame, given: dict[str, Any], levels: tuple[object, object]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The arguments of `observe` for those with a weight, in the two `levels` if both are named.

    The others count only towards `stratum_size`, so their outcomes and profiles may be missing.
    """
    index = abundance.index
    forms = {name: pd.DataFrame if name == "covariates" else pd.Series for name in given}
    known = {k: columns.aligned(k, v, index, forms[k]) for k, v in given.items() if v is not None}
    inside = np.ones(len(index), bool)
    if "weight" in known:
        inside &= checked_weights(known["weight"]).to_numpy() > 0
    if None not in levels:
        labels = known["group"]
        named = [columns.level_named("group", each, labels.dropna().unique()) for each in levels]
        inside &= labels.isin(named).to_numpy()
    strata, _ = read_strata(known.get("stratum"), known.get("cluster"), None, index)
    if strata is not None:
        known["stratum_size"] = pd.Series(strata.size, index)
    return abundance[inside], {name: values[inside] for name, values in known.items()}


def read_strata(
    stratum: pd.Series | None, cluster: pd.Series | None, size: pd.Series | None, index: pd.Index
) -> tuple[Strata | None, pd.Series | None]:
    """The strata, and the clusters nested in them. Without `size`, these are the whole survey."""
    if stratum is None:
        return None, cluster
    stratum = columns.complete("stratum", columns.aligned("stratum", stratum, index))
    units = pd.Series(np.arange(len(index)), index)
    if cluster is not None:
        labels = columns.complete("cluster", columns.aligned("cluster", cluster, index))
        cluster = units = nested(stratum, labels)
    size = stratum_sizes(stratum, units) if size is None else size
    return Strata(pd.factorize(stratum)[0], size.to_numpy(np.intp)), cluster
