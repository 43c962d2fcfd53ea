"""Every figure of a comparison, and of a study."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from smhd_core.analysis import Analysis
from smhd_core.figures.palette import Palette
from smhd_core.figures.plot import Plot
from smhd_core.overview.consensus import families, singles, views
from smhd_core.overview.gap_figures import overview
from smhd_core.overview.overlap_figures import overlap
from smhd_core.overview.pool_figures import pooled_forest
from smhd_core.overview.taxon_figures import directions, joint_forest
from smhd_core.overview.tree_figures import taxonomy_tree
from smhd_core.sections.cohort.figures import balance, inclusion_flow, propensity, screening
from smhd_core.sections.community.figures import (
    alpha_diversity,
    ordination,
    outcome_by_group,
    sequencing_depth,
)
from smhd_core.sections.decomposition.measure_figures import diagram, measure_bars, split_intervals
from smhd_core.sections.decomposition.taxon_figures import abundances, associations, taxon_forest
from smhd_core.sections.robustness.choice_figures import leave_one_out, specifications
from smhd_core.sections.robustness.model_figures import contours, model_fit
from smhd_core.synthesis.pooling import pool_analyses


def comparison_plots(analysis: Analysis, palette: Palette) -> dict[str, Plot]:
    """Those that apply, by name, in the order of the analysis."""
    return _by_name(*(draw() for draw in drawings(analysis, palette).values()))


def drawings(analysis: Analysis, palette: Palette) -> dict[str, Callable[[], Plot | None]]:
    """How to draw each, by name. Until it is drawn, a figure reads no result of the analysis."""
    cohort = analysis.cohort
    return {
        "flow": lambda: inclusion_flow(cohort),
        "screening": lambda: screening(cohort),
        "propensity": lambda: propensity(cohort, palette),
        "balance": lambda: balance(cohort),
        "outcome": lambda: outcome_by_group(cohort, analysis.outcome, analysis.settings, palette),
        "alpha": lambda: alpha_diversity(cohort, analysis.community, palette),
        "depth": lambda: sequencing_depth(cohort, analysis.community, palette),
        "pcoa": lambda: ordination(cohort, analysis.community, palette),
        "diagram": lambda: diagram(analysis),
        "measures": lambda: measure_bars(analysis),
        "splits": lambda: split_intervals(analysis),
        "taxa": lambda: taxon_forest(analysis),
        "abundance": lambda: abundances(analysis, palette),
        "association": lambda: associations(analysis, palette),
        "confounding": lambda: contours(analysis),
        "choices": lambda: specifications(analysis),
        "batches": lambda: leave_one_out(analysis),
        "fit": lambda: model_fit(analysis, palette),
    }


def study_plots(analyses: Sequence[Analysis]) -> dict[str, Plot]:
    """Families and pools are numbered. Beside taxa, the figures of pathways end in `-pathways`."""
    alone, pools = singles(analyses), pool_analyses(analyses).values()
    return _by_name(
        overview(alone) if alone else None,
        *(overview(each, f"family-{n}") for n, each in enumerate(families(analyses).values(), 1)),
        *(pooled_forest(pool, f"pool-{n}") for n, pool in enumerate(pools, 1)),
        *(
            replace(plot, name=plot.name + ending)
            for view, ending in zip(views(analyses), ("", "-pathways"), strict=False)
            for figure in (joint_forest, directions, overlap)
            if (plot := figure(view))
        ),
        taxonomy_tree(analyses),
    )


def _by_name(*plots: Plot | None) -> dict[str, Plot]:
    return {plot.name: plot for plot in plots if plot is not None}
