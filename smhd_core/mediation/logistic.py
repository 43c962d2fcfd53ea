"""Ridge logistic regression, which stays finite where maximum likelihood runs to infinity."""

import numpy as np
from scipy.special import expit, log_expit

from smhd_core.mediation.algebra import Array, orthonormal_basis

_CONVERGED = 1e-14  # of the Newton decrement
_MOST_STEPS = 100


def whitened(covariates: Array) -> Array:
    """Uncorrelated and of variance one, so that a penalty does not depend on their coding."""
    return orthonormal_basis(covariates) * np.sqrt(len(covariates))


def penalised_fit(events: Array, matrix: Array, weights: Array | float = 1.0) -> Array:
    """The posterior mode under a standard normal prior on all but the first coefficient."""
    penalty = (np.arange(matrix.shape[1]) >= 1).astype(float)

    def loss(coefficients: Array) -> float:
        log_odds = matrix @ coefficients
        likelihood = np.sum(weights * (events * log_odds + log_expit(-log_odds)))
        return penalty @ coefficients**2 / 2 - likelihood

    coefficients = np.zeros(matrix.shape[1])
    for _ in range(_MOST_STEPS):
        risk = expit(matrix @ coefficients)
        score = (weights * (events - risk)) @ matrix - penalty * coefficients
        scaled = matrix * np.sqrt(weights * risk * (1 - risk))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(penalty), score)
        # Far from the answer a whole step can overshoot.
        while score @ step > 1 and loss(coefficients + step) > loss(coefficients):
            step /= 2
        coefficients = coefficients + step
        if score @ step < _CONVERGED:
            break
    return coefficients
