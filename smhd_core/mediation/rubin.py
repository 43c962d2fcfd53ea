"""Rubin's rules, which join the estimates from several imputations."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.intervals import LEVEL, risk_difference
from smhd_core.mediation.result import Estimate, RiskDifference


def rubin(values: Array, variances: Array, df: Array) -> tuple[Array, Array, Array]:
    """Over the first axis: the mean, its variance W + (1 + 1/m) B, and its degrees of freedom.

    W is the mean variance within the m imputations, and B the variance between them. The degrees
    of freedom are Satterthwaite's for that sum, which are Rubin's where W is known exactly.

    References
    ----------
    Rubin (1987), Multiple Imputation for Nonresponse in Surveys, section 3.3.

    Examples
    --------
    >>> found = rubin(np.array([1.0, 2, 3]), np.full(3, 4 / 3), np.full(3, np.inf))
    >>> np.round(found, 3)
    array([2.   , 2.667, 8.   ])
    """
    count = len(values)
    between = (1 + 1 / count) * values.var(axis=0, ddof=1)
    total = variances.mean(axis=0) + between
    missing = between / (total + TINY)
    spread = missing**2 / (count - 1) + (1 - missing) ** 2 * np.mean(1 / df, axis=0)
    return values.mean(axis=0), total, 1 / (spread + TINY)


def pooled_columns(each: Sequence[Estimates]) -> Estimates:
    """The influence values stay those of the first imputation."""
    if len(each) == 1:
        return each[0]
    value, variance, df = rubin(*np.stack([(e.value, e.variance, e.df) for e in each], axis=1))
    return replace(each[0], value=value, variance=variance, df=df)


def pooled(each: Sequence[Estimate]) -> Estimate:
    """A skewed interval keeps its shape. A difference in risk is pooled in log odds."""
    if len(each) == 1:
        return each[0]
    values, se, df, lower, upper = np.array(
        [(e.estimate, e.se, e.df, e.lower, e.upper) for e in each]
    ).T
    if odds := [e.odds for e in each if isinstance(e, RiskDifference)]:
        together = replace(
            odds[0],
            log_odds=pooled([one.log_odds for one in odds]),
            log_ratio=pooled([one.log_ratio for one in odds]),
            correlation=float(np.mean([one.correlation for one in odds])),
        )
        return risk_difference(float(values.mean()), together)
    value, variance, freedom = rubin(values, se**2, df)
    margins = stdtrit(df, LEVEL / 2) * se
    widening = stdtrit(freedom, LEVEL / 2) * np.sqrt(variance) / (margins.mean() - TINY)
    ends = (value + widening * np.mean(end - values) for end in (lower, upper))
    return Estimate(float(value), float(np.sqrt(variance)), *map(float, ends), df=float(freedom))
