"""Tables of results, as values that any front end can show."""

from collections.abc import Sequence
from dataclasses import replace

from smhd_core.analysis import Analysis
from smhd_core.content.blocks import (
    MOST_UNFOLDED,
    Cell,
    DataTable,
    Rows,
    folded,
    folded_if_long,
    table,
)
from smhd_core.content.cells import (
    count_cell,
    error_cell,
    estimate_cell,
    fixed_cell,
    label_cell,
    p_cell,
)
from smhd_core.content.wording import (
    contrast,
    features,
    group_phrases,
    modelled,
    taxon_label,
    weakness,
)
from smhd_core.mediation.result import Calibrated, TaxonPart
from smhd_core.sections.decomposition.prose import through

MEASURES = {
    "odm": "Overall gap (ODM)",
    "mdm": "Through the microbiome (MDM)",
    "rdm": "Remaining gap (RDM)",
}
_BLOCKS = {
    "amount": "Amount (log share)",
    "presence": "Presence",
    "dominance": "Dominance (root of the share)",
}
CRUDE = "The crude gap comes before any matching or adjustment, and ODM after."


def measure_names(*analyses: Analysis) -> dict[str, str]:
    routes = set(map(through, analyses))
    route = routes.pop() if len(routes) == 1 else "what was modelled"
    return MEASURES | {"mdm": f"Through {route} (MDM)"}


def measures_table(analysis: Analysis) -> DataTable:
    cohort, result = analysis.cohort, analysis.decomposition.calibrated
    outcome = analysis.cohort.outcome
    gaps = {"Crude gap": analysis.crude}
    if cohort.matching and cohort.adjusted_for:
        gaps["Gap after matching alone"] = result.crude
    whose = ""
    if cohort.unselected is cohort.enrolment.surveyed:
        gaps["Crude gap among the analysed"] = result.crude
        whose = (
            f" The first crude gap needs no profile, so it is of all "
            f"{len(cohort.unselected.group):,} surveyed who meet the other requirements."
        )
    gaps |= {name: getattr(result, key) for key, name in measure_names(analysis).items()}
    rows: Rows = [
        [name, estimate_cell(gap, outcome.factor), error_cell(gap, outcome.factor)]
        for name, gap in gaps.items()
    ]
    on_share = ""
    if result.share is None:
        on_share = " No share is given of a gap that may be zero."
    elif not result.mdm.excludes_zero:
        on_share = " The interval of MDM includes zero: read the share's limits, not its estimate."
    rows.append(["Share of the gap (MDM / ODM), %", share_cell(result), ""])
    return table(
        "measures",
        f"{outcome.difference}, {contrast(cohort)}, and its parts.",
        ["Measure", "Estimate (95% CI)", "Standard error"],
        rows,
        f"ODM = MDM + RDM. {CRUDE}{whose}{on_share}",
    )


def tests_table(analysis: Analysis) -> DataTable:
    both, (one, _) = analysis.decomposition, features(analysis.cohort)
    calibrated = both.calibrated.tests
    rows: Rows = [
        ["Overall (OMD)", "MDM is zero", p_cell(calibrated.omd)],
        ["Component-wise (CMD)", f"No {one} mediates", p_cell(calibrated.cmd)],
    ]
    if both.published and both.published.tests:
        null = "The complete null: the groups share one microbiome, unrelated to the outcome"
        rows.append(["OMD, as published", null, p_cell(both.published.tests.omd)])
        rows.append(["CMD, as published", null, p_cell(both.published.tests.cmd)])
    return table("tests", "Tests of mediation.", ["Test", "Null hypothesis", "p"], rows)


def blocks_table(analysis: Analysis) -> DataTable | None:
    rows: Rows = [
        [
            _BLOCKS.get(each.name, each.name),
            count_cell(each.columns),
            fixed_cell(100 * each.variance, 1),
        ]
        for each in analysis.decomposition.calibrated.blocks
        if each.variance is not None
    ]
    whole = table(
        "features",
        "The kinds of feature in the outcome model, and how much the penalty lets each explain.",
        ["Kind", "Columns", "Variance allowed, %"],
        rows,
        "These are raised above their estimates, and have a floor. They set the penalty, and are "
        "no finding.",
    )
    return folded(whole) if rows else None


def taxa_table(analysis: Analysis) -> DataTable:
    one, _ = features(analysis.cohort)
    parts = analysis.decomposition.calibrated.taxa
    return folded_if_long(_parts_table("taxa", f"Each {one}", parts, analysis))


