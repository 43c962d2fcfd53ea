"""Penalised fits of slopes that sum to zero, their debiasing, and the bias that remains.

The penalty is a normal prior: slope j has variance `prior[j]`, given that the slopes sum to zero.
Every estimate is `coefficients @ left' @ outcome`, a weighted sum of the outcome.
"""

from dataclasses import dataclass

import numpy as np

from smhd_core.mediation.algebra import TINY, Array, svd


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
    noise: float
    slopes: Targets

    def along(self, contrast: Array) -> Targets:
        """The single target contrast @ slopes."""
        loadings = contrast[None] @ self.slopes.loadings
        return Targets(loadings, np.array([signal_variance(contrast[None], self.prior)]))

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

    def bias_variance(self, coefficients: Array, targets: Targets) -> Array:
        """The mean squared bias of each estimate, over the prior."""
        response = coefficients * self.values
        squares = np.sum(response * (response - 2 * targets.loadings), axis=1)
        return np.maximum(squares + targets.variance, 0)

    def error_variance(self, coefficients: Array, targets: Targets) -> Array:
        """The mean squared error under the prior: noise and bias together."""
        noise = self.noise * np.sum(coefficients**2, axis=1)
        return noise + self.bias_variance(coefficients, targets)

    def weights(self, coefficients: Array) -> Array:
        """Samples x targets."""
        return self.left @ coefficients.T


def ridge(logs: Array, prior: Array, noise: float) -> Ridge:
    """Minimise SSR + noise Σ slope² / prior, subject to Σ slope = 0."""
    left, values, right = svd(_standardised(logs, prior))
    scaled = np.sqrt(prior)[:, None] * right
    share = prior / prior.sum()
    slopes = Targets(scaled - np.outer(share, scaled.sum(axis=0)), prior * (1 - share))
    return Ridge(left, values, values**2 / (values**2 + noise), prior, noise, slopes)


def signal_variance(logs: Array, prior: Array) -> float:
    """The expected sum of squares of logs @ slopes."""
    return float(np.sum(_standardised(logs, prior) ** 2))


def _standardised(logs: Array, prior: Array) -> Array:
    """The columns on which the slopes become free and of variance one."""
    return (logs - (logs @ prior / prior.sum())[:, None]) * np.sqrt(prior)
