"""`--docx`: the manuscript and the workbook say what the pages do."""

import csv
from datetime import date
from io import BytesIO

import docx
import openpyxl
import pytest
from bs4 import BeautifulSoup

from smhd_core import load_study
from smhd_core.content.blocks import Cell, Paragraph, table
from smhd_core.figures.plot import render
from smhd_core.report.build import build_report
from smhd_core.report.manuscript.drafting import _main
from smhd_core.report.manuscript.word import Document
from smhd_core.report.manuscript.workbook import write_workbook
from smhd_core.report.provenance.verifying import verify_report
from smhd_core.report.rendering.display import OPENING, ShownSection
from smhd_core.sections.decomposition.measure_figures import diagram
from tests.report import hostile
from tests.report.results import analysed

PAGE = "comparison-kuste-tal"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manuscript")
    study = load_study(hostile.write_study(folder / "study", pages=[], templates=[]))
    study = study.model_copy(update={"comparisons": study.comparisons[1:]})
    return study, build_report(study, folder / "report", docx=True).folder


@pytest.mark.slow
def test_the_manuscript_has_the_pages_words_tables_and_figures(built):
    _, site = built
    document = docx.Document(site / "manuscript.docx")
    lines = [paragraph.text for paragraph in document.paragraphs]
    chapters = [each.text for each in document.paragraphs if each.style.name == "Heading 1"]
    assert chapters == ["Methods", "Results", "Supplementary tables", "References"]
    page = BeautifulSoup((site / f"{PAGE}.html").read_text("utf-8"), "html.parser")
    assert page.select_one(".finding").get_text().strip() in lines
    assert lines[0] == hostile.TITLE and any(line.startswith("Wang C, Ahn J") for line in lines)
    assert any(hostile.OUTCOME in line for line in lines[: lines.index("Results")])
    assert len(document.element.xpath("//m:oMath")) > 5

    (measures,) = (each for each in document.tables if each.cell(0, 0).text == "Measure")
    on_the_page = {" ".join(cell.get_text(" ").split()) for cell in page.select("td")}
    assert {cell.text for cell in measures.columns[1].cells[1:]} <= on_the_page
    legends = [line for line in lines if line.startswith("Figure ")]
    assert len(legends) == len(document.inline_shapes) >= 4
    assert hostile.SAMPLE not in document.element.xml


@pytest.mark.slow
def test_the_workbook_holds_every_table_and_each_figure_has_a_pdf(built):
    _, site = built
    workbook, files = (
        openpyxl.load_workbook(site / "supplementary-tables.xlsx"),
        site / "files" / PAGE,
    )
    captions = {row[2] for row in workbook["Contents"].iter_rows(values_only=True)}
    for file in files.glob("*.csv"):
        assert list(csv.reader(file.read_text("utf-8-sig").splitlines()))[1][-1] in captions
    assert len(workbook.sheetnames) > 10
    assert {f.stem for f in files.glob("*.pdf")} == {f.stem for f in files.glob("*.svg")} != set()


@pytest.mark.slow
def test_a_report_with_a_manuscript_verifies(built):
    study, site = built
    found = verify_report(site, study)
    assert not [line for check in found.checks for line in (*check.differences, *check.unchecked)]
    assert not [
        name
        for check in found.checks
        for name in check.not_compared
        if name.endswith(("docx", "xlsx", "pdf"))
    ]


def test_a_label_is_never_a_formula_and_a_number_stays_one(tmp_path):
    shown = table("t", "A caption.", ["=1+1", "Gap"], [["=SUM(A1)", Cell("0.1", {"": 0.123456})]])
    write_workbook(tmp_path / "t.xlsx", [("page", shown)], "", date(2020, 1, 1))
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx")["S1"]
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [
        ("=SUM(A1)", "s"),
        (0.123456, "n"),
    ]


def test_control_characters_and_wide_tables_do_not_break_a_document():
    document, saved = Document("A\x00title", "", date(2020, 1, 1)), BytesIO()
    document.add(Paragraph("a\x0bb"))
    document.add(table("t", "Wide.", [f"c{n}" for n in range(12)], [[f"v{n}" for n in range(12)]]))
    document.file.save(saved)
    rows = [[cell.text for cell in each.rows[1].cells] for each in docx.Document(saved).tables]
    assert [row[0] for row in rows] == ["v0", "v0"]
    assert [text for row in rows for text in row[1:]] == [f"v{n}" for n in range(1, 12)]


def test_a_pdf_holds_no_date():
    first, again = (render(diagram(analysed()), "pdf") for _ in range(2))
    assert first == again and b"CreationDate" not in first


def test_the_results_say_a_sections_sentence_once():
    own = [Paragraph("Diet.", is_finding=True), Paragraph("Age was imputed. It allows for that.")]
    opening = [Paragraph("Diet."), Paragraph("Age was imputed.")]
    page = [ShownSection(0, OPENING, opening), ShownSection(35, "upstream", own)]
    told = [block.text for block in _main(page)]
    assert told == ["Diet.", "Age was imputed.", "It allows for that."]
