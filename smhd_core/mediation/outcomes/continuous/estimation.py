"""The fit of a continuous outcome."""

from dataclasses import replace

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.calibrated.choice import choose, require_information
from smhd_core.mediation.calibrated.disparity import mdm_and_rdm
from smhd_core.mediation.calibrated.empirical_bayes import reference_evidence
from smhd_core.mediation.calibrated.fit import Fit, Measures
from smhd_core.mediation.calibrated.outcome_model import linear_model
from smhd_core.mediation.calibrated.parts import mdm_parts
from smhd_core.mediation.calibrated.slopes import fit_slopes
from smhd_core.mediation.calibrated.variance_components import VarianceComponents
from smhd_core.mediation.contrast import contrast_of
from smhd_core.mediation.design import Design
from smhd_core.mediation.intervals import p_values, t_intervals
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.result import Estimate
from smhd_core.study.inference import Estimator


def fit(data: Observations, estimator: Estimator, like: Fit | None = None) -> Fit:
    """The outcome is scaled to variance one, so that no threshold has units."""
    unit, features, contrast = float(data.y.std()) or 1.0, data.features, data.contrast
    scaled = replace(data, y=(data.y - data.design.mean(data.y)) / unit)
    model = linear_model(scaled, data.design.modelled)
    require_information(data, model)
    used = choose(data, model, estimator, model.rows)
    shifts, components = contrast.gap(features.values), like.slopes.components if like else None
    evidence = like.evidence if like else reference_evidence(scaled)
    if used.name != "whole" and components is None:
        start = VarianceComponents.of(features, shifts.value, evidence.on_columns(features))
        components = start.scored(model).scored(model)
    slopes = fit_slopes(model, data.design, components)
    odm = contrast.gap(scaled.y[:, None])
    mdm, rdm = mdm_and_rdm(odm, contrast.weights[:, None], shifts, slopes)
    gap, mediated, residual = (t_intervals(part.times(unit))[0] for part in (odm, mdm, rdm))
    return Fit(
        data=data,
        shifts=shifts,
        slopes=slopes,
        unit=unit,
        evidence=evidence,
        measures=Measures(gap, mediated, residual, used),
        omd=p_values(mdm).item(),
        parts=lambda: mdm_parts(features, shifts, slopes, mdm.value.item(), unit),
    )


def crude_gap(y: Array, design: Design) -> Estimate:
    """The difference in means, or the slope."""
    unit = float(y.std()) or 1.0
    return t_intervals(contrast_of(design).gap(y[:, None] / unit).times(unit))[0]
