"""Delimited text and workbooks, as a header and rows of text."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import islice
from pathlib import Path
from statistics import mode

import webencodings

from smhd_adapters.reading import limits
from smhd_adapters.reading.header import Row, filled, find_header, is_remark
from smhd_adapters.reading.signature import QZA
from smhd_adapters.reading.typed import typed_rows
from smhd_adapters.reading.workbook import refuse_vast_worksheets, worksheet_rows
from smhd_core.errors import InputError, Mend

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_OTHER_FORMATS = {
    QZA: "a QIIME 2 artifact: use `adapter: qiime2`",
    rb"\x89HDF|\s*\{\s*\"": "a BIOM table: use `adapter: biom`",
    rb"(RD[XAB]\d\n)?[XAB]\n\0": "an R file: use the adapter `phyloseq`, `tse` or `dada2`",
    rb"%PDF": "a PDF: give the table itself, as CSV or a workbook",
    rb"\x89PNG|\xff\xd8\xff": "a picture: give the table itself, as CSV or a workbook",
    rb"[>@]\S[^\n]*\n[ACGTN]{20}": "sequences: give the table of abundances made from them",
}
_GLANCE_ROWS = 200
_GLANCE_CELLS = 200_000


class Line(list[str]):
    """A row of a text file."""

    number: int


@dataclass(frozen=True, eq=False)
class TextTable:
    """A table whose rows are split anew on each pass, so that they are never all in memory."""

    name: str
    preamble: list[Row]  # the titles and comments above the header
    header: Row
    records: Callable[[], Iterator[Row]]  # everything below the header

    def rows(self, *, ragged: bool = False) -> Iterator[Row]:
        """The rows that hold data, each as wide as the header. `ragged` lets rows end early."""
        width = len(self.header)
        for row in self.records():
            if is_remark(row):
                continue
            # A separator too many or too few moves every cell after it, even if the last is empty.
            is_odd = isinstance(row, Line) and len(row) not in (width, self._usual_width)
            if filled(row[width:]) or (is_odd and not ragged and filled(row) > 1):
                line = f"line {row.number:,}, " if isinstance(row, Line) else ""
                advice = (
                    "Quote any cell that holds the separator, such as a decimal comma."
                    if len(row) > width
                    else "Give every row a separator for each column, also where a cell is empty."
                )
                raise InputError(
                    f"In {self.name}, {line}the row that starts with {row[0][:60]!r} has "
                    f"{len(row):,} cells, but the header has {width:,}. {advice}"
                )
            yield row if len(row) == width else (row + [""] * width)[:width]

    @cached_property
    def _usual_width(self) -> int:
        return mode(len(row) for row in islice(self.records(), 50))

    @cached_property
    def glance(self) -> list[Row]:
        """The first rows, trimmed, which show what each column holds."""
        count = max(5, min(_GLANCE_ROWS, _GLANCE_CELLS // len(self.header)))
        return [[cell.strip() for cell in row] for row in islice(self.rows(), count)]

    def text(self, columns: Sequence[int]) -> list[Row]:
        return [[row[column].strip() for column in columns] for row in self.rows()]


def read_cells(path: Path, encoding: str = "utf-8", worksheet: str | None = None) -> TextTable:
    return parse_cells(limits.unpacked(path), path.name, encoding, worksheet)


def parse_cells(
    data: bytes, name: str, encoding: str = "utf-8", worksheet: str | None = None
) -> TextTable:
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, data):
            raise InputError(f"{name} is not a text table. It looks like {what}.")
    if typed := typed_rows(data, name):
        return TextTable(name, [], typed[0], lambda: iter(typed[1:]))
    if data.startswith(limits.ZIP):
        with limits.open_archive(BytesIO(data), name) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                data = archive.read(limits.only_member(archive, name))
                return _below_header(name, split(decode(data, name, encoding), name))
            refuse_vast_worksheets(archive, name)
    if data.startswith((limits.ZIP, _OLD_EXCEL)):
        rows = worksheet_rows(data, name, worksheet)
        return _below_header(name, lambda: (row for row in rows if filled(row)))
    return _below_header(name, split(decode(data, name, encoding), name))


def decode(data: bytes, name: str, encoding: str) -> str:
    """A byte order mark, which Excel writes for UTF-8 and UTF-16, overrides `encoding`."""
    codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
    try:
        return webencodings.decode(data, codec, errors="strict")[0]
    except UnicodeError as fault:
        line = data.count(b"\n", 0, getattr(fault, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} of {name} is not text in the encoding {encoding}.",
            "Save the file as 'CSV UTF-8', or say which encoding it has.",
        ).mendable(
            "Excel on Western Windows writes `encoding: cp1252`.",
            Mend("Read it as Western Windows text", "encoding", "cp1252"),
            Mend("Name another encoding", "encoding"),
        ) from fault


def split(text: str, name: str) -> Callable[[], Iterator[Row]]:
    """A function that gives the text's rows, less the empty ones."""
    if "\0" in text:
        raise InputError(
            f"{name} is not a text table: it holds zero bytes. Save it as 'CSV UTF-8', or set "
            "`encoding`, for example to utf-16-le."
        )
    end = "\n" if "\n" in text else "\r"
    limits.refuse_above(limits.MOST_FEATURES, text.count(end), "lines", name)
    written = (line[:_GLANCE_CELLS] for line in _lines(text, end) if line.strip())
    separator = _separator(list(islice(written, 50)))
    if separator not in text and text.strip():
        raise InputError(
            f"{name} is not a table: nothing separates its text into columns. "
            "Give a file with commas, tabs or semicolons between its cells."
        )
    limits.refuse_above(limits.MOST_CELLS, text.count(separator), "cells", name)

    def lines() -> Iterator[str]:
        for line in _lines(text, end):
            if len(line) > limits.MOST_FEATURES:
                limits.refuse_above(limits.MOST_FEATURES, line.count(separator), "columns", name)
            yield line.strip() if separator == " " else line

    def records() -> Iterator[Row]:
        # Spaces after a tab are kept: a Kraken report's tree is in its indentation.
        spaced = separator != "\t"
        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=spaced, strict=True)
        line = 0
        try:
            for row in reader:
                if reader.line_num > line + 1 and _swallows_rows(row, separator):
                    raise csv.Error(f"a quotation runs on to line {reader.line_num:,}")
                if any(map(str.strip, row)):
                    (numbered := Line(row)).number = line + 1
                    yield numbered
                line = reader.line_num
        except csv.Error as fault:
            raise InputError(
                f"Line {line + 1:,} of {name} cannot be split into cells ({fault}). "
                "Look for a quotation mark that is not closed, or a stray line break."
            ) from fault

    return records


