import json
import shutil

import pandas as pd
import pytest

from smhd_adapters.csv import Csv
from smhd_core import analyse, load_study
from smhd_core.datasets.contract import check_adapter
from smhd_core.report.provenance.bundle import Bundle
from smhd_core.study.rules import Rule
from tests.report.provenance.reports import (
    RESULTS,
    build,
    contents,
    editing,
    replace_in,
    verify_built,
    write_study,
)

TABLE = "data/tables/gap"
FILES = {"abundance": "taxa.csv", "metadata": "samples.csv", "subject": "person"}
COLUMNS = {"BMI": {"transform": "log"}, "band": {"from": "age", "cut": [40, 55]}}
ROLES = FILES | {"time": "visit", "cluster": "household", "batch": "run", "depth": "reads"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"dataset": ROLES, "repeats": "all"},
        {"dataset": ROLES, "repeats": "average", "outcome": "bmi"},
        {"dataset": FILES | {"columns": COLUMNS}, "adjust": ["band", "sex"]},
        {"repeats": "random", "event": {"at_least": 25}},
        {"dataset": ROLES, "screen": {"exclude": ["antibiotics"]}},
        {"include": ["adults", {"column": "sample_id", "is_not": ["S000001"]}]},
        {"dataset": FILES | {"time": "visit"}, "follow_up": {}, "match": None, "taxa": {"top": 2}},
    ],
    ids=["all", "average", "columns", "random, binary", "screened", "preset and ID", "follow-up"],
)
def test_every_design_verifies_from_its_bundle_alone(tmp_path, monkeypatch, settings):
    monkeypatch.setattr(Csv, "presets", {"adults": (Rule(column="age", at_least=18),)})
    study = write_study(tmp_path / "study", **settings)
    report = build(study, tmp_path / "report", include_data=True).folder
    shutil.rmtree(tmp_path / "study")
    found = verify_built(report)
    assert found.verified, found.summary()
    assert b"Private Lane" not in b"".join(contents(report).values())


def test_it_holds_only_the_cells_that_recomputing_reads(moved):
    bundle = Bundle(folder=moved / "bundled" / TABLE)
    samples = bundle.samples()
    sheet, table = samples.sheet, bundle.read_table(samples)
    assert set(sheet) == {"region", "antibiotics", "person", "BMI", "age", "sex"}
    original = pd.read_csv(moved / "study" / "samples.csv", index_col="sample")
    measured = ((original.region != "Valley") & (original.antibiotics != "yes")).tolist()
    assert (table.abundance.sum(axis=1) > 0).tolist() == measured
    assert all(sheet[name].notna().tolist() == measured for name in ("BMI", "age", "sex"))


def test_its_study_file_runs_as_any_other(moved):
    check_adapter(Bundle(folder=moved / "bundled" / TABLE))
    result = analyse(load_study(moved / "bundled" / "data" / "study.yaml"), "gap").to_dict()
    stored = json.loads((moved / "bundled" / RESULTS).read_text())
    assert result["mdm"] == pytest.approx(stored["mdm"])


def test_with_a_study_the_original_files_are_checked(moved):
    study = load_study(moved / "study" / "study.yaml")
    assert verify_built(moved / "bundled", study).verified
    replace_in(moved / "study" / "samples.csv", "Private Lane", "Public Lane")
    assert verify_built(moved / "bundled", study).failed == ["data"]


def test_a_changed_value_in_it_is_blamed_on_the_data(moved):
    with editing(moved / "bundled" / TABLE / "table.json") as table:
        columns = table["samples"]["columns"]
        columns["BMI"] = [value and float(value) * 2 for value in columns["BMI"]]
    assert verify_built(moved / "bundled").failed == ["files", "data", "numbers"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("abundance.mtx", "300 20 ", "300 20 99999999"),
        ("abundance.mtx", "300 20 ", "24000000000 20 "),
        ("abundance.mtx", "\n1 ", "\nx "),
        ("abundance.mtx", "%%MatrixMarket", "?"),
        ("table.json", '"S000000",', ""),
        ("table.json", '"kind":"taxa"', '"kind":3'),
    ],
)
def test_damage_to_it_gets_a_message(moved, name, old, new):
    replace_in(moved / "bundled" / TABLE / name, old, new)
    found = verify_built(moved / "bundled")
    assert not found.verified and f"{name} is damaged" in found.summary()
