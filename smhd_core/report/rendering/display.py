"""Blocks as the output of a notebook's cell, and back."""

import os
import pickle
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from smhd_core.content.blocks import Block, Picture, attachments
from smhd_core.report.rendering.markup import as_html, data_address, locate

if TYPE_CHECKING:
    from smhd_core.figures.plot import Plot

FOR_THE_BOOK = "application/vnd.smhd.sections+json"  # never published
FORMATS_VARIABLE = "SMHD_BUILD_FORMATS"  # of those beside SVG, in which a build wants its figures
OPENING = ""  # in place of a section's name, for the result at the top of a page
OF_THE_STEPS = ("cohort", "community", "decomposition", "robustness")


class ShownSection(NamedTuple):
    order: int
    name: str
    blocks: list[Block]


class Shown:
    """Sections that show themselves in Jupyter, and bring their blocks to the build."""

    def __init__(self, sections: Iterable[tuple[int, str, Iterable["Block | Plot"]]]) -> None:
        formats = os.environ.get(FORMATS_VARIABLE, "").split()
        self.sections = [
            ShownSection(
                order, name, [b if isinstance(b, Block) else picture(b, formats) for b in blocks]
            )
            for order, name, blocks in sections
        ]

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        blocks = [block for section in self.sections for block in section.blocks]
        files = {name: data for block in blocks for name, data in attachments(block).items()}
        bare = "".join(as_html(block, downloads=False) for block in blocks)
        return {
            "text/plain": "",
            "text/html": locate(bare, lambda name: data_address(name, files[name])),
            FOR_THE_BOOK: {"pickle": b64encode(pickle.dumps(self.sections)).decode()},
        }


def picture(plot: "Plot", formats: Collection[str] = ("png",)) -> Picture:
    """As SVG, and in these further formats."""
    from smhd_core.figures.plot import render

    png = render(plot, "png") if "png" in formats else b""
    pdf = render(plot, "pdf") if "pdf" in formats else b""
    return Picture(plot.name, plot.caption, plot.alt, render(plot, "svg"), png, pdf)


def unpack(outputs: Iterable[dict[str, str]]) -> list[ShownSection]:
    """In the page's order. Only for a notebook of smhd's own, which this user has just run."""
    shown = (each for output in outputs for each in pickle.loads(b64decode(output["pickle"])))
    return sorted(shown, key=lambda section: section[:2])
