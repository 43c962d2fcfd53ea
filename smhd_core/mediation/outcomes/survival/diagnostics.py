"""Pseudo-values have the binary outcome's model, and so its linear form."""

from smhd_core.mediation.outcomes.binary.diagnostics import LogisticFit

linearised = LogisticFit
