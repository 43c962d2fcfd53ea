"""The whole report as one HTML file that needs nothing else."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Tag
from markupsafe import Markup

from smhd_core.report.rendering.markup import BOOK, data_address, html_templates

NAME = "report.html"
_NEEDS_THE_SITE = ".headerlink, .toctree-wrapper, .picture .downloads, .needs-the-site"


def write_single_file(site: Path, pages: list[str], *, title: str, banner: str) -> None:
    articles = {page: _article(site, page, pages) for page in pages}
    titles = {page: text.h1.get_text() if text.h1 else page for page, text in articles.items()}
    if heading := articles[pages[0]].h1:  # the template puts it above the contents
        heading.decompose()
    static = {kind: BOOK / "_static" / f"report.{kind}" for kind in ("css", "js")}
    html = (
        html_templates()
        .get_template("single.html")
        .render(
            title=title,
            banner=banner,
            titles=titles | {pages[0]: "Summary"},
            articles={page: Markup(text.decode_contents()) for page, text in articles.items()},
            **{kind: Markup(file.read_text("utf-8")) for kind, file in static.items()},
        )
    )
    (site / NAME).write_text(html, "utf-8")


def _article(site: Path, page: str, pages: list[str]) -> Tag:
    html = (site / f"{page}.html").read_text("utf-8")
    body = html[html.index('<article class="bd-article">') : html.rindex("</article>")]
    article = BeautifulSoup(body, "html.parser").select("article")[0]
    for needs_the_site in article.select(_NEEDS_THE_SITE):
        needs_the_site.decompose()
    for element in article.select("[id]"):
        element["id"] = f"{page}--{element['id']}"
    for image in article.select("img[src]"):
        file = site / unquote(str(image["src"]))
        if not str(image["src"]).startswith("data:") and _is_within(file, site):
            image["src"] = data_address(file.name, file.read_bytes())
    for link in article.select("a[href]"):
        _redirect(link, site, page, pages)
    return article


def _redirect(link: Tag, site: Path, page: str, pages: list[str]) -> None:
    address = urlsplit(str(link["href"]))
    if address.scheme or address.netloc:
        return
    del link["target"]
    target, file = address.path.removesuffix(".html") or page, site / unquote(address.path)
    if target in pages:
        link["href"] = f"#{target}--{address.fragment}" if address.fragment else f"#{target}"
    elif file.suffix in (".csv", ".json", ".txt", ".yaml") and _is_within(file, site):
        link["href"] = data_address(file.name, file.read_bytes())
        link["download"] = file.name
    else:
        link.unwrap()


def _is_within(file: Path, site: Path) -> bool:
    return file.is_file() and file.resolve().is_relative_to(site.resolve())
