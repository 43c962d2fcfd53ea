"""The gap and its two parts."""

from collections import Counter
from collections.abc import Sequence

from matplotlib.patches import Rectangle

from smhd_core.analysis import Analysis
from smhd_core.content.numbers import gap, interval, plural
from smhd_core.content.wording import contrast, features, series, taxon_label
from smhd_core.figures.chart import COLUMN, Chart, hide
from smhd_core.figures.forest import Rows, effect_axis
from smhd_core.figures.palette import ACCENT, BAND, FILLED, GREY, INK, PALE, TINT, Style
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.wrapping import text_height, wrap
from smhd_core.mediation.result import Calibrated, Estimate, Published
from smhd_core.sections.decomposition.tables import measure_names

_SPLITS: Style = {"color": INK, "marker": "s", "ms": 2.6, "ls": ""}
_MOST_SPLIT_TAXA = 15


@styled()
def diagram(analysis: Analysis) -> Plot:
    cohort, result = analysis.cohort, analysis.decomposition.calibrated
    outcome, chart = cohort.outcome, Chart(cohort, width=COLUMN)
    odm, mdm, rdm = (gap(each, outcome) for each in three_measures(result))
    group, name = (wrap(text, 1.25, 8) for text in (contrast(cohort), outcome.name))
    kinds, many = Counter(part.kind for part in result.taxa), features(cohort)[1]
    mediator = "Microbiome" if analysis.decomposition.model.whole_microbiome else f"Chosen {many}"
    more = (["all others"] if kinds["other"] else []) + (
        ["diversity"] if kinds["diversity"] else []
    )
    contents = series([plural(kinds["taxon"], *features(cohort)), *more])
    below = 1.85 + max(text_height(group), text_height(name))  # the first heading under the boxes
    (axes,) = chart.panels(1, below + 0.65, xlim=(-1.68, 1.68), ylim=(below + 0.65, 0))  # inches
    hide(axes, "left", "bottom")

    def write(x: float, y: float, heading: str, text: str, colour: str = INK) -> None:
        axes.text(x, y, heading, ha="center", va="bottom", color=colour, weight="bold")
        axes.text(x, y + 0.02, text, ha="center", va="top", color=colour)

    for x, y, half, heading, text, ground in (
        (0, 0.42, 0.85, mediator, wrap(contents, 1.6, 2), TINT),
        (-1, 1.3, 0.67, "Exposure" if cohort.per else "Group", group, BAND),
        (1, 1.3, 0.67, "Outcome", name, BAND),
    ):
        tall = text_height(text) + 0.29
        axes.add_patch(Rectangle((x - half, y), 2 * half, tall, fc=ground, ec=PALE))
        write(x, y + 0.2, heading, text)
    for start, end, colour in (
        ((-1.35, 1.3), (-0.85, 0.65), ACCENT),
        ((0.85, 0.65), (1.35, 1.3), ACCENT),
        ((-0.33, 1.52), (0.33, 1.52), GREY),
    ):
        axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 1})
    names = headings(analysis)
    write(0, 0.13, names[1], wrap(mdm, 3.3, 2), ACCENT)
    axes.text(0, 1.46, "RDM", ha="center")
    write(0, below, names[2], wrap(rdm, 3.3, 2))
    write(0, below + 0.41, f"{names[0]} = MDM + RDM", wrap(odm, 3.3, 2))
    covariates = ", ".join(map(cohort.label, cohort.adjusted_for))
    return chart.finish(
        "diagram",
        f"The mediation model and its estimates, {'' if cohort.per else 'as '}"
        f"{contrast(cohort)}. {meaning(analysis)} The "
        "arrows are assumed, not found: these data cannot show whether the microbiome acts on the "
        "outcome or the reverse.",
        f"Diagram with paths from group to {outcome.name}, directly and through the microbiome. "
        + measures_in_words(analysis),
        note=f"Adjusted for {covariates}." if covariates else "Not adjusted for covariates.",
    )


