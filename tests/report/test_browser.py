"""The report as a reader meets it."""

import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from smhd_core import load_study
from smhd_core.figures.plot import SIZE
from smhd_core.report.rendering.outline import Outline
from tests.report import hostile as labels

DESKTOP, PHONE = 1366, 390


@pytest.fixture
def visit(browser):
    """Opens a tab that may load only from `root`. Any other request, or any error, fails."""
    faults, tabs = [], []

    def open_tab(root, width=DESKTOP):
        def allow(route):
            if route.request.url.startswith(root):
                return route.continue_()
            faults.append(f"request for {route.request.url}")
            return route.abort()

        tabs.append(tab := browser.new_page(viewport={"width": width, "height": 800}))
        tab.set_default_timeout(20_000)
        tab.route("**/*", allow)
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
        return tab

    yield open_tab
    for tab in tabs:
        tab.close()
    assert faults == []


def assert_sound(tab):
    assert tab.evaluate("window.ran") is None
    assert tab.evaluate("[...document.images].filter(i => !i.naturalWidth).map(i => i.src)") == []
    assert tab.evaluate("[...document.images].every(image => image.alt)")
    assert tab.locator(".cell_input, .stderr, .traceback, .system-message").count() == 0
    text = tab.inner_text("body")
    assert not re.search(r"\\[a-z]{2,}|\\[(\[]|Never shown|Warning|smhd_core|&#\d|\bnan\b", text)
    for width in (DESKTOP, PHONE):
        tab.set_viewport_size({"width": width, "height": 800})
        spill = """() => Math.max(...[document.documentElement, ...document.querySelectorAll(
            "article")].map(box => box.scrollWidth - box.clientWidth))"""
        assert tab.evaluate(spill) <= 1, (tab.url, width)


def test_every_page_opens_from_disk_at_both_widths(hostile, visit):
    tab = visit(hostile.site.as_uri())
    pages = sorted(hostile.site.glob("*.html"))
    assert len(pages) == 12
    for page in pages:
        tab.goto(page.as_uri())
        assert_sound(tab)


def test_labels_read_as_they_were_typed(hostile, visit):
    tab = visit(hostile.site.as_uri())
    tab.goto((hostile.site / "index.html").as_uri())
    assert tab.inner_text("article h1").rstrip("#") == labels.TITLE
    assert tab.inner_text(".report-title") == labels.TITLE
    assert "$x^2$ | `code` {include}" in tab.title()
    text = tab.inner_text("article")
    for label in (labels.AUTHOR, labels.REFERENCE, labels.COMPARISON, labels.OUTCOME, labels.FIRST):
        assert label in text
    tab.goto((hostile.site / "methods.html").as_uri())
    assert labels.GROUP in tab.inner_text("article")
    assert labels.COVARIATE in tab.inner_text("article")
    tab.goto((hostile.site / "comparison-kuste-tal.html").as_uri())
    assert labels.TAXON in tab.inner_text("#mediators table")


def captions(tab):
    return [text.rstrip("SVGPNCDF ") for text in tab.locator("figcaption").all_text_contents()]


def test_a_table_or_figure_has_one_number_on_the_site_and_in_the_single_file(hostile, visit):
    tab, on_the_site = visit(hostile.site.as_uri()), []
    for page in [*Outline.of(load_study(hostile.study_file)).in_order(), "across"]:
        tab.goto((hostile.site / f"{page}.html").as_uri())
        on_the_site += captions(tab)
    tab.goto((hostile.site / "report.html").as_uri())
    assert sorted(captions(tab)) == sorted(on_the_site)
    numbers = [re.match(r"(Table|Figure) (\d+)\.(\d+)\. ", text).groups() for text in captions(tab)]
    assert len(set(numbers)) == len(numbers) > 40
    tables = [(int(page), int(place)) for kind, page, place in numbers if kind == "Table"]
    assert tables == sorted(tables) and tables[0] == (1, 1)


@pytest.mark.parametrize("page", ["comparison-kuste-tal.html", "report.html"])
def test_folded_tables_print(hostile, visit, page):
    tab = visit(hostile.site.as_uri())
    tab.goto((hostile.site / page).as_uri())
    every, shown = tab.locator(".data table"), tab.locator(".data table:visible")
    assert shown.count() < every.count()
    tab.emulate_media(media="print")
    assert every.evaluate_all("tables => tables.every(table => table.checkVisibility())")
    assert tab.locator("figcaption:visible").count() == tab.locator("figcaption").count()


@pytest.mark.parametrize("width", [PHONE, 1250])
def test_no_column_is_cut_off_and_figures_stay_legible(hostile, visit, width):
    tab = visit(hostile.site.as_uri(), width)
    for page in ("index", "comparison-kuste-tal", "across", "report"):
        tab.goto((hostile.site / f"{page}.html").as_uri())
        for toggle in tab.locator(".data summary").all():
            toggle.click()
        tab.wait_for_function("""[...document.querySelectorAll(".data .canvas")]
            .every(box => box.scrollWidth <= box.clientWidth + 1)""")
        scales = "all => all.map(i => i.getBoundingClientRect().width / i.naturalWidth)"
        assert min(tab.locator(".picture img").evaluate_all(scales)) * SIZE * 96 / 72 >= 8.9


def test_tables_follow_a_column_that_narrows_after_the_window(hostile, visit):
    tab = visit(hostile.site.as_uri())
    tab.goto((hostile.site / "index.html").as_uri())
    tab.locator("article").evaluate("article => article.style.maxWidth = '340px'")
    tab.wait_for_function("""[...document.querySelectorAll(".data .canvas")]
        .every(box => box.scrollWidth <= box.clientWidth + 1)""")
    assert tab.locator(".stacked").count()


