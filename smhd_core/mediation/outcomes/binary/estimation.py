"""The fit of a binary outcome: the same decomposition in log odds, turned into risks."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from smhd_core.errors import InputError
from smhd_core.mediation.algebra import TINY, Array, Rows
from smhd_core.mediation.calibrated.choice import choose
from smhd_core.mediation.calibrated.difference import fit_shifts
from smhd_core.mediation.calibrated.disparity import mdm_and_rdm
from smhd_core.mediation.calibrated.fit import Fit, Measures
from smhd_core.mediation.calibrated.slopes import debiased_slopes, whole_slopes
from smhd_core.mediation.design import Design
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.intervals import p_values, risk_difference, t_intervals
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.binary.g_computation import g_computation
from smhd_core.mediation.outcomes.binary.logistic import whitened, working_model
from smhd_core.mediation.outcomes.binary.prevalence import Prevalences, fit_prevalences
from smhd_core.mediation.outcomes.binary.risks import secant
from smhd_core.mediation.result import Odds, RiskDifference, Side
from smhd_core.study.inference import Estimator

FEWEST_EVENTS = 5  # units of the comparison group with the event, and as many without
_NEGLIGIBLE = 1e-9  # of a risk


def fit(data: Observations, estimator: Estimator) -> Fit:
    design, rarer = data.design, _with_the_rarer_value(data)
    covariates = whitened(data.covariates)
    terms = np.column_stack([np.ones(len(covariates)), covariates])
    model = working_model(data, terms)
    used = choose(data, model, estimator, *rarer)
    shifts, swapped = fit_shifts(data), g_computation(data, terms, model)
    if used.name == "whole":
        slopes = whole_slopes(model, design)
    else:
        slopes = debiased_slopes(model, design, swapped.gradient)

    # Sampling the profiles adds error through their risks, and through the gradient.
    drawn = design.contrast(swapped.relative[:, None], covariates)[0].influence
    noise = swapped.constant_weights[:, None] * slopes.residuals.values
    constant = swapped.constant, drawn - shifts.influence @ model.slopes[:, None] + noise
    prevalences = fit_prevalences(data.y, covariates, design)
    odm_weights = prevalences.gap_weights * model.irls.sd[:, None]
    gradient = replace(shifts, value=swapped.gradient)
    mdm, rdm = mdm_and_rdm(prevalences.gap, odm_weights, gradient, slopes, constant)

    own = logit(np.clip(prevalences.risks[1], _NEGLIGIBLE, 1 - _NEGLIGIBLE))
    per_log_odds = secant(own, own - mdm.value.item())
    gap, mediated = _gap(prevalences, design), per_log_odds * mdm.value.item()
    measures = Measures(
        odm=gap,
        mdm=_difference(mediated, prevalences.comparison, mdm, design, "comparison"),
        rdm=_difference(gap.estimate - mediated, prevalences.reference, rdm, design, "reference"),
        estimator=used,
    )

    def factors() -> tuple[Estimates, Estimates]:
        effective = swapped.effective_shifts()
        in_risk = replace(shifts, value=effective).times(per_log_odds)
        return in_risk, slopes.adding_up(effective, mdm.value.item())

    return Fit(
        _in_log_odds(data),
        shifts,
        slopes,
        measures,
        omd=p_values(mdm).item(),
        factors=factors,
    )


def crude_gap(y: Array, design: Design) -> RiskDifference:
    """The difference in prevalence."""
    return _gap(fit_prevalences(y, np.empty((len(y), 0)), design), design)


def _with_the_rarer_value(data: Observations) -> tuple[Rows, str]:
    """The part of the comparison group whose size limits a logistic model, and words for it."""
    design, group = data.design, data.in_comparison
    sides = (
        (group & (data.y == 1), " with the event"),
        (group & (data.y == 0), " without the event"),
    )
    rows, which = min(sides, key=lambda side: design.units(side[0]))
    if design.units(rows) < FEWEST_EVENTS:
        raise InputError(
            f"The group {data.comparison!r} has fewer than {FEWEST_EVENTS} {design.unit(group)}s"
            f"{which}, too few to relate any {data.block.noun.one} to it.",
            f"The comparison group needs {FEWEST_EVENTS} with the event and {FEWEST_EVENTS} "
            "without. Make it the reference group, which needs none, or choose another event.",
        )
    return rows, which


def _gap(prevalences: Prevalences, design: Design) -> RiskDifference:
    reference, comparison = prevalences.risks
    return _difference(
        comparison - reference, prevalences.reference, prevalences.gap, design, "reference"
    )


def _difference(
    value: float, log_odds: Estimates, ratio: Estimates, design: Design, group: Side
) -> RiskDifference:
    together, apart = (
        design.variance(log_odds.influence + sign * ratio.influence) for sign in (1, -1)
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
