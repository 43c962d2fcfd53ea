"""The fit of a risk by a horizon: that of a binary outcome, on the pseudo-values."""

from dataclasses import replace

import numpy as np

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.calibrated.fit import Fit
from smhd_core.mediation.contrast import GroupContrast
from smhd_core.mediation.design import Design
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.binary import estimation as binary
from smhd_core.mediation.result import RiskDifference
from smhd_core.study.inference import Estimator


def fit(data: Observations, estimator: Estimator, like: Fit | None = None) -> Fit:
    found = binary.fit(data, estimator, like)
    if data.covariates.size:
        return found
    return replace(found, measures=replace(found.measures, odm=crude_gap(data.y, data.design)))


def crude_gap(y: Array, design: Design) -> RiskDifference:
    """The difference in Kaplan-Meier risk. In a plain sample its standard error is Greenwood's."""
    gap, group = binary.crude_gap(y, design), design.in_comparison
    if design.cluster is not None or design.pair is not None:
        return gap
    around = y - np.where(group, design.mean(y, group), design.mean(y, ~group))
    variance = design.variance((GroupContrast.of(design).weights * around)[:, None])
    return replace(gap, se=float(np.sqrt(variance.item())) or gap.se)
