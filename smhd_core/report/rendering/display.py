"""Blocks as the output of a notebook's cell."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smhd_core.content.blocks import Block, Picture, attachments
from smhd_core.report.rendering.markup import as_html, attach, data_address, in_a_page, locate

if TYPE_CHECKING:
    from smhd_core.figures.plot import Plot

FOR_THE_BOOK = "application/vnd.smhd.sections+json"
_PNG_LINK = re.compile(r'<a [^>]*href="attachment:[^"]+\.png"[^>]*>[^<]*</a>')


class Shown:
    """Sections that show themselves in Jupyter, and bring their order and downloads to the book."""

    def __init__(self, sections: Iterable[tuple[int, Iterable["Block | Plot"]]]) -> None:
        self.sections = [
            (order, [each if isinstance(each, Block) else picture(each) for each in blocks])
            for order, blocks in sections
        ]

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        blocks = [block for _, section in self.sections for block in section]
        files = {name: data for block in blocks for name, data in attachments(block).items()}
        bare = "".join(as_html(block, downloads=False) for block in blocks)
        return {
            "text/plain": "",
            "text/html": locate(bare, lambda name: data_address(name, files[name])),
            FOR_THE_BOOK: {
                "sections": [[order, "".join(map(in_a_page, own))] for order, own in self.sections],
                "files": {name: b64encode(data).decode() for name, data in files.items()},
            },
        }


def picture(plot: "Plot") -> Picture:
    from smhd_core.figures.plot import render

    return Picture(plot.name, plot.caption, plot.alt, render(plot, "svg"), render(plot, "png"))


def unpack(outputs: list[dict[str, Any]], site: Path, page: str, *, with_png: bool) -> str:
    """The Markdown of the sections that a notebook showed, with their files put in the site."""
    files = {name: b64decode(data) for each in outputs for name, data in each["files"].items()}
    sections = sorted((each for out in outputs for each in out["sections"]), key=lambda s: s[0])
    markdown = "".join(text for _, text in sections)
    if not with_png:  # they are most of a report's size, and each repeats an SVG
        files = {name: data for name, data in files.items() if not name.endswith(".png")}
        markdown = _PNG_LINK.sub("", markdown)
    return attach(markdown, files, site, page)
