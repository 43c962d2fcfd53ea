"""The two groups' outcomes and whole communities, side by side."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from smhd_core.cohort.participants import Participants
from smhd_core.cohort.result import Cohort
from smhd_core.community.result import Community, Contrast, Ordination
from smhd_core.content.numbers import count, number, p_value, percent
from smhd_core.content.wording import capitalised, features, if_weighted, mean_test, series
from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.figures.chart import COLUMN, Chart, Limits, limits, log_ticks, subtitled
from smhd_core.figures.microaggregation import (
    Microaggregates,
    Sides,
    limits_of,
    points,
    prevalence,
    sides,
    violin,
)
from smhd_core.figures.palette import INK, Palette, Style
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.wrapping import wrap
from smhd_core.mediation.outcomes import Outcome
from smhd_core.sections.community.tables import DISSIMILARITIES

_HEIGHT = 1.7
_MEAN: Style = {"marker": "o", "ms": 4, "mfc": "white", "color": INK, "ls": ""}
_VIOLINS = (
    "Violins are smoothed over pools of five or more people, so their ends are not the extremes. "
    "The dot is the mean and the bar the interquartile range."
)
_MEANS = "Means and tests use the survey weights; outlines and bars are of the samples."
_OUTER = " It sets the highest third against the lowest."


def _test(cohort: Cohort) -> str:
    return f"{mean_test(cohort)}, which allows for related samples but not for covariates."


@styled()
def outcome_by_group(cohort: Cohort, contrast: Contrast, palette: Palette) -> Plot | None:
    """None for a time to an event, which has its curves."""
    outcome, people = cohort.outcome, cohort.analysed
    if people.history is not None:
        return None
    chart, both = Chart(cohort, width=COLUMN), sides(cohort, palette)
    values = [side.of(people.outcome, people) for side in both]
    (axes,) = chart.panels(1, _HEIGHT, title=p_value(contrast.p), xlim=(-0.6, len(both) - 0.4))
    kind, legend, draw = _OUTCOME_PANELS[outcome.summary]
    summaries = draw(axes, both, values, contrast, outcome)
    room = 2.1 / len(both)
    labels = [
        f"{wrap(side.label, room, 5)}\nn = {count(len(own))}\n{wrap(summary, room)}"
        for side, own, summary in zip(both, values, summaries, strict=True)
    ]
    axes.set_xticks(range(len(both)), labels)
    return chart.finish(
        "outcome",
        f"{capitalised(outcome.name)} in the analysed samples. {legend} The p-value is from "
        + _test(cohort)
        + if_weighted(cohort, _MEANS if outcome.summary == "mean" else "Risks use the weights.")
        + (_OUTER if cohort.per else ""),
        f"{kind} of {outcome.name}: {summaries[0]} in {both[0].label} and {summaries[-1]} in "
        f"{both[-1].label}, {p_value(contrast.p)}.",
    )


def _mean_violins(
    axes: Axes, both: Sides, values: list[pd.Series], contrast: Contrast, outcome: Outcome
) -> list[str]:
    _violins(axes, both, values, contrast, outcome.label)
    return [f"mean {number(mean)}" for mean in _means(contrast)]


def _risk_bars(
    axes: Axes, both: Sides, values: list[pd.Series], contrast: Contrast, outcome: Outcome
) -> list[str]:
    shares, summaries = zip(*(prevalence(each == 1) for each in values), strict=True)
    means = _means(contrast)  # as the shares, but under any survey weights
    risks = {place: 100 * means[place] for place, share in enumerate(shares) if share}
    top = min(limits([0, *risks.values()], margin=0.1)[1], 100) if risks else 100
    axes.set(ylim=(0, top), ylabel=f"{outcome.name} (% of group)")
    axes.bar(list(risks), list(risks.values()), 0.6, color=[both[at].colour for at in risks])
    return [percent(means[at]) if at in risks else each for at, each in enumerate(summaries)]


# By `Outcome.summary`: the kind of plot, how to read it, and what draws it and sums up each group.
_OUTCOME_PANELS: dict[str, tuple[str, str, Callable[..., list[str]]]] = {
    "mean": ("Violin plots", _VIOLINS, _mean_violins),
    "proportion": ("Bars", "A bar is left out where it would tell of fewer than five.", _risk_bars),
}


@styled()
def alpha_diversity(cohort: Cohort, community: Community, palette: Palette) -> Plot:
    many = features(cohort)[1]
    titles = {
        "observed": f"Observed {many}",
        "shannon": "Shannon index",
        "simpson": "Simpson index",
    }
    chart, summary = _indices(cohort, community, palette, titles)
    return chart.finish(
        "alpha",
        f"Alpha diversity of the analysed samples, over all {many}. {_VIOLINS} Each p-value is "
        f"from {_test(cohort)}{if_weighted(cohort, _MEANS)}",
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
    chart, summary = _indices(cohort, community, palette, titles)
    return chart.finish(
        "depth",
        f"Sequencing depth, and richness at equal depth. Deeper samples show more {many}, so "
        f"richness is compared at {reads}, without the samples that have fewer. {_VIOLINS} Each "
        f"p-value is from {_test(cohort)}{if_weighted(cohort, _MEANS)}",
        summary,
    )


def _indices(
    cohort: Cohort, community: Community, palette: Palette, titles: dict[str, str]
) -> tuple[Chart, str]:
    both = sides(cohort, palette)
    chart = Chart(cohort, legend=[(side.label, side.square) for side in both])
    panels = chart.panels(len(titles), _HEIGHT, xlim=(-0.6, len(both) - 0.4))
    summary = f"Violin plots, with means in {series(side.label for side in both)}."
    for axes, (index, title) in zip(panels, titles.items(), strict=True):
        contrast = community.contrasts[index]
        values = [side.of(community.alpha[index], cohort.analysed) for side in both]
        within = (0, 1 if index == "simpson" else np.inf)
        _violins(axes, both, values, contrast, title, within, log=index == "depth")
        axes.set_title(p_value(contrast.p))
        axes.set_xticks(
            range(len(both)), [wrap(side.label, 4.2 / len(titles) / len(both)) for side in both]
        )
        means = series(map(number, _means(contrast)))
        summary += f" {title}: {means}, {p_value(contrast.p)}."
    return chart, summary


def _violins(
    axes: Axes,
    both: Sides,
    values: list[pd.Series],
    contrast: Contrast,
    title: str,
    within: Limits = (-np.inf, np.inf),
    log: bool = False,
) -> None:
    groups = [Microaggregates.of(np.log10(each) if log else each) for each in values]
    means = np.log10(_means(contrast)) if log else np.array(_means(contrast))
    axes.set(ylim=limits_of(*groups, within=within), ylabel=title)
    if log:
        log_ticks(axes.yaxis, *axes.get_ylim())
    for place, (side, pooled) in enumerate(zip(both, groups, strict=True)):
        violin(axes, place, pooled, side.colour)
    places = [place for place, pooled in enumerate(groups) if pooled.sizes.size]
    axes.plot(places, means[places], **_MEAN)


def _means(contrast: Contrast) -> list[float]:
    return [mean for mean, _ in contrast.summaries]


@styled()
def ordination(cohort: Cohort, community: Community, palette: Palette) -> Plot:
    both, results = sides(cohort, palette), list(community.ordinations.values())
    chart = Chart(cohort, legend=[(side.label, side.dot) for side in both])
    names = [DISSIMILARITIES[name] for name in community.ordinations]
    tests = [f"R² = {percent(r.permanova.r2)}, {p_value(r.permanova.p)}" for r in results]
    panels = chart.panels(len(results), 2.3)
    for axes, result, name, test in zip(panels, results, names, tests, strict=True):
        subtitled(axes, name, f"PERMANOVA {test}")
        _principal_coordinates(axes, both, result, cohort.analysed)
    subsample = f", in a random {community.subsample:,} samples" if community.subsample else ""
    return chart.finish(
        "pcoa",
        f"Principal coordinates of the whole communities{subsample}. Each axis gives its share of "
        "the total variation, and R² is the share that the group explains "
        f"({results[0].permanova.permutations:,} permutations). Large marks are the groups' "
        "centroids. Samples beyond an axis are drawn at its edge."
        + if_weighted(cohort, "Neither the axes nor the test use the survey weights."),
        f"Ordinations of {series(side.label for side in both)}. "
        + " ".join(f"{name}: {test}." for name, test in zip(names, tests, strict=True)),
    )


def _principal_coordinates(
    axes: Axes, both: Sides, result: Ordination, people: Participants
) -> None:
    first, second = (
        [side.of(values, people) for side in both] for _, values in result.coordinates.items()
    )
    x, y = (limits_of(Microaggregates.of(pd.concat(values))) for values in (first, second))
    labels = [
        f"{a} ({percent(b)})" for a, b in zip(result.coordinates, result.explained, strict=False)
    ]
    axes.set(xlim=x, ylim=y, xlabel=labels[0], ylabel=labels[1])
    # The larger group lies beneath, so that it does not hide the other.
    for side, xs, ys in sorted(zip(both, first, second, strict=True), key=lambda g: -len(g[1])):
        points(axes, xs, ys, side)
        if xs.index.nunique() >= FEWEST_PUBLISHED:
            axes.plot(xs.mean(), ys.mean(), **{**side.dot, "ms": 8, "mec": INK, "mew": 1})
