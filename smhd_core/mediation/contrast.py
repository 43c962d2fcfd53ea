"""The difference between the groups, among the covariate values that both of them have."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from smhd_core.mediation.algebra import Array, among_all, svd
from smhd_core.mediation.design import Design
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.gradient import GradientContrast
from smhd_core.mediation.leverage import Leverage
from smhd_core.mediation.logistic import penalised_fit, whitened

_VAGUE = 300  # the prior SD of the propensity's coefficients; it only keeps them finite


@dataclass(frozen=True, eq=False)
class GroupContrast:
    """A difference of two means under overlap weights, which balance every covariate column.

    With e the propensity to be in the comparison group, its samples weigh 1 - e and the others e.
    Both groups then stand for the population with density e (1 - e): people who could be in either.
    Without covariates the weights are equal. Survey weights multiply them, and enter the fit of e.

    References
    ----------
    Li, Morgan and Zaslavsky (2018), Journal of the American Statistical Association 113:390.

    Examples
    --------
    >>> design = Design(np.array([False, False, True, True]))
    >>> gap = GroupContrast.of(design).gap(np.array([[1.0], [3], [5], [9]]))
    >>> gap.value.round(3), gap.variance.round(3)  # Welch's variance: 2 / 2 + 8 / 2
    (array([5.]), array([5.]))
    """

    design: Design
    weights: Array  # they sum to 1 in the comparison group, and to -1 in the reference group
    leverage_on_population: Array  # how far each sample moves the overlap population towards itself
    terms: Array  # the intercept and the covariates
    basis: Array  # orthonormal, of the terms within each group
    inverses: Array  # 2 x terms x samples: each group's own weighted least squares

    @classmethod
    def of(cls, design: Design, covariates: Array | None = None) -> Self:
        group, weight, root = design.in_comparison, design.weights, design.root[:, None]
        terms = np.ones((len(group), 1))
        propensity = np.full(len(group), design.mean(group.astype(float)))
        if covariates is not None and covariates.size:
            terms = np.column_stack([terms, whitened(covariates)])
            scaled = terms * np.r_[1, np.full(terms.shape[1] - 1, _VAGUE)]
            propensity = expit(scaled @ penalised_fit(group.astype(float), scaled, weight))
        apart = weight * (group - propensity)
        totals = np.where(group, apart[group].sum(), -apart[~group].sum())
        bases, inverses = [], np.zeros((2, *terms.T.shape))
        for inverse, side in zip(inverses, (~group, group), strict=True):
            left, values, right = svd((root * terms)[side])
            bases.append(among_all(left, side))
            inverse[:, side] = (right / values) @ (root[side] * left).T
        return cls(
            design=design,
            weights=apart / totals,
            leverage_on_population=apart**2 / weight / totals,
            terms=terms,
            basis=np.hstack(bases),
            inverses=inverses,
        )

    @cached_property
    def leverage(self) -> Leverage:
        return self.design.leverage(self.basis)

    @cached_property
    def _apart(self) -> Array:
        """The weights that give the groups' difference in each coefficient."""
        return self.inverses[1] - self.inverses[0]

    @property
    def effective_sizes(self) -> tuple[float, float]:
        """Kish's, of the reference and the comparison group."""
        reference, comparison = 1 / np.bincount(self.design.in_comparison, self.weights**2)
        return float(reference), float(comparison)

    def gap(self, responses: Array) -> Estimates:
        """Of each column: comparison less reference."""
        return Estimates.in_pieces(lambda at: self._gap(responses[:, at]), *responses.shape)

    def _gap(self, responses: Array) -> Estimates:
        centred = responses - self.design.mean(responses)
        gap = self.design.weighted_sum(self.weights, centred, self.basis, self.leverage)
        if self.terms.shape[1] == 1:
            return gap
        at_each = self.terms @ (self._apart @ centred)
        return self.with_population(gap, at_each)

    def with_population(self, estimates: Estimates, at_each: Array) -> Estimates:
        """With the error of having sampled the covariates, given the value `at_each` sample's."""
        around = at_each - np.abs(self.weights) @ at_each / 2
        influence = estimates.influence + self.leverage_on_population[:, None] * around
        return replace(estimates, influence=influence, variance=self.design.variance(influence))


Contrast = GroupContrast | GradientContrast


def contrast_of(design: Design, covariates: Array | None = None) -> Contrast:
    """Between the design's groups, or along its exposure."""
    return (GroupContrast if design.exposure is None else GradientContrast).of(design, covariates)
