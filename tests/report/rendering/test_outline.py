import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from smhd_core.content.blocks import Picture
from smhd_core.report.rendering.display import Shown
from smhd_core.report.rendering.notebooks import publish_standard
from smhd_core.report.rendering.outline import Outline


@pytest.mark.parametrize(("comparisons", "shown"), [(12, 12), (13, 0)])
def test_a_large_studys_one_file_holds_only_the_pages_about_the_whole(comparisons, shown):
    pages = {str(number): f"comparison-{number}" for number in range(comparisons)}
    outline = Outline(pages, {name: {} for name in pages}, {}, ("across",))
    whole = ["across", "methods", "checklists", "provenance"]
    assert outline.in_one_file() == ["index", *list(pages.values())[:shown], *whole]


@pytest.mark.parametrize(("with_png", "kinds"), [(True, {"svg", "png"}), (False, {"svg"})])
def test_a_large_studys_figures_come_without_png_files_or_links(tmp_path, with_png, kinds):
    shown = Shown([(0, "", [Picture("gap", "A caption.", "In words.", b"<svg/>", b"PNG")])])
    outputs = [new_output("display_data", shown._repr_mimebundle_())]
    notebook = new_notebook(cells=[new_markdown_cell("# Gap"), new_code_cell(outputs=outputs)])
    publish_standard(notebook, "page", tmp_path, tmp_path, with_png=with_png)
    html = nbformat.read(tmp_path / "page.ipynb", 4).cells[1].source
    assert {file.suffix[1:] for file in tmp_path.rglob("gap.*")} == kinds
    assert {kind for kind in ("svg", "png") if f'href="files/page/gap.{kind}"' in html} == kinds
