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

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import smhd_core
from smhd_core import load_study
from smhd_core.cache import cache_folder
from smhd_core.report.provenance.verifying import verify_report
from tests.report.hostile import SAMPLE, SUBJECT
from tests.report.provenance.reports import contents, write_study

pytestmark = pytest.mark.slow

EMBEDDED = re.compile(rb'(?:;base64,|"image/png": ")((?:[\w+/=\s]|\\n){40,})')
STYLE_OR_SCRIPT = re.compile(rb"<(style|script)\b.*?</\1>|" + EMBEDDED.pattern, re.S)


@pytest.fixture(scope="module")
def files(hostile):
    """Every file by name, and after it whatever is embedded in it."""
    found = contents(hostile.site)
    for name, data in list(found.items()):
        for number, text in enumerate(EMBEDDED.findall(data)):
            found[f"{name}, embedded {number}"] = b64decode(text.replace(b"\\n", b"") + b"==")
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
    # Names such as root are also words of the theme's style sheets and scripts.
    user = re.compile(rb"(?<![\w-])" + re.escape(getpass.getuser().encode()) + rb"(?![\w-])")
    ours = (name for name in files if not name.startswith("_") and "embedded" not in name)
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


def test_it_verifies_until_a_figure_is_edited(hostile, tmp_path):
    site, study = shutil.copytree(hostile.site, tmp_path / "moved"), load_study(hostile.study_file)
    assert verify_report(site, study).verified
    figure = next(site.glob("files/*/*.svg"))
    figure.write_bytes(figure.read_bytes() + b" ")
    found = verify_report(site, study)
    assert found.failed == ["files"] and figure.name in found.summary()


def test_a_failed_notebook_fails_the_command_and_leaves_the_last_report(hostile, tmp_path):
    site = shutil.copytree(hostile.site, tmp_path / "report")
    study = write_study(tmp_path / "study", top={"templates": ["extra.py"]})
    study.with_name("extra.py").write_text("# %%\nraise KeyError('no such column')\n")
    command = [sys.executable, "-m", "smhd_core", "report", study, "-o", site]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode and "Traceback" not in run.stderr
    assert "'gap'" in run.stderr and "no such column" in run.stderr
    assert contents(site) == contents(hostile.site)
