"""Table 1: the people analysed, by group. It gives no small count, directly or by subtraction."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from smhd_core.analysis import Analysis
from smhd_core.cohort.balance import weighted_sd
from smhd_core.columns.reading import read_covariate
from smhd_core.content.blocks import Cell, DataTable, Rows, table
from smhd_core.content.cells import mean_cell, people_cell
from smhd_core.content.numbers import number
from smhd_core.content.wording import column_label, group_label
from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.mediation.outcomes import Outcome

WITHHELD = Cell("withheld")

_MOST_LEVELS = 12
_SKEWED = 1  # past this skewness, a median describes better than a mean
_QUARTILES = (0.5, 0.25, 0.75)
_MISSING = "not recorded"

Row = list[Cell | str]


class _Group(NamedTuple):
    dataset: str
    label: str
    subgroup: str | None


def characteristics_table(*analyses: Analysis, name: str = "characteristics") -> DataTable:
    """Of one comparison, or of all the groups of a family. Each person counts once in a column."""
    fewest = max(each.settings.table1.min_count for each in analyses)
    parts: dict[_Group, list[pd.DataFrame]] = {}
    for analysis in analyses:
        for group, people in _people(analysis):
            parts.setdefault(group, []).append(people)
    groups = [_united(frames, fewest) for frames in parts.values()]
    outcomes = {_title(each.cohort.outcome): each.cohort.outcome for each in analyses}
    rows: Rows = [["People", *(people_cell(len(people), fewest) for people in groups)]]
    for title in dict.fromkeys(title for people in groups for title in people):
        sides = [people.reindex(columns=[title])[title] for people in groups]
        describe = _BY_SUMMARY[outcomes[title].summary] if title in outcomes else _described
        rows.extend(describe(title, sides, fewest))

    caption = "Characteristics of the people analysed: mean (SD) or number (%), unless stated."
    if any(each.cohort.analysed.weight is not None for each in analyses):
        caption += " Numbers count people; all else uses the survey weights."
    if any(each.cohort.analysed.history is not None for each in analyses):
        caption += " Events are those that were seen, so censoring leaves them below the risk."
    if any(each.cohort.overlap for each in analyses):
        caption += " These come before the weighting to shared covariate values."
    if any(not each.cohort.analysed.subject.is_unique for each in analyses):
        caption += " A person with several samples is described by one of them."
    if any(len(frames) > 1 for frames in parts.values()):
        caption += " A group's column holds those who are in any of its comparisons."
    has_datasets = len({group.dataset for group in parts}) > 1
    columns = [
        ", ".join(filter(None, [*group[1:], group.dataset if has_datasets else ""]))
        for group in parts
    ]
    note = (
        "A cell is withheld where it, or its difference from others, would count 1 to "
        f"{fewest - 1} people."
    )
    withholds = any(WITHHELD in row for row in rows)
    return table(name, caption, ["Characteristic", *columns], rows, note if withholds else "")


def hidden(
    counts: Sequence[int], fewest: int = FEWEST_PUBLISHED, anyway: Iterable[int] = ()
) -> set[int]:
    """Which counts to withhold, of some whose total is shown."""
    chosen = {place for place, count in enumerate(counts) if 0 < count < fewest} | set(anyway)
    smallest_first = sorted(
        range(len(counts)), key=lambda place: (not counts[place], counts[place])
    )
    for place in smallest_first if chosen else ():
        if len(chosen) > 1 and sum(counts[each] for each in chosen) >= fewest:
            break
        chosen.add(place)
    return chosen


def _people(analysis: Analysis) -> Iterator[tuple[_Group, pd.DataFrame]]:
    """Each group's subjects, by ID and weight, with each characteristic under its title."""
    settings, cohort, people = analysis.settings, analysis.cohort, analysis.cohort.analysed
    samples = cohort.table.samples
    variables = {str(name): values for name, values in people.recorded.items()}
    if people.exposure is not None:
        variables = {settings.group: people.exposure * cohort.per, **variables}
    for block in people.blocks.values():
        variables |= {str(k): v for k, v in block.filter(settings.upstream_entries).items()}
    told = {name.casefold() for name in (*variables, settings.group)}
    for name in settings.table1.columns:
        if name.casefold() not in told:
            variables[name] = read_covariate(samples, name, people.group.index)
    if people.batch is not None:
        variables.setdefault(samples.batch or "Batch", people.batch.astype("category"))
    units = {name.casefold(): unit for name, unit in samples.units.items()}
    titled = {_title(cohort.outcome): people.outcome}
    for name, values in variables.items():
        label, unit = column_label(cohort, name), units.get(name.casefold())
        titled.setdefault(f"{label} ({unit})" if unit else label, values)
    everyone = pd.DataFrame(titled).loc[people.group.index]
    everyone = everyone.set_index([people.subject, people.weights])
    for level in cohort.levels:
        own = everyone[(people.group == level).to_numpy(bool)]
        subgroup = settings.family.subgroup if settings.family else None
        group = _Group(settings.dataset, group_label(cohort, level), subgroup)
        yield group, own[~own.index.get_level_values(0).duplicated()]


