"""The fit of a binary outcome: the same decomposition in log odds, turned into risks."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from smhd_core.errors import InputError
from smhd_core.mediation.algebra import TINY, Array, Rows
from smhd_core.mediation.calibrated.choice import choose
from smhd_core.mediation.calibrated.disparity import mdm_and_rdm
from smhd_core.mediation.calibrated.empirical_bayes import reference_evidence
from smhd_core.mediation.calibrated.fit import Fit, Measures
from smhd_core.mediation.calibrated.parts import mdm_parts
from smhd_core.mediation.calibrated.slopes import fit_slopes
from smhd_core.mediation.calibrated.variance_components import VarianceComponents
from smhd_core.mediation.contrast import Contrast, GroupContrast
from smhd_core.mediation.design import Design
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.intervals import p_values, risk_difference, t_intervals
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.binary.g_computation import g_computation
from smhd_core.mediation.outcomes.binary.prevalence import Prevalences, fit_prevalences
from smhd_core.mediation.outcomes.binary.risks import secant
from smhd_core.mediation.outcomes.binary.working_model import working_model
from smhd_core.mediation.result import Estimate, Odds, RiskDifference, Side
from smhd_core.study.inference import Estimator

FEWEST_EVENTS = 5  # units of the comparison group with the event, and as many without
_NEGLIGIBLE = 1e-9  # of a risk


def fit(data: Observations, estimator: Estimator, like: Fit | None = None) -> Fit:
    design, features, contrast = data.design, data.features, data.contrast
    rarer, shifts = _with_the_rarer_value(data), contrast.gap(features.values)
    evidence = like.evidence if like else reference_evidence(_in_log_odds(data))
    known = like and like.slopes.components
    start = known or VarianceComponents.of(features, shifts.value, evidence.on_columns(features))
    model, components = working_model(data, start, learn=known is None)
    used = choose(data, model, estimator, *rarer)
    slopes = fit_slopes(model, design, None if used.name == "whole" else components)
    swapped = g_computation(data, model)

    # Sampling the profiles adds error through their risks, and through the gradient.
    drawn = contrast.gap(swapped.relative[:, None]).influence
    noise = model.among_all(swapped.constant_weights)[:, None] * slopes.residuals.values
    constant = swapped.constant, drawn - shifts.influence @ model.slopes[:, None] + noise
    prevalences = fit_prevalences(data.y, contrast)
    odm_weights = prevalences.gap_weights * model.among_all(model.irls.sd)[:, None]
    gradient = replace(shifts, value=swapped.gradient)
    mdm, rdm = mdm_and_rdm(prevalences.gap, odm_weights, gradient, slopes, constant)

    own = logit(np.clip(prevalences.risks[1], _NEGLIGIBLE, 1 - _NEGLIGIBLE))
    per_log_odds = secant(own, own - mdm.value.item())
    gap, mediated = _gap(prevalences, data.y, contrast), per_log_odds * mdm.value.item()
    measures = Measures(
        odm=gap,
        mdm=_difference(mediated, prevalences.comparison, mdm, design, "comparison"),
        rdm=_difference(gap.estimate - mediated, prevalences.reference, rdm, design, "reference"),
        estimator=used,
    )

    def parts() -> list[Estimate]:
        effective = replace(shifts, value=swapped.effective_shifts())
        return mdm_parts(features, effective, slopes, mdm.value.item(), per_log_odds)

    return Fit(data, shifts, slopes, 1.0, evidence, measures, p_values(mdm).item(), parts)


def crude_gap(y: Array, design: Design) -> RiskDifference:
    """The difference in prevalence."""
    contrast = GroupContrast.of(design)
    return _gap(fit_prevalences(y, contrast), y, contrast)


def _with_the_rarer_value(data: Observations) -> tuple[Rows, str]:
    """The part of the comparison group whose size limits a logistic model, and words for it."""
    design, group = data.design, data.in_comparison
    sides = (
        (group & (data.y > 1 - _NEGLIGIBLE), " with the event"),
        (group & (data.y < _NEGLIGIBLE), " without the event"),
    )
    rows, which = min(sides, key=lambda side: design.units(side[0]))
    if design.units(rows) < FEWEST_EVENTS:
        raise InputError(
            f"The group {data.comparison!r} has fewer than {FEWEST_EVENTS} {design.unit(group)}s"
            f"{which}, too few to relate any {data.features.noun.one} to it.",
            f"The comparison group needs {FEWEST_EVENTS} with the event and {FEWEST_EVENTS} "
            "without. Make it the reference group, which needs none, or choose another event.",
        )
    return rows, which


def _gap(prevalences: Prevalences, y: Array, contrast: Contrast) -> RiskDifference:
    (reference, comparison), design = prevalences.risks, contrast.design
    gap = _difference(
        comparison - reference, prevalences.reference, prevalences.gap, design, "reference"
    )
    if design.strata is None:
        return gap
    # A survey's standard error is the linearised one, which its other programs give too.
    return replace(gap, se=contrast.gap(y[:, None]).se.item() or gap.se)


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