@styled()
def measure_bars(analysis: Analysis) -> Plot:
    cohort, estimates = analysis.cohort, three_measures(analysis.decomposition.calibrated)
    outcome, chart = cohort.outcome, Chart(cohort)
    rows = Rows(chart, headings(analysis), [contrast(cohort)], least=0.36)
    (axes,) = rows.panels
    effect_axis(axes, outcome.difference, estimates, outcome.factor)
    lengths = [outcome.factor * each.estimate for each in estimates]
    axes.barh(rows.y, lengths, 0.22, color=[(GREY, 0.7), (ACCENT, 0.55), PALE])
    rows.forest(axes, estimates, [{**FILLED, "color": INK, "ms": 3}] * 3, outcome.factor)
    rows.column("Estimate (95% CI)", [interval(each, outcome.factor) for each in estimates])
    return chart.finish(
        "measures",
        f"The gap in {outcome.quantity} and its two parts, with 95% "
        f"confidence intervals. {meaning(analysis)}",
        f"Bar chart with intervals. {measures_in_words(analysis)}",
    )


@styled()
def split_intervals(analysis: Analysis) -> Plot | None:
    cohort, result = analysis.cohort, analysis.decomposition
    calibrated, published = result.calibrated, result.published
    if result.inference != "published" or published is None:
        return None
    legend = [
        ("Calibrated: sampling uncertainty", FILLED),
        ("Published: split-to-split variation only", _SPLITS),
    ]
    outcome, chart = cohort.outcome, Chart(cohort, legend=legend)

    def block(rows: Rows, title: str, own: Sequence[Estimate], splits: Sequence[Estimate]) -> None:
        effect_axis(rows.panels[0], title, [*own, *splits], outcome.factor)
        rows.forest(rows.panels[0], own, [FILLED] * len(own), outcome.factor, shift=-0.04)
        rows.forest(rows.panels[0], splits, [_SPLITS] * len(own), outcome.factor, shift=0.05)

    block(
        Rows(chart, headings(analysis), least=0.23),
        outcome.difference,
        three_measures(calibrated),
        three_measures(published),
    )
    tested = [part for part in calibrated.taxa if part.taxon in published.taxa]
    taxa = sorted(tested, key=lambda p: -abs(published.taxa[p.taxon].estimate))[:_MOST_SPLIT_TAXA]
    rows = Rows(chart, [taxon_label(part.taxon, cohort) for part in taxa], least=0.23)
    splits = [published.taxa[part.taxon] for part in taxa]
    block(rows, f"MDMj, {outcome.label}", [part.mdm for part in taxa], splits)
    return chart.finish(
        "splits",
        f"The published procedure's means over {published.splits:,} splits, beside the calibrated "
        f"estimates, as {contrast(cohort)}. That procedure models "
        f"{plural(len(published.taxa), *features(cohort))} alone; below are the {len(taxa)} with "
        "its largest MDMj. The published 95% intervals show how the answer varies between splits "
        "of this one sample, and shrink to nothing with more splits. Only the calibrated ones are "
        "confidence intervals.",
        f"Forest plot of two kinds of interval. MDM is {gap(calibrated.mdm, outcome)} when "
        f"calibrated, and {interval(published.mdm, outcome.factor)} over splits.",
    )


def headings(*analyses: Analysis) -> list[str]:
    """Of ODM, MDM and RDM."""
    return list(measure_names(*analyses).values())


def meaning(*analyses: Analysis) -> str:
    is_whole = all(each.decomposition.model.whole_microbiome for each in analyses)
    swapped = "microbiome" if is_whole else "levels of what was modelled"
    alike = {
        "the exposure did not change the " + swapped
        if each.cohort.per
        else f"the comparison group had the reference group's {swapped}"
        for each in analyses
    }
    return (
        "MDM is the part of the overall gap, ODM, that would close under the models' assumptions "
        f"if {' or '.join(sorted(alike))}. RDM is the part that would remain."
    )


def three_measures(result: Calibrated | Published) -> tuple[Estimate, ...]:
    return result.odm, result.mdm, result.rdm


def measures_in_words(analysis: Analysis, corrected: bool = False) -> str:
    result = analysis.corrected if corrected else analysis.decomposition.calibrated
    outcome = analysis.cohort.outcome
    odm, mdm, rdm = (gap(each, outcome) for each in three_measures(result))
    return f"ODM is {odm}, MDM {mdm} and RDM {rdm}."
