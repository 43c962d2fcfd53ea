"""The gaps of several comparisons, and their parts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from smhd_core.analysis import Analysis
from smhd_core.content.wording import (
    Label,
    Outcome,
    interval,
)
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import (
    FILLED,
    HOLLOW,
    effect_scale,
    gutter,
    head,
    judged_intervals,
    label_rows,
)
from smhd_core.figures.sheet import Sheet
from smhd_core.overview.consensus import dependent_pairs, outcomes, titles
from smhd_core.sections.decomposition.measure_figures import (
    MEANING,
    MEASURES,
    MOST_WITH_NUMBERS,
    measure_bars,
    measures_in_words,
    three_measures,
)


@styled()
def overview(analyses: Sequence[Analysis], name: str = "overview") -> Plot:
    """The three measures of one family, or of single comparisons. Each outcome has its own axis."""
    size = analyses[0].settings.family_size
    if len(analyses) == size == 1:
        return replace(measure_bars(analyses[0]), name=name)
    kind = "Simultaneous 95% interval" if size > 1 else "95% interval"
    sheet, few = Sheet(*(each.cohort for each in analyses)), len(analyses) <= MOST_WITH_NUMBERS
    by_outcome: dict[Outcome, list[Analysis]] = defaultdict(list)
    for analysis, outcome in zip(analyses, outcomes(analyses).values(), strict=True):
        by_outcome[outcome].append(analysis)
    labels = {
        outcome: [Label(title) for title in titles(block).values()]
        for outcome, block in by_outcome.items()
    }
    sheet.key(
        [
            (f"{kind} excludes zero", FILLED),
            (f"{kind} includes zero: inconclusive", HOLLOW),
        ]
    )
    left = gutter((label for block in labels.values() for label in block), 1.8)
    lefts, width = sheet.columns(3, left)
    for outcome, block in by_outcome.items():
        head(sheet, lefts, width, MEASURES)
        rows = label_rows(sheet, labels[outcome], left, least=0.38 if few else 0.17)
        table = [three_measures(analysis.corrected) for analysis in block]
        scale = effect_scale(sum(table, ()), outcome.difference, outcome.factor)
        for x, column in zip(lefts, zip(*table, strict=True), strict=True):
            marks = [
                (y - 0.08 * few, e, e.excludes_zero)
                for y, e in zip(rows.centres, column, strict=True)
            ]
            judged_intervals(rows.panel(x, width, scale), marks, outcome.factor)
            if few:
                rows.annotate(
                    x + width / 2, [interval(each, outcome.factor) for each in column], drop=0.085
                )
        sheet.skip(0.18)
    shared = " Comparisons that share subjects are not independent." * bool(
        dependent_pairs(analyses)
    )
    estimates = [analysis.corrected.mdm for analysis in analyses]
    allow = f"allow for the {size:,}" if size > 1 else "do not allow for the number of"
    return sheet.finish(
        name,
        "Each gap and its two parts, as comparison group less reference group, with 95% confidence "
        f"intervals that {allow} comparisons. {MEANING}{shared}",
        f"Forest plot of {len(analyses):,} comparisons. The interval of MDM "
        f"excludes zero in {sum(each.excludes_zero for each in estimates) or 'none'}."
        + "".join(
            f" {a.settings.name}: {measures_in_words(a, corrected=True)}"
            for a in analyses
            if len(analyses) <= 3
        ),
    )
