"""Blocks as the output of a notebook's cell."""

import re
from base64 import b64decode, b64encode
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smhd_core.content.blocks import Block, Picture, attachments
from smhd_core.report.rendering.markup import as_html, attach, data_address, locate

if TYPE_CHECKING:
    from smhd_core.figures.plot import Plot

FOR_THE_BOOK = "application/vnd.smhd.blocks+json"
_PNG_LINK = re.compile(r'<a [^>]*href="attachment:[^"]+\.png"[^>]*>[^<]*</a>')


class Section:
    """Blocks that show themselves in Jupyter, and bring their downloads to the book."""

    def __init__(self, *blocks: "Block | Plot | None") -> None:
        self.blocks = [b if isinstance(b, Block) else picture(b) for b in blocks if b is not None]

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        files = {name: data for block in self.blocks for name, data in attachments(block).items()}
        bare = "".join(as_html(block, downloads=False) for block in self.blocks)
        return {
            "text/plain": "",
            "text/html": locate(bare, lambda name: data_address(name, files[name])),
            FOR_THE_BOOK: {
                "html": "".join(map(as_html, self.blocks)),
                "files": {name: b64encode(data).decode() for name, data in files.items()},
            },
        }


def picture(plot: "Plot") -> Picture:
    from smhd_core.figures.plot import render

    return Picture(plot.name, plot.caption, plot.alt, render(plot, "svg"), render(plot, "png"))


def unpack(packed: dict[str, Any], site: Path, page: str, *, with_png: bool = True) -> str:
    """The HTML of a section as a notebook stored it, with its files written into the site."""
    files = {name: b64decode(data) for name, data in packed["files"].items()}
    html = packed["html"]
    if not with_png:  # they are most of a report's size, and each repeats an SVG
        files = {name: data for name, data in files.items() if not name.endswith(".png")}
        html = _PNG_LINK.sub("", html)
    return attach(html, files, site, page)
