"""Variances and degrees of freedom from each sample's influence, with clusters kept whole."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from smhd_core.mediation.observations import Observations

Array = NDArray[np.float64]
Rows = NDArray[np.bool_]
Codes = NDArray[np.intp]

TINY = 1e-150  # keeps 0 / 0 at 0
_FITTED_EXACTLY = 1e-6  # of 1 - leverage


@dataclass(frozen=True, eq=False)
class Estimates:
    """Several estimates. Each one's sampling error is about the sum of a column of `influence`."""

    value: Array
    influence: Array  # samples x estimates
    variance: Array  # with the allowance
    df: Array
    allowance: Array | float = 0.0  # for bias

    @property
    def se(self) -> Array:
        return np.sqrt(self.variance)

    @property
    def t(self) -> Array:
        return self.value / (self.se + TINY)

    def times(self, factor: float) -> Self:
        return replace(
            self,
            value=self.value * factor,
            influence=self.influence * factor,
            variance=self.variance * factor**2,
            allowance=self.allowance * factor**2,
        )

    def allowing(self, bias_variance: Array) -> Self:
        """With a known variance added, which raises Satterthwaite's degrees of freedom."""
        variance = self.variance + bias_variance
        sampled = self.variance / (variance + TINY)
        df = self.df / (sampled**2 + TINY)
        return replace(self, variance=variance, df=df, allowance=bias_variance)


@dataclass(frozen=True, eq=False)
class Residuals:
    """A fit's residuals, enlarged to undo what the fit took from them."""

    values: Array  # samples x responses
    spread: Array  # their root mean square in each sample's group
    ties: Array  # the product of two samples' is about their squared entry of the hat matrix
    least: Array | None = None  # each sample's standard deviation, where the model fixes it

    def influence(self, weights: Array) -> Array:
        """Of each sample, on each weighted sum."""
        influence = weights * self.values
        if self.least is not None:
            # Few events may all miss the samples that carry the weight, and so hide their noise.
            expected = _squared_totals(weights * self.least, None)
            influence *= np.sqrt(
                np.maximum(expected / (_squared_totals(influence, None) + TINY), 1)
            )
        return influence


@dataclass(frozen=True, eq=False)
class Sampling:
    """How the samples were drawn. Clusters and pairs may cross each other and the groups."""

    in_comparison: Rows
    cluster: Codes | None = None
    pair: Codes | None = None

    @classmethod
    def of(cls, data: Observations) -> Self:
        return cls(data.in_comparison, data.cluster, data.pair)

    def units(self, rows: Rows) -> int:
        """The number of independent subjects, clusters or pairs among one group's rows."""
        groupings = [codes[rows] for codes in (self.cluster, self.pair) if codes is not None]
        return min(
            [int(rows.sum()), *(int(np.count_nonzero(np.bincount(codes))) for codes in groupings)]
        )

    def unrelated_to(self, rows: Rows) -> Rows:
        """The rows that share no cluster with `rows`."""
        return ~rows if self.cluster is None else ~np.isin(self.cluster, self.cluster[rows])

    def residuals(self, raw: Array, basis: Array, least: Array | None = None) -> Residuals:
        """(I - H)^(-1/2) e within each cluster, for H = basis basis': HC2, or CR2."""
        leverage = np.einsum("ij,ij->i", basis, basis)
        values = raw * _enlargement(leverage)[:, None]
        of_cluster = leverage.copy()
        for members in _clusters_by_size(self.cluster):
            axes, singular, _ = np.linalg.svd(basis[members], full_matrices=False)
            extra = (_enlargement(singular**2) - 1)[..., None] * (axes.mT @ raw[members])
            values[members] = raw[members] + axes @ extra
            of_cluster[members] = np.average(singular**2, 1, singular**2 + TINY, keepdims=True)

        spread = np.zeros_like(values)
        seen = 1 - leverage > _FITTED_EXACTLY
        for group in self.in_comparison, ~self.in_comparison:
            if np.any(group & seen):
                spread[group] = np.sqrt(np.mean(values[group & seen] ** 2, axis=0))
        # A sample that is fitted exactly shows nothing of its noise, so it takes its group's.
        values[~seen] = spread[~seen]
        ties = of_cluster / np.sqrt(leverage @ np.abs(1 - of_cluster) + TINY)
        return Residuals(values, spread, ties, least)

    def linear(self, value: Array, weights: Array, residuals: Residuals) -> Estimates:
        """Weighted sums: of one response in several ways, or of several in one way."""
        influence = residuals.influence(weights)
        df = self._df(weights * residuals.spread, residuals.ties)
        return Estimates(value, influence, self.variance(influence), df)

    def variance(self, influence: Array) -> Array:
        """Of each column's sum. Crossed groupings add, less their overlap."""
        if self.cluster is None or self.pair is None:
            return _squared_totals(influence, self.pair if self.cluster is None else self.cluster)
        both = np.unique(self.cluster * len(self.pair) + self.pair, return_inverse=True)[1]
        by_cluster, by_pair, overlap = (
            _squared_totals(influence, codes) for codes in (self.cluster, self.pair, both)
        )
        return np.maximum(by_cluster + by_pair - overlap, np.minimum(by_cluster, by_pair))

    def by_cluster(self, influence: Array) -> Array:
        return _totals(influence, self.cluster)

    def _df(self, weights: Array, ties: Array) -> Array:
        """Satterthwaite's degrees of freedom for the variance of each column's weighted sum.

        They fall when a few units carry the weight, and when the fit ties residuals together.
        """
        squares = weights**2
        unevenness = _concentration(_totals(squares, self.pair))
        if self.cluster is not None:
            # Each cluster's variance, were its members correlated by a half.
            parts = _totals(squares, self.cluster) + _totals(weights, self.cluster) ** 2
            unevenness = np.maximum(unevenness, _concentration(parts))
        tied = (ties @ squares / (squares.sum(axis=0) + TINY)) ** 2
        return np.maximum(1 / (unevenness + tied + TINY), 1)


def design_effect(scores: Array, cluster: Codes | None) -> float:
    """How many samples are worth one independent sample, on average over the columns."""
    if cluster is None:
        return 1.0
    return max(_squared_totals(scores, cluster).sum() / (np.sum(scores**2) + TINY), 1.0)


def _enlargement(leverage: Array) -> Array:
    return np.maximum(1 - leverage, _FITTED_EXACTLY) ** -0.5


def _concentration(parts: Array) -> Array:
    return np.sum((parts / (parts.sum(axis=0) + TINY)) ** 2, axis=0)


def _clusters_by_size(cluster: Codes | None) -> list[Codes]:
    """For each size above one, the rows of the clusters of that size: clusters x size."""
    if cluster is None:
        return []
    order = np.argsort(cluster, kind="stable")
    sizes = np.bincount(cluster)[cluster[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes[sizes > 1])]


def _totals(values: Array, codes: Codes | None) -> Array:
    if codes is None:
        return values
    return sparse.csc_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1))) @ values


def _squared_totals(values: Array, codes: Codes | None) -> Array:
    totals = _totals(values, codes)
    return np.einsum("ij,ij->j", totals, totals)
