"""The two groups' outcomes and whole communities, side by side."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from smhd_core.cohort.result import FEWEST_PUBLISHED, Cohort, Participants
from smhd_core.community.result import Community, Contrast, Ordination
from smhd_core.content.wording import Outcome, count, features, number, p_value, percent
from smhd_core.figures.crowd import Crowd, Side, points, prevalence, scale_for, sides, violin
from smhd_core.figures.palette import INK, Palette
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import head
from smhd_core.figures.scale import Scale
from smhd_core.figures.sheet import EDGE, Sheet, Style
from smhd_core.study.schema import Comparison

COLUMN = 3.5  # the width of one of a journal's two columns
_HEIGHT = 1.7
_TWO_PLACES = Scale(-0.6, 1.6)
_MEAN: Style = {"marker": "o", "ms": 4, "mfc": "white", "color": INK, "ls": ""}
_VIOLINS = (
    "Violins are smoothed over pools of five or more people, so their ends are not the extremes. "
    "The dot is the mean and the bar the interquartile range."
)
_UNADJUSTED = "Welch's t-test, which allows for related samples but not for covariates."
_DISSIMILARITIES = {"bray_curtis": "Bray–Curtis", "jensen_shannon": "Jensen–Shannon"}


@styled()
def outcome_by_group(
    cohort: Cohort, contrast: Contrast, settings: Comparison, palette: Palette
) -> Plot:
    outcome, people = Outcome.of(settings, cohort), cohort.analysed
    sheet, both = Sheet(cohort, width=COLUMN), sides(cohort, palette)
    values = [side.of(people.outcome, people) for side in both]
    head(sheet, [0.55], sheet.right - 0.55, [p_value(contrast.p)])
    if outcome.binary:
        axes = _risks(sheet, both, values, outcome)
        summaries = [prevalence(each == 1)[1] for each in values]
        kind, legend = "Bars", "A bar is left out where it would tell of fewer than five people."
    else:
        axes = _violins(sheet, EDGE, sheet.right - EDGE, both, values, contrast, outcome.label)
        summaries = [f"mean {number(mean)}" for mean in _means(contrast)]
        kind, legend = "Violin plots", _VIOLINS
    sheet.skip(0.05)
    for place, (side, (x, room)) in enumerate(zip(both, _places(sheet, axes), strict=True)):
        y = sheet.y + sheet.text(x, sheet.y, side.label, room, most=5, ha="center")
        y += sheet.text(x, y, f"n = {count(len(values[place]))}", room, ha="center")
        sheet.text(x, y, summaries[place], room, ha="center")
    return sheet.finish(
        "outcome",
        f"{outcome.name} in the analysed samples. {legend} The p-value is from {_UNADJUSTED}",
        f"{kind} of {outcome.name}: {summaries[0]} in {cohort.reference} and {summaries[1]} in "
        f"{cohort.comparison}, {p_value(contrast.p)}.",
    )


def _places(sheet: Sheet, axes: Axes) -> list[tuple[float, float]]:
    """The middle of each group's place along a panel, and the room for its label."""
    left, width = sheet.span(axes)
    return [(left + width * (place + 0.6) / 2.2, width / 2.2 - 0.06) for place in (0, 1)]


def _risks(
    sheet: Sheet, both: tuple[Side, Side], values: list[pd.Series], outcome: Outcome
) -> Axes:
    shares = enumerate(prevalence(each == 1)[0] for each in values)
    risks = {place: 100 * share for place, share in shares if share}
    top = min(Scale.around([0, *risks.values()], margin=0.1).high, 100) if risks else 100
    scale = Scale(0, top, f"{outcome.name} (% of group)")
    axes = sheet.panel(EDGE, sheet.right - EDGE, _HEIGHT, _TWO_PLACES, scale)
    for place, risk in risks.items():
        axes.bar(place, risk, 0.6, color=both[place].colour)
    return axes


@styled()
def alpha_diversity(cohort: Cohort, community: Community, palette: Palette) -> Plot:
    many = features(cohort)[1]
    titles = {
        "observed": f"Observed {many}",
        "shannon": "Shannon index",
        "simpson": "Simpson index",
    }
    sheet, summary = _indices(cohort, community, palette, titles)
    return sheet.finish(
        "alpha",
        f"Alpha diversity of the analysed samples, over all {many}. {_VIOLINS} Each p-value is "
        f"from {_UNADJUSTED}",
        summary,
    )


@styled()
def sequencing_depth(cohort: Cohort, community: Community, palette: Palette) -> Plot | None:
    if community.equal_depth is None:
        return None
    many, reads = features(cohort)[1], f"{community.equal_depth:,} reads"
    titles = {
        "depth": "Reads per sample (log scale)",
        "observed_at_equal_depth": f"{many.capitalize()} expected in {reads}",
    }
    sheet, summary = _indices(cohort, community, palette, titles)
    return sheet.finish(
        "depth",
        f"Sequencing depth, and richness at equal depth. Deeper samples show more {many}, so "
        f"richness is compared at {reads}, without the samples that have fewer. {_VIOLINS} Each "
        f"p-value is from {_UNADJUSTED}",
        summary,
    )


