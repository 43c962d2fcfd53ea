"""The fit of a continuous outcome."""

from dataclasses import replace

from smhd_core.mediation.calibrated.choice import choose
from smhd_core.mediation.calibrated.difference import fit_crude, fit_odm, fit_shifts
from smhd_core.mediation.calibrated.disparity import mdm_and_rdm
from smhd_core.mediation.calibrated.fit import Fit, Measures
from smhd_core.mediation.calibrated.intervals import p_values, t_intervals
from smhd_core.mediation.calibrated.outcome import comparison_model
from smhd_core.mediation.calibrated.sampling import Sampling
from smhd_core.mediation.calibrated.slopes import debiased_slopes, whole_slopes
from smhd_core.mediation.observations import Observations
from smhd_core.study.inference import Estimator


def fit_continuous(data: Observations, sampling: Sampling, estimator: Estimator) -> Fit:
    """The outcome is scaled to variance one, so that no threshold has units."""
    unit = float(data.y.std())
    data = replace(data, y=(data.y - data.y.mean()) / unit)
    model = comparison_model(data)
    used = choose(data, model, sampling, estimator)
    shifts = fit_shifts(data, sampling)
    if used.name == "whole":
        slopes = whole_slopes(model, sampling)
    else:
        slopes = debiased_slopes(model, sampling, shifts.value)
    odm, odm_weights = fit_odm(data, sampling)
    mdm, rdm = mdm_and_rdm(odm, odm_weights, shifts, slopes)
    gap, mediated, residual = (t_intervals(part.times(unit))[0] for part in (odm, mdm, rdm))
    return Fit(
        data,
        shifts,
        slopes,
        Measures(gap, mediated, residual, used),
        omd=p_values(mdm).item(),
        crude=lambda: t_intervals(fit_crude(data, sampling).times(unit))[0],
        factors=lambda: (shifts, slopes.adding_up(shifts.value).times(unit)),
    )
