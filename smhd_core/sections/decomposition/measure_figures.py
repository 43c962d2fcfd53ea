"""The gap and its two parts."""

from smhd_core.analysis import Analysis
from smhd_core.content.wording import (
    Label,
    Outcome,
    contrast,
    features,
    interval,
    plural,
    taxon_label,
)
from smhd_core.figures.lettering import LINE, text_width, wrap
from smhd_core.figures.palette import ACCENT, BAND, GREY, INK, PALE, TINT
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import (
    FILLED,
    effect_scale,
    gutter,
    head,
    intervals,
    label_rows,
)
from smhd_core.figures.sheet import EDGE, WIDTH, Sheet, Style
from smhd_core.mediation.result import Calibrated, Estimate, Published

MEASURES = ("Overall gap (ODM)", "Through the microbiome (MDM)", "Remaining gap (RDM)")
MEANING = (
    "MDM is the part of the overall gap, ODM, that would close under the models' assumptions if "
    "the comparison group had the reference group's microbiome. RDM is the part that would remain."
)
_SPLITS: Style = {"color": INK, "marker": "s", "ms": 2.6, "ls": ""}
_MOST_SPLIT_TAXA = 15
MOST_WITH_NUMBERS = 8


@styled()
def diagram(analysis: Analysis) -> Plot:
    cohort, result = analysis.cohort, analysis.decomposition.calibrated
    outcome, sheet, middle = Outcome.of(analysis.settings, cohort), Sheet(cohort), WIDTH / 2
    odm, mdm, rdm = (outcome.gap(each) for each in three_measures(result))

    def node(x: float, y: float, heading: str, text: str, fc: str = BAND) -> float:
        height = (1 + len(wrap(text, 1.55, 6))) * LINE + 0.16
        sheet.box(x - 0.85, y, 1.7, height, fc=fc, ec=PALE)
        sheet.text(x, y + 0.08, heading, bold=True, ha="center")
        sheet.text(x, y + 0.08 + LINE, text, 1.55, most=6, ha="center")
        return height

    def measure(y: float, heading: str, value: str, colour: str = INK) -> float:
        y += sheet.text(middle, y, heading, bold=True, ha="center", color=colour)
        return y + sheet.text(middle, y, value, 3.2, ha="center", color=colour)

    top = measure(sheet.y, MEASURES[1], mdm, ACCENT) + 0.06
    taxa = plural(len(result.taxa), *features(cohort))
    side = top + node(middle, top, "Microbiome", taxa, TINT) / 2
    low, left, right = side + 0.6, EDGE + 0.85, sheet.right - 0.85
    node(left, low, "Group", contrast(cohort))
    node(right, low, "Outcome", outcome.name)
    sheet.arrow((left, low), (middle - 0.85, side), ACCENT)
    sheet.arrow((middle + 0.85, side), (right, low), ACCENT)
    sheet.arrow((left + 0.85, low + 0.21), (right - 0.85, low + 0.21))
    measure(measure(low + 0.27, MEASURES[2], rdm) + 0.16, f"{MEASURES[0]} = MDM + RDM", odm)
    covariates = ", ".join(cohort.adjusted_for)
    sheet.note(f"Adjusted for {covariates}." if covariates else "Not adjusted for covariates.")
    return sheet.finish(
        "diagram",
        f"The mediation model and its estimates, as {contrast(cohort)}. {MEANING} The arrows are "
        "assumed, not found: these data cannot show whether the microbiome acts on the outcome or "
        "the reverse.",
        f"Diagram with paths from group to {outcome.name}, directly and through the microbiome. "
        + measures_in_words(analysis),
    )


