"""One worksheet of an Excel workbook, as rows of text."""

import re
from io import BytesIO
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from smhd_adapters.reading import limits
from smhd_core.errors import InputError, Mend, listing, unknown

_FILLED_CELL = re.compile(rb"""[<:]c\s[^>]*?\br=["']([A-Za-z]+)(\d+)["'][^>/]*>""")


def worksheet_rows(data: bytes, name: str, worksheet: str | None) -> list[list[str]]:
    with limits.readable(name, "an Excel workbook", (CalamineError,)):
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        if worksheet is not None and worksheet not in workbook.sheet_names:
            raise unknown(f"worksheet in {name} named", worksheet, workbook.sheet_names)
        sheet = _load(workbook, worksheet or _only_table(workbook, name))
        return [[as_text(cell) for cell in row] for row in sheet.to_python()]


def refuse_vast_worksheets(archive: ZipFile, name: str) -> None:
    """A worksheet is loaded as a full rectangle, so one far-off cell can ask for any memory."""
    for member in archive.namelist():
        rows, letters = 0, {b""}
        for cell in _FILLED_CELL.finditer(archive.read(member)):
            letters.add(cell[1])
            rows = max(rows, int(cell[2]))
        cells = rows * max(map(_column_number, letters))
        limits.refuse_above(limits.MOST_SHEET_CELLS, cells, "cells in a worksheet", name)


def as_text(cell: object) -> str:
    """A typed cell as it is shown: the ID 7 is stored as 7.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _load(workbook: CalamineWorkbook, title: str) -> CalamineSheet:
    return workbook.get_sheet_by_name(title, load_merged_cells=False)


def _only_table(workbook: CalamineWorkbook, name: str) -> str:
    sheets = (_load(workbook, title) for title in workbook.sheet_names)
    tables = [sheet.name for sheet in sheets if sheet.height > 1 and sheet.width > 1]
    if len(tables) > 1:
        raise InputError(f"{name} has several worksheets: {listing(tables)}.").mendable(
            "Name the one to read, with `worksheet` for the abundances and `metadata_worksheet` "
            "for the sample sheet.",
            Mend("Choose that of the abundances", "worksheet"),
            Mend("Choose that of the sample sheet", "metadata_worksheet"),
        )
    return (tables or workbook.sheet_names)[0]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
