"""Covariates that take away much of the gap, and so may lie on its path."""

import numpy as np
import pandas as pd

from smhd_core.mediation.contrast import contrast_of
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.result import Absorption, Calibrated

_MUCH = 1 / 3  # of the crude gap
_NAMED = 0.1


def absorption(data: Observations, result: Calibrated) -> Absorption | None:
    """Each covariate takes its slopes at equal exposure or group, times its crude gap.

    References
    ----------
    Gelbach (2016), Journal of Labor Economics 34:509.
    """
    crude, covariates = result.crude, data.covariates
    if not (covariates.size and crude.excludes_zero):
        return None
    if (share := 1 - result.odm.estimate / crude.estimate) < _MUCH:
        return None
    within = data.design.residualise(covariates, covariates[:, :0])
    root = data.design.root
    slopes = np.linalg.lstsq(root[:, None] * within, root * data.y)[0]
    each = slopes * (contrast_of(data.design).weights @ covariates)
    taken = pd.Series(each / crude.estimate).groupby(list(data.covariate_owners)).sum().round(9)
    named = taken[taken >= min(_NAMED, taken.max())].sort_values(ascending=False)
    return Absorption(tuple(named.index), share)
