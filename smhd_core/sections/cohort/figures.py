"""Who was compared, and how alike the groups are."""

from itertools import pairwise

import numpy as np

from smhd_core.cohort.result import FEWEST_PUBLISHED, Balance, Cohort, Screened
from smhd_core.content.wording import Label, contrast, count, is_few, number, p_value
from smhd_core.figures.crowd import Crowd, scale_for, sides
from smhd_core.figures.lettering import LINE, wrap
from smhd_core.figures.palette import BAND, GREY, PALE, TINT, Palette
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.rows import FILLED, HOLLOW, gutter, head, label_rows
from smhd_core.figures.scale import Scale
from smhd_core.figures.sheet import EDGE, Sheet

MOST_COVARIATES = 50
BALANCED = 0.1  # the customary bound on a standardised mean difference
_LEAST_P = 1e-6


@styled()
def inclusion_flow(cohort: Cohort) -> Plot:
    sheet = Sheet(cohort)
    lefts, width = sheet.columns(3, left=3.5, gap=0.08)
    head(sheet, lefts, width, ["Total", cohort.reference, cohort.comparison])
    counts = [(step.total, step.reference, step.comparison) for step in cohort.flow]
    for step, (here, following) in zip(cohort.flow, pairwise([*counts, ()]), strict=True):
        unknown = f" ({count(step.unknown)} kept without an answer)" if step.unknown else ""
        label = step.label[:1].upper() + step.label[1:] + unknown
        height, ground = len(wrap(label, 3.25, 4)) * LINE + 0.1, BAND if following else TINT
        sheet.box(EDGE, sheet.y, sheet.right - EDGE, height, fc=ground, ec=PALE)
        y = sheet.y + height / 2
        sheet.text(EDGE + 0.08, y, label, 3.25, most=4, middle=True)
        for left, people in zip(lefts, here, strict=True):
            sheet.text(left + width / 2, y, count(people), middle=True, ha="center")
        sheet.y += height
        for left, before, after in zip(lefts, here, following, strict=False):
            sheet.arrow((left + width / 2, sheet.y), (left + width / 2, sheet.y + 0.19))
            if before - after >= FEWEST_PUBLISHED and not is_few(after):
                lost = f"−{count(before - after)}"
                sheet.text(left + width / 2 + 0.06, sheet.y + 0.03, lost, color=GREY)
        sheet.y += 0.19
    last = cohort.flow[-1]
    return sheet.finish(
        "flow",
        "Samples left after each step. Numbers beside the arrows are the samples that the next "
        "step removed, where they were five or more.",
        f"Flow chart of {len(counts)} steps, ending with the {count(last.reference)} of "
        f"{cohort.reference} and {count(last.comparison)} of {cohort.comparison} analysed.",
    )


@styled()
def propensity(cohort: Cohort, palette: Palette) -> Plot | None:
    matching = cohort.matching
    if matching is None:
        return None
    sheet, both = Sheet(cohort), sides(cohort, palette)
    sheet.key([(side.label, side.stroke) for side in both])
    stages = [
        [Crowd.of(side.of(matching.propensity, people)) for side in both]
        for people in (cohort.eligible, cohort.analysed)
    ]
    x = scale_for([*stages[0], *stages[1]], "Propensity score", within=(0, 1))
    curves = [
        {side: crowd.density(x) for side, crowd in zip(both, stage, strict=True) if crowd.has_shape}
        for stage in stages
    ]
    peak = max((density.max() for stage in curves for _, density in stage.values()), default=1)
    y = Scale(0, Scale.around([0, peak]).high, "Density")
    lefts, width = sheet.columns(2)
    before, after = f"{matching.smd_before:.3f}", f"{matching.smd_after:.3f}"
    headings = [f"Before matching (SMD {before})", f"After matching (SMD {after})"]
    head(sheet, [left + 0.4 for left in lefts], width - 0.4, headings)
    for left, stage in zip(lefts, curves, strict=True):
        axes = sheet.panel(left, width, 1.5, x, y)
        for side, (grid, density) in stage.items():
            axes.fill(np.r_[grid, x.high, x.low], np.r_[density, 0, 0], fc=(side.colour, 0.18))
            axes.plot(grid, density, **side.stroke)
    if min(map(len, curves)) < 2:
        sheet.note("No curve is drawn for a group with fewer than 15 people, or with one score.")
    return sheet.finish(
        "propensity",
        "Smoothed distributions of the propensity score, the fitted chance of belonging to the "
        f"smaller group, before matching and in the {count(matching.pairs)} pairs. SMD is the "
        "score's standardised mean difference.",
        f"Density curves of the propensity score in {cohort.reference} and {cohort.comparison}. "
        f"Its standardised mean difference is {before} before matching and {after} after.",
    )


