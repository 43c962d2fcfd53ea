"""Events like a study's own, with a planted MDM."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr, ndtri, owens_t

from smhd_core.mediation.algebra import Array, Codes
from smhd_core.mediation.calibrated.linear import LinearFit
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.binary.risks import difference_of
from smhd_core.mediation.outcomes.planting import Effect, OutOfReach, clustered_noise, likeness

_STEEPEST = 10  # SD of the log odds; beyond it, the taxa all but decide the event


@dataclass(frozen=True, eq=False)
class Events:
    """Each group keeps its prevalence, and slopes are in log odds."""

    prevalence: tuple[float, float]  # in the reference and the comparison group
    likeness: float  # within clusters, of the normal variable that decides an event

    spread = np.pi / np.sqrt(3)  # of the logistic distribution

    @classmethod
    def of(cls, linear: LinearFit) -> Self:
        data = linear.fit.data
        group, event = data.in_comparison, data.y
        noise = data.design.residualise(event, data.covariates)
        risks = float(data.design.mean(event, ~group)), float(data.design.mean(event, group))
        return cls(risks, _tetrachoric(likeness(noise, data.design.clusters), float(event.mean())))

    def mdm_after(self, move: float) -> float:
        """A small move in risk, carried on in log odds, so that it stays among possible risks."""
        own = self.prevalence[1]
        return difference_of(move / (own * (1 - own)), own)

    def draw(
        self, data: Observations, effect: Effect, mdm: float, rng: np.random.Generator, times: int
    ) -> Array:
        log_odds, weights = effect.times(self._multiple(data, effect, mdm)), data.contrast.weights
        for rows, risk in zip(
            (~data.in_comparison, data.in_comparison), self.prevalence, strict=True
        ):
            log_odds[rows] += intercept(log_odds[rows], risk, weights[rows])
        risks, clusters = expit(log_odds), data.design.clusters
        return np.array([events(risks, clusters, self.likeness, rng) for _ in range(times)])

    def _multiple(self, data: Observations, effect: Effect, mdm: float) -> float:
        """That which gives `mdm`. Risks depend on the groups' spreads as well as the shift."""
        group, own, weights = data.in_comparison, self.prevalence[1], np.abs(data.contrast.weights)

        def excess(multiple: float) -> float:
            ours, theirs = (effect.times(multiple)[rows] for rows in (group, ~group))
            theirs += intercept(ours, own, weights[group]) - weights[~group] @ theirs - multiple
            return float(own - weights[~group] @ expit(theirs) - mdm)

        if abs(start := excess(0)) < 1e-9:
            return 0
        end = -start / (own * (1 - own))
        while excess(end) * start > 0:
            if abs(end := 1.5 * end) * effect.mediating[group].std() > _STEEPEST:
                raise OutOfReach(
                    "No effect of the taxa that differ most would change the comparison group's "
                    f"risk of {own:.1%} by {100 * abs(mdm):.3g} percentage points."
                )
        return brentq(excess, 0, end, rtol=1e-6)


simulator = Events.of


def events(risk: Array, cluster: Codes, likeness: float, rng: np.random.Generator) -> Array:
    """Each is decided by a normal variable, of whose variance a cluster shares `likeness`."""
    return (risk > ndtr(clustered_noise(cluster, likeness, rng.standard_normal))).astype(float)


def intercept(terms: Array, prevalence: float, weights: Array | None = None) -> float:
    """What to add to these log odds for their mean risk to be `prevalence`."""
    ends = logit(prevalence) - terms.max() - 1, logit(prevalence) - terms.min() + 1
    return brentq(
        lambda value: np.average(expit(terms + value), weights=weights) - prevalence, *ends
    )


def _tetrachoric(correlation: float, risk: float) -> float:
    """That of two normal variables whose events, of this risk, have this correlation."""

    def excess(latent: float) -> float:
        apart = 2 * owens_t(ndtri(risk), np.sqrt((1 - latent) / (1 + latent)))
        return float(1 - apart / (risk * (1 - risk)) - correlation)

    return brentq(excess, -0.5, 1) if correlation else 0.0
