"""The outcome model, reduced to one group's slopes."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from smhd_core.mediation.algebra import (
    Array,
    Codes,
    Rows,
    among_all,
    compressed,
    orthonormal_basis,
    residualise,
)
from smhd_core.mediation.calibrated.ridge import Ridge, ridge, sum_of_squares
from smhd_core.mediation.design import AdjustedResiduals, Design, design_effect
from smhd_core.mediation.observations import Observations

_ALIKE = 0.1  # the correlation within clusters above which they count once
_ROUNDING = 1e-18  # of a variance, where the outcome's is 1


@dataclass(frozen=True, eq=False)
class OutcomeModel:
    """outcome = features @ slopes + noise, once the model's other terms are taken out of both.

    Its arrays have only the samples marked in `rows`. Each row is multiplied by its `root`.
    """

    features: Array
    zero_sum: Rows
    outcome: Array
    others: Array  # an orthonormal basis of the other terms
    rows: Rows
    cluster: Codes | None
    weight: Array | None = field(default=None, kw_only=True)  # of a survey

    @cached_property
    def root(self) -> Array:
        """Of each row's survey weight, where their mean is one."""
        return Design(self.rows[self.rows], weight=self.weight).root

    @cached_property
    def least_squares(self) -> Ridge:
        return ridge(self.features, np.ones(len(self.zero_sum)), self.zero_sum, noise=0)

    @property
    def df(self) -> int:
        return len(self.others) - self.others.shape[1]

    @property
    def design_effect(self) -> float:
        """That of the clusters, times Kish's of unequal weights."""
        return self._clustering * float(np.mean(self.root**4))

    @cached_property
    def _clustering(self) -> float:
        if self.cluster is None:
            return 1.0
        return design_effect(self.features * self.outcome[:, None], self.cluster)

    @property
    def scale(self) -> float:
        """The variance against which slopes count as large or small."""
        return self.variance(self.outcome)

    @property
    def row_weight(self) -> float:
        """The mean weight of a sample in the regression."""
        return 1.0

    @property
    def known_noise(self) -> float | None:
        """The noise's variance, where the model itself fixes it."""
        return None

    @property
    def informative(self) -> bool:
        """Whether the outcome and the profiles vary in the group, given the other terms."""
        signal = self.signal_variance(np.ones(len(self.zero_sum))) if self.df else 0
        return signal > _ROUNDING and self.variance(self.outcome) > _ROUNDING

    def variance(self, residuals: Array) -> float:
        return float(np.vdot(residuals, residuals) / self.df)

    def signal_variance(self, prior: Array) -> float:
        """The expected variance of features @ slopes."""
        return float(sum_of_squares(self.features, prior, self.zero_sum) / self.df)

    def ridge(self, prior: Array, noise: float) -> Ridge:
        """The penalised fit. Samples that repeat each other count for less."""
        return ridge(self.features, prior, self.zero_sum, noise * self.design_effect)

    @cached_property
    def independent_rows(self) -> tuple[Array, Array, float, float]:
        """Features, outcome, degrees of freedom and relative noise, for a likelihood.

        Visits of one subject would let the taxa explain the outcome by recognising the subject, so
        clusters of like samples count once, by their mean. Survey weights are taken off, as the
        larger noise of a heavy row would pass for a signal.
        """
        features, outcome, others = self.features, self.outcome, self.others
        if self.weight is not None:
            others = orthonormal_basis(others / self.root[:, None])
            features = residualise(features / self.root[:, None], others)
            outcome = residualise(outcome / self.root, others)
        if self.cluster is not None:
            codes = np.unique(self.cluster, return_inverse=True)[1]
            sizes = np.bincount(codes)
            if self._clustering - 1 > _ALIKE * (sizes @ sizes / len(codes) - 1):
                sums = sparse.csr_array((sizes[codes] ** -0.5, (codes, np.arange(len(codes)))))
                df = len(sizes) - np.sum((sums @ others) ** 2)
                return *compressed(sums @ features, sums @ outcome), df, self._clustering
        return *compressed(features, outcome), self.df, 1.0

    def prior_explaining(self, variance: float, relative: Array) -> Array:
        """Prior variances of slopes, in the given proportions, that would add `variance` to Y."""
        return relative * variance / self.signal_variance(relative)

    def among_all(self, values: Array) -> Array:
        return among_all(values, self.rows)

    def residuals(self, fit: Ridge, design: Design) -> AdjustedResiduals:
        """Of all samples. A ridge residual's variance is σ² (I - H)² = σ² (I - (2H - H²)).

        So 2H - H² stands for the hat matrix. Signal that the fit misses makes this conservative.
        """
        taken = fit.left * np.sqrt(fit.kept * (2 - fit.kept))
        raw = self.outcome - fit.fitted(self.outcome)
        leverage = design.leverage(self.among_all(np.column_stack([self.others, taken])))
        noise, root = self.known_noise, self.among_all(self.root[:, None])
        least = None if noise is None else np.sqrt(noise) * root
        return design.residuals(self.among_all(raw[:, None]), leverage, least)


def linear_model(data: Observations, rows: Rows, columns: Rows | None = None) -> OutcomeModel:
    """For the slopes among `rows`, given their own terms for covariates and batches."""
    features = data.features
    used = slice(None) if columns is None else columns
    design = data.design.within(rows)
    root = design.root[:, None]
    others = orthonormal_basis(root * data.terms(rows))
    values, y = features.values[rows][:, used], data.y[rows]  # copies
    values -= values.mean(axis=0)
    values *= root
    return OutcomeModel(
        features=residualise(values, others),
        zero_sum=features.zero_sum[used],
        outcome=residualise(design.root * (y - y.mean()), others),
        others=others,
        rows=rows,
        cluster=design.cluster,
        weight=design.weight,
    )
