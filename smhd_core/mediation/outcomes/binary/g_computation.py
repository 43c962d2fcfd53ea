"""G-computation: the comparison group's risk, had it the reference group's profiles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.binary.logistic import WorkingModel
from smhd_core.mediation.outcomes.binary.risks import AverageRisk, effective_shifts

_BACKGROUNDS = 32  # strata of the sample that stand for its covariates


@dataclass(frozen=True, eq=False)
class GComputation:
    """The comparison group's model on each group's profiles, at everyone's covariates.

    Near the penalised fit, the log odds ratio of the two risks is `gradient @ slopes + constant`.
    """

    gradient: Array
    constant: float
    relative: Array  # each sample's profile's risk, less its group's, in log odds
    constant_weights: Array  # on the model's residuals
    effective_shifts: Callable[[], Array]


def g_computation(data: Observations, terms: Array, model: WorkingModel) -> GComputation:
    group, slopes, at = data.in_comparison, model.slopes, model.irls
    logs = data.logs - data.design.mean(data.logs, group)
    # The mediator model: covariates move a profile and leave its residual as it is.
    drift = np.linalg.lstsq(np.column_stack([terms, group]), logs)[0][:-1]
    drift[0] = 0
    profiles = logs - terms @ drift
    combined = model.coefficients + drift @ slopes
    strata = _strata(terms, combined)
    backgrounds = strata @ combined

    sides = profiles[~group], profiles[group]
    swapped, own = (AverageRisk.of(side @ slopes, backgrounds) for side in sides)
    by_terms = (own.derivative.sum(axis=0) - swapped.derivative.sum(axis=0)) @ strata
    by_slopes = own.derivative.sum(axis=1) @ sides[1] - swapped.derivative.sum(axis=1) @ sides[0]
    # As the slopes move, the other terms' coefficients move to keep the fit.
    weights = at.weights(by_terms)
    gradient = by_slopes + by_terms @ drift - (weights * at.sd) @ logs
    constant = own.log_odds - swapped.log_odds + weights @ at.residuals - gradient @ slopes
    relative = np.r_[swapped.relative, own.relative]  # the reference group's rows come first
    shifts = partial(effective_shifts, *sides, slopes, backgrounds)
    return GComputation(gradient, constant, relative, weights, shifts)


def _strata(terms: Array, coefficients: Array) -> Array:
    """The mean terms of equal strata of samples with like log odds.

    Pairing every profile with every sample's covariates would take quadratic time.
    """
    size, count = len(terms), _BACKGROUNDS if terms.shape[1] > 1 else 1
    totals = np.cumsum(terms[np.argsort(terms @ coefficients)], axis=0)
    edges = np.linspace(0, size, count + 1)
    at_edges = [np.interp(edges, np.arange(size + 1), np.r_[0, each]) for each in totals.T]
    return np.diff(at_edges).T * count / size
