import csv
import re
import shutil
from functools import cache
from urllib.parse import unquote, urlsplit

import nbformat
import psutil
import pytest
from bs4 import BeautifulSoup

from smhd_core import InputError, load_study
from smhd_core.report.build import build_report
from smhd_core.report.rendering.book import add_authors_pages, bind, waiting_binder
from smhd_core.report.rendering.kernel import Kernels, execute
from smhd_core.report.rendering.notebooks import read_template
from smhd_core.report.rendering.outline import Outline
from smhd_core.report.signature import signature
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study
from tests.report.hostile import SECOND
from tests.report.results import analysed, with_gaps


@cache
def parsed(page):
    return BeautifulSoup(page.read_text("utf-8"), "html.parser")


def study_of(folder, *names, **settings):
    comparisons = [{"name": name, "dataset": "d", "group": "g", "outcome": "y"} for name in names]
    settings = {"datasets": {"d": {}}, "comparisons": comparisons, **settings}
    return validate(Study, settings, folder=folder)


def test_every_link_leads_somewhere(hostile):
    checked = 0
    for page in hostile.site.glob("*.html"):
        for link in parsed(page).select("a[href]"):
            address = urlsplit(link["href"])
            if not address.scheme:
                target = hostile.site / unquote(address.path) if address.path else page
                assert target.is_file(), (page.name, link["href"])
                if address.fragment:
                    assert parsed(target).find(id=address.fragment), (page.name, link["href"])
                checked += 1
    assert checked > 300


def test_every_figure_and_table_downloads(hostile):
    pages = [parsed(page) for page in hostile.site.glob("*.html") if page.name != "report.html"]
    for kind, endings in {"picture": [".svg", ".png"], "data": [".csv"]}.items():
        blocks = [block for page in pages for block in page.select(f"figure.{kind}")]
        assert len(blocks) > 20
        for block in blocks:
            assert [link["href"][-4:] for link in block.select(".downloads a")] == endings


def test_no_csv_file_holds_a_formula(hostile):
    files = hostile.site.rglob("*.csv")
    cells = [
        c for f in files for row in csv.reader(f.read_text("utf-8-sig").splitlines()) for c in row
    ]
    risky = [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert risky
    assert all(re.fullmatch(r"-[\d.e+-]+", cell) for cell in risky)
    assert any(cell.startswith("'=SUM") for cell in cells)


def test_the_first_page_has_one_figure_one_table_and_the_assumptions(hostile):
    page = parsed(hostile.site / "index.html").article
    assert [len(page.select(part)) for part in ("img", "table", ".finding")] == [1, 1, 2]
    for phrase in ("reverse causation", "no replication", "complete null", "Crude gap"):
        assert phrase in page.get_text()


def test_the_authors_additions_are_pages(hostile):
    notes = parsed(hostile.site / "page-notes.html").article
    assert "It cost $5 to $10." in notes.get_text()
    assert [len(notes.select(part)) for part in ("math", "mfrac", "img")] == [2, 1, 1]
    sizes = parsed(hostile.site / "comparison-kuste-tal-sizes.html").article
    assert re.search(r"Analysed: \d+", sizes.get_text())


def test_a_notebook_runs_again_beside_the_published_study(hostile, tmp_path):
    for file in (*hostile.study_file.parent.glob("*.csv"), hostile.site / "study.yaml"):
        shutil.copy(file, tmp_path)
    published = nbformat.read(hostile.site / "notebooks" / "comparison-kuste-tal.ipynb", 4)

    def tables(notebook):
        outputs = [out for cell in notebook.cells for out in cell.get("outputs", ())]
        return re.findall(
            "<table>.*?</table>",
            "".join(out.get("data", {}).get("text/html", "") for out in outputs),
        )

    expected = tables(published)
    assert len(expected) > 5
    assert tables(execute(published, SECOND, tmp_path, Kernels({}))) == expected


def test_a_new_title_runs_no_notebook_and_draws_nothing(hostile, tmp_path, monkeypatch):
    monkeypatch.setattr("smhd_core.report.site.execute", None)
    monkeypatch.setattr("smhd_core.overview.gallery.study_plots", None)
    study = load_study(hostile.study_file)
    build_report(study.model_copy(update={"title": "Anew", "templates": ()}), tmp_path / "new")
    assert parsed(tmp_path / "new" / "index.html").article.h1.get_text() == "Anew#"


def test_other_numbers_or_words_are_not_taken_from_the_cache():
    variants = [analysed(), with_gaps(4, 1), analysed(unit="stones")]
    assert len({signature([analysis]) for analysis in variants}) == 3


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("own.py", "1 / 0", "ZeroDivisionError: division by zero"),
        ("own.py", "import os; os._exit(1)", "Python stopped"),
        ("own.ipynb", "not JSON", "cannot be read as a notebook"),
    ],
)
def test_a_failed_notebook_names_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        execute(read_template(tmp_path / name, "a"), "a", tmp_path, Kernels({}))


