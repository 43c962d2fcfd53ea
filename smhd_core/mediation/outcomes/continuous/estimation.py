"""The fit of a continuous outcome."""

from dataclasses import replace

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.calibrated.choice import choose
from smhd_core.mediation.calibrated.difference import fit_odm, fit_shifts
from smhd_core.mediation.calibrated.disparity import mdm_and_rdm
from smhd_core.mediation.calibrated.fit import Fit, Measures
from smhd_core.mediation.calibrated.outcome_model import comparison_model
from smhd_core.mediation.calibrated.slopes import debiased_slopes, whole_slopes
from smhd_core.mediation.design import Design
from smhd_core.mediation.intervals import p_values, t_intervals
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.result import Estimate
from smhd_core.study.inference import Estimator


def fit(data: Observations, estimator: Estimator) -> Fit:
    """The outcome is scaled to variance one, so that no threshold has units."""
    unit = float(data.y.std())
    data = replace(data, y=(data.y - data.design.mean(data.y)) / unit)
    model = comparison_model(data)
    used = choose(data, model, estimator, data.in_comparison)
    shifts = fit_shifts(data)
    if used.name == "whole":
        slopes = whole_slopes(model, data.design)
    else:
        slopes = debiased_slopes(model, data.design, shifts.value)
    odm, odm_weights = fit_odm(data)
    mdm, rdm = mdm_and_rdm(odm, odm_weights, shifts, slopes)
    gap, mediated, residual = (t_intervals(part.times(unit))[0] for part in (odm, mdm, rdm))
    return Fit(
        data,
        shifts,
        slopes,
        Measures(gap, mediated, residual, used),
        omd=p_values(mdm).item(),
        factors=lambda: (shifts, slopes.adding_up(shifts.value).times(unit)),
    )


def crude_gap(y: Array, design: Design) -> Estimate:
    """The difference in means."""
    unit = float(y.std()) or 1.0
    return t_intervals(design.contrast(y[:, None] / unit)[0].times(unit))[0]
