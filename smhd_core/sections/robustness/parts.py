"""The robustness section of a comparison's page."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from smhd_core.analysis import Analysis
from smhd_core.cohort.result import FEWEST_PUBLISHED
from smhd_core.content.blocks import Block, Bullets, Cell, DataTable, Paragraph, folded, table
from smhd_core.content.cells import count_cell, estimate_cell, number_cell
from smhd_core.content.wording import percent
from smhd_core.robustness.result import (
    Batches,
    Confounding,
    Rate,
    Rerun,
    Robustness,
    SelfCheck,
    Skipped,
)
from smhd_core.sections.decomposition.prose import outcome_of
from smhd_core.sections.robustness import prose as words
from smhd_core.sections.robustness.power_prose import on_self_check

if TYPE_CHECKING:
    from smhd_core.figures.plot import Plot

Blocks = list["Block | Plot | None"]
Figures = Callable[..., list["Plot"]]  # those that apply, by name
Part = Callable[[Analysis, Robustness, Figures], Blocks]


def blocks(part: Part, analysis: Analysis, figures: Figures) -> Blocks:
    if analysis.robustness is None:
        return [Paragraph("Not checked: the setting “robustness” is turned off.")]
    return part(analysis, analysis.robustness, figures)


def summary(analysis: Analysis, found: Robustness, figures: Figures) -> Blocks:
    line = words.verdict(analysis).partition(": ")[2]
    return [Paragraph(line[:1].upper() + line[1:], is_finding=True) if line else None]


def confounding(analysis: Analysis, found: Robustness, figures: Figures) -> Blocks:
    return [
        *map(Paragraph, words.on_confounding(analysis, found.confounding)),
        *figures("confounding"),
        folded(_benchmark_table(analysis, found.confounding)),
    ]


def choices(analysis: Analysis, found: Robustness, figures: Figures) -> Blocks:
    reruns = (*found.choices, found.other_direction)
    rows: list[list[Cell | str]] = [
        [each.choice, each.label, *_rerun_cells(analysis, each)] for each in reruns if each.mdm
    ]
    caption = f"MDM in {outcome_of(analysis).label} under other choices, with 95% intervals."
    columns = ["Choice", "Made otherwise", "Samples", "MDM", "Conclusion"]
    return [
        *map(Paragraph, words.on_choices(analysis, found)),
        *figures("choices"),
        _not_run(found.choices),
        folded(table("choices", caption, columns, rows, words.CONCLUSION)) if rows else None,
    ]


def batches(analysis: Analysis, found: Robustness, figures: Figures) -> Blocks:
    if isinstance(found.batches, Skipped):
        return [Paragraph(f"Not checked. {found.batches.skipped}")]
    reruns = [each.rerun for each in found.batches.left_out]
    return [
        *map(Paragraph, words.on_batches(analysis, found.batches)),
        *figures("batches"),
        _not_run([*reruns, *[found.batches.adjusted] * bool(found.batches.shared)]),
        folded(_batch_table(analysis, found.batches)),
    ]


def models(analysis: Analysis, found: Robustness, figures: Figures) -> Blocks:
    return [*map(Paragraph, words.on_models(analysis, found)), *figures("fit")]


def self_check(analysis: Analysis, found: Robustness, figures: Figures) -> Blocks:
    check = found.self_check
    return [
        *map(Paragraph, on_self_check(analysis, found)),
        _trial_table(analysis, check) if isinstance(check, SelfCheck) else None,
    ]


def _not_run(reruns: Iterable[Rerun]) -> Bullets | None:
    """One line for each reason."""
    names: dict[str, list[str]] = {}
    for each in reruns:
        if each.skipped:
            names.setdefault(each.skipped, []).append(f"{each.choice.lower()} {each.label}".strip())
    lines = tuple(f"Not tried: {'; '.join(named)}. {why}" for why, named in names.items())
    return Bullets(lines) if lines else None


def _rerun_cells(analysis: Analysis, rerun: Rerun) -> list[Cell | str]:
    assert rerun.mdm is not None
    return [
        count_cell(rerun.samples or 0),
        estimate_cell(rerun.mdm, outcome_of(analysis).factor),
        Cell("changes", bold=True) if rerun.changes_conclusion else "same",
    ]


def _benchmark_table(analysis: Analysis, found: Confounding) -> DataTable | None:
    outcome = outcome_of(analysis)
    rows: list[list[Cell | str]] = [
        [
            each.covariate,
            count_cell(each.times),
            *(Cell(percent(share), {"": share}) for share in (each.microbiome, each.outcome)),
            estimate_cell(each.mdm, outcome.factor),
        ]
        for each in found.benchmarks
    ]
    columns = ["Covariate", "Times as strong", "Pattern explained", "Outcome explained", "MDM"]
    caption = f"MDM in {outcome.label}, corrected for confounders like the measured covariates."
    note = (
        "Each is taken to have pushed MDM as far from zero as it can. Widths are unchanged"
        f"{' in log odds' * outcome.binary}."
    )
    return table("benchmarks", caption, columns, rows, note) if rows else None


def _batch_table(analysis: Analysis, found: Batches) -> DataTable | None:
    cohort = analysis.cohort
    rows: list[list[Cell | str]] = [
        [
            each.rerun.label,
            *(
                "withheld" if n is None else count_cell(n)
                for n in (each.reference, each.comparison)
            ),
            *_rerun_cells(analysis, each.rerun),
            estimate_cell(each.odm, outcome_of(analysis).factor),
            " and ".join(each.stands_out).upper() or "no",
        ]
        for each in found.left_out
        if each.odm
    ]
    groups = [f"People in {group}" for group in (cohort.reference, cohort.comparison)]
    columns = ["Batch", *groups, "Samples left", "MDM", "Conclusion", "ODM", "Stands out"]
    caption = f"Gaps in {outcome_of(analysis).label} without each batch, with 95% intervals."
    note = f"A batch's counts are withheld where either is under {FEWEST_PUBLISHED} people."
    return table("batches", caption, columns, rows, note) if rows else None


def _trial_table(analysis: Analysis, check: SelfCheck) -> DataTable:
    outcome = outcome_of(analysis)
    cases = {
        "Nothing acts on the outcome": check.no_effect,
        "Effects that cancel": check.cancelling,
        "An MDM is planted": check.planted,
    }
    rows: list[list[Cell | str]] = [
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
    return Cell(f"{rate.estimate:.1%} ± {100 * rate.se:.1f}", {"": rate.estimate, "error": rate.se})
