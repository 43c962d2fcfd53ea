from base64 import b64encode
from io import BytesIO
from zipfile import ZipFile

import pytest
from matplotlib.figure import Figure

from smhd_core.figures.plot import Plot, render, styled
from smhd_core.report.provenance.likeness import unlikeness


@styled()
def drawn(kind, point=0.5, label="0.0001", margin=0.2):
    figure = Figure(figsize=(2, 1))
    axes = figure.add_axes((margin, 0.3, 0.7, 0.6), xlim=(0, 1), ylim=(0, 1))
    axes.plot([point], [0.5], "o")
    axes.scatter([0.9 * point], [0.2], rasterized=True)
    axes.text(0.1, 0.7, label)
    return render(Plot("plot", figure, "", ""), kind)


def zipped(text):
    with ZipFile(packed := BytesIO(), "w") as archive:
        archive.writestr("sheet.xml", text)
    return packed.getvalue()


@pytest.mark.parametrize("kind", ["svg", "png", "pdf"])
def test_a_figure_may_differ_by_rounding_but_not_by_a_point_or_a_digit(kind):
    rounded = drawn(kind, 0.5 + 1e-11, margin=0.2 + 1e-11)
    assert kind == "png" or rounded != drawn(kind)
    assert not unlikeness(kind, rounded, drawn(kind))
    assert unlikeness(kind, drawn(kind, point=0.52), drawn(kind))
    assert unlikeness(kind, drawn(kind, label="0.0007"), drawn(kind))


@pytest.mark.parametrize(
    ("stored", "is_alike"),
    [
        ("MDM,1.2345678901,-1e-17,120\r\n", True),
        ("MDM,1.2345678902,0.0,120\n", True),
        ("MDM,1.234567890099999,1.1E-16,119.9999999999999\n", True),
        ("MDM,1.2346,0.0,120\n", False),
        ("MDM,-1.2345678901,0.0,120\n", False),
        ("MDM,1.2345678901,0.0,121\n", False),
        ("RDM,1.2345678901,0.0,120\n", False),
        ("MDM,1.2345678901,0.0,120\nand 2.5 more", False),
        ("MDM,1.2345678901", False),
        ("", False),
    ],
)
@pytest.mark.parametrize(
    ("kind", "wrap"),
    [
        ("csv", str.encode),
        ("html", lambda text: b'<a href="data:text/csv;base64,%s">' % b64encode(text.encode())),
        ("xlsx", zipped),
    ],
)
def test_only_fractions_may_differ_and_only_by_rounding(stored, is_alike, kind, wrap):
    found = unlikeness(kind, wrap(stored), wrap("MDM,1.2345678901,0.0,120\n"))
    assert (found is None) == is_alike


@pytest.mark.parametrize("stored", [b"\xff\xfe", b"[]", b"PK\3\4", b"data:a/b;base64,A"])
def test_a_file_of_another_kind_differs(stored):
    others = {"png": drawn("png"), "ipynb": b'{"cells": []}', "whl": zipped("a"), "html": b"<p>"}
    assert all(unlikeness(kind, stored, other) for kind, other in others.items())
