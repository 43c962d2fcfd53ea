"""Who is compared, and on which taxa: inclusion, matching, balance and the taxon filter."""

from smhd_core.cohort.assembly import rebuild
from smhd_core.cohort.building import build_cohort, check_cohort
from smhd_core.cohort.result import Cohort

__all__ = ["Cohort", "build_cohort", "check_cohort", "rebuild"]
