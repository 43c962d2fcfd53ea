"""A binary outcome's mediated log odds ratio, as a weighted sum of the outcome."""

from functools import cached_property
from typing import cast

from scipy.special import expit

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.calibrated.linear import LinearFit
from smhd_core.mediation.outcomes.binary.g_computation import GComputation, g_computation
from smhd_core.mediation.outcomes.binary.prevalence import fit_prevalences
from smhd_core.mediation.outcomes.binary.working_model import WorkingModel


class LogisticFit(LinearFit):
    """Near its fit, the logistic model is a weighted linear one in log odds."""

    @property
    def row_scale(self) -> Array:
        return self._model.irls.scale

    @cached_property
    def risk(self) -> float:
        return fit_prevalences(self.fit.data.y, self.fit.data.contrast).risks[1]

    @property
    def multipliers(self) -> Array:
        """Not the gradient, which would understate a confounder's bias.

        The gradient lets the risks' spread shrink with the slopes, where a confounder keeps it.
        """
        return self._swapped.effective_shifts()

    @property
    def response(self) -> Array:
        model, data = self._model, self.fit.data
        centred = data.features.values[self.rows] - data.design.mean(
            data.features.values, self.rows
        )
        log_odds = model.terms @ model.coefficients + centred @ model.slopes
        return self.row_scale * log_odds + model.irls.residuals

    def outcome_per_unit(self, fall: float) -> float:
        fall, log_odds = fall or 1e-6, self.fitted
        weights = self.fit.data.contrast.weights[self.rows]
        return float(weights @ (expit(log_odds) - expit(log_odds - fall)) / fall)

    def change(self, y: Array) -> Array:
        weights = self.weights_of(self._swapped.gradient) + self._swapped.constant_weights
        return (y - self.fit.data.y)[:, self.rows] @ (
            weights * self._model.root / self._model.irls.sd
        )

    @property
    def _model(self) -> WorkingModel:
        return cast(WorkingModel, self.fit.slopes.model)

    @cached_property
    def _swapped(self) -> GComputation:
        return g_computation(self.fit.data, self._model)


linearised = LogisticFit
