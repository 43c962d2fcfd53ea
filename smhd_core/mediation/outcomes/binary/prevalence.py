"""Each group's risk at the whole sample's covariates, which needs no taxon's slope."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.calibrated.difference import covariate_terms
from smhd_core.mediation.design import Design
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.outcomes.binary.logistic import linearise, penalised_fit


@dataclass(frozen=True, eq=False)
class Prevalences:
    """The two risks, and log odds for their intervals.

    The log odds count half an event and half a non-event more in each group, so are finite.
    """

    risks: tuple[float, float]  # of the reference and the comparison group
    reference: Estimates
    comparison: Estimates
    gap: Estimates
    gap_weights: Array  # of each outcome


def fit_prevalences(events: Array, covariates: Array, design: Design) -> Prevalences:
    """Logistic regression on group and covariates, with one step to undo its penalty."""
    group, size = design.in_comparison, len(events)

    def matrix(side: Array) -> Array:
        return np.column_stack([1 - side, side, covariate_terms(covariates, group, side)])

    observed = matrix(group.astype(float))
    halves = np.eye(2, observed.shape[1])
    fitted = penalised_fit(np.r_[events, 0.5, 0.5], np.vstack([observed, halves]), free=2)
    at = linearise(events, observed @ fitted, observed, np.ones(size, bool))
    residuals = design.residuals(at.residuals[:, None], at.basis, least=np.ones((size, 1)))

    def standardised(side: bool) -> tuple[float, Estimates, Array]:
        everyone, members = matrix(np.full(size, float(side))), np.sum(group == side)
        each = expit(everyone @ fitted)
        weights = at.weights(each * (1 - each) @ everyone / size)[:, None]
        risk = float(np.clip(each.mean() + (at.residuals @ weights).item(), 0, 1))
        centre = (members * risk + 0.5) / (members + 1)
        per_risk = 1 / (centre * (1 - centre))
        noise = design.linear(logit([centre]), per_risk * weights, residuals)
        of_covariates = per_risk * (each - each.mean())[:, None] / size
        return risk, summing(noise, noise.influence + of_covariates), per_risk * weights

    def summing(estimates: Estimates, influence: Array) -> Estimates:
        return replace(estimates, influence=influence, variance=design.variance(influence))

    (low, reference, less), (high, comparison, more) = standardised(False), standardised(True)
    gap = design.linear(comparison.value - reference.value, more - less, residuals)
    gap = summing(gap, comparison.influence - reference.influence)
    return Prevalences((low, high), reference, comparison, gap, (more - less) / at.sd[:, None])
