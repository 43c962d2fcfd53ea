"""Tables of results, as values that any front end can show."""

from collections.abc import Sequence

from smhd_core.analysis import Analysis
from smhd_core.content.blocks import Cell, DataTable, Rows, folded_if_long, table
from smhd_core.content.cells import (
    error_cell,
    estimate_cell,
    label_cell,
    p_cell,
)
from smhd_core.content.wording import contrast, features, group_phrases, taxon_label, weakness
from smhd_core.mediation.result import Calibrated, TaxonPart

MEASURES = {
    "odm": "Overall gap (ODM)",
    "mdm": "Through the microbiome (MDM)",
    "rdm": "Remaining gap (RDM)",
}
CRUDE = "The crude gap comes before any matching or adjustment, and ODM after."


def measures_table(analysis: Analysis) -> DataTable:
    cohort, result = analysis.cohort, analysis.decomposition.calibrated
    outcome = analysis.cohort.outcome
    gaps = {"Crude gap": analysis.crude}
    if cohort.matching and cohort.adjusted_for:
        gaps["Gap after matching alone"] = result.crude
    gaps |= {name: getattr(result, key) for key, name in MEASURES.items()}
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
        f"ODM = MDM + RDM. {CRUDE}{on_share}",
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


def taxa_table(analysis: Analysis) -> DataTable:
    one, _ = features(analysis.cohort)
    parts = analysis.decomposition.calibrated.taxa
    return folded_if_long(_parts_table("taxa", f"Each {one}", parts, analysis))


def mediators_table(analysis: Analysis) -> DataTable | None:
    """The called rows of a table that is folded away."""
    called = [part for part in analysis.decomposition.calibrated.taxa if part.mediator]
    if not called or not taxa_table(analysis).is_folded:
        return None
    return _parts_table("mediators", "Each mediator", called, analysis)


def _parts_table(
    name: str, whose: str, parts: Sequence[TaxonPart], analysis: Analysis
) -> DataTable:
    cohort, outcome = analysis.cohort, analysis.cohort.outcome
    one, _ = features(cohort)
    reference, comparison = group_phrases(cohort)
    slopes, product = outcome.slope, outcome.product
    rows: Rows = [
        [
            label_cell(taxon_label(part.taxon, cohort), bold=part.mediator),
            estimate_cell(part.shift),
            estimate_cell(part.slope, slopes.factor),
            estimate_cell(part.mdm, outcome.factor),
            p_cell(part.q),
            "yes" if part.mediator else "not called",
        ]
        for part in sorted(parts, key=weakness)
    ]
    return table(
        name,
        f"{whose}'s part of MDM{f' ({outcome.unit})' * bool(outcome.unit)} and its two paths, with "
        "95% confidence intervals, strongest evidence first.",
        [one.capitalize(), "Shift", "Slope", "Part of MDM", "q", "Mediator"],
        rows,
        f"Shift: mean log share in {comparison} less that in {reference}. Slope: "
        f"change in {slopes.label} per unit of log share, in {comparison}. The part is "
        f"{product}. A call rests on q ≤ 0.05, which allows for the number of tests and draws "
        "on the reference group too. The intervals do neither, so the two can disagree.",
    )


def split_table(analysis: Analysis) -> DataTable | None:
    """The paper's estimates beside the calibrated ones; under `published`, each taxon's too."""
    both, outcome = analysis.decomposition, analysis.cohort.outcome
    if both.published is None:
        return None
    pairs = [
        (Cell(name), getattr(both.published, key), getattr(both.calibrated, key))
        for key, name in MEASURES.items()
    ]
    note = ""
    if both.inference == "published":
        for part in sorted(both.calibrated.taxa, key=weakness):
            label = label_cell(taxon_label(part.taxon, analysis.cohort))
            pairs.append((label, both.published.taxa[part.taxon], part.mdm))
        note = (
            f"The paper calls a {features(analysis.cohort)[0]} identified when its split-to-split "
            "range excludes zero. That happens to many that do not mediate, so it is no call."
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
