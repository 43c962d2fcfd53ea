"""Estimates of the disparity measures with their sampling uncertainty. See docs/method.md."""

from smhd_core.mediation.calibrated.fit import Measures
from smhd_core.mediation.calibrated.inference import calibrated, crude_gap, measures

__all__ = ["Measures", "calibrated", "crude_gap", "measures"]
