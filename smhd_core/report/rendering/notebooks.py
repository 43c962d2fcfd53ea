"""A template as a notebook, and an executed notebook as a download and a page."""

import re
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from smhd_core.content.blocks import Picture
from smhd_core.errors import InputError
from smhd_core.report.rendering.display import FOR_THE_BOOK, ShownSection, unpack
from smhd_core.report.rendering.markup import SHIPPED, as_markdown, in_a_page

STANDARD = SHIPPED / "templates" / "comparison.py"

_NAMES_A_COMPARISON = re.compile(r"""^comparison\s*(:[^=\n]+)?=\s*("[^"\n]*"|'[^'\n]*')""", re.M)


def read_template(template: Path, comparison: str) -> NotebookNode:
    """The notebook of one comparison, with a title and a cell of parameters."""
    try:
        is_script = template.suffix.lower() == ".py"
        text = template.read_text("utf-8-sig")
        notebook = jupytext.reads(text, "py:percent" if is_script else "ipynb")
    except (ValueError, nbformat.ValidationError) as error:
        raise InputError(f"it cannot be read as a notebook: {error}") from error
    has_parameters = False
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            has_parameters = True
        elif cell.cell_type == "code":
            # A name that the author tried the template on would undo papermill's.
            cell.source = _NAMES_A_COMPARISON.sub(
                lambda _: f"comparison = {comparison!r}", cell.source
            )
    if not has_parameters:
        notebook.cells.insert(0, new_code_cell('comparison = ""'))
        notebook.cells[0].metadata.tags = ["parameters"]
    prose = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    if not re.match(r"\s*# ", next(prose, "")):
        title = comparison if template == STANDARD else template.stem
        notebook.cells.insert(0, new_markdown_cell(f"# {as_markdown(title)}"))
    return notebook


def publish_standard(
    executed: NotebookNode, page: str, source: Path, site: Path, *, with_png: bool
) -> list[ShownSection]:
    """The page has the title and the sections that were shown. The download has the steps too."""
    shown = unpack(out.data[FOR_THE_BOOK] for out in _outputs(executed) if FOR_THE_BOOK in out.data)
    blocks = [block for section in shown for block in section.blocks]
    if not with_png:  # they are most of a report's size, and each repeats an SVG
        blocks = [replace(each, png=b"") if isinstance(each, Picture) else each for each in blocks]
    sections = new_markdown_cell("".join(in_a_page(block, site, page) for block in blocks))
    bound = nbformat.from_dict({**executed, "cells": [executed.cells[0], sections]})
    nbformat.write(bound, source / f"{page}.ipynb")
    _write_download(executed, page, site)
    return shown


def publish_authors(executed: NotebookNode, page: str, source: Path, site: Path) -> None:
    """The page has the Markdown and the outputs. The download has the code too."""
    bound = _write_download(executed, page, site)
    for cell in bound.cells:
        if cell.cell_type == "code":
            cell.metadata.setdefault("tags", []).append("remove-input")
    nbformat.write(bound, source / f"{page}.ipynb")


def _write_download(executed: NotebookNode, page: str, site: Path) -> NotebookNode:
    download = deepcopy(executed)
    for output in _outputs(download):
        output.data.pop(FOR_THE_BOOK, None)
    (site / "notebooks").mkdir(exist_ok=True)
    nbformat.write(download, site / "notebooks" / f"{page}.ipynb")
    return download


def _outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [out for cell in notebook.cells for out in cell.get("outputs", ()) if "data" in out]
