"""The slope along a numeric exposure, which takes the place of the difference between groups."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smhd_core.mediation.algebra import Array, orthonormal_basis, residualise
from smhd_core.mediation.design import Design
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.leverage import Leverage
from smhd_core.mediation.logistic import whitened


@dataclass(frozen=True, eq=False)
class GradientContrast:
    """The least-squares slope on the exposure, at equal covariates.

    With r the exposure's residual on the covariates, sample i weighs rᵢ / Σ r². Like overlap
    weights, these favour the covariate values at which the exposure varies most. Where the true
    relation is curved, the slope is that of the best straight line.

    References
    ----------
    Angrist and Krueger (1999), Handbook of Labor Economics 3:1277.

    Examples
    --------
    >>> exposure = np.array([0.0, 1, 2, 3])
    >>> contrast = GradientContrast.of(Design(exposure > 1, exposure=exposure))
    >>> contrast.gap(np.array([[1.0], [4], [5], [8]])).value.round(3)
    array([2.2])
    """

    design: Design
    weights: Array  # they sum to 0, and their products with the exposure to 1
    terms: Array  # the intercept and the covariates
    basis: Array  # orthonormal, of the terms and the exposure
    leverage: Leverage  # of that basis

    @classmethod
    def of(cls, design: Design, covariates: Array | None = None) -> Self:
        assert design.exposure is not None
        terms = np.ones((len(design.exposure), 1))
        if covariates is not None and covariates.size:
            terms = np.column_stack([terms, whitened(covariates)])
        others = orthonormal_basis(design.root[:, None] * terms)
        apart = residualise(design.root * design.exposure, others)
        length = np.linalg.norm(apart)
        basis = np.column_stack([others, apart / length])
        return cls(design, design.root * apart / length**2, terms, basis, design.leverage(basis))

    @property
    def effective_sizes(self) -> tuple[float, float]:
        """Kish's, of those less and more exposed than their covariates predict."""
        side = self.weights > 0
        less, more = np.bincount(side, self.weights) ** 2 / np.bincount(side, self.weights**2)
        return float(less), float(more)

    def gap(self, responses: Array) -> Estimates:
        """Of each column: its slope on the exposure."""
        return Estimates.in_pieces(lambda at: self._gap(responses[:, at]), *responses.shape)

    def _gap(self, responses: Array) -> Estimates:
        centred = responses - self.design.mean(responses)
        return self.design.weighted_sum(self.weights, centred, self.basis, self.leverage)
