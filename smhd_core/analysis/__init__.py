"""From a study to its numbers."""

from smhd_core.analysis.result import RESULT_FORMAT, Analysis
from smhd_core.analysis.section import compute_sections
from smhd_core.analysis.steps import (
    analyse,
    build_cohort,
    check_robustness,
    comparison_settings,
    decompose_gap,
    describe_community,
    read_dataset,
)
from smhd_core.analysis.study import analyse_study, losses_in, run_study

__all__ = [
    "RESULT_FORMAT",
    "Analysis",
    "analyse",
    "analyse_study",
    "build_cohort",
    "check_robustness",
    "comparison_settings",
    "compute_sections",
    "decompose_gap",
    "describe_community",
    "losses_in",
    "read_dataset",
    "run_study",
]
