"""A really built report: what it gives away, and what a failed build does to it."""

import getpass
import json
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from pathlib import Path
from tempfile import gettempdir
from urllib.parse import quote
from zipfile import ZipFile

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image, ImageDraw

import smhd_core
from smhd_core import load_study
from smhd_core.cache import cache_folder
from smhd_core.report.build import build_report
from smhd_core.report.provenance.manifest import read_manifest
from smhd_core.report.provenance.recording import seal
from smhd_core.report.provenance.verifying import verify_report
from smhd_core.report.rendering.outline import Outline
from tests.report.hostile import SAMPLE, SUBJECT
from tests.report.provenance.reports import contents, replace_in, write_study

pytestmark = pytest.mark.slow

FILES = {"abundance": "taxa.csv", "metadata": "samples.csv", "subject": "person"}
EMBEDDED = re.compile(rb'(?:;base64,|"image/png": ")((?:[\w+/=\s]|\\n){40,})')
STYLE_OR_SCRIPT = re.compile(rb"<(style|script)\b.*?</\1>|" + EMBEDDED.pattern, re.S)


@pytest.fixture(scope="module")
def files(hostile):
    """Every file by name, and after it whatever is embedded in it."""
    found = contents(hostile.site)
    for name, data in list(found.items()):
        for number, text in enumerate(EMBEDDED.findall(data)):
            found[f"{name}, embedded {number}"] = b64decode(text.replace(b"\\n", b"") + b"==")
    with ZipFile(next(hostile.site.glob("*.whl"))) as wheel:
        found |= {f"_wheel: {name}.source": wheel.read(name) for name in wheel.namelist()}
    assert any("embedded" in name for name in found)
    return found


def holding(files, *secrets):
    forms = {form.encode() for s in secrets for form in (s, json.dumps(s)[1:-1], quote(s))}
    return [name for name, data in files.items() if any(f in name.encode() + data for f in forms)]


def test_no_file_holds_an_id(files):
    assert not holding(files, SAMPLE, SUBJECT)


def test_no_file_holds_a_local_path(files, hostile):
    folders = [
        *(hostile.study_file.parent, hostile.site, cache_folder("builds").parent, Path.home()),
        *(Path(sys.prefix), Path(sys.base_prefix), Path(smhd_core.__file__).parents[1]),
        Path(gettempdir()),
    ]
    paths = [f"{folder}{Path('/')}" for folder in folders if folder.name]
    assert not holding(files, *paths, hostile.study_file.parent.name)


def test_no_file_holds_the_users_name(files):
    # Names such as root are also words of the theme, of prose and so of the search index.
    user = re.compile(rb"(?<![\w-])%s(?![\w-]| of | share)" % re.escape(getpass.getuser().encode()))
    ours = (name for name in files if not re.search("^_|embedded|searchindex", name))
    assert not [name for name in ours if user.search(STYLE_OR_SCRIPT.sub(b"", files[name]))]


def test_no_file_holds_a_value_for_each_person(files, hostile):
    results = [json.loads(data) for name, data in files.items() if name.endswith("results.json")]
    fewest = min(sum(result["n"].values()) for result in results)
    for name, data in files.items():
        if "provenance" in name or name == "report.html":  # these list the packages
            data = re.sub(rb"(?s)<table(?:(?!<table).)*?llvmlite.*?</table>", b"", data)
        if name.endswith(".html"):
            tables = BeautifulSoup(data, "html.parser").find_all("table")
            assert all(len(table.find_all("tr")) < fewest for table in tables), name
        elif name.endswith(".csv") and b"llvmlite" not in data:
            assert data.count(b"\n") < fewest, name
        elif name.endswith(".svg"):
            assert data.count(b"<use") < fewest, name
        elif name.endswith((".json", ".ipynb")):
            assert not re.search(rb"(?:[\d.]+,\s*){%d}" % (fewest // 2), data), name
    sheet = pd.read_csv(hostile.study_file.with_name("samples.csv"), dtype=str)
    counts = pd.read_csv(hostile.study_file.with_name("taxa.csv"), dtype=str)
    rows = [*sheet.iloc[:, 3:].to_numpy(), *counts.iloc[:, 1:7].to_numpy()]
    assert not holding(files, *(",".join(row) for row in rows[::40]))


def test_whatever_a_reader_sees_is_compared_though_its_checksum_was_changed_too(hostile, tmp_path):
    site, own = shutil.copytree(hostile.site, tmp_path / "moved"), "files/comparison-kuste-tal"
    edits = {
        "index.html": ('class="finding">', 'class="finding">It is not so that '),
        "methods.html": ("</head>", "<style>p {display: none}</style></head>"),
        "report.html": ("data:image/svg+xml;base64,PD94", "data:image/svg+xml;base64,PD95"),
        "notebooks/comparison-kuste-tal.ipynb": ("<td", "<td hidden"),
        "_static/report.css": (".cautions {", ".cautions { display: none;"),
        f"{own}/measures.csv": (".", "1."),
        f"{own}/measures.svg": ('d="M ', 'd="M 1'),
    }
    for name, (old, new) in edits.items():
        replace_in(site / name, old, new)
    with Image.open(site / own / "measures.png") as picture:
        ImageDraw.Draw(picture).ellipse((300, 100, 315, 115), fill="red")
        picture.save(site / own / "measures.png")
    (site / own / "taxa.csv").unlink()
    seal(read_manifest(site), site)
    found = verify_report(site, study := load_study(hostile.study_file))
    assert found.failed == ["pages"] and "Verified" not in found.summary()
    expected, said = (
        [*edits, f"{own}/measures.png", f"{own}/taxa.csv"],
        found.checks[-1].differences,
    )
    assert len(said) == len(expected) and all(name in " ".join(said) for name in expected)
    additions = [page for each in Outline.of(study).additions.values() for page in each]
    assert set(found.checks[-1].not_compared) == {
        *("page-notes.html", "_images/square.svg", "searchindex.js"),
        *(name for page in additions for name in (f"{page}.html", f"notebooks/{page}.ipynb")),
    }


def test_a_bundled_report_is_drawn_again_from_its_bundle_alone(tmp_path):
    study = write_study(tmp_path / "study", dataset=FILES | {"batch": "run"})
    report = build_report(load_study(study), tmp_path / "report", include_data=True).folder
    shutil.rmtree(study.parent)
    found = verify_report(report)
    assert found.verified and "Not compared" not in found.conclusion, found.summary()


def test_a_failed_notebook_fails_the_command_and_leaves_the_last_report(hostile, tmp_path):
    site = shutil.copytree(hostile.site, tmp_path / "report")
    study = write_study(tmp_path / "study", top={"templates": ["extra.py"]})
    study.with_name("extra.py").write_text("# %%\nraise KeyError('no such column')\n")
    command = [sys.executable, "-m", "smhd_core", "report", study, "-o", site]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode and "Traceback" not in run.stderr
    assert "'gap'" in run.stderr and "no such column" in run.stderr
    assert contents(site) == contents(hostile.site)
