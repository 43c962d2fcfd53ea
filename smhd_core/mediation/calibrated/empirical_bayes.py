"""Each slope's prior variance, by empirical Bayes under a spike-and-slab prior."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, softmax

from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel

_GRID = 7  # values of each of the prior's two parameters
_LEAST_EXPLAINED = 0.01
_DETECTABLE = 2  # standard errors
_LEAST_NOISE = 1e-6  # of the outcome's variance, for an outcome that is fitted exactly


@dataclass(frozen=True, eq=False)
class Posterior:
    prior: Array  # for the next fit: each slope's posterior mean square
    acts: Array  # 2 x taxa: the chance that it is detectably positive, and detectably negative
    noise: float


def empirical_bayes(model: OutcomeModel, rounds: int) -> Posterior:
    """Each round estimates every slope with the others penalised by the last round's variances."""
    total = model.variance(model.outcome)
    largest = model.prior_explaining(model.scale, np.ones(model.logs.shape[1]))
    prior, noise = largest / 2, total
    for _ in range(rounds):
        fit = model.ridge(prior, noise)
        coefficients = fit.debiased(fit.slopes)
        value = coefficients @ (model.outcome @ fit.left)
        prior, acts = _posterior(value, fit.error_variance(coefficients, fit.slopes), largest)
        left_over = model.variance(model.outcome - fit.fitted(model.outcome))
        noise = max(left_over / (1 - fit.kept.sum() / model.df), _LEAST_NOISE * total)
    return Posterior(prior, acts, noise)


def _posterior(value: Array, variance: Array, largest: Array) -> tuple[Array, Array]:
    """A share of the taxa have normal slopes that explain a share of the outcome's variance.

    Both shares are unknown, and even on a logarithmic grid. Axes: acting, explained, taxa.
    """
    acting = np.geomspace(1 / len(value), 1, _GRID)[:, None, None]
    slab = np.geomspace(_LEAST_EXPLAINED, 1, _GRID)[:, None] * largest / acting
    kept = slab / (slab + variance)
    if_acting = np.log(acting) + (kept * value**2 / variance - np.log1p(slab / variance)) / 2
    either_way = np.logaddexp(if_acting, np.log(1 - acting + TINY))
    chance = softmax(either_way.sum(axis=2, keepdims=True)) * np.exp(if_acting - either_way)
    mean, sd, bar = kept * value, np.sqrt(kept * variance), _DETECTABLE * np.sqrt(variance)
    acts = [chance * ndtr((side * mean - bar) / sd) for side in (1, -1)]
    return np.sum(chance * (mean**2 + sd**2), axis=(0, 1)), np.sum(acts, axis=(1, 2))
