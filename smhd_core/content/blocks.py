"""What a page is made of. Every string in a block is plain text; `markup` alone makes HTML."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from io import StringIO

_STARTS_A_FORMULA = ("=", "+", "-", "@")
MOST_UNFOLDED = 10


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 3  # a page's title is 1, and a section's 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    italic: tuple[str, ...] = ()  # names within the text
    is_finding: bool = False
    lead: str = ""  # in bold, before the text


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]
    warning: str | None = None  # a title, under which the list stands out


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    alt: str
    svg: bytes
    png: bytes  # this and the next are empty where they are not offered
    pdf: bytes = b""


@dataclass(frozen=True)
class Cell:
    """A table's cell. In a CSV file each of its `numbers` takes a column, in place of the text."""

    text: str
    numbers: dict[str, float] = field(default_factory=dict)  # by the suffix of their column
    italic: bool = False
    bold: bool = False
    link: str | None = None


@dataclass(frozen=True)
class DataTable:
    name: str
    caption: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: str = ""
    is_folded: bool = False  # until the reader opens it, as a figure beside it says the same
    # For each row, what its page tells a reader and its file must tell by further columns.
    context: tuple[Mapping[str, str], ...] = ()

    def records(self) -> list[list[float | str]]:
        """The header and the rows at full precision, with a column for each number of a cell."""
        records = [_record(row) for row in self.rows]
        keys = sorted(dict.fromkeys(key for record in records for key in record), key=_column)
        header = [f"{self.columns[column]} {suffix}".strip() for column, suffix in keys]
        context: Sequence[Mapping[str, str]] = self.context or [{}] * len(records)
        further = [name for name in (context[0] if context else ()) if name not in header]
        return [
            [*header, *further, "Table"],
            *(
                [
                    *(record.get(key, "") for key in keys),
                    *map(own.__getitem__, further),
                    self.caption,
                ]
                for record, own in zip(records, context, strict=True)
            ),
        ]

    def to_csv(self) -> bytes:
        """With a byte-order mark, so that Excel reads it as UTF-8."""
        text = StringIO()
        csv.writer(text).writerows(map(_inert, row) for row in self.records())
        return text.getvalue().encode("utf-8-sig")


Rows = list[list[Cell | str]]
Block = Heading | Paragraph | Bullets | Picture | DataTable


def table(
    name: str,
    caption: str,
    columns: list[str],
    rows: Rows,
    note: str = "",
) -> DataTable:
    cells = tuple(tuple(c if isinstance(c, Cell) else Cell(c) for c in row) for row in rows)
    return DataTable(name, caption, tuple(columns), cells, note)


def in_context(whole: DataTable, context: Mapping[str, str]) -> DataTable:
    """For a table whose rows all concern the same."""
    return replace(whole, context=(context,) * len(whole.rows))


def folded(whole: DataTable | None) -> DataTable | None:
    return whole and replace(whole, is_folded=True)


def folded_if_long(whole: DataTable) -> DataTable:
    return replace(whole, is_folded=len(whole.rows) > MOST_UNFOLDED)


def attachments(block: Block) -> dict[str, bytes]:
    """The files that a block offers for download, by name."""
    if isinstance(block, Picture):
        forms = {"svg": block.svg, "png": block.png, "pdf": block.pdf}
        return {f"{block.name}.{ending}": content for ending, content in forms.items() if content}
    return {f"{block.name}.csv": block.to_csv()} if isinstance(block, DataTable) else {}


def _record(row: tuple[Cell, ...]) -> dict[tuple[int, str], float | str]:
    return {
        (column, suffix): value
        for column, cell in enumerate(row)
        for suffix, value in (cell.numbers.items() or [("", cell.text)])
    }


def _column(key: tuple[int, str]) -> int:
    return key[0]


def _inert(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe leads it."""
    if isinstance(value, str) and value.lstrip().startswith(_STARTS_A_FORMULA):
        return f"'{value}"
    return value
