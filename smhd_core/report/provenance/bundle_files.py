"""One comparison's data as a report carries it: two plain files, which hold no code."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse

from smhd_core.report.provenance.files import damaged, own_file, read_json, write_text
from smhd_core.report.provenance.manifest import Record, as_record
from smhd_core.study.columns import Column
from smhd_core.study.rules import Rule
from smhd_core.table import ROLES, Loss, Omission, Samples, Source, Table

SHEETS, ABUNDANCE = "table.json", "abundance.mtx"
MOST_SHEET_BYTES = 2 * 2**30
_SHORTEST_ENTRY = len("1 1 1\n")


class StoredFrame(Record):
    name: str | None  # of the IDs
    ids: list[str]
    columns: dict[str, list[bool | int | float | str | None]]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "StoredFrame":
        columns = {str(name): list(map(_plain, cells.tolist())) for name, cells in frame.items()}
        return cls(name=frame.index.name, ids=list(frame.index), columns=columns)

    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.columns, pd.Index(self.ids, name=self.name, dtype=str))
        return frame.where(frame.notna(), np.nan)


class StoredTable(Record):
    format: Literal[1]
    description: str
    citation: str
    simulated: bool
    kind: Literal["taxa", "pathways"]
    is_counts: bool
    remainders: int
    notes: tuple[str, ...]
    units: dict[str, str]
    roles: dict[str, str | None]
    losses: tuple[tuple[str, int], ...]
    presets: dict[str, tuple[Rule, ...]]
    candidates: tuple[str, ...]
    samples: StoredFrame  # the rows of the abundances
    taxonomy: StoredFrame  # their columns
    columns: dict[str, Column] = Field({})
    body_site: str = ""
    sheets: dict[str, tuple[str, ...]] = Field({})
    omissions: tuple[Omission, ...] = ()

    def read_samples(self, folder: Path) -> Samples:
        roles: dict[str, Any] = {role: self.roles.get(role) for role in ROLES}
        return Samples(
            self.samples.frame(),
            sources=(Source.of(folder / SHEETS),),
            losses=tuple(Loss(*loss) for loss in self.losses),
            **self.model_dump(include={"units", "description", "citation", "simulated"}),
            columns=dict(self.columns),
            body_site=self.body_site,
            sheets=dict(self.sheets),
            **roles,
        )

    def read_table(self, folder: Path, samples: Samples) -> Table:
        rows = pd.Index(self.samples.ids).get_indexer(samples.sheet.index)
        abundance = _abundance(folder, (len(self.samples.ids), len(self.taxonomy.ids)))
        try:
            return Table(
                samples,
                abundance[rows],
                self.taxonomy.frame().fillna("").astype(str),
                sources=(Source.of(folder / ABUNDANCE),),
                omissions=self.omissions,
                **self.model_dump(include={"kind", "is_counts", "remainders", "notes"}),
            )
        except ValueError as error:
            raise damaged(SHEETS, str(error)) from error


def read_contents(folder: Path) -> StoredTable:
    contents = as_record(StoredTable, read_json(folder, SHEETS, MOST_SHEET_BYTES), SHEETS)
    for sheet in (contents.samples, contents.taxonomy):
        if any(len(cells) != len(sheet.ids) for cells in sheet.columns.values()):
            raise damaged(SHEETS, "its columns differ in length")
    return contents


def _abundance(folder: Path, shape: tuple[int, int]) -> sparse.csr_array:
    from scipy.io import mminfo, mmread

    path = own_file(folder, ABUNDANCE)
    try:
        rows, columns, entries, *form = mminfo(path)
        if (rows, columns) != shape or form != ["coordinate", "real", "general"]:
            raise ValueError(f"it does not fit {SHEETS}")
        if entries * _SHORTEST_ENTRY > path.stat().st_size:
            raise ValueError("it is cut short")
        return sparse.csr_array(mmread(path, spmatrix=False))
    except (ValueError, OverflowError) as error:
        raise damaged(ABUNDANCE, str(error)) from error


def write_bundle(
    folder: Path,
    table: Table,
    samples: Samples | None = None,
    presets: Mapping[str, tuple[Rule, ...]] | None = None,
    candidates: tuple[str, ...] = (),
) -> None:
    """Store `table`. `samples` may list more than its own, which are counted but have no reads."""
    from scipy.io import mmwrite

    samples = samples or table.samples
    contents = StoredTable(
        format=1,
        description=samples.description,
        citation=samples.citation,
        simulated=samples.simulated,
        kind=table.kind,
        is_counts=table.is_counts,
        remainders=table.remainders,
        notes=table.notes,
        omissions=table.omissions,
        body_site=table.samples.body_site,
        sheets={
            name: tuple(column for column in columns if column in samples.sheet)
            for name, columns in samples.sheets.items()
        },
        units={name: unit for name, unit in samples.units.items() if name in samples.sheet},
        columns={name: each for name, each in samples.columns.items() if name in samples.sheet},
        roles={role: getattr(samples, role) for role in ROLES},
        losses=tuple((loss.reason, loss.count) for loss in samples.losses),
        presets=dict(presets or {}),
        candidates=candidates,
        samples=StoredFrame.of(samples.sheet),
        taxonomy=StoredFrame.of(table.taxonomy),
    )
    write_text(folder / SHEETS, contents.model_dump_json(by_alias=True) + "\n")
    cells = table.abundance.tocoo()
    rows = samples.sheet.index.get_indexer(table.samples.sheet.index)[cells.row]
    shape = (len(samples.sheet), len(table.taxonomy))
    abundance = sparse.coo_array((cells.data.astype(np.float64), (rows, cells.col)), shape=shape)
    with (folder / ABUNDANCE).open("wb") as stream:
        mmwrite(stream, abundance, field="real", symmetry="general")


def _plain(cell: Any) -> Any:
    if pd.isna(cell):
        return None
    return cell if isinstance(cell, int | float) and abs(cell) != np.inf else str(cell)