def _swallows_rows(row: Row, separator: str) -> bool:
    """Whether the lines of a row that spans several are each a whole row themselves."""
    lines = [line for line in separator.join(row).splitlines() if line.strip()]
    return len(lines) > 1 and all(line.count(separator) >= len(row) - 1 for line in lines)


def _lines(text: str, end: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        stop = text.find(end, start) + 1 or len(text)
        yield text[start:stop]
        start = stop


def _separator(lines: list[str]) -> str:
    """The mark that splits the most lines, and the most of them alike."""

    def score(mark: str) -> int:
        widths = Counter(line.count(mark) for line in unquoted if mark in line)
        return widths.total() + max(widths.values(), default=0)

    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    usual = max("\t;,", key=score)
    data_lines = sum(not line.startswith("#") for line in lines)
    return usual if score(usual) > data_lines / 2 else max((usual, "|", " "), key=score)


def _below_header(name: str, records: Callable[[], Iterator[Row]]) -> TextTable:
    top = [[cell.strip() for cell in row] for row in _first(records())]
    if not top:
        raise InputError(f"{name} is empty.")
    position, header = find_header(top)
    return TextTable(name, top[:position], header, lambda: islice(records(), position + 1, None))


def _first(rows: Iterable[Row]) -> Iterator[Row]:
    """Enough rows to reach past any titles and comments."""
    data_rows = cells = 0
    for row in rows:
        yield row
        data_rows += not row[0].startswith("#")
        cells += len(row)
        if data_rows >= 50 or (data_rows >= 5 and cells > _GLANCE_CELLS):
            return
