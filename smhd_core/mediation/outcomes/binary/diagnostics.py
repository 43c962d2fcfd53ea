"""A binary outcome's mediated log odds ratio, as a weighted sum of the outcome."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smhd_core.mediation.algebra import Array, orthonormal_basis, residualise
from smhd_core.mediation.calibrated.difference import fit_shifts
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.binary.g_computation import g_computation
from smhd_core.mediation.outcomes.binary.logistic import WorkingModel, whitened, working_model
from smhd_core.mediation.outcomes.binary.prevalence import fit_prevalences
from smhd_core.mediation.outcomes.continuous.diagnostics import LinearFit


@dataclass(frozen=True, eq=False)
class LogisticFit(LinearFit):
    """Near its fit, the logistic model is a weighted linear one.

    `shifts` holds what each slope multiplies in the log odds ratio. The gradient would understate
    the bias: it lets the risks' spread shrink with the slopes, where a confounder keeps it.
    """

    working: WorkingModel
    response: Array  # the scaled log odds, plus Pearson's residuals
    own_risk: float

    unit = 1.0

    @classmethod
    def of(cls, data: Observations, estimator: str) -> Self:
        covariates = whitened(data.covariates)
        terms = np.column_stack([np.ones(len(covariates)), covariates])
        working = working_model(data, terms)
        shifts = replace(
            fit_shifts(data), value=g_computation(data, terms, working).effective_shifts()
        )
        log_odds = terms @ working.coefficients + data.block.contrasts @ working.slopes
        response = working.irls.sd * log_odds + working.irls.residuals
        risk = fit_prevalences(data.y, covariates, data.design).risks[1]
        return cls(data, shifts, estimator == "whole", working, response, float(risk))

    @property
    def risk(self) -> float:
        return self.own_risk

    @property
    def row_scale(self) -> Array:
        return self.working.irls.sd[self.data.in_comparison]

    @property
    def fitted(self) -> Array:
        """In log odds."""
        return (self.response[self.data.in_comparison] - self.residuals) / self.row_scale

    def _model(self) -> OutcomeModel:
        data, rows = self.data, self.data.in_comparison
        others = orthonormal_basis(
            self.own_rows(np.column_stack([np.ones(len(rows)), data.covariates]))
        )
        return replace(
            self.working,
            logs=residualise(self.own_rows(data.block.contrasts), others),
            outcome=residualise(self.response[rows], others),
            others=others,
            group=rows[rows],
            cluster=data.design.within(rows).cluster,
            irls=replace(self.working.irls, sd=self.row_scale),
        )


linearised = LogisticFit.of
