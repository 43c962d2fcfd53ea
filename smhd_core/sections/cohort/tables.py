"""Tables of people. None shows a count of 1 to 4."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import pandas as pd

from smhd_core.analysis import Analysis
from smhd_core.cohort.result import FEWEST_PUBLISHED, Cohort
from smhd_core.content.blocks import Cell, DataTable, Rows, table
from smhd_core.content.cells import count_cell, fixed_cell, mean_cell, p_cell, people_cell
from smhd_core.content.wording import column_label, contrast, group_labels, is_few
from smhd_core.mediation.outcomes import Outcome

WITHHELD = Cell("withheld")

_MOST_LEVELS = 12
_WHY_WITHHELD = (
    "A cell is withheld where it, or its difference from others, would count 1 to "
    f"{FEWEST_PUBLISHED - 1} "
    "people."
)


def hidden(counts: Sequence[int]) -> set[int]:
    """Which counts to withhold, of some whose total is shown."""
    chosen = {place for place, count in enumerate(counts) if is_few(count)}
    smallest_first = sorted(
        range(len(counts)), key=lambda place: (not counts[place], counts[place])
    )
    for place in smallest_first if chosen else ():
        if len(chosen) > 1 and not is_few(sum(counts[each] for each in chosen)):
            break
        chosen.add(place)
    return chosen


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


def characteristics_table(analysis: Analysis) -> DataTable:
    cohort, outcome = analysis.cohort, analysis.cohort.outcome
    people = cohort.analysed
    once = ~pd.concat([people.subject, people.group], axis=1).duplicated()
    sides = [once & (people.group == group) for group in (cohort.reference, cohort.comparison)]
    units = {name.casefold(): unit for name, unit in cohort.table.samples.units.items()}
    variables = []
    for name, values in people.covariates.items():
        label, unit = column_label(cohort, str(name)), units.get(str(name).casefold())
        variables.append((f"{label} ({unit})" if unit else label, values))
    if people.batch is not None and cohort.table.samples.batch not in people.covariates:
        variables.append((cohort.table.samples.batch or "Batch", people.batch.astype("category")))
    rows: Rows = [["People", *(count_cell(int(side.sum())) for side in sides)]]
    rows.extend(_OUTCOME_ROWS[outcome.summary](outcome, [people.outcome[side] for side in sides]))
    for name, values in variables:
        rows.extend(_described(name, [values[side] for side in sides]))
    caption = "Characteristics of the people analysed: mean (SD), or number (%)."
    if not once.all():
        caption += " A person with several samples is described by one of them."
    columns = ["Characteristic", *group_labels(cohort)]
    note = _WHY_WITHHELD if any(WITHHELD in row for row in rows) else ""
    return table("characteristics", caption, columns, rows, note)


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


def _described(name: str, sides: list[pd.Series]) -> Iterator[list[Cell | str]]:
    values = pd.concat(sides)
    is_measured = pd.api.types.is_numeric_dtype(values) and values.nunique() > 2
    return (_measured if is_measured else _counted)(name, sides)


_OUTCOME_ROWS: dict[str, Callable[[Outcome, list[pd.Series]], Iterable[list[Cell | str]]]] = {
    "mean": lambda outcome, sides: _described(outcome.label, sides),
    "proportion": lambda outcome, sides: [[outcome.name, *map(_events, sides)]],
}


def _measured(name: str, sides: list[pd.Series]) -> Iterator[list[Cell | str]]:
    def summary(values: pd.Series) -> Cell:
        # Where all but a few people share one value, the mean gives away the others'.
        if values.count() < FEWEST_PUBLISHED or is_few(
            values.count() - values.value_counts().max()
        ):
            return WITHHELD
        return mean_cell(float(values.mean()), float(values.std()))

    yield [name, *map(summary, sides)]


def _events(outcome: pd.Series) -> Cell:
    events, people = int(outcome.sum()), len(outcome)
    return WITHHELD if hidden([events, people - events]) else _portion(events, people)


def _counted(name: str, sides: list[pd.Series]) -> Iterator[list[Cell | str]]:
    counts = pd.concat([side.map(_level).astype(str).value_counts() for side in sides], axis=1)
    counts = counts.fillna(0).astype(int).sort_index()
    totals = counts.sum(axis=1)
    # A rare level's very name can point to a person.
    named = totals.index.isin(totals[totals >= FEWEST_PUBLISHED].nlargest(_MOST_LEVELS).index)
    levels = [(level, row.tolist()) for level, row in counts[named].iterrows()]
    if totals[~named].any():
        levels.append(("other levels", counts[~named].sum().tolist()))
    by_side = list(zip(*(row for _, row in levels), strict=True))
    for place, (level, _) in enumerate(levels):
        cells = [
            WITHHELD if place in hidden(side) else _portion(side[place], sum(side))
            for side in by_side
        ]
        yield [f"{name}: {level}", *cells]


def _level(value: object) -> str:
    if pd.isna(value):
        return "not recorded"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _portion(count: int, total: int) -> Cell:
    return Cell(f"{count:,} ({count / total:.0%})", {"n": count, "%": 100 * count / total})
