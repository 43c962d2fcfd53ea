"""Files as people and spreadsheets save them give the clean file's result, or a message."""

import bz2
import gzip
import io
import lzma
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smhd_adapters.csv import Csv
from smhd_adapters.reading.cells import parse_cells
from smhd_core.errors import InputError
from tests.adapters.files import COUNTS, SHEET, load, read, values, write, write_workbook

SHARES = COUNTS / 8


def zipped(data):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("table.csv", data)
        packed.writestr("__MACOSX/._table.csv", b"\0")
    return archive.getvalue()


def text(table, **options):
    return table.to_csv(index=False, **options)


def with_commas(table):
    numbers = table.columns[1:]
    return table.assign(**{name: table[name].replace(r"\.", ",", regex=True) for name in numbers})


SAVED_AS = {
    "clean": text,
    "tabs": lambda table: text(table, sep="\t"),
    "semicolons": lambda table: text(table, sep=";"),
    "spaces and quotes": lambda table: text(table, sep=" ", quoting=1),
    "decimal commas": lambda table: text(with_commas(table), sep=";"),
    "quoted decimal commas": lambda table: text(with_commas(table)),
    "byte order mark": lambda table: text(table).encode("utf-8-sig"),
    "Unicode text": lambda table: text(table, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "CRLF": lambda table: text(table, lineterminator="\r\n"),
    "CR": lambda table: text(table, lineterminator="\r"),
    "title": lambda table: "Table S1, final\n\n" + text(table, sep="\t"),
    "padded title": lambda table: "Table S1,,\nExported:,today,\n,,\n" + text(table),
    "comments": lambda table: "# made by us, today\n" + text(table) + "# the end\n",
    "separator line": lambda table: "sep=;\n" + text(table, sep=";"),
    "empty rows": lambda table: "\n" + text(table).replace("\n", "\n\n,,\n"),
    "trailing separators": lambda table: text(table, lineterminator="\n").replace("\n", ",\n"),
    "padded cells": lambda table: text(table).replace(",", " , "),
    "header one short": lambda table: text(table, sep="\t").partition("\t")[2],
    "row numbers": lambda table: table.to_csv(),
    "reversed": lambda table: text(table.iloc[::-1, ::-1]),
    "gzip": lambda table: gzip.compress(text(table).encode()),
    "bzip2": lambda table: bz2.compress(text(table).encode()),
    "xz": lambda table: lzma.compress(text(table).encode()),
    "zip": lambda table: zipped(text(table)),
}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("samples_in", ["rows", "columns"])
def test_a_saved_form_gives_the_clean_result(tmp_path, form, samples_in):
    by_row, by_column = SHARES.rename_axis("sample"), SHARES.T.rename_axis("taxon")
    shares = (by_row if samples_in == "rows" else by_column).astype(str).reset_index()
    table = read(tmp_path, SAVED_AS[form](shares), SAVED_AS[form](SHEET))
    assert values(table) == SHARES.to_dict("index")
    sheet = table.samples.sheet.loc[SHEET.sample_id, ["site", "BMI"]].fillna("?")
    assert sheet.to_numpy().tolist() == SHEET[["site", "BMI"]].fillna("?").to_numpy().tolist()
    assert not table.samples.losses


def test_another_encoding_is_named_and_never_guessed(tmp_path):
    windows = text(SHEET).encode("cp1252")
    with pytest.raises(InputError, match=r"Line 2 of samples\.csv .* `encoding: cp1252`"):
        read(tmp_path, COUNTS.to_csv(), windows)
    table = read(tmp_path, COUNTS.to_csv().encode("utf-16"), windows, encoding="cp1252")
    assert table.samples.sheet.site["007"] == "Zürich"
    with pytest.raises(ValueError, match="no text encoding"):
        read(tmp_path, "", encoding="zlib")


def test_a_workbook_keeps_ids_as_text(tmp_path):
    path = write_workbook(
        tmp_path / "study.xlsx",
        notes=[["Read me"]],
        taxa=[["Counts"], [], ["taxon", 7, "007", 2.5], ["Dorea", 1, 2, 3], ["Blautia", 0, 5, 6.5]],
        samples=[["id", "age"], [7, 34], ["007", None], [2.5, 40.5]],
    )
    with pytest.raises(InputError, match="several worksheets: 'taxa', 'samples'"):
        load(Csv(abundance=path))
    with pytest.raises(InputError, match="Did you mean 'taxa'"):
        load(Csv(abundance=path, worksheet="taxon"))
    table = load(Csv(abundance=path, worksheet="taxa", metadata=path, metadata_worksheet="samples"))
    assert list(table.samples.sheet.index) == ["7", "007", "2.5"]
    assert table.abundance.toarray().tolist() == [[1, 0], [2, 5], [3, 6.5]]
    assert table.samples.sheet.age.fillna("?").tolist() == ["34", "?", "40.5"]


def test_qiime_headers_directives_and_comments(tmp_path):
    abundance = (
        "# Constructed from biom file\n#OTU ID\ts1\t#2\ttaxonomy\n"
        "11\t1.0\t2.0\tk__Bacteria; p__Firmicutes\n12\t3.0\t0.0\tk__Bacteria; p__\n"
    )
    sheet = "#SampleID\tage\n#q2:types\tnumeric\n#a remark\ns1\t30\n#2\t40\n"
    table = read(tmp_path, abundance, sheet)
    assert values(table) == {"s1": {"11": 1, "12": 3}, "#2": {"11": 2, "12": 0}}
    assert table.taxonomy.phylum.tolist() == ["Firmicutes", ""]
    assert not table.samples.losses


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("taxon,s1,s2\n", "no rows below"),
        ('taxon,s1\nDorea,1\n"Blautia,2\nAlistipes,3\n', "Line 3 .* quotation mark"),
        ("taxon,s1\nDorea,1\nBlautia,2,5\nAlistipes,3\n", "'Blautia' has 3 cells"),
        ("taxon,s1\nDorea,1\n".encode("utf-16-le"), "zero bytes"),
        (gzip.compress(b"taxon,s1\nDorea,1\n")[:-9], "cut short"),
        (b"PK\x03\x04 and no more", "cannot be read as a zip"),
        (b"\xd0\xcf\x11\xe0 and no more", "cannot be read as an Excel workbook"),
        (b"\x89HDF\r\n\x1a\n", "`adapter: biom`"),
        (b"RDX3\nX\n\0\0\0\3", "an R file"),
    ],
)
def test_an_unreadable_file_gets_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