def test_on_a_phone_each_cell_of_the_summary_names_its_column(hostile, visit):
    tab = visit(hostile.site.as_uri(), PHONE)
    tab.goto((hostile.site / "index.html").as_uri())
    mdm = tab.locator(".data td[data-column*=MDM]").first
    assert "MDM" in mdm.evaluate("cell => getComputedStyle(cell, '::before').content")
    assert mdm.bounding_box()["x"] + mdm.bounding_box()["width"] <= PHONE


def test_search_finds_every_word_of_every_table(hostile, visit):
    tab, pages = visit(hostile.site.as_uri()), {}
    for page in ("index", "comparison-kuste-tal", "across", "checklists"):
        tab.goto((hostile.site / f"{page}.html").as_uri())
        cells = " ".join(tab.locator(".data :is(th, td, figcaption)").all_text_contents())
        pages[page] = sorted(set(re.findall(r"\b[a-z]{6,}\b", cells.lower())))
    tab.goto((hostile.site / "search.html").as_uri())
    missed = """([page, words]) => words.filter(word =>
        !Search._performSearch(...Search._parseQuery(word)).some(([found]) => found === page))"""
    assert not [word for each in pages.items() for word in tab.evaluate(missed, list(each))]


@pytest.mark.parametrize(
    ("page", "ending"),
    [("index", ".svg"), ("index", ".png"), ("provenance", ".ipynb"), ("provenance", ".json")],
)
def test_from_disk_a_link_to_a_file_leaves_the_page_open(hostile, visit, page, ending):
    tab = visit(hostile.site.as_uri())
    tab.goto(address := (hostile.site / f"{page}.html").as_uri())
    with tab.expect_popup():
        tab.locator(f"article a[href$='{ending}']").first.click()
    assert tab.url == address


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_navigation_and_search_work(hostile, visit, width):
    tab = visit(hostile.site.as_uri(), width)
    tab.goto((hostile.site / "index.html").as_uri())
    if width == PHONE:
        tab.locator(".primary-toggle:visible").click()
    tab.locator(".bd-docs-nav").get_by_role("link", name=labels.SECOND).click()
    tab.wait_for_url("**/comparison-kuste-tal.html")
    if width == PHONE:
        tab.locator(".secondary-toggle:visible").click()
    tab.locator("nav.page-toc").get_by_role("link", name="Mediators").click()
    tab.wait_for_url("**#mediators")
    tab.locator(".search-button__button:visible").last.click()
    tab.locator("#pst-search-dialog input").fill("PERMANOVA")
    tab.keyboard.press("Enter")
    tab.locator("#search-results").get_by_role("link", name="Methods").click()
    tab.wait_for_url("**/methods.html*")


def test_a_title_that_search_finds_stays_text(hostile, visit):
    tab = visit(hostile.site.as_uri())
    for query in ("Zebrafinch", "notes on <img src=x onerror=window.ran=1>"):
        tab.goto(f"{(hostile.site / 'search.html').as_uri()}?q={query}")
        tab.get_by_text("Search finished").wait_for()
        assert labels.IMAGE in tab.inner_text("#search-results ul")
        assert tab.locator("#search-results img").count() == 0
        assert tab.evaluate("window.ran") is None and "</title><img" in tab.title()


def test_it_works_under_a_subpath(hostile, visit):
    handler = partial(SimpleHTTPRequestHandler, directory=hostile.site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            root = f"http://127.0.0.1:{server.server_port}/{hostile.site.name}/"
            tab = visit(root)
            tab.goto(root)
            tab.locator("article").get_by_role("link", name=labels.SECOND).first.click()
            tab.wait_for_url(f"{root}comparison-kuste-tal.html")
            assert_sound(tab)
        finally:
            server.shutdown()
    assert (hostile.site / ".nojekyll").exists()


def test_the_single_file_stands_alone_and_prints(hostile, visit, tmp_path):
    alone = shutil.copy(hostile.site / "report.html", tmp_path / "alone.html")
    tab = visit(alone.as_uri(), width=680)  # the width of an A4 page within its margins
    tab.goto(alone.as_uri())
    assert tab.locator("article").count() == 10
    assert tab.get_by_role("navigation").bounding_box()["y"] < 400
    assert ".ipynb" not in tab.inner_text("body")
    authors = tab.locator("#page-notes td").first
    assert authors.evaluate("cell => getComputedStyle(cell).borderTopWidth") == "1px"
    tab.emulate_media(media="print")
    too_wide = """[...document.querySelectorAll("table, img, math")]
        .filter(box => box.getBoundingClientRect().right > innerWidth).length"""
    assert tab.evaluate(too_wide) == 0
    assert tab.locator(".downloads:visible").count() == 0
    assert tab.pdf(format="A4").count(b"/Type /Page\n") >= 10
    tab.emulate_media(media="screen")
    assert_sound(tab)


def test_a_finding_quotes_its_tables_estimates_and_their_file_stands_alone(hostile, visit):
    tab = visit(hostile.site.as_uri())
    tab.goto((hostile.site / "comparison-kuste-tal.html").as_uri())
    finding = tab.locator(".finding").first.inner_text()
    assert f"the {labels.REFERENCE} group" in finding
    quoted = re.findall(r"(\S+) <b>kg</b> \(95% CI (\S+ to \S+?)\)", finding)
    measures = tab.locator("figure.data", has_text="Remaining gap (RDM)").first
    cells = [" ".join(text.split()) for text in measures.locator("td").all_inner_texts()]
    assert len(quoted) == 2 and all(f"{value} ({ends})" in cells for value, ends in quoted)
    file = hostile.site / measures.locator(".downloads a").get_attribute("href")
    assert all(words in file.read_text("utf-8") for words in (labels.SECOND, labels.OUTCOME))