def _indices(
    cohort: Cohort, community: Community, palette: Palette, titles: dict[str, str]
) -> tuple[Sheet, str]:
    sheet, both = Sheet(cohort), sides(cohort, palette)
    sheet.key([(side.label, {**side.dot, "marker": "s", "ms": 6}) for side in both])
    lefts, width = sheet.columns(len(titles))
    contrasts = [community.contrasts[index] for index in titles]
    head(sheet, [left + 0.45 for left in lefts], width - 0.45, [p_value(c.p) for c in contrasts])
    summary = f"Violin plots, with means in {cohort.reference} and {cohort.comparison}."
    for left, (index, title), contrast in zip(lefts, titles.items(), contrasts, strict=True):
        values = [side.of(community.alpha[index], cohort.analysed) for side in both]
        within = (0, 1 if index == "simpson" else np.inf)
        axes = _violins(sheet, left, width, both, values, contrast, title, within, index == "depth")
        for side, (x, room) in zip(both, _places(sheet, axes), strict=True):
            sheet.text(x, sheet.y + _HEIGHT + 0.05, side.label, room, ha="center")
        summary += (
            f" {title}: {' and '.join(map(number, _means(contrast)))}, {p_value(contrast.p)}."
        )
    return sheet, summary


def _violins(
    sheet: Sheet,
    left: float,
    width: float,
    both: tuple[Side, Side],
    values: list[pd.Series],
    contrast: Contrast,
    title: str,
    within: tuple[float, float] = (-np.inf, np.inf),
    log: bool = False,
) -> Axes:
    crowds = [Crowd.of(np.log10(each) if log else each) for each in values]
    means = np.log10(_means(contrast)) if log else np.array(_means(contrast))
    scale = scale_for(crowds, title, within, log)
    axes = sheet.panel(left, width, _HEIGHT, _TWO_PLACES, scale)
    for place, (side, crowd) in enumerate(zip(both, crowds, strict=True)):
        violin(axes, place, crowd, scale, side.colour, half=0.42)
    places = [place for place, crowd in enumerate(crowds) if crowd.sizes.size]
    axes.plot(places, means[places], **_MEAN)
    return axes


def _means(contrast: Contrast) -> list[float]:
    return [contrast.mean_reference, contrast.mean_comparison]


@styled()
def ordination(cohort: Cohort, community: Community, palette: Palette) -> Plot:
    sheet, both = Sheet(cohort), sides(cohort, palette)
    sheet.key([(side.label, side.dot) for side in both])
    lefts, width = sheet.columns(len(community.ordinations))
    names = [_DISSIMILARITIES[name] for name in community.ordinations]
    results = list(community.ordinations.values())
    tests = [f"R² = {percent(r.permanova.r2)}, {p_value(r.permanova.p)}" for r in results]
    head(sheet, [left + 0.5 for left in lefts], width - 0.5, names)
    for left, test in zip(lefts, tests, strict=True):
        sheet.text(left + (width + 0.5) / 2, sheet.y - 0.04, f"PERMANOVA {test}", ha="center")
    sheet.skip()
    for left, result in zip(lefts, results, strict=True):
        _principal_coordinates(sheet, left, width, both, result, cohort.analysed)
    subsample = f", in a random {community.subsample:,} samples" if community.subsample else ""
    return sheet.finish(
        "pcoa",
        f"Principal coordinates of the whole communities{subsample}. Each axis gives its share of "
        "the total variation, and R² is the share that the group explains "
        f"({results[0].permanova.permutations:,} permutations). Large marks are the groups' "
        "centroids. Samples beyond an axis are drawn at its edge.",
        f"Ordinations of {cohort.reference} and {cohort.comparison}. "
        + " ".join(f"{name}: {test}." for name, test in zip(names, tests, strict=True)),
    )


def _principal_coordinates(
    sheet: Sheet,
    left: float,
    width: float,
    both: tuple[Side, Side],
    result: Ordination,
    people: Participants,
) -> None:
    first, second = (
        [side.of(values, people) for side in both] for _, values in result.coordinates.items()
    )
    x, y = (
        scale_for([Crowd.of(pd.concat(values))], f"{axis} ({percent(share)})")
        for axis, values, share in zip(
            result.coordinates, (first, second), result.explained, strict=False
        )
    )
    axes = sheet.panel(left, width, 2.3, x, y)
    # The larger group lies beneath, so that it does not hide the other.
    for side, xs, ys in sorted(zip(both, first, second, strict=True), key=lambda g: -len(g[1])):
        points(axes, xs, ys, side)
        if xs.index.nunique() >= FEWEST_PUBLISHED:
            axes.plot(xs.mean(), ys.mean(), **{**side.dot, "ms": 8, "mec": INK, "mew": 1})
