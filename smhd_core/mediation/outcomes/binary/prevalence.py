"""Each group's risk at the covariates that both have, which needs no taxon's slope."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.contrast import Contrast, GroupContrast
from smhd_core.mediation.estimates import Estimates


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


def fit_prevalences(events: Array, contrast: Contrast) -> Prevalences:
    """The groups' weighted shares of events. Their errors come from each group's regression."""
    assert isinstance(contrast, GroupContrast)  # along a gradient, an event is fitted as a number
    design, group = contrast.design, contrast.design.in_comparison
    at_each = [contrast.terms @ (inverse @ events) for inverse in contrast.inverses]
    sizes = np.where(group, *contrast.effective_sizes[::-1])
    fitted = _with_halves(np.clip(np.where(group, at_each[1], at_each[0]), 0, 1), sizes)
    root = design.root[:, None]
    binomial = root * np.sqrt(fitted * (1 - fitted))[:, None]
    residuals = design.residuals(root * (events - fitted)[:, None], contrast.leverage, binomial)

    def standardised(side: int) -> tuple[float, Estimates, Array]:
        weights = np.abs(contrast.weights) * (group == side)
        risk = float(np.clip(weights @ events, 0, 1))
        centre = _with_halves(np.array([risk]), contrast.effective_sizes[side])
        per_risk = 1 / (centre * (1 - centre))
        scaled = per_risk * weights[:, None]
        noise = design.linear(logit(centre), scaled / root, residuals)
        return risk, contrast.with_population(noise, per_risk * at_each[side][:, None]), scaled

    (low, reference, less), (high, comparison, more) = standardised(0), standardised(1)
    gap = design.linear(comparison.value - reference.value, (more - less) / root, residuals)
    influence = comparison.influence - reference.influence
    gap = replace(gap, influence=influence, variance=design.variance(influence))
    return Prevalences((low, high), reference, comparison, gap, more - less)


def _with_halves(risk: Array, size: Array | float) -> Array:
    return (size * risk + 0.5) / (size + 1)
