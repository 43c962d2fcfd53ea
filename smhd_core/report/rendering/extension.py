"""A Sphinx extension: maths and images that need no network, and titles that stay text."""

import json
import os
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

logger = logging.getLogger(__name__)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("smhd_origins", {}, "env")  # the folder that each authors' page came from
    app.add_html_math_renderer("mathml", (_visit_math, None), (_visit_math, None))
    app.connect("doctree-read", _find_images, priority=_BEFORE_IMAGES_ARE_COLLECTED)
    app.connect("html-page-context", _escape_titles, priority=_AFTER_THE_THEME)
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


def _escape_search_titles(app: Sphinx, error: Exception | None) -> None:
    # The search page prints the index's headings as HTML.
    if error is None:
        script = Path(app.outdir, "searchindex.js")
        index = json.loads(script.read_text("utf-8").removeprefix("Search.setIndex(")[:-1])
        index["alltitles"] = {escape(title): at for title, at in index["alltitles"].items()}
        script.write_text(f"Search.setIndex({json.dumps(index)})", "utf-8")
