"""Bias from an unmeasured confounder of microbiome and outcome, after Cinelli and Hazlett (2020).

MDM is a weighted sum w'Y of the comparison group's outcomes, and w is a linear function of their
profiles: the pattern D. Under least squares MDM is D's coefficient, so their identity holds for it.
A confounder of slopes leaves the shifts as they are, as in Park et al. (2023).
"""

from collections.abc import Iterator
from dataclasses import replace
from math import copysign

import numpy as np
from numpy.typing import ArrayLike

from smhd_core.mediation.algebra import TINY, Array, orthonormal_basis, residualise
from smhd_core.mediation.calibrated.linear import LinearFit
from smhd_core.mediation.intervals import risk_difference
from smhd_core.mediation.outcomes.binary.risks import difference_of, log_ratio_of
from smhd_core.mediation.result import Estimate, RiskDifference
from smhd_core.robustness.result import Benchmark, Confounding

MULTIPLES = (1, 3)
_MOST_BENCHMARKED = 30  # covariates


def confounding(linear: LinearFit) -> Confounding:
    mdm = linear.fit.measures.mdm
    scale, biased = bias_scale(linear), as_biased(mdm)
    margin = min(abs(biased.lower), abs(biased.upper)) if mdm.excludes_zero else 0
    return Confounding(
        scale=scale,
        attained=linear.fit.slopes.components is None,
        robustness_value=robustness_value(abs(biased.estimate), scale),
        interval_value=robustness_value(margin, scale),
        benchmarks=tuple(
            Benchmark(name, times, *bound, corrected(mdm, float(bias(scale, *bound)), linear.risk))
            for name, times, bound in _benchmarks(linear)
        ),
        risk=linear.risk,
    )


def as_biased(mdm: Estimate) -> Estimate:
    """What the bias adds to: MDM, or for a binary outcome its log odds ratio."""
    return mdm.odds.log_ratio if isinstance(mdm, RiskDifference) else mdm


def corrected(mdm: Estimate, by: float, risk: float | None) -> Estimate:
    """Less a bias that pushed it away from zero."""
    return moved(mdm, -copysign(by, as_biased(mdm).estimate), risk)


def moved(mdm: Estimate, by: float, risk: float | None) -> Estimate:
    """With its interval, on the outcome model's scale."""
    own = as_biased(mdm)
    own = replace(own, estimate=own.estimate + by, lower=own.lower + by, upper=own.upper + by)
    if risk is None or not isinstance(mdm, RiskDifference):
        return own
    return risk_difference(difference_of(own.estimate, risk), replace(mdm.odds, log_ratio=own))


def bias_between(mdm: Estimate, truth: float, risk: float | None) -> float:
    return abs(as_biased(mdm).estimate - (truth if risk is None else log_ratio_of(truth, risk)))


def bias(scale: float, microbiome: ArrayLike, outcome: ArrayLike) -> Array:
    """For a confounder with these partial R²."""
    return scale * np.sqrt(np.multiply(outcome, microbiome) / np.subtract(1, microbiome))


def bias_scale(linear: LinearFit) -> float:
    """‖w‖ ‖e‖. A penalty leaves a confounder every direction to act in, so e is the whole noise."""
    return float(np.linalg.norm(linear.weights) * np.sqrt(_unexplained(linear)))


def robustness_value(shift: float, scale: float) -> float:
    """The R for which bias(scale, R, R) = shift."""
    return float(2 * shift / (shift + np.hypot(shift, 2 * scale) + TINY))


def as_strong_as(microbiome: float, outcome: float, times: float) -> tuple[float, float] | None:
    """Their bound on a confounder that is unrelated to the benchmark; None if none can exist."""
    if (times + 1) * microbiome >= 1:
        return None
    induced = times * microbiome**2 / ((1 - times * microbiome) * (1 - microbiome))
    gain = (np.sqrt(times) + np.sqrt(induced)) ** 2 / (1 - induced)
    return times * microbiome / (1 - microbiome), float(
        min(gain * outcome / (1 - outcome + TINY), 1)
    )


def strengths(linear: LinearFit) -> dict[str, tuple[float, float]]:
    """Each covariate's partial R² with the pattern and with the outcome.

    The slopes are held as they were fitted, so nothing is refitted.
    """
    data, slopes, scale = linear.fit.data, linear.fit.slopes, linear.row_scale[:, None]
    ridge, features = slopes.fit, scale * data.features.values[linear.rows]
    pattern = features @ (ridge.loadings @ (linear.weights @ ridge.left / ridge.values))
    rest = linear.response - features @ (linear.fit.unit * slopes.penalised().value)
    left = np.array([linear.weights @ linear.weights, _unexplained(linear)])
    owners, found = np.array(data.covariate_owners), {}
    for name in list(dict.fromkeys(data.covariate_owners))[:_MOST_BENCHMARKED]:
        terms = replace(data, covariates=data.covariates[:, owners != name]).terms(linear.rows)
        own = orthonormal_basis(residualise(slopes.model.others, orthonormal_basis(scale * terms)))
        explained = np.sum((np.stack([pattern, rest]) @ own) ** 2, axis=1)
        microbiome, outcome = (explained / (explained + left + TINY)).tolist()
        if own.shape[1]:
            found[name] = microbiome, outcome
    return found


def _benchmarks(linear: LinearFit) -> Iterator[tuple[str, int, tuple[float, float]]]:
    measured = strengths(linear)
    for name in sorted(measured, key=lambda n: -round(np.prod(measured[n]), 12)):
        for times in MULTIPLES:
            if bound := as_strong_as(*measured[name], times):
                yield name, times, bound


def _unexplained(linear: LinearFit) -> float:
    """The sum of squares that a hidden confounder takes its share of."""
    if linear.fit.slopes.components is None:
        return float(linear.residuals @ linear.residuals)
    return float(linear.fit.slopes.model.df * np.mean(linear.noise**2))