def _united(frames: list[pd.DataFrame], fewest: int) -> pd.DataFrame:
    """Those in any, unless the union less one comparison's own table would describe a few."""
    if len(frames) == 1:
        return frames[0]
    union = pd.concat(frames).groupby(level=[0, 1], sort=False).first()
    largest = max(frames, key=len)
    return union.loc[largest.index] if len(union) - len(largest) < fewest else union


def _title(outcome: Outcome) -> str:
    return outcome.label if outcome.summary == "mean" else outcome.name


def _described(title: str, sides: list[pd.Series], fewest: int) -> Iterator[Row]:
    values = pd.concat([side.dropna().astype(object) for side in sides]).infer_objects()
    is_measured = pd.api.types.is_numeric_dtype(values) and values.nunique() > 2
    return (_measured if is_measured else _counted)(title, sides, fewest)


def _events(title: str, sides: list[pd.Series], fewest: int) -> Iterator[Row]:
    def cell(has: pd.Series) -> Cell:
        return WITHHELD if hidden([has.sum(), (~has).sum()], fewest) else _portion(has)

    yield [title, *(cell(side.dropna() == 1) for side in sides)]


_BY_SUMMARY: dict[str, Callable[[str, list[pd.Series], int], Iterable[Row]]] = {
    "mean": _described,
    "proportion": _events,
}


def _measured(title: str, sides: list[pd.Series], fewest: int) -> Iterator[Row]:
    sides = [side.astype(float) for side in sides]
    is_skewed = abs(pd.concat([side - side.mean() for side in sides]).skew()) > _SKEWED

    def summary(values: pd.Series) -> Cell:
        if values.empty:
            return Cell("–")
        # Where all but a few people share one value, the mean gives away the others'.
        others = len(values) - values.value_counts().max()
        if len(values) < max(fewest, 2) or 0 < others < fewest:
            return WITHHELD
        weights = _weights(values)
        if not is_skewed:
            mean = float(np.average(values, weights=weights))
            return mean_cell(mean, weighted_sd(values.to_numpy(), weights))
        quartiles = np.quantile(values, _QUARTILES)
        if np.ptp(weights):
            quartiles = np.quantile(values, _QUARTILES, weights=weights, method="inverted_cdf")
        # Rounded in the file too, as a quantile is some person's value.
        median, low, high = (float(f"{x:.3g}") for x in quartiles)
        text = f"{number(median)} ({number(low)} to {number(high)})"
        return Cell(text, {"median": median, "Q1": low, "Q3": high})

    yield [
        f"{title}, median (quartiles)" if is_skewed else title,
        *(summary(s.dropna()) for s in sides),
    ]
    if any(side.hasnans for side in sides):
        missing = [side.isna().astype(float) for side in sides]
        ((name, *cells),) = _events(f"{title}: {_MISSING}", missing, fewest)
        already = (at for at, cell in enumerate(cells) if cell is WITHHELD)
        across = hidden([int(each.sum()) for each in missing], fewest, already)  # as in _counted
        yield [name, *(WITHHELD if at in across else cell for at, cell in enumerate(cells))]


def _counted(title: str, sides: list[pd.Series], fewest: int) -> Iterator[Row]:
    labels = [side.astype(object).map(_level) for side in sides]
    tallies = [side.value_counts() for side in labels]
    counts = pd.concat(tallies, axis=1).fillna(0).astype(int)
    counts = counts.loc[sorted(counts.index, key=lambda level: (level == _MISSING, level))]
    totals = counts.sum(axis=1)
    # A rare level's very name can point to a person.
    common = totals[totals >= fewest].nlargest(_MOST_LEVELS).index
    named = totals.index.isin([*common, _MISSING])
    levels = [(level, row.tolist()) for level, row in counts[named].iterrows()]
    if totals[~named].any():
        levels.append(("other levels", counts[~named].sum().tolist()))
    by_side = list(zip(*(row for _, row in levels), strict=True))
    withheld = [hidden(side, fewest) for side in by_side]
    if _MISSING in counts.index:
        row = int(named.sum()) - 1
        # Other tables give the number of missing values in all groups together.
        already = (at for at, own in enumerate(withheld) if row in own)
        for at in hidden(levels[row][1], fewest, already):
            withheld[at] = hidden(by_side[at], fewest, {row, *withheld[at]})
    for place, (level, _) in enumerate(levels):
        meant = [level] if place < named.sum() else counts.index[~named]
        cells = [
            WITHHELD if place in places else _portion(own.isin(meant))
            for places, own in zip(withheld, labels, strict=True)
        ]
        yield [f"{title}: {level}", *cells]


def _level(value: object) -> str:
    if pd.isna(value):
        return _MISSING
    return f"{value:g}" if isinstance(value, float) else str(value)


def _weights(values: pd.Series) -> np.ndarray:
    return values.index.get_level_values(1).to_numpy(float)


def _portion(has: pd.Series) -> Cell:
    if has.empty:
        return Cell("–")
    count, share = int(has.sum()), float(np.average(has, weights=_weights(has)))
    return Cell(f"{count:,} ({share:.0%})", {"n": count, "%": 100 * share})
