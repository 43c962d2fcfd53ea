"""How far the reference group's profiles lie from those that the slopes were fitted on."""

import numpy as np

from smhd_core.mediation.algebra import TINY, Array, orthonormal_basis, residualise
from smhd_core.mediation.observations import Observations
from smhd_core.robustness.result import ProfileOverlap

_FOLDS = 5


def overlap(data: Observations) -> tuple[ProfileOverlap, Array]:
    """Also each sample's score, in SDs from the comparison group's mean.

    A direction that is chosen on the samples that it then scores would part any two groups.
    """
    ratios, group = _log_ratios_at_equal_covariates(data), data.in_comparison
    fold = data.design.clusters % _FOLDS
    score = np.zeros(len(group))
    for held in (fold == number for number in range(_FOLDS)):
        ours, theirs = ratios[group & ~held], ratios[~group & ~held]
        if len(ours) and len(theirs):
            centre = ours.mean(axis=0)
            direction = solve_covariance(ours - centre, theirs.mean(axis=0) - centre)
            spread = np.std(ratios[~held] @ direction)
            score[held] = (ratios[held] - centre) @ direction / (spread + TINY)
    score = (score - score[group].mean()) / (score[group].std() + 1e-6)
    low, high = np.quantile(score[group], [0.025, 0.975]) + np.array([-1e-9, 1e-9])
    outside = (score[~group] < low) | (score[~group] > high)
    return ProfileOverlap(max(float(score[~group].mean()), 0.0), float(outside.mean())), score


def _log_ratios_at_equal_covariates(data: Observations) -> Array:
    ratios = data.logs - data.logs.mean(axis=1, keepdims=True)
    groups = orthonormal_basis(
        data.in_comparison.astype(float), (~data.in_comparison).astype(float)
    )
    within = residualise(data.covariates, groups)
    return ratios - data.covariates @ np.linalg.lstsq(within, ratios)[0]


def solve_covariance(centred: Array, vectors: Array) -> Array:
    """vectors Σ⁻¹, for a covariance with a ridge that grows with the taxa for each sample."""
    samples, taxa = centred.shape
    ridge = np.vdot(centred, centred) / samples * min(1, taxa / samples) + 1e-9 * samples
    if taxa <= samples:
        return samples * np.linalg.solve(centred.T @ centred + ridge * np.eye(taxa), vectors.T).T
    # Woodbury's identity, through the smaller Gram matrix.
    inner = np.linalg.solve(centred @ centred.T + ridge * np.eye(samples), centred @ vectors.T)
    return samples * (vectors - inner.T @ centred) / ridge
