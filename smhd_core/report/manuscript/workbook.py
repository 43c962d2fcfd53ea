"""Every table of a report in one Excel workbook."""

from collections.abc import Sequence
from datetime import date, datetime, time
from itertools import zip_longest
from math import isfinite
from pathlib import Path

from xlsxwriter import Workbook

from smhd_core.content.blocks import DataTable


def write_workbook(
    path: Path, tables: Sequence[tuple[str, DataTable]], banner: str, created: date
) -> None:
    """A sheet of contents, then a sheet for each table. Each comes with the page it is from."""
    contents: list[list[float | str]] = [["Sheet", "Page", "Table", "Note"]]
    sheets = {"Contents": contents}
    for number, (page, table) in enumerate(tables, 1):
        contents.append([f"S{number}", page, table.caption, table.note])
        sheets[f"S{number}"] = table.records()
    if banner:
        contents.append([banner])
    with Workbook(path, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime.combine(created, time())})
        header = workbook.add_format({"bold": True, "text_wrap": True})
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            for row, values in enumerate(rows):
                for column, value in enumerate(values):
                    # By type, as `write` would take a label that starts with = for a formula.
                    if isinstance(value, str) or not isfinite(value):
                        sheet.write_string(row, column, str(value), None if row else header)
                    else:
                        sheet.write_number(row, column, value)
            # By the text alone: a number's length changes with a machine's rounding.
            for column, cells in enumerate(zip_longest(*rows)):
                lengths = [len(value) for value in cells if isinstance(value, str)]
                sheet.set_column(column, column, min(max([12, *lengths]) + 2, 56))
