"""G-computation: the comparison group's risk, had it the reference group's profiles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.binary.risks import AverageRisk, effective_shifts
from smhd_core.mediation.outcomes.binary.working_model import WorkingModel

_BACKGROUNDS = 32  # strata of the sample that stand for its covariates


@dataclass(frozen=True, eq=False)
class GComputation:
    """The comparison group's model on each group's profiles, at the covariates that both have.

    Near the penalised fit, the log odds ratio of the two risks is `gradient @ slopes + constant`.
    """

    gradient: Array
    constant: float
    relative: Array  # each sample's profile's risk, less its group's, in log odds
    constant_weights: Array  # on the model's residuals
    effective_shifts: Callable[[], Array]


def g_computation(data: Observations, model: WorkingModel) -> GComputation:
    group, slopes, at, terms = data.in_comparison, model.slopes, model.irls, model.terms
    features = data.features.values - data.design.mean(data.features.values, group)
    # The mediator model: covariates move a profile and leave its residual as it is.
    covariates = data.contrast.terms[:, 1:]
    drift = np.zeros((terms.shape[1], len(slopes)))
    if width := covariates.shape[1]:
        root = data.design.root
        inverse = np.linalg.pinv(root[:, None] * np.c_[covariates, group, ~group]) * root
        drift[1 : width + 1] = inverse[:width] @ features
    profiles = features - covariates @ drift[1 : width + 1]
    combined = model.coefficients + drift @ slopes
    sides = profiles[~group], profiles[group]
    overlap = -data.contrast.weights[~group], data.contrast.weights[group]
    strata = _strata(terms, overlap[1], combined)
    backgrounds = strata @ combined

    swapped, own = (AverageRisk.of(sides[r] @ slopes, backgrounds, overlap[r]) for r in (0, 1))
    by_terms = (own.derivative.sum(axis=0) - swapped.derivative.sum(axis=0)) @ strata
    by_slopes = own.derivative.sum(axis=1) @ sides[1] - swapped.derivative.sum(axis=1) @ sides[0]
    # As the slopes move, the other terms' coefficients move to keep the fit.
    weights = at.weights(by_terms)
    gradient = by_slopes + by_terms @ drift - (weights * at.scale) @ features[group]
    constant = own.log_odds - swapped.log_odds + weights @ at.residuals - gradient @ slopes
    relative = np.r_[swapped.relative, own.relative]  # the reference group's rows come first
    shifts = partial(effective_shifts, sides, overlap, slopes, backgrounds)
    return GComputation(gradient, constant, relative, weights, shifts)


def _strata(terms: Array, weights: Array, coefficients: Array) -> Array:
    """The mean terms of strata of equal weight and like log odds.

    Pairing every profile with every sample's covariates would take quadratic time.
    """
    count, order = _BACKGROUNDS if terms.shape[1] > 1 else 1, np.argsort(terms @ coefficients)
    totals = np.cumsum(np.vstack([0 * terms[0], (weights[:, None] * terms)[order]]), axis=0)
    edges = np.linspace(0, 1, count + 1)  # in cumulative weight, which the intercept's column holds
    return np.diff([np.interp(edges, totals[:, 0], each) for each in totals.T]).T * count
