"""The borrowed result, its lenders and its taxa."""

from smhd_core.analysis import Analysis
from smhd_core.content.blocks import DataTable, Rows, folded, table
from smhd_core.content.cells import count_cell, estimate_cell, label_cell, p_cell
from smhd_core.content.wording import capitalised, contrast, features, taxon_label, weakness
from smhd_core.mediation.borrowing.result import Borrowed
from smhd_core.sections.borrowed.prose import lender_label


def measures(analysis: Analysis, result: Borrowed) -> DataTable:
    outcome, both = analysis.cohort.outcome, (analysis.decomposition.calibrated, result)
    rows: Rows = [
        [name.upper(), *(estimate_cell(getattr(each, name), outcome.factor) for each in both)]
        for name in ("mdm", "rdm")
    ]
    if result.share:
        shares = (estimate_cell(each.share, 100) if each.share else "" for each in both)
        rows.append(["MDM as % of ODM", *shares])
    caption = (
        f"{outcome.difference}, {contrast(analysis.cohort)}, from the comparison's own data and "
        "with borrowed slopes, with 95% intervals."
    )
    return table("borrowed", caption, ["Measure", "Own data", "Borrowed"], rows)


def lenders(analysis: Analysis, result: Borrowed) -> DataTable | None:
    factor = analysis.cohort.outcome.factor
    rows: Rows = [
        [
            lender_label(analysis, each.name),
            count_cell(each.people),
            count_cell(each.batches),
            estimate_cell(each.mdm, factor),
            estimate_cell(each.without, factor),
        ]
        for each in result.lenders
    ]
    columns = ["Lender", "People", "Batches", "MDM by its slopes alone", "Borrowed MDM without it"]
    return folded(table("lenders", "Each lender, with 95% intervals.", columns, rows))


def taxa(analysis: Analysis, result: Borrowed) -> DataTable | None:
    cohort, outcome = analysis.cohort, analysis.cohort.outcome
    own = {part.taxon: part.q for part in analysis.decomposition.calibrated.taxa}
    rows: Rows = [
        [
            label_cell(taxon_label(part.taxon, cohort), bold=part.mediator),
            estimate_cell(part.shift),
            estimate_cell(part.slope),
            estimate_cell(part.mdm, outcome.factor),
            p_cell(part.q),
            p_cell(own.get(part.taxon)),
        ]
        for part in sorted(result.taxa, key=weakness)
    ]
    caption = (
        f"Each {features(cohort).one}'s shift in log share, and its borrowed slope in "
        f"{outcome.slope_unit} per unit of that, with 95% intervals. Mediators are in bold."
    )
    columns = [capitalised(features(cohort).one), "Shift", "Slope", "Product", "q", "q, own data"]
    note = "Each slope is estimated by itself, so the products need not sum to MDM."
    return folded(table("borrowed-taxa", caption, columns, rows, note))
