"""Risks under a logistic model, averaged over a group's profiles, and each taxon's part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from smhd_core.mediation.algebra import Array

_STEPS, _STEP_WEIGHTS = np.polynomial.legendre.leggauss(16)


@dataclass(frozen=True, eq=False)
class AverageRisk:
    """The mean of expit(profile's term + background) over weighted profiles and all backgrounds."""

    each: Array  # of each profile
    risk: float
    derivative: Array  # profiles x backgrounds: of `log_odds` by the pair's log odds

    @classmethod
    def of(cls, terms: Array, backgrounds: Array, weights: Array | None = None) -> Self:
        risks = expit(terms[:, None] + backgrounds)
        weights = np.full(len(terms), 1 / len(terms)) if weights is None else weights
        each = risks.mean(axis=1)
        risk = float(weights @ each)
        per_pair = weights[:, None] / (len(backgrounds) * _variance(risk))
        return cls(each, risk, risks * (1 - risks) * per_pair)

    @property
    def log_odds(self) -> float:
        return float(logit(self.risk))

    @property
    def relative(self) -> Array:
        """Each profile's risk less the average, on the scale of `log_odds`."""
        return (self.each - self.risk) / _variance(self.risk)


def effective_shifts(
    profiles: Sequence[Array], weights: Sequence[Array], slopes: Array, backgrounds: Array
) -> Array:
    """What each slope multiplies in the log odds ratio between the two groups' weighted profiles.

    The comparison group's profiles first slide to the reference group's mean, and each taxon is
    credited with its own movement. The rest is due to the groups' spreads about that mean: both
    shrink to it, and each taxon is again credited with its own movement (Aumann-Shapley).
    """
    means = [weight @ side for weight, side in zip(weights, profiles, strict=True)]
    around = profiles[0] - means[0], profiles[1] - means[1]
    level, terms = means[0] @ slopes, [each @ slopes for each in around]
    shift = means[1] - means[0]

    def derivative(side: int, terms: Array) -> Array:
        return AverageRisk.of(level + terms, backgrounds, weights[side]).derivative.sum(axis=1)

    total = np.zeros(len(slopes))
    for step, weight in zip((_STEPS + 1) / 2, _STEP_WEIGHTS / 2, strict=True):
        sliding = derivative(1, terms[1] + step * shift @ slopes).sum() * shift
        spreading = (
            derivative(1, step * terms[1]) @ around[1] - derivative(0, step * terms[0]) @ around[0]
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
