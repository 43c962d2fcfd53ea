"""95% intervals and p-values, for sums, products and ratios."""

import numpy as np
from scipy.special import expit, ndtri, stdtr, stdtrit

from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.result import Estimate, Odds, RiskDifference, Share

LEVEL = 0.05
Z = float(ndtri(1 - LEVEL / 2))  # the normal quantile of that level
_ANGLES = np.linspace(0, 2 * np.pi, 256, endpoint=False)[:, None]


def upper_tail(t: Array, df: Array) -> Array:
    return np.maximum(stdtr(df, -t), 1e-300)


def p_values(estimates: Estimates) -> Array:
    return 2 * upper_tail(np.abs(estimates.t), estimates.df)


def t_interval(value: float, se: float, df: float) -> Estimate:
    margin = stdtrit(df, 1 - LEVEL / 2) * se
    return Estimate(*map(float, (value, se, value - margin, value + margin)), df=float(df))


def t_intervals(estimates: Estimates) -> list[Estimate]:
    value, margin = estimates.value, _margin(estimates)
    return _listed(value, estimates.se, value - margin, value + margin, estimates.df)


def product_intervals(one: Estimates, other: Estimates) -> list[Estimate]:
    """Profile-likelihood intervals: each product's range over its two factors' ellipse.

    One excludes zero exactly when both factors' intervals do.
    """
    products = (one.value + _margin(one) * np.cos(_ANGLES)) * (
        other.value + _margin(other) * np.sin(_ANGLES)
    )
    # Goodman's (1960) unbiased variance of a product, floored at var a var b.
    first_order = one.value**2 * other.variance + other.value**2 * one.variance
    both = one.variance * other.variance
    se = np.sqrt(np.maximum(first_order - both, both))
    ends = products.min(axis=0), products.max(axis=0)
    return _listed(one.value * other.value, se, *ends, np.minimum(one.df, other.df))


def risk_difference(value: float, odds: Odds) -> RiskDifference:
    """The range of a difference of two risks over the ellipse of its log odds.

    It is skewed, stays among possible risks, and excludes zero when the log odds ratio does.
    """
    own, ratio, r = odds.log_odds, odds.log_ratio, odds.correlation
    across = r * np.cos(_ANGLES) + np.sqrt(1 - r**2) * np.sin(_ANGLES)
    owns = own.estimate + (own.upper - own.estimate) * across
    ratios = ratio.estimate + (ratio.upper - ratio.estimate) * np.cos(_ANGLES)
    sign = 1 if odds.group == "reference" else -1
    ends = np.append(sign * (expit(owns + sign * ratios) - expit(owns)), value)
    # The delta method's standard error vanishes as a risk nears 0 or 1, however wide the range.
    se = np.ptp(ends) * ratio.se / (ratio.upper - ratio.lower + TINY)
    return RiskDifference(value, float(se), float(ends.min()), float(ends.max()), odds, df=ratio.df)


def fieller(part: Estimate, whole: Estimate, rest: Estimate) -> Share | None:
    """Fieller's (1954) interval: the shares s for which part - s whole cannot be told from zero.

    It is None where it would be unbounded. `rest` = whole - part gives their covariance.
    """
    if not whole.excludes_zero:
        return None
    correlation = (part.se**2 + whole.se**2 - rest.se**2) / (2 * part.se * whole.se + TINY)
    share = part.estimate / whole.estimate
    bottom = 1 - min(whole.lower / whole.estimate, whole.upper / whole.estimate)
    # Where an interval is skewed, each limit takes the margin on its own side.
    tops = np.abs(np.sort(np.array([part.lower, part.upper]) / whole.estimate) - share)
    a = 1 - bottom**2
    b = share - np.clip(correlation, -1, 1) * tops * bottom
    roots = np.sqrt(np.maximum(b**2 - a * (share**2 - tops**2), 0)) * [-1, 1]
    return Share(share, *((b + roots) / a).tolist())


def _margin(estimates: Estimates) -> Array:
    return stdtrit(estimates.df, 1 - LEVEL / 2) * estimates.se


def _listed(*columns: Array) -> list[Estimate]:
    return [Estimate(*row, df=df) for *row, df in np.column_stack(columns).tolist()]
