"""The two estimators of the comparison group's slopes, αM + αC."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.calibrated.empirical_bayes import empirical_bayes
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel
from smhd_core.mediation.calibrated.ridge import Ridge, Targets
from smhd_core.mediation.design import AdjustedResiduals, Design
from smhd_core.mediation.estimates import Estimates


class RidgeSlopes(NamedTuple):
    """The slopes that predict best. They are biased, so they get no intervals."""

    value: Array
    influence: Array  # samples x taxa


@dataclass(frozen=True, eq=False)
class Slopes:
    """A fit of the outcome model, read for MDM and for its parts."""

    model: OutcomeModel
    fit: Ridge
    residuals: AdjustedResiduals
    design: Design

    def along(self, shift: Array) -> Estimates:
        """shift @ slopes, as if the shift were known."""
        target = self.fit.along(shift)
        return self._estimates(self.fit.debiased(target), target)

    def penalised(self) -> RidgeSlopes:
        weights = self.fit.weights(self.fit.penalised(self.fit.slopes))
        return RidgeSlopes(self.model.outcome @ weights, self.residuals.influence(weights))

    def debiased(self) -> Estimates:
        """Each slope free of the penalty."""
        return self._estimates(self.fit.debiased(self.fit.slopes), self.fit.slopes)

    def adding_up(self, shift: Array, total: float | None = None) -> Estimates:
        """The debiased slopes, moved so that they sum to zero and shift @ slopes is `total`.

        That is `along(shift)` unless given. Each slope moves in proportion to its variance.
        """
        each = self.fit.debiased(self.fit.slopes)
        whole = self.fit.debiased(self.fit.along(shift))
        constraints = np.stack([np.ones(len(shift)), shift])
        missing = np.vstack([np.zeros_like(whole), whole]) - constraints @ each
        se = np.linalg.norm(each, axis=1)
        moves = se[:, None] * np.linalg.pinv(constraints * se)
        slopes = self._estimates(each + moves @ missing, self.fit.slopes)
        if total is None:
            return slopes
        return replace(slopes, value=slopes.value + moves[:, 1] * (total - shift @ slopes.value))

    def _estimates(self, coefficients: Array, targets: Targets) -> Estimates:
        weights = self.fit.weights(coefficients)
        estimates = self.design.linear(self.model.outcome @ weights, weights, self.residuals)
        return estimates.with_bias(self.fit.bias_variance(coefficients, targets))


def whole_slopes(model: OutcomeModel, design: Design) -> Slopes:
    return Slopes(model, model.least_squares, model.residuals(model.least_squares, design), design)


def debiased_slopes(model: OutcomeModel, design: Design, shift: Array) -> Slopes:
    """Penalised as if the taxa explained half of the outcome's variance.

    Half of that is spread evenly. The other half goes to the taxa that shift most, since it is
    their slopes that can bias MDM. A slope that shows itself larger is penalised less, never more.
    """
    squares = (shift - shift.mean()) ** 2
    prior = model.prior_explaining(model.scale / 2, 1 + squares / (squares.mean() + TINY))
    fit = model.ridge(np.maximum(prior, empirical_bayes(model, rounds=1).prior), model.even_noise)
    return Slopes(model, fit, model.residuals(fit, design), design)
