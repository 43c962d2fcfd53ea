"""The fit of a binary outcome: the same decomposition in log odds, turned into risks."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from smhd_core.mediation.calibrated.choice import FEWEST_EVENTS, choose
from smhd_core.mediation.calibrated.difference import fit_shifts, group_coefficient
from smhd_core.mediation.calibrated.disparity import mdm_and_rdm
from smhd_core.mediation.calibrated.fit import Fit, Measures
from smhd_core.mediation.calibrated.intervals import p_values, risk_difference, t_intervals
from smhd_core.mediation.calibrated.logistic import whitened, working_model
from smhd_core.mediation.calibrated.prevalence import Prevalences, fit_prevalences
from smhd_core.mediation.calibrated.sampling import TINY, Array, Estimates, Sampling
from smhd_core.mediation.calibrated.slopes import debiased_slopes, whole_slopes
from smhd_core.mediation.calibrated.swap import swap_profiles
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.result import Odds, RiskDifference, Side
from smhd_core.mediation.risks import secant
from smhd_core.study.inference import Estimator

_NEGLIGIBLE = 1e-9  # of a risk


def fit_binary(data: Observations, sampling: Sampling, estimator: Estimator) -> Fit:
    covariates = whitened(data.covariates)
    terms = np.column_stack([np.ones(len(covariates)), covariates])
    model = working_model(data, terms)
    used = choose(data, model, sampling, estimator)
    shifts, swap = fit_shifts(data, sampling), swap_profiles(data, terms, model)
    if used.name == "whole":
        slopes = whole_slopes(model, sampling)
    else:
        slopes = debiased_slopes(model, sampling, swap.gradient)

    # Which profiles were drawn matters through their risks, and through the gradient.
    drawn = group_coefficient(swap.relative[:, None], covariates, sampling)[0].influence
    noise = swap.constant_weights[:, None] * slopes.residuals.values
    constant = swap.constant, drawn - shifts.influence @ model.slopes[:, None] + noise
    prevalences = fit_prevalences(data.y, covariates, sampling)
    odm_weights = prevalences.gap_weights * model.tangent.sd[:, None]
    gradient = replace(shifts, value=swap.gradient)
    mdm, rdm = mdm_and_rdm(prevalences.gap, odm_weights, gradient, slopes, constant)

    own = logit(np.clip(prevalences.risks[1], _NEGLIGIBLE, 1 - _NEGLIGIBLE))
    per_log_odds = secant(own, own - mdm.value.item())
    gap, mediated = _gap(prevalences, sampling), per_log_odds * mdm.value.item()
    measures = Measures(
        odm=gap,
        mdm=_difference(mediated, prevalences.comparison, mdm, sampling, "comparison"),
        rdm=_difference(gap.estimate - mediated, prevalences.reference, rdm, sampling, "reference"),
        estimator=used,
    )

    def factors() -> tuple[Estimates, Estimates]:
        effective = swap.effective_shifts()
        in_risk = replace(shifts, value=effective).times(per_log_odds)
        return in_risk, slopes.adding_up(effective, mdm.value.item())

    return Fit(
        _in_log_odds(data),
        shifts,
        slopes,
        measures,
        omd=p_values(mdm).item(),
        crude=lambda: crude_risk_gap(data.y, sampling),
        factors=factors,
    )


def crude_risk_gap(events: Array, sampling: Sampling) -> RiskDifference:
    """The difference in prevalence."""
    return _gap(fit_prevalences(events, np.empty((len(events), 0)), sampling), sampling)


def _gap(prevalences: Prevalences, sampling: Sampling) -> RiskDifference:
    reference, comparison = prevalences.risks
    return _difference(
        comparison - reference, prevalences.reference, prevalences.gap, sampling, "reference"
    )


def _difference(
    value: float, log_odds: Estimates, ratio: Estimates, sampling: Sampling, group: Side
) -> RiskDifference:
    together, apart = (
        sampling.variance(log_odds.influence + sign * ratio.influence) for sign in (1, -1)
    )
    correlation = np.clip((together - apart) / (4 * log_odds.se * ratio.se + TINY), -1, 1).item()
    odds = Odds(group, t_intervals(log_odds)[0], t_intervals(ratio)[0], correlation)
    return risk_difference(value, odds)


def _in_log_odds(data: Observations) -> Observations:
    """Scaled so that linear slopes in the reference group are about those of its log odds.

    A handful of events says nothing of slopes.
    """
    events = data.y[~data.in_comparison]
    enough = min(events.sum(), (1 - events).sum()) >= FEWEST_EVENTS
    return replace(data, y=data.y * (1 / events.var() if enough else 0))
