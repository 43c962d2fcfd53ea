"""A binary outcome's mediated log odds ratio, as a weighted sum of the outcome."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smhd_core.mediation.calibrated.logistic import WorkingModel, whitened, working_model
from smhd_core.mediation.calibrated.outcome import OutcomeModel, log_ratios
from smhd_core.mediation.calibrated.prevalence import fit_prevalences
from smhd_core.mediation.calibrated.sampling import Array, Sampling
from smhd_core.mediation.calibrated.spectrum import span, unexplained
from smhd_core.mediation.calibrated.swap import swap_profiles
from smhd_core.mediation.observations import Observations
from smhd_core.robustness.linear import LinearFit, shifts_of


@dataclass(frozen=True, eq=False)
class LogisticFit(LinearFit):
    """Near its fit, the logistic model is a weighted linear one.

    `shifts` holds what each slope multiplies in the log odds ratio. The gradient would understate
    the bias: it lets the risks' spread shrink with the slopes, where a confounder keeps it.
    """

    working: WorkingModel
    response: Array  # the scaled log odds, plus Pearson's residuals
    risk: float  # the comparison group's

    unit = 1.0

    @classmethod
    def of(cls, data: Observations, estimator: str) -> Self:
        covariates = whitened(data.covariates)
        terms = np.column_stack([np.ones(len(covariates)), covariates])
        working = working_model(data, terms)
        shifts = replace(
            shifts_of(data), value=swap_profiles(data, terms, working).effective_shifts()
        )
        log_odds = terms @ working.coefficients + log_ratios(data.logs) @ working.slopes
        response = working.tangent.sd * log_odds + working.tangent.residuals
        risk = fit_prevalences(data.y, covariates, Sampling.of(data)).risks[1]
        return cls(data, shifts, estimator == "whole", working, response, float(risk))

    @property
    def row_scale(self) -> Array:
        return self.working.tangent.sd[self.data.in_comparison]

    @property
    def fitted(self) -> Array:
        """In log odds."""
        return (self.response[self.data.in_comparison] - self.residuals) / self.row_scale

    def _model(self) -> OutcomeModel:
        data, rows = self.data, self.data.in_comparison
        others = span(self.own_rows(np.column_stack([np.ones(len(rows)), data.covariates])))
        return replace(
            self.working,
            logs=unexplained(self.own_rows(log_ratios(data.logs)), others),
            outcome=unexplained(self.response[rows], others),
            others=others,
            group=rows[rows],
            cluster=None if data.cluster is None else data.cluster[rows],
            tangent=replace(self.working.tangent, sd=self.row_scale),
        )
