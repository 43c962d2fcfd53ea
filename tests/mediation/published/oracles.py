"""The two models again, from their equations and general-purpose optimisers."""

import cvxpy as cp
import numpy as np
from scipy import linalg, optimize, special

from tests.mediation.published.studies import contrasts, design


def squares(data, slopes):
    rest = data.y - contrasts(data) @ slopes
    return np.sum((rest - design(data) @ np.linalg.lstsq(design(data), rest)[0]) ** 2)


def outcome_objective(data, slopes, group, interaction):
    main, by_group = slopes.reshape(2, -1)
    penalty = group * np.hypot(main, by_group).sum() + interaction * np.abs(by_group).sum()
    return squares(data, slopes) + penalty


def penalised_slopes(data, group, interaction):
    scale = data.y.std()  # the optimiser wants numbers near 1
    alpha, slopes = cp.Variable(design(data).shape[1]), cp.Variable((2, len(data.taxa)))
    fitted = design(data) @ alpha + contrasts(data) @ cp.vec(slopes, order="C")
    penalty = group * cp.sum(cp.norm(slopes, axis=0)) + interaction * cp.norm1(slopes[1])
    objective = cp.sum_squares(data.y / scale - fitted) + penalty / scale
    cp.Problem(cp.Minimize(objective), [cp.sum(slopes, axis=1) == 0]).solve("CLARABEL")
    return scale * slopes.value.ravel()


def least_squares(data, rows, free):
    """(α0, αR, αX) and the shortest zero-sum slopes, with only the `free` ones."""
    sums = np.kron(np.eye(2), np.ones(len(data.taxa)))
    basis = linalg.null_space(np.vstack([sums, np.eye(len(free))[~free]]))
    z, logs, outcome = design(data)[rows], contrasts(data)[rows], data.y[rows]
    residual = np.eye(len(z)) - z @ np.linalg.pinv(z)
    slopes = basis @ np.linalg.lstsq(residual @ logs @ basis, residual @ outcome, rcond=1e-8)[0]
    return np.linalg.lstsq(z, outcome - logs @ slopes)[0], slopes


def expected_logs(z, beta):
    gamma = np.exp(z @ beta)
    return special.digamma(gamma) - special.digamma(gamma.sum(axis=1, keepdims=True))


def dirichlet_loss(z, logs, beta):
    """−loglik and its gradient."""
    gamma = np.exp(z @ beta)
    loglik = special.gammaln(gamma.sum(axis=1)).sum()
    loglik += np.sum((gamma - 1) * logs - special.gammaln(gamma))
    return -loglik, z.T @ (gamma * (expected_logs(z, beta) - logs))


def dirichlet_fit(z, logs, penalty=0.0, free=True):
    """With βR as the difference of two non-negative parts, the lasso is smooth."""
    terms, taxa = z.shape[1], logs.shape[1]

    def beta_of(parts):
        beta = parts[:-taxa].reshape(terms, taxa).copy()
        beta[1] -= parts[-taxa:]
        return beta

    signed = np.zeros((terms + 1, taxa), bool)
    signed[[1, -1]] = True

    def objective(parts):
        loss, gradient = dirichlet_loss(z, logs, beta_of(parts))
        slope = np.vstack([gradient, -gradient[1]]) + penalty * signed
        return loss + penalty * parts[signed.ravel()].sum(), slope.ravel()

    lower, upper = np.where(signed, 0, -9), np.where(signed, 9 * free, 9)
    best = optimize.minimize(
        objective,
        np.zeros(signed.size),
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(lower.ravel(), upper.ravel()),
        options={"ftol": 1e-15, "gtol": 1e-8},
    )
    return beta_of(best.x)
