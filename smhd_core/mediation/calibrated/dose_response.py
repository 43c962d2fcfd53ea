"""The outcome and its mediated part along an exposure, with no straight line supposed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.mediation.algebra import Array, Codes, orthonormal_basis, residualise
from smhd_core.mediation.calibrated.disparity import mdm_and_rdm
from smhd_core.mediation.calibrated.fit import Fit
from smhd_core.mediation.contrast import contrast_of
from smhd_core.mediation.correction import p_value_of
from smhd_core.mediation.covariates import curve
from smhd_core.mediation.intervals import t_intervals
from smhd_core.mediation.result import Band, Estimate, Gradient
from smhd_core.mediation.rubin import pooled

_MOST_BANDS = 6
_UNITS_PER_BAND = 25
_DETERMINED = 1e-6  # of a column's SD


def dose_response(fit: Fit) -> Gradient:
    """Each band of the exposure against the mean of all, and tests for a curve.

    These add to the straight line a square, a cube, or the exposure's rank, which finds a steep
    start in a skewed one. Simes's rule joins the three.
    """
    design, per = fit.data.design, fit.data.per
    assert design.exposure is not None and per is not None
    exposure, band = design.exposure, _bands(design.exposure, design.households)
    members = (band[:, None] == np.arange(band.max() + 1)).astype(float)
    share, bands = design.mean(members), []
    for at, own in enumerate(members.T):
        # The other bands, centred among themselves, leave this one set against their mean.
        others = np.delete(members - np.outer(1 - own, share) / (1 - share[at] + 1e-12), at, axis=1)
        if found := _slopes(fit, own, others, 1 - share[at]):
            mean = design.mean(exposure[:, None], own > 0).item()
            bands.append(Band(per * mean, int(own.sum()), *found))
    powers = curve(exposure)
    bends = [_slopes(fit, powers[:, at], powers[:, :at]) for at in range(1, powers.shape[1])]
    bends.append(_slopes(fit, pd.Series(exposure).rank(pct=True).to_numpy(), powers[:, :1]))
    outcome_p, mediated_p = (_simes([each[at] for each in bends if each]) for at in (0, 1))
    mean = per * design.mean(exposure[:, None]).item()
    return Gradient(per, mean, tuple(bands), outcome_p, mediated_p)


def _simes(bends: list[Estimate]) -> float | None:
    p = sorted(map(p_value_of, bends))
    return min((each * len(p) / rank for rank, each in enumerate(p, start=1)), default=None)


def _bands(exposure: Array, cluster: Codes) -> Codes:
    """Of about equal size. Tied values stay together, and no band is too small to publish."""
    count = int(np.clip((cluster.max() + 1) // _UNITS_PER_BAND, 3, _MOST_BANDS))
    band = (pd.Series(exposure).rank(pct=True) * count - 1e-9).to_numpy().astype(np.intp)
    while True:
        band = np.unique(band, return_inverse=True)[1]
        people = pd.Series(cluster).groupby(band).nunique().to_numpy()
        if people.min() >= FEWEST_PUBLISHED or len(people) == 1:
            return band
        smallest = people.argmin()
        band[band == smallest] += -1 if smallest else 1


def _slopes(
    fit: Fit, column: Array, given: Array, factor: float = 1
) -> tuple[Estimate, Estimate] | None:
    """ODM and MDM with `column` as the exposure. None where other columns determine it."""
    found = []
    for each in fit.imputations or (fit,):
        data = each.data
        held = np.column_stack([data.covariates, given - given.mean(axis=0)])
        if residualise(column - column.mean(), orthonormal_basis(held)).std() < _DETERMINED:
            return None
        contrast = contrast_of(replace(data.design, exposure=column), held)
        odm, shifts = contrast.gap(data.y[:, None] / each.unit), contrast.gap(data.features.values)
        mdm, _ = mdm_and_rdm(odm, contrast.weights[:, None], shifts, each.slopes)
        found.append([t_intervals(part.times(factor * each.unit))[0] for part in (odm, mdm)])
    gap, mediated = map(pooled, zip(*found, strict=True))
    return gap, mediated
