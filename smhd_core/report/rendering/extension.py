"""A Sphinx extension: numbered figures, titles that stay text, and no need of a network."""

import json
import os
import re
from collections import Counter
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from markupsafe import Markup
from sphinx.application import Sphinx
from sphinx.util import logging

_BEFORE_IMAGES_ARE_COLLECTED = 400
_AFTER_THE_THEME = 900
# Text cannot forge either, as its angle brackets are escaped.
_CAPTION = re.compile(r'<figcaption data-kind="(\w+)">')
_LINK_TO_A_FILE = re.compile(r'<a (?=[^>]*\bhref="(?!#|[^"]*\.html\b)[^":]+")')

logger = logging.getLogger(__name__)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("smhd_origins", {}, "env")  # the folder that each authors' page came from
    app.add_config_value("smhd_pages", [], "env")  # in the order in which they are read
    app.add_html_math_renderer("mathml", (_visit_math, None), (_visit_math, None))
    app.connect("doctree-read", _find_images, priority=_BEFORE_IMAGES_ARE_COLLECTED)
    app.connect("html-page-context", _escape_titles, priority=_AFTER_THE_THEME)
    app.connect("html-page-context", _finish_body)
    app.connect("build-finished", _escape_search_titles)
    return {"parallel_read_safe": True}


def _visit_math(translator: Any, node: nodes.Element) -> None:
    is_block = isinstance(node, nodes.math_block)
    latex = node.astext().replace("{aligned}", "{align*}")
    try:
        mathml = convert(latex, display="block" if is_block else "inline")
    except Exception:  # the converter's errors have no common class
        mathml = "\\"
    if "\\" in mathml:  # an unknown command passes through as it is
        logger.warning("This maths cannot be read: %s", node.astext(), location=node)
    if is_block:
        number = f'<span class="eqno">({node["number"]})</span>' if node.get("number") else ""
        mathml = f"{translator.starttag(node, 'div', CLASS='equation')}{mathml}{number}</div>"
    translator.body.append(mathml)
    raise nodes.SkipNode


def _find_images(app: Sphinx, doctree: nodes.document) -> None:
    origin = app.config.smhd_origins.get(app.env.docname)
    for image in doctree.findall(nodes.image) if origin else ():
        if "://" in image["uri"] or image["uri"].startswith("//"):
            logger.warning(
                "A report opens without a network. Save this image beside the page: %s",
                image["uri"],
                location=image,
            )
        elif (file := Path(origin, image["uri"])).is_file():
            image.setdefault("alt", "")  # or the path stands in for it
            image["uri"] = Path(os.path.relpath(file, app.srcdir)).as_posix()


def _escape_titles(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    # The theme prints these as HTML.
    context["pagetitle"] = escape(context.get("pagetitle", ""))
    context["root_title"] = "Summary"
    context["docstitle"] = Markup.escape(context["docstitle"])


def _finish_body(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Table 2.3 is the third on the second page, wherever that page is shown."""
    if page not in app.config.smhd_pages:
        return
    place, counts = app.config.smhd_pages.index(page) + 1, Counter[str]()

    def number(caption: re.Match[str]) -> str:
        counts[kind := caption[1]] += 1
        return f'{caption[0]}<b class="label">{kind} {place}.{counts[kind]}.</b> '

    # Opened from disk, a browser shows a file that it was asked to download. The page must stay.
    body = _LINK_TO_A_FILE.sub('<a target="_blank" ', context["body"])
    context["body"] = _CAPTION.sub(number, body)


def _escape_search_titles(app: Sphinx, error: Exception | None) -> None:
    # The search page prints the index's headings as HTML.
    if error is None:
        script = Path(app.outdir, "searchindex.js")
        index = json.loads(script.read_text("utf-8").removeprefix("Search.setIndex(")[:-1])
        index["alltitles"] = {escape(title): at for title, at in index["alltitles"].items()}
        script.write_text(f"Search.setIndex({json.dumps(index)})", "utf-8")
