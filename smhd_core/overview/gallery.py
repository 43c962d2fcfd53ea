"""Every figure of a whole study."""

from collections.abc import Sequence
from dataclasses import replace

from smhd_core.analysis import Analysis
from smhd_core.figures.plot import Plot
from smhd_core.overview.consensus import families, singles, views
from smhd_core.overview.gap_figures import overview
from smhd_core.overview.overlap_figures import overlap
from smhd_core.overview.pool_figures import pooled_forest
from smhd_core.overview.taxon_figures import directions, joint_forest
from smhd_core.overview.tree_figures import taxonomy_tree
from smhd_core.synthesis.pooling import pool_analyses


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
