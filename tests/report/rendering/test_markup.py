import csv
from string import printable

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it.renderer import RendererHTML
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

from smhd_core.content.blocks import Bullets, Cell, Paragraph, Picture, table
from smhd_core.report.rendering.markup import as_html, as_markdown, locate

TRAPS = ["<script>", "$x$", "|", "`", "```{include} a", "\n\n", "# ", "&amp;", '="attachment:x"']
LABELS = st.lists(st.sampled_from(TRAPS) | st.text(printable, max_size=4), max_size=6).map("".join)
MYST = create_md_parser(
    MdParserConfig(enable_extensions={"dollarmath", "colon_fence"}), RendererHTML
)


def parsed(markdown):
    return BeautifulSoup(MYST.render(markdown), "html.parser")


@given(LABELS.filter(str.strip))
def test_text_stays_text_in_markdown(label):
    page = parsed(as_markdown(label))
    assert [tag.name for tag in page.find_all()] == ["p"]
    assert page.get_text().split() == label.split()


@given(LABELS)
def test_text_stays_text_in_every_block(label):
    def blocks(text):
        return [
            Paragraph(f"{text} Ζ", italic=("Ζ",)),
            Bullets((text,), warning=f"!{text}"),
            Picture("a", text, text, b"", b""),
            table("b", text, [text], [[text]], f"!{text}"),
        ]

    for block, plain in zip(blocks(label), blocks("plain"), strict=True):
        page, expected = (parsed(locate(as_html(each), str.upper)) for each in (block, plain))
        assert [tag.name for tag in page.find_all()] == [tag.name for tag in expected.find_all()]
        assert " ".join(label.split()) in page.get_text()


@pytest.mark.parametrize("text", ["=1+1", "+1", "-BMI", "@a", "\t=1", " =1"])
def test_a_csv_file_holds_no_formula_and_keeps_its_numbers(text):
    gap = Cell("−0.12 (…)", {"": -0.123456789, "lower": -1.5})
    content = table("t", "", [text, "Gap"], [[text, gap], ["é", "none"]]).to_csv()
    assert list(csv.reader(content.decode("utf-8-sig").splitlines())) == [
        [f"'{text.strip()}", "Gap", "Gap lower", "Table"],
        [f"'{text}", "-0.123456789", "-1.5", ""],
        ["é", "none", "", ""],
    ]


def test_a_long_table_is_cut_on_the_page_and_whole_in_its_file():
    long = table("t", "", ["Taxon"], [[f"taxon {number}"] for number in range(2000)])
    assert as_html(long).count("<td") == 100
    assert "first 100 of 2,000 rows" in as_html(long)
    assert len(long.to_csv().splitlines()) == 2001
