"""Which row names the columns, among titles and comments."""

import re
from statistics import mode

Row = list[str]

# Headers that tools start with the comment sign.
_COMMENTED_HEADER = re.compile(
    r"#\s?((sample|otu|asv|feature)[ _-]?(id|name)?|clade_name|classification|taxonomy|name"
    r"|pathway.*|gene ?family.*|perc)",
    re.IGNORECASE,
)
_FIGURES = re.compile(r"[\d.,]+")
_DIRECTIVES = ("#q2:", "#sampleid")  # below the header, in QIIME 2 and MetaPhlAn 2


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def is_remark(row: Row) -> bool:
    """Whether a row below the header is a comment. A full row of a sample named #12 is not."""
    return row[0].startswith("#") and (
        row[0].lower().startswith((*_DIRECTIVES, "# ")) or filled(row) == 1
    )


def find_header(rows: list[Row]) -> tuple[int, Row]:
    """The header's place among the first rows, and a name or "" for every column."""
    plain = [place for place, row in enumerate(rows) if not row[0].startswith("#")]
    widest = max(filled(rows[place]) for place in plain or range(len(rows)))
    wide = [place for place, row in enumerate(rows) if _spans(row, widest)]
    first = next((place for place in wide if place in plain), len(rows))
    first += _is_banner(rows[first : first + 3])
    commented = [place for place in wide if place < first and _heads(rows, place, first)]
    commented.sort(key=lambda place: bool(_COMMENTED_HEADER.fullmatch(rows[place][0])))
    position = commented[-1] if commented else first if first < len(rows) else 0
    header, body = rows[position], [row for row in rows[position + 1 :] if not is_remark(row)]
    if _lacks_corner(header, body):
        return position, ["", *header]
    return position, header


def _spans(row: Row, widest: int) -> bool:
    is_caption = filled(row) < widest and row[0].endswith(":")  # "Exported:", "2024-05-01"
    return filled(row) >= max(min(2, widest), 0.6 * widest) and not is_caption


def _is_banner(rows: list[Row]) -> bool:
    """Whether the first row only groups the columns of the second, as merged cells do."""
    if len(rows) < 3:
        return False
    _, header, data = ([bool(_FIGURES.fullmatch(cell)) for cell in row] for row in rows)
    has_gaps = filled(rows[0][1:]) < filled(rows[1][1:]) - 1
    return has_gaps and not any(header) and any(data)


def _heads(rows: list[Row], place: int, first: int) -> bool:
    """Whether a row that starts with # is the header."""
    row = rows[place]
    below = rows[first] if first < len(rows) else []
    if _COMMENTED_HEADER.fullmatch(row[0]):
        return below[:1] != ["clade_name"]  # sylph names its sample above the header
    has_numbers = any(map(_FIGURES.fullmatch, below[1:]))
    return len(row) == len(below) and has_numbers and not row[0].lower().startswith(_DIRECTIVES)


def _lacks_corner(header: Row, body: list[Row]) -> bool:
    """R's write.table leaves out the name of the row names; a trailing separator is no column."""
    return (
        bool(body)
        and mode(map(len, body)) == len(header) + 1
        and any(row[len(header) :] > [""] for row in body)
    )
