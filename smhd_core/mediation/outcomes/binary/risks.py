"""Risks under a logistic model, averaged over a group's profiles, and each taxon's part."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from smhd_core.mediation.algebra import Array

_STEPS, _STEP_WEIGHTS = np.polynomial.legendre.leggauss(16)


@dataclass(frozen=True, eq=False)
class AverageRisk:
    """The mean of expit(profile's term + background) over every profile and every background."""

    each: Array  # of each profile
    derivative: Array  # profiles x backgrounds: of `log_odds` by the pair's log odds

    @classmethod
    def of(cls, terms: Array, backgrounds: Array) -> Self:
        risks = expit(terms[:, None] + backgrounds)
        each = risks.mean(axis=1)
        return cls(each, risks * (1 - risks) / (risks.size * _variance(each.mean())))

    @property
    def log_odds(self) -> float:
        return float(logit(self.each.mean()))

    @property
    def relative(self) -> Array:
        """Each profile's risk less the average, on the scale of `log_odds`."""
        return (self.each - self.each.mean()) / _variance(self.each.mean())


def effective_shifts(
    reference: Array, comparison: Array, slopes: Array, backgrounds: Array
) -> Array:
    """What each slope multiplies in the log odds ratio between two sets of profiles.

    The comparison group's profiles first slide to the reference group's mean, and each taxon is
    credited with its own movement. The rest is due to the groups' spreads about that mean: both
    shrink to it, and each taxon is again credited with its own movement (Aumann-Shapley).
    """
    means = reference.mean(axis=0), comparison.mean(axis=0)
    around = reference - means[0], comparison - means[1]
    level, terms = means[0] @ slopes, [each @ slopes for each in around]
    shift = means[1] - means[0]

    def derivative(terms: Array) -> Array:
        return AverageRisk.of(level + terms, backgrounds).derivative.sum(axis=1)

    total = np.zeros(len(slopes))
    for step, weight in zip((_STEPS + 1) / 2, _STEP_WEIGHTS / 2, strict=True):
        sliding = derivative(terms[1] + step * shift @ slopes).sum() * shift
        spreading = (
            derivative(step * terms[1]) @ around[1] - derivative(step * terms[0]) @ around[0]
        )
        total += weight * (sliding + spreading)
    return total


def difference_of(log_ratio: float, risk: float) -> float:
    """`risk` less another, from their log odds ratio."""
    return float(risk - expit(logit(risk) - log_ratio))


def log_ratio_of(difference: float, risk: float) -> float:
    return float(logit(risk) - logit(np.clip(risk - difference, 0, 1)))


def secant(one: float, other: float) -> float:
    """The mean slope of the logistic curve between two log odds."""
    if abs(one - other) < 1e-6:
        return _variance(expit((one + other) / 2))
    return float((expit(one) - expit(other)) / (one - other))


def _variance(risk: float) -> float:
    return float(risk * (1 - risk))
