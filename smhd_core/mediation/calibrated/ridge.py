"""Penalised fits, their debiasing, and the bias that remains.

The penalty is a normal prior: slope j has variance `prior[j]`, given that the slopes marked
`zero_sum` sum to zero. Every estimate is `coefficients @ left' @ outcome`, a weighted sum of the
outcome.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from smhd_core.mediation.algebra import CELLS_AT_ONCE, TINY, Array, Rows, svd, trace_of_covariances


@dataclass(frozen=True, eq=False)
class Targets:
    """Sums of slopes to be estimated, as the penalty sees them."""

    loadings: Array  # targets x the directions that the data show
    variance: Array  # in those directions and all others


@dataclass(frozen=True, eq=False)
class Ridge:
    left: Array  # samples x directions
    values: Array
    kept: Array  # the share of each direction that the penalty leaves
    prior: Array
    zero_sum: Rows
    noise: float
    loadings: Array  # slopes x directions

    @cached_property
    def slopes(self) -> Targets:
        return self.targets(sparse.eye_array(len(self.prior), format="csr"))

    def targets(self, contrasts: Array | sparse.csr_array) -> Targets:
        """contrasts @ slopes, a target for each row."""
        tied = self.prior * self.zero_sum
        variance = (contrasts * contrasts) @ self.prior - (contrasts @ tied) ** 2 / tied.sum()
        return Targets(contrasts @ self.loadings, np.maximum(variance, 0))

    def fitted(self, outcome: Array) -> Array:
        return self.left @ (self.kept * (outcome @ self.left))

    def penalised(self, targets: Targets) -> Array:
        """The coefficients of the ridge estimates."""
        return targets.loadings * (self.kept / self.values)

    def shrinkage(self, targets: Targets) -> Array:
        """The share of each target that its ridge estimate recovers."""
        return targets.loadings**2 @ self.kept / (targets.variance + TINY) + TINY

    def debiased(self, targets: Targets) -> Array:
        """The coefficients that leave each target unpenalised, and all else penalised."""
        return self.penalised(targets) / self.shrinkage(targets)[:, None]

    def unbiased_along(self, contrast: Array, reach: Array) -> Array:
        """The coefficients for contrast @ slopes, were slopes ∝ prior × contrast × reach free.

        All else stays penalised. Where `reach` is 1 throughout, these are those of `debiased`.
        Each row of a matrix frees a direction of its own.
        """
        tied = self.prior * self.zero_sum
        centred = contrast - self.zero_sum * (contrast @ tied) / tied.sum()
        directions = np.atleast_2d(centred * reach)
        plain, free = self.penalised(self.targets(centred[None])), self.targets(directions)
        extra, response = self.penalised(free), free.loadings * self.values
        missing = directions @ (centred * self.prior) - response @ plain[0]
        return plain + np.linalg.lstsq(response @ extra.T, missing)[0] @ extra

    def bias_variance(self, coefficients: Array, targets: Targets) -> Array:
        """The mean squared bias of each estimate, over the prior."""
        response = coefficients * self.values
        squares = np.sum(response * (response - 2 * targets.loadings), axis=1)
        return np.maximum(squares + targets.variance, 0)

    def error_variance(self, coefficients: Array, targets: Targets) -> Array:
        """The mean squared error under the prior: noise and bias together."""
        noise = self.noise * np.sum(coefficients**2, axis=1)
        return noise + self.bias_variance(coefficients, targets)

    def hidden_variance(self, influence: Array) -> float:
        """What a contrast's own error adds through the part of the slopes that is shrunk away.

        It is tr(S (P - R P R')), for the contrast's covariance S = influence'influence, the prior
        covariance P and the resolution matrix R.
        """
        recovered = trace_of_covariances((self.loadings * self.kept).T, influence)
        return max(sum_of_squares(influence, self.prior, self.zero_sum) - recovered, 0)

    def weights(self, coefficients: Array) -> Array:
        """Samples x targets."""
        return self.left @ coefficients.T


def ridge(features: Array, prior: Array, zero_sum: Rows, noise: float) -> Ridge:
    """Minimise SSR + noise Σ slope² / prior, subject to Σ slope = 0 over `zero_sum`."""
    left, values, right = svd(standardised(features, prior, zero_sum))
    scaled, tied = np.sqrt(prior)[:, None] * right, prior * zero_sum
    loadings = scaled - np.outer(tied / tied.sum(), zero_sum @ scaled)
    return Ridge(left, values, values**2 / (values**2 + noise), prior, zero_sum, noise, loadings)


def standardised(features: Array, prior: Array, zero_sum: Rows) -> Array:
    """The columns on which the slopes become free and of variance one."""
    tied, root = prior * zero_sum, np.sqrt(prior)
    columns = features * root
    columns -= np.outer(features @ tied / (tied.sum() + TINY), root * zero_sum)
    return columns


def sum_of_squares(features: Array, prior: Array, zero_sum: Rows) -> float:
    """Of the `standardised` columns: the expected one of features @ slopes."""
    pieces = np.array_split(features, features.size // CELLS_AT_ONCE + 1)
    return float(sum(np.sum(standardised(rows, prior, zero_sum) ** 2) for rows in pieces))
