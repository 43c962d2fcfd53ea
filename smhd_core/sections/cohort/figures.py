"""Who was compared, and how alike the groups are."""

from itertools import pairwise

import numpy as np

from smhd_core.cohort.result import Balance, Cohort
from smhd_core.content.numbers import count, is_few, number, p_value
from smhd_core.content.wording import capitalised, contrast, group_labels
from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.figures.chart import Chart, hide, limits, log_ticks
from smhd_core.figures.forest import Rows, zero_axis
from smhd_core.figures.microaggregation import Microaggregates, limits_of, sides
from smhd_core.figures.palette import BAND, FILLED, GREY, HOLLOW, PALE, TINT, Palette, Style
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.wrapping import wrap

MOST_COVARIATES = 50
BALANCED = 0.1  # the customary bound on a standardised mean difference
_LEAST_P = 1e-6


@styled()
def inclusion_flow(cohort: Cohort) -> Plot:
    chart, groups, labels = Chart(cohort), group_labels(cohort), []
    for step in cohort.flow:
        unknown = f" ({count(step.unknown)} kept without an answer)" if step.unknown else ""
        labels += ["", capitalised(step.label) + unknown]
    # Steps take the shaded rows, and arrows the rows between them.
    rows = Rows(chart, labels[1:], ["Total", *groups], 0.21, 3.25)
    counts = [step.counts for step in cohort.flow]
    rows.bands.set(facecolor=[*[BAND] * (len(counts) - 1), TINT], edgecolor=PALE, linewidth=0.7)
    for axes, column in zip(rows.panels, zip(*counts, strict=True), strict=True):
        texts = ["" if column[0] is None else count(column[0])]
        for before, after in pairwise(column):
            if before is None:  # the groups are known once the files are joined
                texts += ["", "" if after is None else count(after)]
                continue
            told = before - after >= FEWEST_PUBLISHED and not is_few(after)
            texts += ["↓" + (f" −{count(before - after)}" if told else ""), count(after)]
        hide(axes, "bottom")
        for y, text in zip(rows.y, texts, strict=True):
            style: Style = {"color": GREY, "ha": "left"} if "↓" in text else {"ha": "center"}
            axes.text(0.5 - 0.04 * ("↓" in text), y, text, va="center", **style)
    last = cohort.flow[-1]
    return chart.finish(
        "flow",
        "Samples left after each step. Numbers beside the arrows are the samples that the next "
        "step removed, where they were five or more."
        + (" The total also holds the middle third of the exposure." if cohort.per else ""),
        f"Flow chart of {len(counts)} steps, ending with the {count(last.reference or 0)} of "
        f"{groups[0]} and {count(last.comparison or 0)} of {groups[1]} analysed.",
    )


@styled()
def propensity(cohort: Cohort, palette: Palette) -> Plot | None:
    matching = cohort.matching
    if matching is None:
        return None
    both = sides(cohort, palette)
    chart = Chart(cohort, legend=[(side.label, side.stroke) for side in both])
    stages = [
        {side: Microaggregates.of(side.of(matching.propensity, people)) for side in both}
        for people in (cohort.eligible, cohort.analysed)
    ]
    ends = limits_of(*stages[0].values(), *stages[1].values(), within=(0, 1))
    curves = [{s: p.density(ends) for s, p in stage.items() if p.has_shape} for stage in stages]
    peak = max((density.max() for stage in curves for _, density in stage.values()), default=1)
    panels = chart.panels(
        2, 1.5, xlim=ends, xlabel="Propensity score", ylim=(0, 1.05 * peak), ylabel="Density"
    )
    before, after = f"{matching.smd_before:.3f}", f"{matching.smd_after:.3f}"
    panels[0].set_title(f"Before matching (SMD {before})")
    panels[1].set_title(f"After matching (SMD {after})")
    for axes, stage in zip(panels, curves, strict=True):
        for side, (grid, density) in stage.items():
            axes.fill_between(grid, density, fc=(side.colour, 0.18))
            axes.plot(grid, density, **side.stroke)
    return chart.finish(
        "propensity",
        "Smoothed distributions of the propensity score, the fitted chance of belonging to the "
        f"smaller group, before matching and in the {count(matching.pairs)} pairs. SMD is the "
        "score's standardised mean difference.",
        f"Density curves of the propensity score in {both[0].label} and {both[1].label}. "
        f"Its standardised mean difference is {before} before matching and {after} after.",
        note="No curve is drawn for a group with fewer than 15 people, or with one score."
        if min(map(len, curves)) < 2
        else "",
    )


