"""The logistic outcome model, as a linear one around a penalised fit.

Maximum likelihood runs to infinity where events are few. A penalised fit never does, and one
Newton step from it is weighted least squares, to which both estimators of slopes apply.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from smhd_core.mediation.algebra import Array, residualise, svd
from smhd_core.mediation.calibrated.choice import require_information
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel
from smhd_core.mediation.calibrated.ridge import ridge
from smhd_core.mediation.calibrated.variance_components import VarianceComponents
from smhd_core.mediation.logistic import penalised_fit
from smhd_core.mediation.observations import Observations

_LATENT_NOISE = np.pi**2 / 3  # the variance of the logistic distribution
_SURE = 1e-8  # the least variance of an outcome, so that no row is lost to rounding
_ROUNDS = 2  # of learning the variances and refitting; the first sees the model with no slopes


@dataclass(frozen=True, eq=False)
class IRLS:
    """One step of iteratively reweighted least squares, with rows scaled to their weights."""

    sd: Array  # of each outcome
    scale: Array  # of each row: that, times the root of its survey weight
    residuals: Array  # Pearson's, times that root
    basis: Array  # orthonormal, of the scaled terms
    inverse: Array  # terms x basis: turns coordinates in the basis into coefficients

    def weights(self, gradient: Array) -> Array:
        """The weights on `residuals` of one unpenalised step in gradient @ coefficients."""
        return self.basis @ (gradient @ self.inverse)


def linearise(events: Array, log_odds: Array, terms: Array, root: Array) -> IRLS:
    risk = expit(log_odds)
    sd = np.sqrt(np.maximum(risk * (1 - risk), _SURE))
    basis, values, right = svd((root * sd)[:, None] * terms)
    return IRLS(sd, root * sd, root * (events - risk) / sd, basis, right / values)


@dataclass(frozen=True, eq=False)
class WorkingModel(OutcomeModel):
    """The comparison group's logistic model near its penalised fit. Slopes are in log odds."""

    irls: IRLS
    terms: Array  # the intercept, covariates and batches
    coefficients: Array  # of the terms
    slopes: Array
    beyond_binary: float  # the mean of y (y - 1): the noise that estimated events add

    @property
    def scale(self) -> float:
        """The noise of a binary outcome is that of the latent variable which it cuts in two."""
        return 2 * _LATENT_NOISE * self.row_weight

    @property
    def row_weight(self) -> float:
        return float(np.mean(self.irls.scale**2))

    @property
    def known_noise(self) -> float:
        return 1 + self.beyond_binary / self.row_weight


def working_model(
    data: Observations, components: VarianceComponents, learn: bool = True
) -> tuple[WorkingModel, VarianceComponents]:
    """Penalised quasi-likelihood: in turn, learn the variances and fit the slopes under them."""
    rows, zero_sum = data.in_comparison, data.features.zero_sum
    events, terms, design = data.y[rows], data.terms(rows), data.design.within(rows)
    beyond_binary = max(float(design.mean(events * (events - 1))), 0)
    centred = data.features.values[rows] - data.design.mean(data.features.values, rows)

    def near(coefficients: Array, slopes: Array) -> WorkingModel:
        at = linearise(events, terms @ coefficients + centred @ slopes, terms, design.root)
        features = residualise(at.scale[:, None] * centred, at.basis)
        outcome = features @ slopes + residualise(at.residuals, at.basis)
        linear = features, zero_sum, outcome, at.basis, rows, design.cluster
        return WorkingModel(
            *linear, at, terms, coefficients, slopes, beyond_binary, weight=design.weight
        )

    model = near(penalised_fit(events, terms, design.weights), np.zeros(len(zero_sum)))
    require_information(data, model)
    for _ in range(_ROUNDS if learn else 1):
        components = components.scored(model) if learn else components
        prior = components.prior(model) / (model.design_effect * model.known_noise)
        free = ridge(centred, prior, zero_sum, noise=0)
        columns = np.column_stack([terms, free.left * free.values])
        fitted = penalised_fit(events, columns, design.weights)
        coefficients, rest = np.split(fitted, [terms.shape[1]])
        model = near(coefficients, free.loadings @ rest)
    return model, components.scored(model) if learn else components
