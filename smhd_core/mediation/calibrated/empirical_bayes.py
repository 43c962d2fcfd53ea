"""Each slope's prior variance, by empirical Bayes under a spike-and-slab prior."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, softmax

from smhd_core.mediation.algebra import TINY, Array, compressed
from smhd_core.mediation.blocks import PRESENCE
from smhd_core.mediation.calibrated.outcome_model import linear_model
from smhd_core.mediation.calibrated.ridge import Ridge, Targets, ridge
from smhd_core.mediation.features import Features
from smhd_core.mediation.observations import Observations

_ROUNDS = 3
_FEWEST_DF = 3
_GRID = 7  # values of each of the prior's two parameters
_LEAST_EXPLAINED = 0.01
_DETECTABLE = 2  # standard errors
_LEAST_NOISE = 1e-6  # of the outcome's variance, for an outcome that is fitted exactly


@dataclass(frozen=True, eq=False)
class Posterior:
    prior: Array  # for the next fit: each slope's posterior mean square
    acts: Array  # 2 x slopes: the chance that it is detectably positive, and detectably negative

    def on_columns(self, features: Features) -> Array:
        """A taxon's prior for its amount and its presence, and zero for all other columns."""
        is_presence = np.array([block.name == PRESENCE.name for block in features.blocks])[
            features.block
        ]
        prior = np.zeros(len(features.part))
        prior[features.zero_sum] = self.prior
        return np.where(is_presence, prior[features.leading[features.part]], prior)


def reference_evidence(data: Observations) -> Posterior:
    """Which log shares act in the reference group. It owes nothing to the other group's noise.

    Each round estimates every slope with the others penalised by the last round's variances.
    """
    rows, logs = data.design.unrelated_to(data.design.modelled), data.features.zero_sum
    posterior = Posterior(np.zeros(logs.sum()), np.zeros((2, logs.sum())))
    if not rows.any():
        return posterior
    model = linear_model(data, rows, logs)
    if model.df < _FEWEST_DF or not model.informative:
        return posterior
    largest = model.prior_explaining(model.scale, np.ones(logs.sum()))
    prior, noise = largest / 2, model.scale
    features, outcome = compressed(model.features, model.outcome)
    for _ in range(_ROUNDS):
        fit = ridge(features, prior, model.zero_sum, noise * model.design_effect)
        posterior = empirical_bayes(fit, fit.slopes, outcome, largest)
        left_over = model.variance(outcome - fit.fitted(outcome))
        noise = max(left_over / (1 - fit.kept.sum() / model.df), _LEAST_NOISE * model.scale)
        prior = posterior.prior
    return posterior


def empirical_bayes(fit: Ridge, targets: Targets, outcome: Array, largest: Array) -> Posterior:
    """From the targets' debiased estimates. Slopes with the variances `largest` explain all."""
    coefficients = fit.debiased(targets)
    value = coefficients @ (outcome @ fit.left)
    return Posterior(*_posterior(value, fit.error_variance(coefficients, targets) + TINY, largest))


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
