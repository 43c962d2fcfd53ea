"""The outcome model, reduced to one group's slopes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from smhd_core.mediation.algebra import Array, Codes, Rows, orthonormal_basis, residualise
from smhd_core.mediation.calibrated.ridge import Ridge, ridge, signal_variance
from smhd_core.mediation.design import AdjustedResiduals, Design, design_effect
from smhd_core.mediation.observations import Observations

_ROUNDING = 1e-18  # of a variance, where the outcome's is 1


@dataclass(frozen=True, eq=False)
class OutcomeModel:
    """outcome = logs @ slopes + noise, once the model's other terms are taken out of both."""

    logs: Array
    outcome: Array
    others: Array  # an orthonormal basis of the other terms
    group: Rows  # whose slopes they are
    cluster: Codes | None

    @cached_property
    def least_squares(self) -> Ridge:
        return ridge(self.logs, np.ones(self.logs.shape[1]), noise=0)

    @cached_property
    def df(self) -> float:
        """The group's samples, less its share of the other terms."""
        return float(self.group.sum() - np.sum(self.others[self.group] ** 2))

    @cached_property
    def design_effect(self) -> float:
        return design_effect(self.logs * self.outcome[:, None], self.cluster)

    @property
    def scale(self) -> float:
        """The variance against which slopes count as large or small."""
        return self.variance(self.outcome)

    @property
    def even_noise(self) -> float:
        """The noise's variance, if the taxa account for half of `scale`."""
        return self.scale / 2

    @property
    def least_noise(self) -> Array | None:
        """Each sample's standard deviation, where the model itself fixes it."""
        return None

    @property
    def informative(self) -> bool:
        """Whether the outcome and the profiles vary in the group, given the other terms."""
        return min(self.variance(self.outcome), self.variance(self.logs)) > _ROUNDING

    def variance(self, residuals: Array) -> float:
        """The group's mean square."""
        return float(np.sum(residuals[self.group] ** 2) / self.df)

    def ridge(self, prior: Array, noise: float) -> Ridge:
        """The penalised fit. Samples that repeat each other count for less."""
        return ridge(self.logs, prior, noise * self.design_effect)

    def prior_explaining(self, variance: float, relative: Array) -> Array:
        """Prior variances of slopes, in the given proportions, that would add `variance` to Y."""
        return relative * variance * self.df / signal_variance(self.logs, relative)

    def residuals(self, fit: Ridge, design: Design) -> AdjustedResiduals:
        """Corrected for leverage. A ridge residual's variance is σ² (I - H)² = σ² (I - (2H - H²)).

        So 2H - H² stands for the hat matrix. Signal that the fit misses makes this conservative.
        """
        taken = fit.left * np.sqrt(fit.kept * (2 - fit.kept))
        raw = self.outcome - fit.fitted(self.outcome)
        basis = np.column_stack([self.others, taken])
        return design.residuals(raw[:, None], basis, self.least_noise)


def comparison_model(data: Observations) -> OutcomeModel:
    """For αM + αC. Each group has its own intercept and slopes, and the two share αX."""
    group = data.in_comparison
    others = orthonormal_basis(group.astype(float), (~group).astype(float))
    if not data.covariates.size:  # then the reference group's slopes change nothing
        return _reduced(data.block.contrasts, data.y, others, group, data.design.cluster)
    own = orthonormal_basis(residualise(data.block.contrasts[~group], others[~group]))
    reference = np.zeros((len(group), own.shape[1]))
    reference[~group] = own
    covariates = orthonormal_basis(residualise(residualise(data.covariates, others), reference))
    # The logs have no part along the reference group's terms, so they are spared that product.
    model = _reduced(
        data.block.contrasts, data.y, np.hstack([others, covariates]), group, data.design.cluster
    )
    outcome, others = residualise(model.outcome, reference), np.hstack([model.others, reference])
    return replace(model, outcome=outcome, others=others)


def own_model(data: Observations, rows: Rows) -> OutcomeModel:
    """For the slopes among `rows`, using no other sample."""
    others = orthonormal_basis(np.ones(rows.sum()), data.covariates[rows])
    cluster = data.design.within(rows).cluster
    return _reduced(data.block.contrasts[rows], data.y[rows], others, rows[rows], cluster)


def _reduced(
    logs: Array, outcome: Array, others: Array, group: Rows, cluster: Codes | None
) -> OutcomeModel:
    logs = residualise(logs * group[:, None], others)
    return OutcomeModel(logs, residualise(outcome - outcome.mean(), others), others, group, cluster)
