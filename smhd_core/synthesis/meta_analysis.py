"""One quantity from independent cohorts, pooled with random effects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from smhd_core.mediation.correction import p_value_of
from smhd_core.mediation.intervals import t_interval
from smhd_core.mediation.result import Estimate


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

    Cohort i has the weight 1 / (se[i]² + tau²), with Paule and Mandel's tau². The variance is
    never let fall below the usual one, which a chance agreement of two or three cohorts would do.
    At that tau², this makes it exactly the usual one.

    References
    ----------
    Paule and Mandel (1982), J Res Natl Bur Stand 87:377.
    Knapp and Hartung (2003), Stat Med 22:2693.

    Examples
    --------
    >>> pooled = pool([Estimate(1, 1, -1, 3), Estimate(5, 1, 3, 7)])
    >>> round(pooled.mean.estimate, 6), round(pooled.heterogeneity.tau2, 6)
    (3.0, 7.0)
    """
    from statsmodels.stats.meta_analysis import combine_effects

    unit = max(each.se for each in cohorts) or 1.0  # so that no tolerance has units
    y = np.array([each.estimate for each in cohorts]) / unit
    variance = np.maximum(np.array([each.se for each in cohorts]) / unit, 1e-12) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):  # of its own I², where cohorts agree
        rough = combine_effects(y, variance, "pm", maxiter=200)
        # One more step gives full precision. Under a tighter tolerance, rounding resets tau² to 0.
        fit = combine_effects(y, variance, "pm", tau2_start=rough.tau2, maxiter=1, atol=0)
    df, q = len(y) - 1, float(fit.q)
    mean = t_interval(unit * fit.mean_effect_re, unit * fit.sd_eff_w_re, df)
    return Pooled(
        mean=mean,
        p=p_value_of(mean),
        common=t_interval(unit * fit.mean_effect_fe, unit * fit.sd_eff_w_fe, np.inf),
        weights=tuple(fit.weights_rel_re.tolist()),
        heterogeneity=Heterogeneity(
            q=q,
            df=df,
            p=float(chdtrc(df, q)),
            i2=1 - df / max(q, df),
            tau2=float(fit.tau2) * unit**2,
        ),
    )
