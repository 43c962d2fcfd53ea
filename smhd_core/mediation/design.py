"""Who is contrasted with whom, and how they were sampled.

Estimators take their means, contrasts and variances from a `Design`, so that a new way of
sampling is added here alone.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from smhd_core.mediation.algebra import (
    TINY,
    Array,
    Codes,
    Rows,
    orthonormal_basis,
    residualise,
    totals,
)
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.leverage import Leverage
from smhd_core.mediation.survey import Strata

_ROUNDING = 1e-9
_LARGEST_HOUSEHOLD = 5  # on average; a survey's larger clusters are places
_PER_SKEWNESS = 0.89  # 2 (z⁴ + 2z² - 3) / 9 (z² + 1), at z = 1.96


@dataclass(frozen=True, eq=False)
class AdjustedResiduals:
    """A fit's residuals, corrected for leverage so that their squares estimate the noise."""

    values: Array  # samples x responses
    spread: Array  # their root mean square in each sample's group
    skewness: Array  # 2 x responses: in the reference and the comparison group
    coupling: Array  # as in `Leverage`
    least: Array | None = None  # each sample's standard deviation, where the model fixes it

    def influence(self, weights: Array, rows: Rows | slice = slice(None)) -> Array:
        """Of each sample on each weighted sum, whose `weights` are those of `rows`."""
        influence = weights * self.values[rows]
        if self.least is not None:
            # Few events may all miss the samples that carry the weight, and so hide their noise.
            expected = _squared_totals(weights * self.least[rows], None)
            influence *= np.sqrt(
                np.maximum(expected / (_squared_totals(influence, None) + TINY), 1)
            )
        return influence


