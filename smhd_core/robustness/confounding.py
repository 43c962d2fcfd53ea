"""Bias from an unmeasured confounder of microbiome and outcome, after Cinelli and Hazlett (2020).

MDM = δ'b is one coefficient of the comparison group's regression, once the log-contrasts are
rotated so that the first, D, is proportional to MDM's weights. So their identity holds for it.
A confounder of slopes leaves the shifts δ as they are, as in Park et al. (2023).
"""

from collections.abc import Iterator
from dataclasses import replace
from math import copysign

import numpy as np
from numpy.typing import ArrayLike

from smhd_core.mediation.algebra import TINY, Array, orthonormal_basis, residualise
from smhd_core.mediation.intervals import risk_difference
from smhd_core.mediation.outcomes.binary.risks import difference_of, log_ratio_of
from smhd_core.mediation.outcomes.continuous.diagnostics import LinearFit
from smhd_core.mediation.result import Estimate, RiskDifference
from smhd_core.robustness.result import Benchmark, Confounding

MULTIPLES = (1, 3)
_MOST_BENCHMARKED = 30  # covariates


def confounding(fit: LinearFit, mdm: Estimate) -> Confounding:
    scale, biased = bias_scale(fit), as_biased(mdm)
    margin = min(abs(biased.lower), abs(biased.upper)) if mdm.excludes_zero else 0
    return Confounding(
        scale=scale,
        attained=fit.is_whole,
        robustness_value=robustness_value(abs(biased.estimate), scale),
        interval_value=robustness_value(margin, scale),
        benchmarks=tuple(
            Benchmark(name, times, *bound, corrected(mdm, float(bias(scale, *bound)), fit.risk))
            for name, times, bound in _benchmarks(fit)
        ),
        risk=fit.risk,
    )


def as_biased(mdm: Estimate) -> Estimate:
    """What the bias adds to: MDM, or for a binary outcome its log odds ratio."""
    return mdm.odds.log_ratio if isinstance(mdm, RiskDifference) else mdm


def corrected(mdm: Estimate, by: float, risk: float | None) -> Estimate:
    """Less a bias that pushed it away from zero."""
    biased = as_biased(mdm)
    move = copysign(by, biased.estimate)
    moved = replace(
        biased,
        estimate=biased.estimate - move,
        lower=biased.lower - move,
        upper=biased.upper - move,
    )
    if risk is None or not isinstance(mdm, RiskDifference):
        return moved
    return risk_difference(difference_of(moved.estimate, risk), replace(mdm.odds, log_ratio=moved))


def bias_between(mdm: Estimate, truth: float, risk: float | None) -> float:
    return abs(as_biased(mdm).estimate - (truth if risk is None else log_ratio_of(truth, risk)))


def bias(scale: float, microbiome: ArrayLike, outcome: ArrayLike) -> Array:
    """For a confounder with these partial R²."""
    return scale * np.sqrt(np.multiply(outcome, microbiome) / np.subtract(1, microbiome))


def bias_scale(fit: LinearFit) -> float:
    """‖w‖ ‖e‖. A penalty leaves a confounder every direction to act in, so e is the whole noise."""
    if fit.is_whole:
        return float(np.linalg.norm(fit.weights) * np.linalg.norm(fit.residuals))
    return float(np.linalg.norm(fit.weights) * np.sqrt(fit.slopes.model.df * np.mean(fit.noise**2)))


def robustness_value(shift: float, scale: float) -> float:
    """The R for which bias(scale, R, R) = shift."""
    return float(2 * shift / (shift + np.hypot(shift, 2 * scale) + TINY))


def strength(fit: LinearFit, columns: Array) -> tuple[float, float]:
    """The partial R² of columns that the fit leaves out: with D, and with the outcome."""
    weights = fit.weights
    columns = orthonormal_basis(residualise(fit.own_rows(columns), fit.slopes.model.others))
    with_profile = np.reshape(
        [fit.slopes.fit.fitted(each) for each in columns.T], columns.T.shape
    ).T
    beyond_profile = columns - with_profile
    with_d = np.outer(weights, weights @ with_profile) / (weights @ weights + TINY)
    return _explained(weights, beyond_profile + with_d), _explained(fit.residuals, beyond_profile)


def as_strong_as(microbiome: float, outcome: float, times: float) -> tuple[float, float] | None:
    """Their bound on a confounder that is unrelated to the benchmark; None if none can exist."""
    if (times + 1) * microbiome >= 1:
        return None
    induced = times * microbiome**2 / ((1 - times * microbiome) * (1 - microbiome))
    gain = (np.sqrt(times) + np.sqrt(induced)) ** 2 / (1 - induced)
    return times * microbiome / (1 - microbiome), float(
        min(gain * outcome / (1 - outcome + TINY), 1)
    )


def _benchmarks(fit: LinearFit) -> Iterator[tuple[str, int, tuple[float, float]]]:
    owners = np.array(fit.data.covariate_owners)
    measured = {
        name: strength(fit.without_covariate(name), fit.data.covariates[:, owners == name])
        for name in list(dict.fromkeys(fit.data.covariate_owners))[:_MOST_BENCHMARKED]
    }
    for name in sorted(measured, key=lambda name: -round(np.prod(measured[name]), 12)):
        for times in MULTIPLES:
            if any(measured[name]) and (bound := as_strong_as(*measured[name], times)):
                yield name, times, bound


def _explained(target: Array, columns: Array) -> float:
    return float(np.sum((target @ orthonormal_basis(columns)) ** 2) / (target @ target + TINY))
