"""The panels' content. Results follow the report's own notebook, so the two cannot drift apart."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from htmltools import HTML, TagList, tags
from markdown_it import MarkdownIt

from smhd_core.analysis import Analysis
from smhd_core.content.blocks import Block, Bullets, Picture, attachments, table
from smhd_core.datasets.inspection import Inspection, loss_in_words
from smhd_core.figures.palette import group_colours
from smhd_core.figures.plot import render
from smhd_core.overview.gallery import drawings
from smhd_core.report.comparison import ComparisonPage
from smhd_core.report.rendering.markup import SHIPPED, as_html, data_address, locate
from smhd_core.sections.decomposition.prose import simulation_notice
from smhd_core.table import Samples

# By heading. Whatever else the notebook holds goes to "disparity".
_PANELS = {"Cohort": "cohort", "Community": "association", "Robustness": "robustness"}
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 12


class _Page(ComparisonPage):
    """Draws only the figures that are asked for, and not their PNG files, which are slow."""

    def _figures(self, *names: str) -> list[Any]:
        draw = drawings(self.analysis, self.palette)
        plots = filter(None, (draw[name]() for name in names))
        return [Picture(p.name, p.caption, p.alt, render(p, "svg"), b"") for p in plots]


def panel(name: str, analysis: Analysis) -> str:
    page = _Page(analysis, group_colours([analysis.cohort]))
    notice = name != "robustness" and simulation_notice([analysis])  # which lies below another
    pieces = [str(tags.p(notice, class_="banner"))] if notice else []
    for home, prose, section in _notebook():
        if home == name:
            pieces += [prose, *map(_html, getattr(page, section)().blocks)]
    return "".join(pieces)


def what_was_read(found: Inspection, samples: Samples) -> str:
    facts = {
        "Source": found.file,
        "Adapter": found.adapter,
        **replace(found, suggestions=None).facts(),
    }
    listed = [(tags.dt(topic), tags.dd(fact)) for topic, fact in facts.items()]
    remarks = (*found.notes, *map(loss_in_words, found.losses), samples.citation)
    first = samples.sheet.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].astype(object).fillna("")
    preview = table(
        "samples",
        "The first rows and columns of the sample data.",
        ["Sample", *first.columns],
        [[str(cell) for cell in row] for row in first.itertuples()],
    )
    blocks: list[Block] = [Bullets(tuple(filter(None, remarks))), preview]
    shown = map(_html, blocks if len(first.columns) else blocks[:1])
    return str(TagList(tags.h2("What was read"), tags.dl(*listed), *map(HTML, shown)))


def _html(block: Block) -> str:
    files = attachments(block)
    return locate(as_html(block, downloads=False), lambda name: data_address(name, files[name]))


@cache
def _notebook() -> list[tuple[str, str, str]]:
    """Each section of a comparison's page: its panel, the prose before it, and its method."""
    return list(_sections((SHIPPED / "templates" / "comparison.py").read_text("utf-8")))


def _sections(notebook: str) -> Iterator[tuple[str, str, str]]:
    home, prose = "disparity", ""
    for cell in re.split(r"(?m)^# %%", notebook):
        kind, _, body = cell.partition("\n")
        if "[markdown]" in kind:
            text = re.sub(r"(?m)^# ?", "", body)
            if heading := re.search(r"(?m)^## (.*)", text):
                home = _PANELS.get(heading[1], "disparity")
            prose += MarkdownIt().render(text)
        elif call := re.fullmatch(r"page\.(\w+)\(\)", body.strip()):
            yield home, prose, call[1]
            prose = ""
