"""The logistic outcome model, as a linear one around a penalised fit.

Maximum likelihood runs to infinity where events are few. A penalised fit never does, and one
Newton step from it is weighted least squares, to which both estimators of slopes apply.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from smhd_core.mediation.algebra import Array, Rows, orthonormal_basis, residualise, svd
from smhd_core.mediation.calibrated.empirical_bayes import empirical_bayes
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel
from smhd_core.mediation.calibrated.ridge import ridge
from smhd_core.mediation.observations import Observations

_LATENT_NOISE = np.pi**2 / 3  # the variance of the logistic distribution
_SURE = 1e-8  # the least variance of an outcome, so that no row is lost to rounding
_CONVERGED = 1e-14  # of the Newton decrement
_MOST_STEPS = 100
_ROUNDS = 2  # of empirical Bayes; the first sees the model with no slopes


@dataclass(frozen=True, eq=False)
class IRLS:
    """One step of iteratively reweighted least squares, with rows scaled to unit noise."""

    sd: Array  # of each outcome; zero in a row that the model leaves out
    residuals: Array  # Pearson's
    basis: Array  # orthonormal, of the scaled terms
    inverse: Array  # terms x basis: turns coordinates in the basis into coefficients

    def weights(self, gradient: Array) -> Array:
        """The weights on `residuals` of one unpenalised step in gradient @ coefficients."""
        return self.basis @ (gradient @ self.inverse)


def linearise(events: Array, log_odds: Array, terms: Array, rows: Rows) -> IRLS:
    risk = expit(log_odds)
    sd = np.sqrt(np.maximum(risk * (1 - risk), _SURE))
    basis, values, right = svd((sd * rows)[:, None] * terms)
    return IRLS(sd * rows, rows * (events - risk) / sd, basis, right / values)


@dataclass(frozen=True, eq=False)
class WorkingModel(OutcomeModel):
    """The comparison group's logistic model near its penalised fit. Slopes are in log odds."""

    irls: IRLS
    coefficients: Array  # of the other terms
    slopes: Array

    @property
    def scale(self) -> float:
        """The noise of a binary outcome is that of the latent variable which it cuts in two."""
        return 2 * _LATENT_NOISE * float(np.mean(self.irls.sd[self.group] ** 2))

    @property
    def even_noise(self) -> float:
        return 1.0

    @property
    def least_noise(self) -> Array:
        return self.group[:, None].astype(float)


def working_model(data: Observations, terms: Array) -> WorkingModel:
    """Fit with no slopes, then with the slopes under their empirical Bayes prior.

    `terms` are the model's other columns, the intercept first.
    """
    rows, ratios = data.in_comparison, data.block.contrasts
    ratios = ratios - data.design.mean(ratios, rows)

    def near(coefficients: Array, slopes: Array) -> WorkingModel:
        at = linearise(data.y, terms @ coefficients + ratios @ slopes, terms, rows)
        logs = residualise(at.sd[:, None] * ratios, at.basis)
        outcome = logs @ slopes + residualise(at.residuals, at.basis)
        return WorkingModel(
            logs, outcome, at.basis, rows, data.design.cluster, at, coefficients, slopes
        )

    model = near(penalised_fit(data.y[rows], terms[rows]), np.zeros(len(data.taxa)))
    for _ in range(_ROUNDS if model.informative else 0):
        free = ridge(
            ratios[rows], empirical_bayes(model, rounds=1).prior / model.design_effect, noise=0
        )
        matrix = np.column_stack([terms[rows], free.left * free.values])
        coefficients, rest = np.split(penalised_fit(data.y[rows], matrix), [terms.shape[1]])
        model = near(coefficients, free.slopes.loadings @ rest)
    return model


def whitened(covariates: Array) -> Array:
    """Uncorrelated and of variance one, so that a penalty does not depend on their coding."""
    return orthonormal_basis(covariates) * np.sqrt(len(covariates))


def penalised_fit(events: Array, matrix: Array, free: int = 1) -> Array:
    """Ridge logistic regression: a standard normal prior on all but the first `free` terms."""
    penalty = (np.arange(matrix.shape[1]) >= free).astype(float)

    def loss(coefficients: Array) -> float:
        log_odds = matrix @ coefficients
        return penalty @ coefficients**2 / 2 - np.sum(events * log_odds + log_expit(-log_odds))

    coefficients = np.zeros(matrix.shape[1])
    for _ in range(_MOST_STEPS):
        risk = expit(matrix @ coefficients)
        score = (events - risk) @ matrix - penalty * coefficients
        scaled = matrix * np.sqrt(risk * (1 - risk))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(penalty), score)
        # Far from the answer a whole step can overshoot.
        while score @ step > 1 and loss(coefficients + step) > loss(coefficients):
            step /= 2
        coefficients = coefficients + step
        if score @ step < _CONVERGED:
            break
    return coefficients
