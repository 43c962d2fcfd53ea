"""The columns of upstream blocks, read from the sample sheet."""

from collections.abc import Iterator
from pathlib import PureWindowsPath

import pandas as pd

from smhd_core.cohort.remarks import Remarks
from smhd_core.columns.cells import fold, is_categorical
from smhd_core.columns.dates import holds_dates
from smhd_core.columns.extremes import far_values
from smhd_core.columns.reading import read_covariate
from smhd_core.errors import InputError, concerning, listing
from smhd_core.study.cohort import CohortSettings
from smhd_core.table import ROLES, Samples

_SAMPLES_PER_LEVEL = 5


def read_blocks(
    samples: Samples, settings: CohortSettings, ids: pd.Index
) -> tuple[dict[str, pd.DataFrame], Remarks]:
    """A block's entry is a column, or one of several sheets, which stands for its own columns."""
    roles = (getattr(samples, role) for role in ROLES)
    named = (settings.group, settings.outcome, *settings.covariates, *settings.upstream_entries)
    taken, blocks, remarks = set(map(fold, (*named, *roles))), {}, Remarks()
    for block, entries in settings.upstream.items():
        columns: dict[str, pd.Series] = {}
        for entry in entries:
            sheet = PureWindowsPath(entry).name
            with concerning(f"upstream > {block}"):
                if entry in samples.sheet or sheet not in samples.sheets:
                    columns[entry] = read_covariate(samples, _column(entry, samples), ids)
                    continue
                free = [name for name in samples.sheets[sheet] if fold(name) not in taken]
                found = dict(_usable(samples, free, ids))
                if not found:
                    raise InputError(f"{sheet} has no measurement or category of its own.")
            capped = {name: _capped(samples, each) for name, each in found.items()}
            columns |= capped
            remarks += Remarks.note(
                f"The block {block!r} takes {len(found):,} columns from {sheet}: the measurements "
                "and categories that no other sheet holds, and that most of its samples have."
            )
            if far := [name for name in found if not capped[name].equals(found[name])]:
                remarks += Remarks.note(
                    f"In {listing(far)}, values far from the rest were moved to the nearest of the "
                    "others. To keep them, declare `extremes: real` under `columns`."
                )
        blocks[block] = pd.DataFrame(columns, ids)
    return blocks, remarks


def _column(entry: str, samples: Samples) -> str:
    is_a_file = PureWindowsPath(entry).suffix.casefold() in (".csv", ".tsv", ".txt", ".xlsx")
    if is_a_file and entry not in samples.sheet:
        raise InputError(
            f"{entry!r} is no column, and none of the dataset's several sheets.",
            "List it under `metadata`, after the sample sheet.",
        )
    return entry


def _usable(samples: Samples, names: list[str], ids: pd.Index) -> Iterator[tuple[str, pd.Series]]:
    """Not the IDs, dates and notes that a table of foods also holds."""
    listed = samples.sheet.loc[ids, names].notna().any(axis="columns").sum()
    for name in names:
        values = read_covariate(samples, name, ids, is_checked=False)
        is_text = is_categorical(values) and values.nunique() > values.count() / _SAMPLES_PER_LEVEL
        is_sparse = 2 * values.count() <= listed
        if not (is_text or is_sparse or holds_dates(samples.column(name)[ids])):
            yield name, values


def _capped(samples: Samples, values: pd.Series) -> pd.Series:
    """Among hundreds of foods some always have far values, whether feasts or codes."""
    if is_categorical(values) or samples.declared(str(values.name)).extremes:
        return values
    rest = values[~values.isin(far_values(values))]
    return values.clip(rest.min(), rest.max())