def test_the_standard_notebook_starts_afresh_in_a_kernel_that_an_authors_never_gets(tmp_path):
    code = "import os\nprint(os.getpid(), os.environ['WORD'], 'left' in dir())\nleft = 1"
    (tmp_path / "own.py").write_text(code)
    kernels, cells = Kernels({}), []
    kernels.prepare(tmp_path, 1)
    for word, is_standard in ("one", True), ("two", False), ("three", True):
        kernels.environment["WORD"] = word
        notebook = read_template(tmp_path / "own.py", "a")
        cells.append(execute(notebook, "a", tmp_path, kernels, is_standard=is_standard).cells[-1])
    kernels.end()
    pids, words, left = zip(*(cell.outputs[0].text.split() for cell in cells), strict=True)
    assert pids[0] == pids[2] != pids[1] and not psutil.pid_exists(int(pids[0]))
    assert words == ("one", "two", "three") and set(left) == {"False"}
    assert [cell.execution_count for cell in cells] == [3, 3, 3]


def bound(folder, page, banner=""):
    (folder / "own.md").write_text(page)
    outline, source = Outline.of(study_of(folder, "a", pages=["own.md"])), folder / "source"
    source.mkdir()
    for name in outline.in_order():
        (source / f"{name}.md").write_text("# A page")
    add_authors_pages(outline, source)
    with waiting_binder() as binder:
        bind(binder, outline, source, folder / "site", title="A title", banner=banner)
    return folder / "site"


def test_a_faulty_page_is_named_with_each_fault(tmp_path):
    page = "![a](https://example.invalid/a.png) ![b](gone.png) $\\nonsense{x}$ [c](gone.md)"
    with pytest.raises(InputError) as caught:
        bound(tmp_path, page)
    for cause in ("Save this image", "not readable: gone.png", "maths cannot be read", "gone"):
        assert re.search(f"Page 'own.md': .*{cause}", str(caught.value))


def test_the_banner_is_on_every_page_and_stays_text(tmp_path):
    aligned = "$$\n\\begin{aligned} a &= b \\\\ c &= d \\end{aligned}\n$$"
    site = bound(tmp_path, aligned, banner="Simulated <data>")
    for page in site.glob("*.html"):
        assert parsed(page).select_one(".bd-header-announcement").text.strip() == "Simulated <data>"
    assert len(parsed(site / "page-own.html").select("math mtr")) == 2


def test_pages_get_distinct_safe_addresses(tmp_path):
    outline = Outline.of(study_of(tmp_path, "a b", "a-b", "中国", "英国", "index", "x" * 100))
    pages = outline.in_order()
    assert len(set(pages)) == len(pages) == 10
    assert all(re.fullmatch("[a-z0-9-]{1,70}", page) for page in pages)


def test_a_missing_or_wrong_addition_gets_a_message(tmp_path):
    with pytest.raises(InputError, match=r"pages: There is no file 'gone\.md'"):
        Outline.of(study_of(tmp_path, "a", pages=["gone.md"]))
    with pytest.raises(InputError, match=r"'notes\.docx' should end in \.md"):
        study_of(tmp_path, "a", pages="notes.docx")
