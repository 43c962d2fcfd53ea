"""The propensity score: each subject's chance of being in a group, given their covariates."""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from smhd_core.mediation.covariates import encode

_SUBJECTS_PER_COLUMN = 5  # in the smaller group; with fewer, maximum likelihood overfits badly
_MOST_STEPS = 30  # by then, a level that only one group has scores within 1e-12 of 0 or 1
_LARGEST_SLOPE = 13  # in log odds per SD; only separation drives a coefficient so far


def propensity(
    covariates: pd.DataFrame, in_group: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], bool]:
    """Logistic regression's fitted chances, and whether the fit needed a ridge penalty.

    The penalty is a standard normal prior on each standardised slope.
    """
    from scipy.optimize import root
    from statsmodels.discrete.discrete_model import Logit

    columns = encode(covariates, in_group, curved=False).columns
    design = np.asfortranarray(np.column_stack([np.ones(len(in_group)), columns]))
    model = Logit(in_group.astype(float), design, check_rank=False, hasconst=True)
    smaller = min(in_group.sum(), (~in_group).sum())
    slopes = np.full(design.shape[1], np.inf)
    with warnings.catch_warnings(action="ignore"), suppress(np.linalg.LinAlgError):
        if columns.shape[1] <= max(2, smaller / _SUBJECTS_PER_COLUMN):
            slopes = model.fit(maxiter=_MOST_STEPS, disp=False, ridge_factor=0).params
    is_penalised = not (np.isfinite(slopes[0]) and (abs(slopes[1:]) <= _LARGEST_SLOPE).all())
    if is_penalised:
        prior = np.diag(np.arange(len(slopes)) > 0)  # none on the intercept
        slopes = root(
            lambda slopes: model.score(slopes) - prior @ slopes,
            np.zeros(len(slopes)),
            jac=lambda slopes: model.hessian(slopes) - prior,
            tol=1e-13,
        ).x
    # Summed row by row, so that equal covariates give equal scores to the last bit.
    return expit((design * slopes).sum(axis=1)), is_penalised
