"""The tables of the checks."""

from collections.abc import Iterable

from smhd_core.analysis import Analysis
from smhd_core.content.blocks import Cell, DataTable, Paragraph, Rows, table
from smhd_core.content.cells import count_cell, estimate_cell, label_cell, number_cell
from smhd_core.content.numbers import percent
from smhd_core.content.wording import capitalised, column_label, group_phrases, taxon_label
from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.robustness.result import Batches, Confounding, Rate, Rerun, Robustness, SelfCheck
from smhd_core.sections.robustness.prose import CONCLUSION


def choices_table(analysis: Analysis, found: Robustness) -> DataTable | None:
    reruns = (*found.choices, found.other_direction)
    rows: Rows = [
        [each.choice, each.label, *_rerun_cells(analysis, each)] for each in reruns if each.mdm
    ]
    caption = f"MDM in {analysis.cohort.outcome.label} under other choices, with 95% intervals."
    columns = ["Choice", "Made otherwise", "Samples", "MDM", "Conclusion"]
    return table("choices", caption, columns, rows, CONCLUSION) if rows else None


def not_run(reruns: Iterable[Rerun]) -> Paragraph | None:
    """Each reason once."""
    names: dict[str, list[str]] = {}
    for each in reruns:
        if each.skipped:
            names.setdefault(each.skipped, []).append(f"{each.choice.lower()} {each.label}".strip())
    said = (f"{capitalised(', '.join(named))}: {why}" for why, named in names.items())
    return Paragraph(" ".join(said), lead="Not tried") if names else None


def _rerun_cells(analysis: Analysis, rerun: Rerun, with_samples: bool = True) -> list[Cell | str]:
    assert rerun.mdm is not None
    return [
        *([count_cell(rerun.samples or 0)] if with_samples else []),
        estimate_cell(rerun.mdm, analysis.cohort.outcome.factor),
        Cell("changes", bold=True) if rerun.changes_conclusion else "same",
    ]


def benchmark_table(analysis: Analysis, found: Confounding) -> DataTable | None:
    outcome = analysis.cohort.outcome
    rows: Rows = [
        [
            column_label(analysis.cohort, each.covariate),
            count_cell(each.times),
            *(
                Cell(percent(share), {"%": 100 * share})
                for share in (each.microbiome, each.outcome)
            ),
            estimate_cell(each.mdm, outcome.factor),
        ]
        for each in found.benchmarks
    ]
    columns = ["Covariate", "Times as strong", "Pattern explained", "Outcome explained", "MDM"]
    caption = f"MDM in {outcome.label}, corrected for confounders like the measured covariates."
    note = (
        "Each is taken to have pushed MDM as far from zero as it can. Widths are unchanged"
        f"{outcome.on_model_scale}."
    )
    return table("benchmarks", caption, columns, rows, note) if rows else None


def mediator_table(analysis: Analysis, found: Robustness) -> DataTable | None:
    rows: list[list[Cell | str]] = [
        [
            label_cell(taxon_label(each.taxon, analysis.cohort)),
            Cell(str(each.tested), {"": each.tested}),
            Cell(str(kept := each.tested - len(each.lost)), {"": kept}),
            "; ".join(each.lost) or "–",
        ]
        for each in found.mediators
    ]
    columns = ["Mediator", "Reruns that test it", "That still call it", "Lost under"]
    caption = "Each mediator under the other choices, and without the most influential people."
    note = "A rerun tests a mediator if it models it, and calls it at q ≤ 0.05."
    return table("mediators-retested", caption, columns, rows, note) if rows else None


def batch_table(analysis: Analysis, found: Batches) -> DataTable | None:
    cohort = analysis.cohort
    is_stricter = analysis.settings.table1.min_count > FEWEST_PUBLISHED
    has_counts = not is_stricter and all(each.reference is not None for each in found.left_out)
    rows: Rows = [
        [
            each.rerun.label,
            *(count_cell(n or 0) for n in (each.reference, each.comparison) if has_counts),
            *_rerun_cells(analysis, each.rerun, with_samples=has_counts),
            estimate_cell(each.odm, analysis.cohort.outcome.factor),
            " and ".join(each.stands_out).upper() or "no",
        ]
        for each in found.left_out
        if each.odm
    ]
    counts = [*(f"People in {group}" for group in group_phrases(cohort)), "Samples left"]
    columns = ["Batch", *(counts if has_counts else []), "MDM", "Conclusion", "ODM", "Stands out"]
    caption = f"Gaps in {analysis.cohort.outcome.label} without each batch, with 95% intervals."
    note = "People are not counted here, as that could give away a count that is withheld."
    return table("batches", caption, columns, rows, "" if has_counts else note) if rows else None


def trial_table(analysis: Analysis, check: SelfCheck) -> DataTable:
    outcome = analysis.cohort.outcome
    cases = {
        "Nothing acts on the outcome": check.no_effect,
        "Effects that cancel": check.cancelling,
        "An MDM is planted": check.planted,
    }
    rows: Rows = [
        [
            case,
            number_cell(outcome.factor * trial.mdm, 2),
            _rate_cell(trial.coverage),
            _rate_cell(trial.excludes_zero),
        ]
        for case, trial in cases.items()
        if trial
    ]
    return table(
        "self-check",
        f"Shares of {check.replicates:,} simulated studies, ± their Monte Carlo error.",
        ["Case", f"True MDM, {outcome.label}", "Interval holds it", "Excludes zero"],
        rows,
        "Excluding zero is a false alarm where the true MDM is zero, and power elsewhere. The "
        "simulated outcomes follow the model, so this cannot reveal confounding or a wrong model.",
    )


def _rate_cell(rate: Rate) -> Cell:
    return Cell(
        f"{rate.estimate:.1%} ± {100 * rate.se:.1f}",
        {"%": 100 * rate.estimate, "error, %": 100 * rate.se},
    )
