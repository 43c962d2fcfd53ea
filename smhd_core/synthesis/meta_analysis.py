"""One quantity from independent cohorts, pooled with random effects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtri, stdtr, stdtrit

from smhd_core.mediation.intervals import LEVEL
from smhd_core.mediation.result import Estimate

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Heterogeneity:
    q: float  # Cochran's
    df: int
    p: float
    i2: float  # the share of the estimates' variance that lies between cohorts
    tau2: float  # that variance, by Paule and Mandel


@dataclass(frozen=True)
class Pooled:
    mean: Estimate  # over the population of cohorts
    p: float
    common: Estimate  # the precision-weighted mean of these cohorts, which speaks for no other
    weights: tuple[float, ...]  # each cohort's share of `mean`
    heterogeneity: Heterogeneity


def pool(cohorts: Sequence[Estimate]) -> Pooled:
    """The random-effects mean, with Hartung and Knapp's interval on k - 1 degrees of freedom.

    Its variance is never let fall below the usual one, which a chance agreement of two or three
    cohorts would do. At Paule and Mandel's tau², that makes it exactly the usual one.
    """
    unit = max(each.se for each in cohorts) or 1.0  # so that no tolerance has units
    y = np.array([each.estimate for each in cohorts]) / unit
    variance = np.maximum(np.array([each.se for each in cohorts]) / unit, 1e-12) ** 2
    df, q = len(y) - 1, _scatter(y, variance)
    tau2 = _paule_mandel(y, variance)
    weights = 1 / (variance + tau2)
    mean = _weighted_mean(y * unit, weights / unit**2, stdtrit(df, 1 - LEVEL / 2))
    return Pooled(
        mean=mean,
        p=float(2 * stdtr(df, -abs(mean.estimate) / mean.se)),
        common=_weighted_mean(y * unit, 1 / variance / unit**2, ndtri(1 - LEVEL / 2)),
        weights=tuple((weights / weights.sum()).tolist()),
        heterogeneity=Heterogeneity(
            q=q, df=df, p=float(chdtrc(df, q)), i2=1 - df / max(q, df), tau2=tau2 * unit**2
        ),
    )


def _weighted_mean(y: Array, precision: Array, quantile: float) -> Estimate:
    mean, se = float(np.average(y, weights=precision)), float(precision.sum() ** -0.5)
    return Estimate(mean, se, mean - float(quantile) * se, mean + float(quantile) * se)


def _scatter(y: Array, variance: Array) -> float:
    return float(np.sum((y - np.average(y, weights=1 / variance)) ** 2 / variance))


def _paule_mandel(y: Array, variance: Array) -> float:
    """The variance between cohorts at which their scatter is as large as expected."""
    from scipy.optimize import brentq

    def excess(tau2: float) -> float:
        return _scatter(y, variance + tau2) - (len(y) - 1)

    return float(brentq(excess, 0, 2 * y.var(ddof=1), xtol=1e-14)) if excess(0) > 0 else 0.0
