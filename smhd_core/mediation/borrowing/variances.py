"""How large the shared slopes are, and how far each cohort's own stray from them, by REML.

Cohort k's slopes are β + uk. In standardised columns, β has the variance `shared` in every
direction, and uk the variance `own`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import linalg

from smhd_core.mediation.algebra import TINY, Array, Codes, svd
from smhd_core.mediation.borrowing.summary import Summary

_ROUNDS = 3
_LEAST_SHARED = 0.25  # of what the blocks' variances were found to be
_STANDS_OUT = 2.0  # standard errors


def block_variances(
    summaries: Sequence[Summary], block: Codes, variance: Array, least: Array
) -> Array:
    """Each column's prior variance, were all cohorts alike, by MacKay's (1992) updates.

    `variance` is each column's among people. A block is granted at least the variance `least` of
    the outcome.
    """
    gram = sum(each.gram * each.df / each.squares for each in summaries)
    cross = np.sum([each.cross * each.df / each.squares for each in summaries], axis=0)
    floor = least / (np.bincount(block, variance, len(least)) + TINY)
    prior = floor
    for _ in range(_ROUNDS - 1):
        root = np.sqrt(prior[block])
        covariance = inverse(gram * np.outer(root, root) + np.eye(len(root)))
        slopes = covariance @ (root * cross)
        found, resolved = (np.bincount(block, each, len(least)) for each in
                           (slopes**2, 1 - np.diag(covariance)))  # fmt: skip
        prior = np.maximum(prior * (found + 1) / (resolved + 1), floor)
    return prior[block]


def inverse(matrix: Array) -> Array:
    """Of a positive definite matrix."""
    lower = linalg.lapack.dpotri(np.linalg.cholesky(matrix), lower=True)[0]
    return lower + np.tril(lower, -1).T


@dataclass(frozen=True, eq=False)
class Rotated:
    """A cohort as a regression on orthogonal rows: outcome = rows @ slopes + noise."""

    rows: Array
    outcome: Array
    strength: Array  # each row's squared length
    rest: float  # the outcome's squares that no slopes could explain
    spare: float  # their degrees of freedom
    noise: float
    own: float = 0.25

    @classmethod
    def of(cls, summary: Summary, scale: Array) -> Self:
        """For the columns times `scale`. A pivoted Cholesky root keeps a small cohort small."""
        gram = summary.gram * np.outer(scale, scale)
        upper, pivots, rank, _ = linalg.lapack.dpstrf(gram, tol=1e-9 * gram.diagonal().max())
        root = np.triu(upper[:rank])[:, np.argsort(pivots)]
        _, values, right = svd(root)
        outcome = (summary.cross * scale) @ right / values
        rest = max(summary.squares - float(outcome @ outcome), 0)
        noise = summary.squares / summary.df
        return cls((right * values).T, outcome, values**2, rest, summary.df - len(values), noise)

    @property
    def weights(self) -> Array:
        """Of the rows, as evidence on the shared slopes."""
        return 1 / (self.noise + self.own * self.strength)

    @property
    def whitened(self) -> Array:
        return self.rows * np.sqrt(self.weights)[:, None]


@dataclass(frozen=True, eq=False)
class Variances:
    shared: float
    own: float  # over all cohorts, as estimated; it may be below zero
    own_se: float
    each: Array  # by how much each cohort's own variance exceeds that
    each_se: Array
    cohorts: list[Rotated]  # with their noise

    def granted(self, least: float) -> list[Rotated]:
        """The estimate plus half its standard error, or more for a cohort that stands out."""
        usual = max(max(self.own, 0) + self.own_se / 2, least)
        apart = np.where(self.each > _STANDS_OUT * self.each_se, self.own + self.each, 0)
        return [replace(c, own=max(usual, own)) for c, own in zip(self.cohorts, apart, strict=True)]


def learn_variances(cohorts: list[Rotated]) -> Variances:
    """Fisher scoring for `own` and each cohort's noise together, and MacKay's step for `shared`."""
    shared, width = 1.0, cohorts[0].rows.shape[1]
    for _ in range(_ROUNDS):
        design = np.vstack([each.whitened for each in cohorts])
        outcome = np.concatenate([each.outcome * np.sqrt(each.weights) for each in cohorts])
        root = np.linalg.cholesky(design.T @ design + np.eye(width) / shared)
        spanned = linalg.solve_triangular(root, design.T, lower=True, check_finite=False)
        explained = spanned @ outcome
        leverage, residuals = np.sum(spanned**2, axis=0), outcome - explained @ spanned
        slopes = linalg.solve_triangular(root.T, explained)
        shared = max(slopes @ slopes / (leverage.sum() + TINY), _LEAST_SHARED)

        ends = np.cumsum([len(each.outcome) for each in cohorts])[:-1]
        parts = zip(cohorts, np.split(residuals, ends), np.split(1 - leverage, ends), strict=True)
        score, information, noise_step, coupling = np.array([_scores(*each) for each in parts]).T
        current, step = cohorts[0].own, score.sum() / information.sum()
        own = max(current + step, 0)
        moves = noise_step - coupling * (own - current)
        cohorts = [
            replace(c, own=own, noise=max(c.noise + by, c.noise / 3))
            for c, by in zip(cohorts, moves, strict=True)
        ]
    each, each_se = score / information - step, information**-0.5
    return Variances(shared, current + step, information.sum() ** -0.5, each, each_se, cohorts)


def _scores(cohort: Rotated, residuals: Array, left: Array) -> tuple[float, float, float, float]:
    """The score and information of `own` given the noise, the noise's step, and their coupling."""
    weights, strength, noise = cohort.weights, cohort.strength, cohort.noise
    spare = max(cohort.spare, 0)
    by_row, curvature = weights * (residuals**2 - left) / 2, weights**2 * left / 2
    of_noise = by_row.sum() + (cohort.rest - cohort.spare * noise) / noise**2 / 2
    in_noise, across = curvature.sum() + spare / noise**2 / 2, curvature @ strength
    coupling = across / in_noise
    information = curvature @ strength**2 - coupling * across
    return (
        by_row @ strength - coupling * of_noise,
        information + TINY,
        of_noise / in_noise,
        coupling,
    )
