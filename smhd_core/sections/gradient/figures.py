"""The outcome and its mediated part along the exposure."""

import numpy as np

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import interval, p_value
from smhd_core.content.wording import capitalised, contrast, exposure_label
from smhd_core.figures.chart import Chart, limits, subtitled
from smhd_core.figures.palette import ACCENT, FILLED, GREY, INK, PALE
from smhd_core.figures.plot import Plot, styled
from smhd_core.mediation.result import Gradient
from smhd_core.sections.decomposition.prose import through


@styled()
def along_the_exposure(analysis: Analysis, found: Gradient) -> Plot | None:
    if not found.bands:
        return None
    cohort, result = analysis.cohort, analysis.decomposition.calibrated
    outcome, chart = cohort.outcome, Chart(cohort)
    x = np.array([band.exposure for band in found.bands])
    both = outcome.factor * np.array(
        [[(e.estimate, e.lower, e.upper) for e in (b.outcome, b.mediated)] for b in found.bands]
    )
    span = np.array([x.min(), found.mean, x.max()])
    steps = outcome.factor * (span - found.mean) / found.per
    fans = [np.outer([m.estimate, m.lower, m.upper], steps) for m in (result.odm, result.mdm)]
    panels = chart.panels(
        2,
        2,
        xlim=limits(x),
        ylim=limits([*both.ravel(), *np.ravel(fans)]),
        xlabel=capitalised(exposure_label(cohort)),
    )
    panels[0].set_ylabel(f"{outcome.difference}, from the mean")
    kinds = (
        ("The outcome", "ODM", result.odm, found.outcome_curve_p, INK),
        (f"Through {through(analysis)}", "MDM", result.mdm, found.mediated_curve_p, ACCENT),
    )
    for at, (axes, (title, name, slope, p, colour)) in enumerate(zip(panels, kinds, strict=True)):
        subtitled(axes, title, f"{name} {interval(slope, outcome.factor)}; curve: {p_value(p)}")
        axes.axhline(0, color=PALE, lw=0.6, zorder=0)
        axes.fill_between(span, *fans[at][1:], color=(colour, 0.12), lw=0)
        axes.plot(span, fans[at][0], color=colour if at else GREY, lw=1.2)
        axes.vlines(x, both[:, at, 1], both[:, at, 2], color=colour)
        axes.plot(x, both[:, at, 0], **{**FILLED, "color": colour})
    return chart.finish(
        "gradient",
        f"{capitalised(outcome.average)} and its mediated part in {len(x)} bands of "
        f"{exposure_label(cohort)}, at equal covariates, with 95% confidence intervals. Each point "
        "lies at its band's mean. The lines are ODM and MDM, "
        f"{contrast(cohort)}, and the shading their intervals. Points that stray from a line in a "
        "pattern show a curve.",
        f"Two plots of {len(x)} points with intervals, about straight lines. ODM is "
        f"{interval(result.odm, outcome.factor)} and MDM {interval(result.mdm, outcome.factor)}.",
    )
