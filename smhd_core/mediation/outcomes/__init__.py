"""The kinds of outcome, one folder each. Importing them loads no numerical library."""

from smhd_core.mediation.outcomes.base import Outcome
from smhd_core.mediation.outcomes.binary import Binary
from smhd_core.mediation.outcomes.continuous import Continuous
from smhd_core.mediation.outcomes.survival import Survival

__all__ = ["Binary", "Continuous", "Outcome", "Survival"]
