"""MDM as a weighted sum of the outcome: the form that the robustness checks work on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.calibrated.difference import fit_shifts
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel, own_model
from smhd_core.mediation.calibrated.slopes import Slopes, debiased_slopes, whole_slopes
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.observations import Observations


@dataclass(frozen=True, eq=False)
class LinearFit:
    """The comparison group's own regression, in the outcome's units. Arrays have its rows."""

    data: Observations
    shifts: Estimates
    is_whole: bool

    @classmethod
    def of(cls, data: Observations, estimator: str) -> Self:
        return cls(data, fit_shifts(data), estimator == "whole")

    def without_covariate(self, name: str) -> Self:
        """With the same shifts."""
        kept = [owner != name for owner in self.data.covariate_owners]
        owners = tuple(owner for owner in self.data.covariate_owners if owner != name)
        data = replace(self.data, covariates=self.data.covariates[:, kept], covariate_owners=owners)
        return replace(self, data=data)

    @property
    def risk(self) -> float | None:
        """The comparison group's, where the outcome has one."""
        return None

    @cached_property
    def unit(self) -> float:
        """The SD of the outcome, which `slopes` counts in."""
        return float(self.data.y.std())

    def own_rows(self, columns: Array) -> Array:
        """Columns for all samples, as they would enter the regression."""
        return self.row_scale[:, None] * columns[self.data.in_comparison]

    @property
    def row_scale(self) -> Array:
        """The root of each row's weight in the regression."""
        return np.ones(self.data.in_comparison.sum())

    def _model(self) -> OutcomeModel:
        data = replace(self.data, y=self.data.y / self.unit)
        return own_model(data, data.in_comparison)

    @cached_property
    def slopes(self) -> Slopes:
        model = self._model()
        design = self.data.design.within(self.data.in_comparison)
        if self.is_whole:
            return whole_slopes(model, design)
        return debiased_slopes(model, design, self.shifts.value)

    @cached_property
    def weights(self) -> Array:
        """MDM = weights @ outcome. Under least squares they are L (L'L)⁻¹ δ."""
        fit = self.slopes.fit
        return fit.weights(fit.debiased(fit.along(self.shifts.value)))[:, 0]

    @cached_property
    def residuals(self) -> Array:
        outcome = self.slopes.model.outcome
        return self.unit * (outcome - self.slopes.fit.fitted(outcome))

    @property
    def fitted(self) -> Array:
        return self.data.y[self.data.in_comparison] - self.residuals

    @property
    def noise(self) -> Array:
        """The residuals, enlarged to undo what the fit took from them."""
        return self.unit * self.slopes.residuals.values[:, 0]

    @cached_property
    def influence(self) -> Array:
        """Each sample's influence on MDM, through the shifts and through the slopes."""
        pull = self.unit * self.shifts.influence @ self.slopes.penalised().value
        pull[self.data.in_comparison] += self.weights * self.noise
        return pull


linearised = LinearFit.of
