"""Diversity within and between samples, as tables."""

from smhd_core.analysis import Analysis
from smhd_core.content.blocks import DataTable, Rows, table
from smhd_core.content.cells import fixed_cell, mean_cell, number_cell, p_cell
from smhd_core.content.wording import group_label, if_weighted, mean_test

_DIVERSITIES = {
    "observed": "Observed richness",
    "shannon": "Shannon index",
    "simpson": "Simpson index",
    "depth": "Reads in a sample",
    "observed_at_equal_depth": "Richness at equal depth",
}
DISSIMILARITIES = {"bray_curtis": "Bray–Curtis", "jensen_shannon": "Jensen–Shannon"}


def alpha_table(analysis: Analysis) -> DataTable:
    cohort = analysis.cohort
    rows: Rows = [
        [
            _DIVERSITIES[name],
            *(mean_cell(*summary) for summary in contrast.summaries),
            p_cell(contrast.p),
        ]
        for name, contrast in analysis.community.contrasts.items()
    ]
    caption = f"Diversity within samples: mean (SD), and {mean_test(cohort)}."
    caption += if_weighted(cohort, "All use the survey weights.")
    return table(
        "alpha",
        caption,
        ["Measure", *(group_label(cohort, level) for level in cohort.levels), "p"],
        rows,
    )


def beta_table(analysis: Analysis) -> DataTable:
    tests = {name: each.permanova for name, each in analysis.community.ordinations.items()}
    rows: Rows = [
        [
            DISSIMILARITIES[name],
            number_cell(test.pseudo_f),
            fixed_cell(100 * test.r2, 1),
            p_cell(test.p),
        ]
        for name, test in tests.items()
    ]
    subsample = analysis.community.subsample
    return table(
        "permanova",
        f"PERMANOVA of the {'outer thirds' if analysis.cohort.per else 'two groups'}, with "
        f"{min(t.permutations for t in tests.values()):,} "
        "permutations."
        + if_weighted(
            analysis.cohort, "It cannot use the survey weights, and so describes the samples."
        ),
        ["Dissimilarity", "Pseudo-F", "Variation between groups (R²), %", "p"],
        rows,
        f"Computed on a seeded subsample of {subsample:,} samples." if subsample else "",
    )
