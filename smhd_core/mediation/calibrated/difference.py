"""Differences between the groups at equal covariates: the taxa's shifts, and the outcome's gap."""

import numpy as np

from smhd_core.mediation.algebra import Array, Rows, orthonormal_basis
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.observations import Observations


def fit_shifts(data: Observations) -> Estimates:
    """μj(1, x) - μj(0, x): the group's coefficient in least squares of log M on R and X."""
    return data.design.contrast(data.logs, data.covariates)[0]


def fit_odm(data: Observations) -> tuple[Estimates, Array]:
    """E[Y | 1, x] - E[Y | 0, x] over the whole sample's covariates, and each sample's weight in it.

    Together the two models make E[Y | r, x] linear in x with a slope for each group, so the
    gap needs no taxon's slope and is as precise on a wide table as on a narrow one. If a group
    cannot fix its own slope, as when it lacks a category, the two share one.
    """
    columns = covariate_terms(data.covariates, data.in_comparison, data.in_comparison)
    return data.design.contrast(data.y[:, None], columns)


def covariate_terms(covariates: Array, in_comparison: Rows, group: Array | Rows) -> Array:
    """The covariates' columns for samples placed in `group`: a set for each group, or one."""
    if _all_vary(covariates[in_comparison]) and _all_vary(covariates[~in_comparison]):
        return np.column_stack([covariates * (group == side)[:, None] for side in (0, 1)])
    return covariates


def _all_vary(covariates: Array) -> bool:
    return orthonormal_basis(covariates - covariates.mean(axis=0)).shape == covariates.shape
