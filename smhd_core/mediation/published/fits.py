"""Both models together: on the two halves of a split, or on a whole sample."""

from typing import NamedTuple

import numpy as np

from smhd_core.mediation.observations import Observations
from smhd_core.mediation.published import mediator, outcome
from smhd_core.mediation.published.algebra import Floats, Indices
from smhd_core.mediation.published.compiling import compiled
from smhd_core.mediation.published.dirichlet import GROUP
from smhd_core.mediation.published.sample import Sample, sample_of, subset
from smhd_core.mediation.published.selection import failures, kept, least


class Refit(NamedTuple):
    """Both models without penalties, and the measures that follow from them."""

    alpha: Floats  # α0 (of the centred outcome), αR, αX
    alpha_m: Floats
    alpha_c: Floats
    beta: Floats  # (β0, βR, βX) x taxa
    mu: Floats  # μ(0) and μ(1), averaged over X
    converged: bool

    @property
    def taxa(self) -> Floats:
        """MDMj."""
        return (self.alpha_m + self.alpha_c) * (self.mu[1] - self.mu[0])

    @property
    def rdm(self) -> float:
        return float(self.alpha[GROUP] + self.alpha_c @ self.mu[0])


class SplitFit(NamedTuple):
    """The paths on the first half, and the refit on the second."""

    outcome: outcome.OutcomePath
    mediator: mediator.MediatorPath
    refit: Refit
    complete: bool  # whether both halves could estimate every covariate
    unconverged: int  # fits, at grid points or in the refit
    usable: bool  # whether the refit converged, and the fits that selected its terms


def outcome_path(data: Observations) -> outcome.OutcomePath:
    """The outcome model on all of `data`, at each of the 121 pairs (λ1, λ2)."""
    return _whole_sample(data).outcome


def mediator_path(data: Observations) -> mediator.MediatorPath:
    """The mediator model on all of `data`, at each of the 11 values of λ."""
    return _whole_sample(data).mediator


def unpenalised(data: Observations) -> Refit:
    """Both models on all of `data`, with every term."""
    return _whole_sample(data).refit


def _whole_sample(data: Observations) -> SplitFit:
    sample = sample_of(data.paper)
    everyone = np.arange(len(sample.outcome))
    return fit_split(sample, everyone, everyone, keep_all=True)


@compiled
def fit_split(sample: Sample, first: Indices, second: Indices, keep_all: bool) -> SplitFit:
    """Select terms by BIC on the `first` rows; refit them, or else all terms, on the `second`."""
    taxa = sample.logs.shape[1]
    one, other = subset(sample, first), subset(sample, second)

    outcomes = outcome.penalised(outcome.regression(sample, one))
    selected = kept(outcomes.slopes[least(outcomes.bic)], keep_all)
    alpha, slopes = outcome.refit(outcome.regression(sample, other), selected)

    mediators = mediator.penalised(mediator.pool(sample, one), mediator.grid_penalties(taxa))
    selected = kept(mediators.beta[least(mediators.bic), GROUP], keep_all)
    cells = mediator.pool(sample, other)
    refit = mediator.penalised(cells, mediator.refit_penalties(selected))
    mu = mediator.mean_logs(sample, cells, refit.beta[0])

    converged = failures(refit.bic) == 0 and np.isfinite(alpha[GROUP])
    fit = Refit(alpha, slopes[:taxa], slopes[taxa:], refit.beta[0], mu, converged)
    unconverged, usable = int(not converged), converged
    for bic in (outcomes.bic, mediators.bic):
        unconverged += failures(bic)
        usable &= failures(bic) < len(bic)
    return SplitFit(outcomes, mediators, fit, one.complete and other.complete, unconverged, usable)
