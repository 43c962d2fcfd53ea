"""Sample sheets, and their join to the samples of an abundance table."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from smhd_adapters.reading import limits
from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.numbers import OTHER, Notation, votes
from smhd_adapters.reading.settings import Mark
from smhd_core.errors import InputError, Mend, concerning, listing, unknown
from smhd_core.table import Loss, refuse_repeats

SAMPLE_ID = re.compile(r"[#X]?[ .]?(samples?[ ._-]?(id|name)?|id)", re.IGNORECASE)


def read_sheet(
    cells: TextTable, decimal: Mark | None = None, columns: Sequence[int] | None = None
) -> pd.DataFrame:
    """The cells as text, NaN where empty. The column of IDs is not yet known."""
    columns = range(len(cells.header)) if columns is None else columns
    rows = []
    for row in cells.rows():
        rows.append([row[column].strip() or np.nan for column in columns])
        limits.refuse_above(limits.MOST_SAMPLES, len(rows), "samples", cells.name)
        limits.refuse_above(limits.MOST_SHEET_CELLS, len(rows) * len(columns), "cells", cells.name)
    if not rows:
        raise InputError(f"{cells.name} has a header but no rows below it.")
    uses = Counter(cells.header)  # namesakes are told apart, so neither is taken for the other
    names = [
        name
        if (name := cells.header[at]) and uses[name] == 1
        else f"{name} column {at + 1}".strip()
        for at in columns
    ]
    sheet = pd.DataFrame(rows, columns=names, dtype=object)
    named = np.array([bool(cells.header[column]) for column in columns], dtype=bool)
    sheet = sheet.loc[:, named | sheet.notna().any().to_numpy()]
    refuse_repeats(sheet.columns, "column", cells.name)
    return _with_decimal_points(sheet, decimal)


def join(
    sheet: pd.DataFrame, ids: pd.Index, id_column: str | None = None
) -> tuple[pd.DataFrame, tuple[Loss, ...]]:
    """The rows of the samples among `ids`, indexed by ID, and what either side loses."""
    column = sheet[find_id_column(sheet, ids, id_column)]
    if id_column is None:
        _refuse_rival_ids(sheet, column, ids)
    listed = pd.Index(column.dropna(), dtype=object).rename(None)
    unprofiled, unlisted = listed.difference(ids), ids.difference(listed)
    if error := _respelt(unprofiled, unlisted):
        raise error
    if len(unlisted) == len(ids):
        raise _no_overlap(sheet, listed, ids)
    refuse_repeats(listed, "sample ID", "the sample sheet")
    losses = (
        Loss("in the sample sheet without an ID", int(column.isna().sum())),
        Loss("in the sample sheet only", len(unprofiled), tuple(unprofiled[:5])),
        Loss("in the abundance table only", len(unlisted), tuple(unlisted[:5])),
    )
    joined = sheet[column.notna()].set_axis(listed)[listed.isin(ids)]
    return joined, tuple(loss for loss in losses if loss.count)


def side_by_side(
    sheets: Mapping[Path, pd.DataFrame], ids: pd.Index, id_column: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Several sheets as one, indexed by ID, with everyone whom any of them lists.

    A column that several have is one column, unless they disagree about someone.
    """
    whole, notes = pd.DataFrame(), []
    for path, sheet in sheets.items():
        named = id_column if id_column in sheet or whole.empty else None
        with concerning(path.name):
            notes.append(f"{path.name} lists {len(join(sheet, ids, named)[0]):,} of the samples.")
        key = find_id_column(sheet, ids, named)
        sheet = sheet.dropna(subset=key).set_index(key).rename_axis(whole.index.name or key)
        for name in sheet.columns.intersection([*whole.columns, sheet.index.name]):
            if name not in whole or _disagree(whole[name], sheet[name]):
                sheet = sheet.rename(columns={name: f"{name} ({path.name})"})
                notes.append(f"The sheets differ in {name!r}: see also '{name} ({path.name})'.")
        everyone = whole.index.union(sheet.index, sort=False).rename(sheet.index.name)
        whole = whole.combine_first(sheet).reindex(everyone)
    return whole, notes


def _disagree(one: pd.Series, other: pd.Series) -> bool:
    both = pd.concat([one, other], axis="columns", keys=[0, 1]).dropna()
    numbers = both.apply(pd.to_numeric, errors="coerce")
    return not both.empty and not ((both[0] == both[1]) | (numbers[0] == numbers[1])).all()


