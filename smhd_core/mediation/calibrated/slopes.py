"""The two estimators of the comparison group's slopes, αM + αC."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel
from smhd_core.mediation.calibrated.ridge import Ridge, Targets
from smhd_core.mediation.calibrated.variance_components import VarianceComponents
from smhd_core.mediation.design import AdjustedResiduals, Design
from smhd_core.mediation.estimates import Estimates


class RidgeSlopes(NamedTuple):
    """The slopes that predict best. They are biased, so they get no intervals."""

    value: Array
    influence: Array  # the model's rows x columns


@dataclass(frozen=True, eq=False)
class Slopes:
    """A fit of the outcome model, read for MDM and for its parts."""

    model: OutcomeModel
    fit: Ridge
    residuals: AdjustedResiduals
    design: Design
    components: VarianceComponents | None = None  # None without a penalty

    @cached_property
    def reach(self) -> Array:
        """As in `VarianceComponents`."""
        return (
            self.components.reach(self.model) if self.components else np.ones(len(self.fit.prior))
        )

    def total(self, shift: Array) -> Estimates:
        """shift @ slopes, debiased, as if the shift were known."""
        return self._estimates(self._of_total(shift), self.fit.targets(shift[None]))

    def weights(self, shift: Array) -> Array:
        """On the model's outcomes, whose weighted sum `total` is."""
        return self.fit.weights(self._of_total(shift))[:, 0]

    def along(self, contrasts: sparse.csr_array) -> Estimates:
        """Each row of contrasts @ slopes, free of the penalty, as if the row were known."""
        targets = self.fit.targets(contrasts)
        return self._estimates(self.fit.debiased(targets), targets)

    def penalised(self) -> RidgeSlopes:
        weights = self.fit.weights(self.fit.penalised(self.fit.slopes))
        influence = self.residuals.influence(weights, self.model.rows)
        return RidgeSlopes(self.model.outcome @ weights, influence)

    def adding_up(self, contrasts: sparse.csr_array, total: float) -> Estimates:
        """As `along`, with each moved in proportion to its variance until they sum to `total`."""
        targets = self.fit.targets(contrasts)
        each = self.fit.debiased(targets)
        whole = self._of_total(contrasts.sum(axis=0))
        variance = np.sum(each**2, axis=1) + TINY
        moves = variance / variance.sum()
        parts = self._estimates(each + np.outer(moves, whole - each.sum(axis=0)), targets)
        return replace(parts, value=parts.value + moves * (total - parts.value.sum()))

    def _of_total(self, shift: Array) -> Array:
        return self.fit.unbiased_along(shift, self.reach)

    def _estimates(self, coefficients: Array, targets: Targets) -> Estimates:
        weights = self.fit.weights(coefficients)
        value = self.model.outcome @ weights

        def some(at: slice) -> Estimates:
            padded = self.model.among_all(weights[:, at])
            return self.design.linear(value[at], padded, self.residuals)

        estimates = Estimates.in_pieces(some, len(self.model.rows), len(value))
        return estimates.with_bias(self.fit.bias_variance(coefficients, targets))


def fit_slopes(
    model: OutcomeModel, design: Design, components: VarianceComponents | None
) -> Slopes:
    """By least squares, or by ridge regression under the prior of the `components`."""
    if components is None:
        fit = model.least_squares
    else:
        fit = model.ridge(components.prior(model), components.noise_of(model))
    return Slopes(model, fit, model.residuals(fit, design), design, components)