def mediators_table(analysis: Analysis) -> DataTable | None:
    """The called rows of a table that is folded away."""
    parts = analysis.decomposition.calibrated.taxa
    called = [part for part in parts if part.mediator]
    if not called or len(parts) <= MOST_UNFOLDED:
        return None
    return _parts_table("mediators", "Each mediator", called, analysis)


def named_parts_table(analysis: Analysis) -> DataTable | None:
    """The rows of that table that are no single taxon's."""
    parts = analysis.decomposition.calibrated.taxa
    named = [part for part in parts if part.kind != "taxon"]
    if not named or len(parts) <= MOST_UNFOLDED:
        return None
    whole = _parts_table("named-parts", "", named, analysis)
    caption = f"The parts of MDM that belong to no single {features(analysis.cohort).one}."
    return replace(whole, caption=caption, columns=("Part", *whole.columns[1:]))


def _parts_table(
    name: str, whose: str, parts: Sequence[TaxonPart], analysis: Analysis
) -> DataTable:
    cohort, outcome = analysis.cohort, analysis.cohort.outcome
    one, _ = features(cohort)
    reference, comparison = group_phrases(cohort)
    shift = contrast(cohort) if cohort.per else f"in {comparison} less that in {reference}"
    slopes, product = outcome.slope, outcome.product
    rows: Rows = [
        [
            label_cell(taxon_label(part.taxon, cohort), bold=part.mediator),
            estimate_cell(part.shift),
            estimate_cell(part.slope, slopes.factor),
            estimate_cell(part.mdm, outcome.factor),
            p_cell(None if part.kind == "other" else part.q),
            "yes" if part.mediator else ("not called" if part.kind != "other" else ""),
        ]
        for part in sorted(parts, key=weakness)
    ]
    beyond = (
        ", and holds what presence and dominance add" if analysis.decomposition.model.depth else ""
    )
    indices = (
        " For diversity and richness, shift and slope are in the Shannon index and in "
        "log(1 + richness)."
        if any(part.kind == "diversity" for part in parts)
        else ""
    )
    return table(
        name,
        f"{whose}'s part of MDM{f' ({outcome.unit})' if outcome.unit else ''} and its two paths, "
        "with 95% confidence intervals, strongest evidence first.",
        [one.capitalize(), "Shift", "Slope", "Part of MDM", "q", "Mediator"],
        rows,
        f"Shift: {'change in ' if cohort.per else ''}mean log share {shift}. Slope: "
        f"change in {slopes.label} per unit of log share, in {modelled(cohort)}. The part is "
        f"{'about ' if beyond else ''}{product}{beyond}.{indices} All parts together sum to MDM. A "
        "call rests on q ≤ 0.05, which allows for the number of tests and draws on the "
        f"{'shifts' if cohort.per else 'reference group'} too. The intervals do neither, so the "
        "two can disagree.",
    )


def split_table(analysis: Analysis) -> DataTable | None:
    """The paper's estimates beside the calibrated ones."""
    both, outcome = analysis.decomposition, analysis.cohort.outcome
    if both.published is None:
        return None
    pairs = [
        (Cell(name), getattr(both.published, key), getattr(both.calibrated, key))
        for key, name in measure_names(analysis).items()
    ]
    for part in sorted(both.calibrated.taxa, key=weakness):
        if part.taxon in both.published.taxa:
            label = label_cell(taxon_label(part.taxon, analysis.cohort))
            pairs.append((label, both.published.taxa[part.taxon], part.mdm))
    one, many = features(analysis.cohort)
    note = (
        f"The published procedure models {len(both.published.taxa):,} {many} and nothing else. The "
        f"paper calls a {one} identified when its split-to-split range excludes zero. That happens "
        "to many that do not mediate, so it is no call."
    )
    whole = table(
        "splits",
        f"The mean over {both.published.splits:,} half splits beside the calibrated estimate, as "
        f"differences in {outcome.label}.",
        ["Measure", "Published (split-to-split variation)", "Calibrated (95% CI)"],
        [[name, *(estimate_cell(x, outcome.factor) for x in pair)] for name, *pair in pairs],
        note,
    )
    return folded_if_long(whole)


def share_cell(result: Calibrated) -> Cell:
    return Cell("no clear gap") if result.share is None else estimate_cell(result.share, 100)