@styled()
def balance(cohort: Cohort) -> Plot | None:
    if not cohort.balance:
        return None
    how = "weighting" if cohort.matching is None else "matching"
    both = cohort.balance[0].smd_after is not None
    shown = sorted(cohort.balance, key=lambda row: -abs(_final(row)))[:MOST_COVARIATES]
    shown.sort(key=lambda row: -abs(row.smd_before))
    stages = [(f"Before {how}", HOLLOW, [row.smd_before for row in shown])] if both else []
    stages.append((f"After {how}", FILLED, [_final(row) for row in shown]))
    chart = Chart(cohort, legend=[(label, style) for label, style, _ in stages] if both else [])
    labels = [
        cohort.label(r.covariate) + (f": {r.level}" if r.level is not None else "") for r in shown
    ]
    rows = Rows(chart, labels, least=0.17 if len(shown) > 8 else 0.26, widest=3)
    (axes,) = rows.panels
    ends = limits([-1.5 * BALANCED, 1.5 * BALANCED, *(smd for *_, smds in stages for smd in smds)])
    zero_axis(axes, f"Standardised mean difference, {contrast(cohort)}", ends)
    for bound in (-BALANCED, BALANCED):
        axes.axvline(bound, color=GREY, lw=0.6, ls=(0, (4, 3)))
    for _, style, smds in stages:
        axes.plot(np.clip(smds, *ends), rows.y, clip_on=False, **style)
    beyond = sum(abs(_final(row)) > BALANCED for row in cohort.balance)
    when = f"before and after {how}" if both else "in the analysed samples, which are unmatched"
    when += " to the values that both groups have" if both and cohort.matching is None else ""
    some = f" The {len(shown)} least balanced of {len(cohort.balance)} are shown."
    return chart.finish(
        "balance",
        f"Covariate balance {when}. Differences within the dashed lines, at ±{BALANCED}, are "
        f"usually taken as small.{some if len(shown) < len(cohort.balance) else ''}",
        f"Dot plot of standardised mean differences. {beyond} of {len(cohort.balance)} exceed "
        f"{BALANCED} {f'after {how}' if both else 'in the analysed samples'}.",
    )


def _final(row: Balance) -> float:
    return row.smd_before if row.smd_after is None else row.smd_after


@styled()
def screening(cohort: Cohort) -> Plot | None:
    if not cohort.screening:
        return None
    shown = sorted(cohort.screening, key=lambda each: (each.p is None, each.p))[:MOST_COVARIATES]
    chart = Chart(cohort, legend=[("Kept", FILLED), ("Tested and left out", HOLLOW)])
    labels = [cohort.label(each.covariate) for each in shown]
    rows = Rows(chart, labels, ["Association with the outcome"])
    (axes,) = rows.panels
    logs = np.log10([np.nan if each.p is None else max(each.p, _LEAST_P) for each in shown])
    ends = np.floor(np.nanmin([*logs, -3])) - 0.2, 0.2
    axes.set(xlim=ends, xlabel="p-value (log scale)")
    log_ticks(axes.xaxis, *ends)
    kept = np.array([each.kept for each in shown])
    for chosen, style in ((kept, FILLED), (~kept & ~np.isnan(logs), HOLLOW)):
        axes.plot(logs[chosen], rows.y[chosen], **style)
    rows.column("", ["" if each.p is None else p_value(each.p) for each in shown])
    reasons = [f"Not tested: {each.reason}" if each.p is None else "" for each in shown]
    rows.inside(axes, (wrap(reason, chart.room, 1) for reason in reasons), color=GREY)
    total = len(cohort.screening)
    verdict = f"{sum(each.kept for each in cohort.screening)} of {total:,} candidates kept"
    return chart.finish(
        "screening",
        f"Covariate screening, by regressing the outcome on each candidate alone: {verdict}. "
        f"Smaller p-values than {number(_LEAST_P)} are drawn at that value."
        + (f" The first {len(shown)} are shown." if len(shown) < total else ""),
        f"Dot plot of the candidate covariates' p-values, with {verdict}.",
    )
