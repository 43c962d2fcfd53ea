"""How far the reference group's profiles lie from those that the slopes were fitted on."""

import numpy as np

from smhd_core.mediation.algebra import TINY, Array, orthonormal_basis, residualise, svd
from smhd_core.mediation.observations import Observations
from smhd_core.robustness.result import Overlap

_FOLDS = 5


def overlap(data: Observations) -> tuple[Overlap, Array]:
    """Also each sample's score, in SDs from the comparison group's mean.

    A direction that is chosen on the samples that it then scores would part any two groups.
    """
    ratios, group = log_ratios_at_equal_covariates(data), data.in_comparison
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
    return Overlap(max(float(score[~group].mean()), 0.0), float(outside.mean())), score


def log_ratios_at_equal_covariates(data: Observations) -> Array:
    ratios = data.block.contrasts
    groups = orthonormal_basis(
        data.in_comparison.astype(float), (~data.in_comparison).astype(float)
    )
    within = residualise(data.covariates, groups)
    return ratios - data.covariates @ np.linalg.lstsq(within, ratios)[0]


def solve_covariance(centred: Array, vectors: Array) -> Array:
    """vectors Σ⁻¹, for a covariance with a ridge that grows with the taxa for each sample."""
    samples, taxa = centred.shape
    _, values, right = svd(centred / np.sqrt(samples))
    ridge = np.sum(values**2) / samples * min(1, taxa / samples) + 1e-9
    return (vectors - (vectors @ right * (values**2 / (values**2 + ridge))) @ right.T) / ridge
