"""The model of a continuous outcome is linear as it stands."""

from smhd_core.mediation.calibrated.linear import LinearFit

linearised = LinearFit
