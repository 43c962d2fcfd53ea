"""Both paths fitted, whatever the kind of outcome."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from smhd_core.mediation.algebra import Array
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
    data: Observations  # with the outcome in the units of `slopes`
    shifts: Estimates
    slopes: Slopes
    measures: Measures
    omd: float
    factors: Callable[[], tuple[Estimates, Estimates]]  # of each taxon's part, when asked for


class Estimation(Protocol):
    """The module `estimation` in the folder of each kind of outcome."""

    def fit(self, data: Observations, estimator: Estimator) -> Fit: ...

    def crude_gap(self, y: Array, design: Design) -> Estimate: ...


def estimation(outcome: Outcome) -> Estimation:
    return outcome.module("estimation")
