"""Blocks, and the Methods' Markdown, as a Word document."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from io import BytesIO
from itertools import pairwise
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, Pt, RGBColor
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from smhd_core.content.blocks import Block, Bullets, Cell, DataTable, Heading, Paragraph, Picture
from smhd_core.report.manuscript.equations import equation
from smhd_core.report.rendering.markup import split_at

_TEXT_WIDTH = Inches(6.5)
_MOST_HEIGHT = Inches(7.5)  # of a figure, so that its legend fits below it
_MOST_COLUMNS = 7  # beside the first; a wider table is continued below
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Document:
    """Numbers its tables and figures as they are added."""

    def __init__(self, title: str, authors: str, created: date) -> None:
        self.file = docx.Document()
        self.numbered: Counter[str] = Counter()
        properties = self.file.core_properties
        properties.title, properties.author = _plain(title)[:255], _plain(authors)[:255]
        properties.comments = properties.last_modified_by = ""
        properties.created = properties.modified = datetime.combine(created, time())
        page, styles = self.file.sections[0], self.file.styles
        page.left_margin = page.right_margin = Inches(1)
        styles["Normal"].font.name = "Times New Roman"
        for name in ("Title", "Heading 1", "Heading 2", "Heading 3", "Caption"):
            styles[name].font.color.rgb = RGBColor(0, 0, 0)
        styles["Caption"].font.bold = False
        styles["Title"].font.size = Pt(20)
        self.file.add_heading(_plain(title), 0)

    def add(self, block: Block) -> None:
        match block:
            case Heading():
                self.file.add_heading(_plain(block.text), block.level)
            case Paragraph():
                self._paragraph(block.lead, block.text, block.italic)
            case Bullets():
                self._paragraph(block.warning or "", " ".join(block.items))
            case Picture():
                self._picture(block)
            case DataTable():
                self._table(block)

    def add_markdown(self, markdown: str) -> None:
        """Headings, paragraphs, lists, emphasis and maths: all that the Methods hold."""
        tokens = MarkdownIt("commonmark").use(dollarmath_plugin).parse(markdown)
        for before, token in pairwise(tokens):
            if token.type == "math_block":
                paragraph = self.file.add_paragraph()
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
                paragraph.paragraph_format.element.append(equation(token.content))
            elif token.type == "inline":
                style = f"Heading {before.tag[1]}" if before.type == "heading_open" else None
                _add_inline(self.file.add_paragraph(style=style), token.children or ())

    def _paragraph(
        self, lead: str, text: str, italic: tuple[str, ...] = (), style: str | None = None
    ) -> Any:
        paragraph = self.file.add_paragraph(style=style)
        if lead:
            paragraph.add_run(f"{_plain(lead)}. ").bold = True
        for place, piece in enumerate(split_at(text, italic)):
            paragraph.add_run(_plain(piece)).italic = place % 2 == 1
        return paragraph

    def _caption(self, kind: str, text: str) -> Any:
        self.numbered[kind] += 1
        caption = self._paragraph(f"{kind} {self.numbered[kind]}", text, style="Caption")
        caption.paragraph_format.space_before = Pt(8)
        caption.paragraph_format.keep_together = True
        return caption

    def _picture(self, block: Picture) -> None:
        shape = self.file.add_picture(BytesIO(block.png))
        scale = min(1, _TEXT_WIDTH / shape.width, _MOST_HEIGHT / shape.height)
        shape.width, shape.height = int(scale * shape.width), int(scale * shape.height)
        holder = self.file.paragraphs[-1].paragraph_format
        holder.keep_with_next, holder.alignment = True, WD_ALIGN_PARAGRAPH.CENTER
        holder.element.xpath(".//wp:docPr")[0].set("descr", _plain(block.alt))
        self._caption("Figure", block.caption)

    def _table(self, block: DataTable) -> None:
        self._caption("Table", block.caption).paragraph_format.keep_with_next = True
        rows = [[Cell(title, bold=True) for title in block.columns], *block.rows]
        for start in range(1, max(len(block.columns), 2), _MOST_COLUMNS):
            self._grid([[row[0], *row[start : start + _MOST_COLUMNS]] for row in rows])
            is_last = start + _MOST_COLUMNS >= len(block.columns)
            note = self._paragraph(
                "", block.note if is_last else "(Continued below.)", style="Caption"
            )
            note.paragraph_format.space_before = Pt(4)

    def _grid(self, rows: Sequence[Sequence[Cell]]) -> None:
        grid = self.file.add_table(0, len(rows[0]), "Table Grid")
        grid.autofit = False
        # Room for a column's longest word, and for its cells on one line if they are short.
        shares = [
            max([0, *(min(len(c.text), 24) for c in cells), *map(len, title.text.split())]) + 5
            for title, *cells in zip(*rows, strict=False)
        ]
        for column, share in zip(grid.columns, shares, strict=True):
            column.width = int(_TEXT_WIDTH * share / sum(shares))
        for row in rows:
            added = grid.add_row()
            for target, cell in zip(added.cells, row, strict=False):
                paragraph = target.paragraphs[0]
                paragraph.paragraph_format.keep_with_next = True  # the last row with its note
                run = paragraph.add_run(_plain(cell.text))
                run.bold, run.italic, run.font.size = cell.bold, cell.italic, Pt(8.5)


def _add_inline(paragraph: Any, tokens: Iterable[Token]) -> None:
    open_marks: Counter[str] = Counter()
    for token in tokens:
        open_marks[token.tag] += token.nesting
        if token.type == "math_inline":
            paragraph.paragraph_format.element.append(equation(token.content))
        elif not token.nesting:
            run = paragraph.add_run(" " if token.type == "softbreak" else _plain(token.content))
            run.bold, run.italic = (
                bool(open_marks["strong"]) or None,
                bool(open_marks["em"]) or None,
            )


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
