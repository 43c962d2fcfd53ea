"""Cohorts beside their pooled mean."""

from smhd_core.content.numbers import gap
from smhd_core.content.wording import direction_of
from smhd_core.figures.chart import Chart
from smhd_core.figures.forest import Rows, effect_axis
from smhd_core.figures.palette import FILLED, INK, Style
from smhd_core.figures.plot import Plot, styled
from smhd_core.overview.consensus import outcomes
from smhd_core.sections.decomposition.measure_figures import headings
from smhd_core.synthesis.pooling import Pool

_COHORT: Style = {"color": INK, "marker": "s", "ms": 3.2, "ls": ""}
_POOLED: Style = {**FILLED, "marker": "D", "ms": 5}


@styled()
def pooled_forest(pool: Pool, name: str) -> Plot:
    named = outcomes(pool.members)
    outcome = next(iter(named.values()))
    legend = [("One cohort", _COHORT), ("Random-effects mean", _POOLED)]
    chart = Chart(*(each.cohort for each in pool.members), legend=legend)
    rows = Rows(chart, [*named, "Pooled"], headings(*pool.members), least=0.38, widest=1.8)
    results = [each.decomposition.calibrated for each in pool.members]
    columns = [
        [*(getattr(result, key) for result in results), getattr(pool, key).mean]
        for key in ("odm", "mdm", "rdm")
    ]
    for axes, column in zip(rows.panels, columns, strict=True):
        effect_axis(axes, outcome.difference, (e for each in columns for e in each), outcome.factor)
        rows.forest(axes, column, [*[_COHORT] * len(named), _POOLED], outcome.factor, numbers=True)
    return chart.finish(
        name,
        f"Each cohort's gap and its two parts, {direction_of([pool.members[0].cohort])}, with "
        "their random-effects means. The 95% confidence intervals are each for one estimate.",
        f"Forest plot of {len(named):,} cohorts. The pooled ODM is {gap(pool.odm.mean, outcome)}, "
        f"and the pooled MDM {gap(pool.mdm.mean, outcome)}.",
    )
