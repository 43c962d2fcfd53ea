"""Both paths fitted, whatever the kind of outcome."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from smhd_core.mediation.algebra import Array
from smhd_core.mediation.calibrated.empirical_bayes import Posterior
from smhd_core.mediation.calibrated.slopes import Slopes
from smhd_core.mediation.design import Design
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.result import Estimate, EstimatorUsed
from smhd_core.study.inference import Estimator


@dataclass(frozen=True)
class Measures:
    odm: Estimate
    mdm: Estimate
    rdm: Estimate
    estimator: EstimatorUsed


@dataclass(frozen=True, eq=False)
class Fit:
    data: Observations
    shifts: Estimates  # of every column
    slopes: Slopes
    unit: float  # of the slopes, on the scale that they are reported in
    evidence: Posterior  # the reference group's, on the log shares
    measures: Measures
    omd: float
    parts: Callable[[], list[Estimate]]  # of MDM, when asked for
    # Where values were imputed, the fit to each. This one then pools their shifts, measures and
    # parts, and has the first one's data and slopes.
    imputations: tuple["Fit", ...] = ()


class Estimation(Protocol):
    """The module `estimation` in the folder of each kind of outcome."""

    def fit(self, data: Observations, estimator: Estimator, like: Fit | None) -> Fit: ...

    def crude_gap(self, y: Array, design: Design) -> Estimate: ...


def estimation(outcome: Outcome) -> Estimation:
    return outcome.module("estimation")