def find_id_column(sheet: pd.DataFrame, ids: pd.Index, named: str | None = None) -> str:
    """The column that holds the most of `ids`. One that is called an ID goes first."""
    if named is not None:
        if named not in sheet.columns:
            raise unknown("column in the sample sheet named", named, sheet.columns)
        return named
    wanted = set(ids)
    overlap = {name: len(wanted.intersection(sheet[name].tolist())) for name in sheet.columns}
    called = [name for name in sheet.columns if SAMPLE_ID.fullmatch(name)]
    enough = min(len(ids), len(sheet)) / 2
    if matching := [name for name in called if overlap[name] >= enough]:
        return max(matching, key=overlap.__getitem__)
    # Ages or row numbers can equal IDs by chance, so another column must agree on most.
    unique = [n for n in sheet.columns if overlap[n] >= enough and sheet[n].dropna().is_unique]
    return max([*called, sheet.columns[0], *unique], key=overlap.__getitem__)


def _refuse_rival_ids(sheet: pd.DataFrame, chosen: pd.Series, ids: pd.Index) -> None:
    """Where samples are numbered, row numbers fit as well as the IDs do, and would shuffle them."""
    joins, wanted = chosen.isin(ids), set(ids)
    for name, other in sheet.items():
        is_rival = SAMPLE_ID.fullmatch(str(name)) or not SAMPLE_ID.fullmatch(str(chosen.name))
        fits = is_rival and len(wanted.intersection(other.tolist())) > 0.9 * joins.sum()
        if fits and other.dropna().is_unique and (other != chosen)[joins & other.isin(ids)].any():
            raise InputError(
                f"The sample sheet's columns {chosen.name!r} and {name!r} both fit the table's "
                "sample IDs, but disagree."
            ).mendable(
                "Name the one that holds the IDs with `id_column`.",
                *(Mend(f"The IDs are in {x!r}", "id_column", x) for x in (chosen.name, name)),
            )


def _no_overlap(sheet: pd.DataFrame, listed: pd.Index, ids: pd.Index) -> InputError:
    if sheet.columns.isin(ids).mean() > 0.5:
        return InputError(
            "The sample sheet has a column for each sample. Transpose it, so that each has a row."
        )
    endings = (ids[0][start:] for start in range(1, min(len(ids[0]), 200)))
    shared = (end for end in endings if ids.str.endswith(end).all())
    ending = next((end for end in shared if ids.str.removesuffix(end).isin(listed).any()), None)
    error = InputError(
        f"No sample ID is in both files. The sample sheet has {listing(listed, most=3)}; "
        f"the abundance table has {listing(ids, most=3)}."
    )
    if ending:
        return error.mendable(
            f"Those of the table end in {ending!r}: set `id_suffix: {ending}` to drop that.",
            Mend(f"Drop {ending!r} from the table's IDs", "id_suffix", ending),
        )
    return error.mendable(
        "Spell them alike, or name another column of the sheet with `id_column`.",
        Mend("Name another column of IDs", "id_column"),
    )


def _r_name(name: str) -> str:
    """R's make.names, which read.table applies to a header."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def _with_dots(name: str) -> str:
    return re.sub(r"[\W_]", ".", name.casefold()).strip(".")


def _as_number(name: str) -> object:
    return float(name) if re.fullmatch(r"\d+(\.\d*)?([eE][-+]?\d+)?", name) else name


_RESPELLINGS: dict[str, Callable[[str], object]] = {
    "R has rewritten the IDs of one file, as read.table does without check.names = FALSE": _r_name,
    "A spreadsheet has read the IDs of one file as numbers and changed them": _as_number,
    "The IDs of the two files differ in letter case": str.casefold,
    "The IDs of the two files differ in punctuation": _with_dots,
}


def _respelt(listed: pd.Index, ids: pd.Index) -> InputError | None:
    """The error for IDs that would join but for a known rewriting. None is ever guessed at."""
    for cause, respell in _RESPELLINGS.items():
        spellings = {respell(name): name for name in listed}
        for name in ids:
            if (twin := spellings.get(respell(name))) not in (None, name):
                return InputError(
                    f"The sample sheet has the ID {twin!r} where the abundance table has {name!r}. "
                    f"{cause}. Spell them alike in both files."
                )
    return None


def _with_decimal_points(sheet: pd.DataFrame, decimal: Mark | None) -> pd.DataFrame:
    """Respell the numbers of a file that evidently has decimal commas. A lone 25,3 stays."""
    measured = [name for name in sheet.columns if not SAMPLE_ID.fullmatch(name)]
    cells = {name: sheet[name].dropna().unique().tolist() for name in measured}
    if decimal is None:
        commas = sum(votes(column, ",") for column in cells.values())
        if commas < 2 or commas <= sum(votes(column, ".") for column in cells.values()):
            return sheet
    mark: Mark = decimal or ","
    for name, column in cells.items():
        # A column that proves the other mark, such as IDs like 10317.000002500, is left alone.
        if not votes(column, OTHER[mark]):
            notation = Notation(mark, groups=bool(decimal) or not votes(column, mark))
            sheet[name] = sheet[name].map({cell: notation.plain(cell) for cell in column})
    return sheet.astype(object)
