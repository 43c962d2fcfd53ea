"""The gaps of several comparisons, and their parts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import plural
from smhd_core.content.wording import direction_of
from smhd_core.figures.chart import Chart
from smhd_core.figures.forest import Rows, effect_axis
from smhd_core.figures.palette import FILLED, HOLLOW
from smhd_core.figures.plot import Plot, styled
from smhd_core.mediation.outcomes import Outcome
from smhd_core.overview.consensus import dependent_pairs, outcomes, titles
from smhd_core.sections.decomposition.measure_figures import (
    headings,
    meaning,
    measure_bars,
    measures_in_words,
    three_measures,
)

_MOST_WITH_NUMBERS = 8


@styled()
def overview(analyses: Sequence[Analysis], name: str = "overview") -> Plot:
    """The three measures of one family, or of single comparisons. Each outcome has its own axis."""
    size = analyses[0].settings.family_size
    if len(analyses) == size == 1:
        return replace(measure_bars(analyses[0]), name=name)
    kind = "Simultaneous 95% interval" if size > 1 else "95% interval"
    legend = [(f"{kind} excludes zero", FILLED), (f"{kind} includes zero", HOLLOW)]
    chart = Chart(*(each.cohort for each in analyses), legend=legend)
    few = len(analyses) <= _MOST_WITH_NUMBERS
    by_outcome: dict[Outcome, list[Analysis]] = defaultdict(list)
    for analysis, outcome in zip(analyses, outcomes(analyses).values(), strict=True):
        by_outcome[outcome].append(analysis)
    for outcome, block in by_outcome.items():
        rows = Rows(
            chart, list(titles(block).values()), headings(*block), 0.38 if few else 0.17, 1.8
        )
        table = [three_measures(analysis.corrected) for analysis in block]
        for axes, column in zip(rows.panels, zip(*table, strict=True), strict=True):
            effect_axis(axes, outcome.difference, sum(table, ()), outcome.factor)
            styles = [FILLED if each.excludes_zero else HOLLOW for each in column]
            rows.forest(axes, column, styles, outcome.factor, numbers=few)
    shared = (
        " Comparisons that share subjects are not independent." if dependent_pairs(analyses) else ""
    )
    estimates = [analysis.corrected.mdm for analysis in analyses]
    allow = f"allow for the {size:,}" if size > 1 else "do not allow for the number of"
    return chart.finish(
        name,
        f"Each gap and its two parts, {direction_of(each.cohort for each in analyses)}, with 95% "
        f"confidence intervals that {allow} comparisons. {meaning(*analyses)}{shared}",
        f"Forest plot of {plural(len(analyses), 'comparison', 'comparisons')}. The interval of MDM "
        f"excludes zero in {sum(each.excludes_zero for each in estimates) or 'none'}."
        + "".join(
            f" {a.settings.name}: {measures_in_words(a, corrected=True)}"
            for a in analyses
            if len(analyses) <= 3
        ),
    )
