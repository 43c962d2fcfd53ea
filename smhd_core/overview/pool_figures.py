"""Cohorts beside their pooled mean."""

from smhd_core.content.wording import Label, interval
from smhd_core.figures.palette import INK
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import FILLED, effect_scale, gutter, head, intervals, label_rows
from smhd_core.figures.sheet import Sheet, Style
from smhd_core.overview.consensus import outcomes
from smhd_core.sections.decomposition.measure_figures import MEASURES
from smhd_core.synthesis.pooling import Pool

_COHORT: Style = {"color": INK, "marker": "s", "ms": 3.2, "ls": ""}
_POOLED: Style = {**FILLED, "marker": "D", "ms": 5}


@styled()
def pooled_forest(pool: Pool, name: str) -> Plot:
    named = outcomes(pool.members)
    outcome, sheet = next(iter(named.values())), Sheet(*(each.cohort for each in pool.members))
    sheet.key([("One cohort", _COHORT), ("Random-effects mean", _POOLED)])
    labels = [*map(Label, named), Label("Pooled")]
    left = gutter(labels, 1.8)
    lefts, width = sheet.columns(3, left)
    head(sheet, lefts, width, MEASURES)
    rows = label_rows(sheet, labels, left, least=0.38)
    results = [each.decomposition.calibrated for each in pool.members]
    columns = [
        [*(getattr(result, key) for result in results), getattr(pool, key).mean]
        for key in ("odm", "mdm", "rdm")
    ]
    scale = effect_scale((e for each in columns for e in each), outcome.difference, outcome.factor)
    for x, column in zip(lefts, columns, strict=True):
        axes = rows.panel(x, width, scale)
        marks = [(y - 0.08, each) for y, each in zip(rows.centres, column, strict=True)]
        intervals(axes, marks[:-1], _COHORT, outcome.factor)
        intervals(axes, marks[-1:], _POOLED, outcome.factor)
        rows.annotate(x + width / 2, [interval(e, outcome.factor) for e in column], drop=0.085)
    return sheet.finish(
        name,
        "Each cohort's gap and its two parts, as comparison group less reference group, with "
        "their random-effects means. The 95% confidence intervals are each for one estimate.",
        f"Forest plot of {len(named):,} cohorts. The pooled ODM is {outcome.gap(pool.odm.mean)}, "
        f"and the pooled MDM {outcome.gap(pool.mdm.mean)}.",
    )