@styled()
def measure_bars(analysis: Analysis) -> Plot:
    cohort, estimates = analysis.cohort, three_measures(analysis.decomposition.calibrated)
    outcome, sheet = Outcome.of(analysis.settings, cohort), Sheet(cohort)
    labels = [Label(measure) for measure in MEASURES]
    numbers = [interval(each, outcome.factor) for each in estimates]
    left, room = gutter(labels), max(*map(text_width, numbers), 1.2) + 0.1
    width = sheet.right - room - 0.15 - left
    head(sheet, [left], width, [contrast(cohort)])
    sheet.text(
        sheet.right - room / 2, sheet.y - 0.05 - LINE, "Estimate (95% CI)", bold=True, ha="center"
    )
    rows = label_rows(sheet, labels, left, least=0.36)
    scale = effect_scale(estimates, outcome.difference, outcome.factor)
    axes = rows.panel(left, width, scale)
    lengths = [outcome.factor * each.estimate for each in estimates]
    axes.barh(rows.centres, lengths, 0.22, color=[(GREY, 0.7), (ACCENT, 0.55), PALE])
    marks = list(zip(rows.centres, estimates, strict=True))
    intervals(axes, marks, {**FILLED, "color": INK, "ms": 3}, outcome.factor)
    rows.write(sheet.right - room / 2, numbers, room, ha="center")
    return sheet.finish(
        "measures",
        f"The gap in {'risk of ' * outcome.binary}{outcome.name} and its two parts, with 95% "
        f"confidence intervals. {MEANING}",
        f"Bar chart with intervals. {measures_in_words(analysis)}",
    )


@styled()
def split_intervals(analysis: Analysis) -> Plot | None:
    cohort, result = analysis.cohort, analysis.decomposition
    calibrated, published = result.calibrated, result.published
    if result.inference != "published" or published is None:
        return None
    outcome, sheet = Outcome.of(analysis.settings, cohort), Sheet(cohort)
    sheet.key(
        [
            ("Calibrated: sampling uncertainty", FILLED),
            ("Published: split-to-split variation only", _SPLITS),
        ]
    )
    taxa = sorted(calibrated.taxa, key=lambda part: -abs(published.taxa[part.taxon].estimate))
    taxa = taxa[:_MOST_SPLIT_TAXA]
    blocks = [
        (
            outcome.difference,
            [Label(measure) for measure in MEASURES],
            three_measures(calibrated),
            three_measures(published),
        ),
        (
            f"MDMj, {outcome.label}",
            [taxon_label(part.taxon, cohort) for part in taxa],
            [part.mdm for part in taxa],
            [published.taxa[part.taxon] for part in taxa],
        ),
    ]
    (left,), width = sheet.columns(1, gutter([*blocks[0][1], *blocks[1][1]]))
    for title, labels, sampling, splits in blocks:
        rows = label_rows(sheet, labels, left, least=0.23)
        scale = effect_scale([*sampling, *splits], title, outcome.factor)
        axes = rows.panel(left, width, scale)
        for offset, estimates, style in ((-0.04, sampling, FILLED), (0.05, splits, _SPLITS)):
            marks = [(y + offset, each) for y, each in zip(rows.centres, estimates, strict=True)]
            intervals(axes, marks, style, outcome.factor)
        sheet.skip(0.15)
    return sheet.finish(
        "splits",
        f"The published procedure's means over {published.splits:,} splits, beside the calibrated "
        f"estimates, as {contrast(cohort)}. Below are the {len(taxa)} of "
        f"{plural(len(calibrated.taxa), *features(cohort))} with the largest published MDMj. The "
        "published 95% intervals show how the answer varies between splits of this one sample, "
        "and shrink to nothing with more splits. Only the calibrated ones are confidence "
        "intervals.",
        f"Forest plot of two kinds of interval. MDM is {outcome.gap(calibrated.mdm)} when "
        f"calibrated, and {interval(published.mdm, outcome.factor)} over splits.",
    )


def three_measures(result: Calibrated | Published) -> tuple[Estimate, ...]:
    return result.odm, result.mdm, result.rdm


def measures_in_words(analysis: Analysis, corrected: bool = False) -> str:
    result = analysis.corrected if corrected else analysis.decomposition.calibrated
    outcome = Outcome.of(analysis.settings, analysis.cohort)
    odm, mdm, rdm = map(outcome.gap, three_measures(result))
    return f"ODM is {odm}, MDM {mdm} and RDM {rdm}."