@styled()
def balance(cohort: Cohort) -> Plot | None:
    if not cohort.balance:
        return None
    matched = cohort.matching is not None
    shown = sorted(cohort.balance, key=lambda row: -abs(_final(row)))[:MOST_COVARIATES]
    shown.sort(key=lambda row: -abs(row.smd_before))
    stages = [("Before matching", HOLLOW, [row.smd_before for row in shown])] * matched
    stages.append(("After matching", FILLED, [_final(row) for row in shown]))
    sheet = Sheet(cohort)
    if matched:
        sheet.key([(label, style) for label, style, _ in stages])
    labels = [Label(r.covariate if r.level is None else f"{r.covariate}: {r.level}") for r in shown]
    (left,), width = sheet.columns(1, gutter(labels, 3))
    rows = label_rows(sheet, labels, left, least=0.17 if len(shown) > 8 else 0.26)
    scale = Scale.around(
        [-1.5 * BALANCED, 1.5 * BALANCED, *(smd for *_, smds in stages for smd in smds)],
        f"Standardised mean difference, {contrast(cohort)}",
    )
    axes = rows.panel(left, width, scale)
    for bound in (-BALANCED, BALANCED):
        axes.plot([bound, bound], [0, rows.height], color=GREY, lw=0.6, ls=(0, (4, 3)))
    for _, style, smds in stages:
        axes.plot(np.clip(smds, scale.low, scale.high), rows.centres, clip_on=False, **style)
    beyond = sum(abs(_final(row)) > BALANCED for row in cohort.balance)
    when = (
        "before and after matching" if matched else "in the analysed samples, which are unmatched"
    )
    some = f" The {len(shown)} least balanced of {len(cohort.balance)} are shown."
    return sheet.finish(
        "balance",
        f"Covariate balance {when}. Differences within the dashed lines, at ±{BALANCED}, are "
        f"usually taken as small.{some * (len(shown) < len(cohort.balance))}",
        f"Dot plot of standardised mean differences. {beyond} of {len(cohort.balance)} exceed "
        f"{BALANCED} in the analysed samples.",
    )


def _final(row: Balance) -> float:
    return row.smd_before if row.smd_after is None else row.smd_after


@styled()
def screening(cohort: Cohort) -> Plot | None:
    if not cohort.screening:
        return None
    shown = sorted(cohort.screening, key=lambda each: (each.p is None, each.p))[:MOST_COVARIATES]
    sheet = Sheet(cohort)
    sheet.key([("Kept", FILLED), ("Tested and left out", HOLLOW)])
    left = gutter(Label(each.covariate) for each in shown)
    if tested := {each: each.p for each in shown if each.p is not None}:
        _p_values(sheet, left, tested)
    if refused := [each for each in shown if each.p is None]:
        rows = label_rows(sheet, [Label(each.covariate) for each in refused], left)
        reasons = [f"Not tested: {each.reason}" for each in refused]
        rows.write(left, reasons, sheet.right - left - 0.05, color=GREY)
    total = len(cohort.screening)
    verdict = f"{sum(each.kept for each in cohort.screening)} of {total:,} candidates kept"
    return sheet.finish(
        "screening",
        f"Covariate screening, by regressing the outcome on each candidate alone: {verdict}. "
        f"Smaller p-values than {number(_LEAST_P)} are drawn at that value."
        + f" The first {len(shown)} are shown."
        * (len(shown) < total),
        f"Dot plot of the candidate covariates' p-values, with {verdict}.",
    )


def _p_values(sheet: Sheet, left: float, tested: dict[Screened, float]) -> None:
    rows = label_rows(sheet, [Label(each.covariate) for each in tested], left)
    logs = np.log10(np.maximum(list(tested.values()), _LEAST_P))
    scale = Scale(min(np.floor(logs.min()), -3) - 0.2, 0.2, "p-value (log scale)", log=True)
    axes = rows.panel(left, sheet.right - left - 1, scale, zero=False)
    kept = np.array([each.kept for each in tested])
    for chosen, style in ((kept, FILLED), (~kept, HOLLOW)):
        axes.plot(logs[chosen], np.array(rows.centres)[chosen], **style)
    rows.write(sheet.right - 0.85, map(p_value, tested.values()), 0.8)
    sheet.skip()