# A cell with both line breaks and separators may be rows that a stray quote has swallowed.
inner = st.text('ab1 ,;\t"é', min_size=1, max_size=5) | st.text('ab "\n', min_size=1, max_size=5)
cell = inner.map(lambda inner: f"x{inner}x")


@given(st.lists(st.tuples(cell, cell, cell), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_quoted_cells_come_back_as_typed(rows, separator):
    quoted = (['"' + cell.replace('"', '""') + '"' for cell in row] for row in rows)
    lines = [separator.join(row) for row in (["id", "a", "b"], *quoted)]
    cells = parse_cells("\n".join(lines).encode(), "sheet")
    assert (cells.header, list(map(tuple, cells.rows()))) == (["id", "a", "b"], rows)


fragment = st.sampled_from([*'\n\n\n,,,;\t"#|01', "2.5", "-", "s1", "s2", "k__A", "id", "total"])


@given(st.lists(st.lists(fragment, max_size=30).map("".join), min_size=8, max_size=8))
def test_any_text_is_read_or_refused_with_a_message(tmp_path_factory, contents):
    folder = tmp_path_factory.mktemp("any")
    sheet = write(folder, "sheet.csv", "id,age\ns1,3\ns2,4\n")
    for content, metadata in zip(contents, [None, sheet] * 4, strict=True):
        try:
            table = load(Csv(abundance=write(folder, "any.csv", content), metadata=metadata))
        except InputError:
            continue
        assert min(table.abundance.shape) > 0
