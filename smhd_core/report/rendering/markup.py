"""The one gate between text and markup: whatever a template prints is escaped unless it is a block.

Text is kept to one line, as a blank line would end a run of HTML within Markdown.
"""

import re
from base64 import b64encode
from collections.abc import Callable
from functools import cache
from pathlib import Path
from string import punctuation
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from smhd_core.content.blocks import Block, Heading, attachments

_IN_WHEEL = Path(__file__).parents[1] / "shipped"
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3]
BOOK = SHIPPED / "book"
_OUTCOMES = Path(__file__).parents[2] / "mediation" / "outcomes"  # each has its own methods.md

_MEDIA = {
    ".csv": "text/csv;charset=utf-8",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
# Markdown reads a character reference as that character, and never as syntax.
_REFERENCES = {ord(mark): f"&#{ord(mark)};" for mark in punctuation}
# Text cannot forge this, as its quotation marks are escaped.
_ATTACHMENT = re.compile(r'(?<==")attachment:([^"]+)')


def as_markdown(text: object) -> str:
    return _one_line(text).translate(_REFERENCES)


def as_html(block: Block, *, downloads: bool = True) -> str:
    """One line of HTML, in which the block's files are addressed as `attachment:NAME`."""
    macros = html_templates().get_template("blocks.html").module
    html = getattr(macros, type(block).__name__)(block, downloads)
    return re.sub(r"\n\s*", "", html)


def in_a_page(block: Block, site: Path, page: str) -> str:
    """Its Markdown, which finds its files from any page. They are written into the site."""
    if isinstance(block, Heading):  # as Markdown's own, or it would miss the list of contents
        return f"\n{'#' * block.level} {as_markdown(block.text)}\n"
    folder = site / "files" / page
    for name, content in attachments(block).items():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / Path(name).name).write_bytes(content)
    return f"\n{locate(as_html(block), lambda name: f'files/{page}/{name}')}\n"


def locate(html: str, address: Callable[[str], str]) -> str:
    """Point a block's HTML to where its files are."""
    return _ATTACHMENT.sub(lambda match: address(match[1]), html)


def data_address(name: str, content: bytes) -> str:
    media = _MEDIA.get(Path(name).suffix.lower(), "application/octet-stream")
    return f"data:{media};base64,{b64encode(content).decode()}"


def fill_page(page: str, site: Path, **values: Any) -> str:
    """The Markdown of one of the book's fixed pages."""

    def shown(value: object) -> str:
        if isinstance(value, Block):
            return in_a_page(value, site, page)
        return "" if value is None else as_markdown(value)

    return _environment(finalize=shown).get_template(f"{page}.md").render(values)


@cache
def html_templates() -> Environment:
    environment = _environment(autoescape=True, finalize=_flat)
    environment.filters["split_at"] = split_at
    return environment


def _environment(**options: Any) -> Environment:
    return Environment(
        loader=FileSystemLoader([BOOK, _OUTCOMES]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )


def _flat(value: object) -> object:
    return value if isinstance(value, Markup) else re.sub(r"\s+", " ", str(value))


def _one_line(text: object) -> str:
    return " ".join(str(text).split())


def split_at(text: str, names: tuple[str, ...]) -> list[str]:
    """The text in pieces, of which every second is one of `names`."""
    longest_first = sorted(filter(None, names), key=len, reverse=True)
    return re.split(f"({'|'.join(map(re.escape, longest_first))})", text) if names else [text]