@dataclass(frozen=True, eq=False)
class Design:
    """Two groups of samples, in clusters and pairs that may cross each other and the groups.

    With a numeric exposure, its lower and upper half stand in for the groups wherever samples are
    only sorted: for the spread of the noise, the common depth and the least size.

    Under survey weights, a regression's rows are multiplied by `root`. Its `residuals`, and the
    weights that `linear` puts on them, are on that scale.
    """

    in_comparison: Rows
    cluster: Codes | None = None  # households or subjects
    pair: Codes | None = None  # of matched samples
    exposure: Array | None = None  # in the steps that the measures are given for
    weight: Array | None = None  # in proportion to the people that each sample stands for
    strata: Strata | None = None  # of a survey, in which the clusters are nested

    @cached_property
    def weights(self) -> Array:
        """`weight` with a mean of one, or else ones."""
        if self.weight is None:
            return np.ones(len(self.in_comparison))
        return self.weight / self.weight.mean()

    @cached_property
    def root(self) -> Array:
        return np.sqrt(self.weights)

    @cached_property
    def _sides(self) -> Array:
        """2 x samples: indicators of the reference and the comparison group."""
        return np.stack([~self.in_comparison, self.in_comparison]).astype(float)

    @cached_property
    def _pair_in_cluster(self) -> Codes:
        assert self.pair is not None
        return np.unique(self.clusters * (self.pair.max() + 1) + self.pair, return_inverse=True)[1]

    @cached_property
    def most_df(self) -> float:
        """A survey's clusters less its strata. No variance of it has more degrees of freedom."""
        if self.strata is None:
            return np.inf
        strata, clusters = self.strata.counts(self.clusters)
        return max(clusters - strata, 1)

    @property
    def modelled(self) -> Rows:
        """The samples whose slopes MDM rests on: the comparison group, or else everyone."""
        return self.in_comparison | (self.exposure is not None)

    @property
    def clusters(self) -> Codes:
        """`cluster`, or else each sample as one of its own."""
        return np.arange(len(self.in_comparison)) if self.cluster is None else self.cluster

    @property
    def households(self) -> Codes:
        """`clusters`, unless those are a survey's places, in which people are strangers."""
        size = len(self.in_comparison)
        if self.strata and size > _LARGEST_HOUSEHOLD * self.strata.counts(self.clusters)[1]:
            return np.arange(size)
        return self.clusters

    def within(self, rows: Rows) -> Self:
        """For a model of these rows alone, in which no pair is whole."""
        cluster = None if self.cluster is None else self.cluster[rows]
        own = self.take(np.flatnonzero(rows), cluster)
        return replace(own, in_comparison=rows[rows], exposure=None)

    def take(self, rows: Codes, cluster: Codes | None = None, pair: Codes | None = None) -> Self:
        """These rows in new clusters and pairs. If any repeats, they are no longer a domain."""
        exposure, weight = (None if c is None else c[rows] for c in (self.exposure, self.weight))
        is_domain = self.strata is not None and np.bincount(rows).max(initial=0) <= 1
        strata = self.strata.take(rows) if self.strata and is_domain else None
        return type(self)(self.in_comparison[rows], cluster, pair, exposure, weight, strata)

    def mean(self, values: Array, rows: Rows | None = None) -> Array:
        """Of each column, over all samples or over `rows`."""
        chosen = slice(None) if rows is None else rows
        if self.weight is None:
            return values[chosen].mean(axis=0)
        return self.weight[chosen] @ values[chosen] / self.weight[chosen].sum()

    def residualise(self, values: Array, covariates: Array) -> Array:
        """The residuals of least squares on the group or exposure, and the covariates."""
        return (residualise((values.T * self.root).T, self._basis(covariates)).T / self.root).T

    def _basis(self, *covariates: Array) -> Array:
        group = self.in_comparison.astype(float) if self.exposure is None else self.exposure
        terms = np.column_stack([np.ones(len(group)), group, *covariates])
        return orthonormal_basis(self.root[:, None] * terms)

    def units(self, rows: Rows) -> int:
        """The number of independent subjects, households or pairs among one group's rows."""
        groupings = [codes[rows] for codes in (self.households, self.pair) if codes is not None]
        return min(
            [int(rows.sum()), *(int(np.count_nonzero(np.bincount(codes))) for codes in groupings)]
        )

    def unit(self, rows: Rows) -> str:
        """The noun for what `units` counts."""
        return "subject" if self.units(rows) == rows.sum() else "independent cluster"

    def unrelated_to(self, rows: Rows) -> Rows:
        """The rows that share no household or subject with `rows`."""
        return ~rows if self.cluster is None else ~np.isin(self.households, self.households[rows])

    def leverage(self, basis: Array) -> Leverage:
        """Of the hat matrix basis basis'."""
        if self.strata is not None:  # their n / (n - 1) already allows for the crude fit
            basis = residualise(basis, self._basis())
        return Leverage.of(basis, self.cluster)

    def residuals(
        self, raw: Array, leverage: Leverage, least: Array | None = None
    ) -> AdjustedResiduals:
        values, seen = leverage.corrected(raw), leverage.shows_noise
        sides = self._sides * seen
        noise = values if self.weight is None else values / self.root[:, None]
        sizes, powers = sides.sum(axis=1, keepdims=True), noise * noise
        sd = np.sqrt(sides @ powers / np.maximum(sizes, 1))
        sizes = sizes * (sd > _ROUNDING * sd.max(axis=0))  # a group outside the model has none
        powers *= noise
        cubes = (sizes > 0) * (sides @ powers) / (sd**3 + TINY)
        own, pooled = cubes / np.maximum(sizes, 1), cubes.sum(axis=0) / (sizes.sum(axis=0) + TINY)
        # A small group may have missed its long tail by chance, which the other group then shows.
        skewness = np.where(np.abs(own) > np.abs(pooled), own, pooled)
        # A sample that is fitted exactly shows nothing of its noise, so it takes its group's.
        spread = (self._sides * self.root).T @ sd
        values[~seen] = spread[~seen]
        skewness *= least is None
        return AdjustedResiduals(values, spread, skewness, leverage.coupling, least)

    def linear(self, value: Array, weights: Array, residuals: AdjustedResiduals) -> Estimates:
        """Estimates of the form weights' y, for several columns of weights or several responses."""
        influence = residuals.influence(weights)
        df = self._df(weights * residuals.spread, residuals)
        return Estimates(value, influence, self.variance(influence), df)

    def weighted_sum(
        self, weights: Array, responses: Array, basis: Array, leverage: Leverage
    ) -> Estimates:
        """weights' y for each column y, whose noise is what a regression on `basis` leaves."""
        root = self.root[:, None]
        scaled = responses if self.weight is None else root * responses
        residuals = self.residuals(residualise(scaled, basis), leverage)
        return self.linear(weights @ responses, weights[:, None] / root, residuals)

    def variance(self, influence: Array) -> Array:
        """The sandwich variance of each column's sum, two-way as in Cameron et al. (2011)."""
        if self.strata is not None:
            return self.strata.variance(influence, self.clusters)
        if self.cluster is None or self.pair is None:
            return _squared_totals(influence, self.pair if self.cluster is None else self.cluster)
        groupings = self.cluster, self.pair, self._pair_in_cluster
        by_cluster, by_pair, overlap = (_squared_totals(influence, codes) for codes in groupings)
        return np.maximum(by_cluster + by_pair - overlap, np.minimum(by_cluster, by_pair))

    def by_cluster(self, influence: Array) -> Array:
        return totals(influence, self.cluster)

    def _df(self, weights: Array, residuals: AdjustedResiduals) -> Array:
        """Satterthwaite's degrees of freedom for the variance of each column's weighted sum.

        They fall when a few units carry the weight, and when the fit correlates the residuals.
        They also fall with the sum's squared skewness, by as much as makes the t quantile match
        the second term of the studentised sum's Edgeworth expansion (Hall 1992, section 2.6).
        """
        squares = weights**2
        unevenness = _concentration(totals(squares, self.pair))
        if self.cluster is not None and self.strata is None:
            # Each cluster's variance, were its members correlated by a half.
            parts = totals(squares, self.cluster) + totals(weights, self.cluster) ** 2
            unevenness = np.maximum(unevenness, _concentration(parts))
        variance = squares.sum(axis=0) + TINY
        coupled = (residuals.coupling @ squares / variance) ** 2
        cubes = self._sides @ (squares * weights)
        skewed = _PER_SKEWNESS * (np.sum(cubes * residuals.skewness, axis=0) / variance**1.5) ** 2
        return np.clip(1 / (unevenness + coupled + skewed + TINY), 1, self.most_df)


def design_effect(scores: Array, cluster: Codes | None) -> float:
    """How many samples are worth one independent sample, on average over the columns."""
    if cluster is None:
        return 1.0
    return max(_squared_totals(scores, cluster).sum() / (np.sum(scores**2) + TINY), 1.0)


def _concentration(parts: Array) -> Array:
    return _squared_totals(parts, None) / (parts.sum(axis=0) + TINY) ** 2


def _squared_totals(values: Array, codes: Codes | None) -> Array:
    sums = totals(values, codes)
    return np.einsum("ij,ij->j", sums, sums)
