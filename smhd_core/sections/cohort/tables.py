"""Tables of how the cohort was chosen."""

from smhd_core.cohort.result import Cohort
from smhd_core.content.blocks import DataTable, Rows, table
from smhd_core.content.cells import fixed_cell, p_cell, people_cell
from smhd_core.content.wording import column_label, contrast, group_labels


def flow_table(cohort: Cohort) -> DataTable:
    """These counts are exact, as in the results: those who leave are not among the analysed."""
    rows: Rows = [
        [step.label, *("" if n is None else people_cell(n) for n in step.counts)]
        for step in cohort.flow
    ]
    columns = ["Step", "Total", *group_labels(cohort)]
    return table("flow", "Samples left after each step.", columns, rows)


def columns_table(cohort: Cohort) -> DataTable:
    rows: Rows = [
        [
            each.name if each.label == each.name else f"{each.label} ({each.name})",
            each.type,
            each.holds,
            people_cell(each.missing),
        ]
        for each in cohort.columns
    ]
    caption = "How each column was read, among the samples that passed the rules."
    return table("columns", caption, ["Column", "Read as", "Levels or spread", "Missing"], rows)


def balance_table(cohort: Cohort) -> DataTable | None:
    if not cohort.balance:
        return None
    rows: Rows = [
        [
            ": ".join(filter(None, [column_label(cohort, each.covariate), each.level])),
            *(fixed_cell(smd, 3) for smd in (each.smd_before, each.smd_after) if smd is not None),
        ]
        for each in cohort.balance
    ]
    caption = (
        f"Standardised mean differences (SMD), {contrast(cohort)}. Within ±0.1 counts as balanced."
    )
    step = "matching" if cohort.matching else "weighting"
    has_after = any(each.smd_after is not None for each in cohort.balance)
    columns = [f"SMD before {step}", "SMD after"] if has_after else ["SMD"]
    return table("balance", caption, ["Covariate", *columns], rows)


def screening_table(cohort: Cohort) -> DataTable | None:
    rows: Rows = [
        [
            column_label(cohort, each.covariate),
            p_cell(each.p),
            "yes" if each.kept else "no",
            each.reason,
        ]
        for each in cohort.screening
    ]
    caption = "Candidate covariates, and the p-value of each alone against the outcome."
    return table("screening", caption, ["Candidate", "p", "Kept", "Why"], rows) if rows else None
