"""A fit read as a weighted sum of the outcome: the form that the robustness checks work on."""

from dataclasses import dataclass
from functools import cached_property

from smhd_core.mediation.algebra import Array, Rows
from smhd_core.mediation.calibrated.fit import Fit


@dataclass(frozen=True, eq=False)
class LinearFit:
    """On the outcome model's own scale. Unless it says otherwise, an array has that model's rows.

    A kind of outcome whose model is not linear overrides what differs, in its `diagnostics`.
    """

    fit: Fit

    @property
    def rows(self) -> Rows:
        return self.fit.slopes.model.rows

    @property
    def row_scale(self) -> Array:
        """The root of each row's weight in the regression."""
        return self.fit.slopes.model.root

    @property
    def risk(self) -> float | None:
        """The comparison group's, where MDM is a difference in risk."""
        return None

    @property
    def multipliers(self) -> Array:
        """What each slope multiplies in MDM."""
        return self.fit.shifts.value

    def outcome_per_unit(self, fall: float) -> float:
        """The mean outcome's fall for each unit by which everyone's fitted value falls."""
        return 1.0

    @cached_property
    def weights(self) -> Array:
        """MDM = weights @ response. Under least squares they are Z (Z'Z)⁻¹ δ."""
        return self.weights_of(self.multipliers)

    def weights_of(self, contrast: Array) -> Array:
        return self.fit.slopes.weights(contrast)

    @cached_property
    def residuals(self) -> Array:
        slopes = self.fit.slopes
        return self.fit.unit * (slopes.model.outcome - slopes.fit.fitted(slopes.model.outcome))

    @property
    def noise(self) -> Array:
        """The residuals, corrected for leverage."""
        return self.fit.unit * self.fit.slopes.residuals.values[self.rows, 0]

    @property
    def response(self) -> Array:
        """What is regressed, times `row_scale`."""
        return self.row_scale * self.fit.data.y[self.rows]

    @property
    def fitted(self) -> Array:
        return (self.response - self.residuals) / self.row_scale

    @cached_property
    def influence(self) -> Array:
        """Of every sample on MDM, through the shifts and through the slopes."""
        influence = self.fit.unit * self.fit.shifts.influence @ self.fit.slopes.penalised().value
        influence[self.rows] += self.weights * self.noise
        return influence

    def change(self, y: Array) -> Array:
        """How far MDM would move, at these weights, for each row of other outcomes of everyone."""
        return (y - self.fit.data.y)[:, self.rows] @ (self.weights * self.row_scale)


def linearised(fit: Fit) -> LinearFit:
    return fit.data.outcome.module("diagnostics").linearised(fit)
