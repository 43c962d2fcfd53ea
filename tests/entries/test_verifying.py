"""Reports of families and pools, without the slow drawing of pages."""

import json
import shutil

import pytest
import yaml

from smhd_core import load_study
from tests.entries.clinics import ENTRY, cohort, files
from tests.report.provenance.reports import build, editing, verify_built

pytestmark = pytest.mark.slow

ENTRIES = [
    {"compare": "each", "adjust": "age"},
    {"name": "one", "comparison": "Highland", "pool": "both"},
    {
        "name": "two",
        "dataset": "other",
        "comparison": "Highland",
        "pool": "both",
        "taxa": {"from": "gap-Highland"},
    },
]


@pytest.fixture(scope="module")
def built(clinic, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    datasets = clinic | files(folder, "other", *cohort(seed=4))
    settings = {"datasets": datasets, "comparisons": [ENTRY | entry for entry in ENTRIES]}
    (folder / "study.yaml").write_text(yaml.safe_dump(settings))
    build(folder / "study.yaml", folder / "report", include_data=True)
    return folder


def faults(found):
    checks = (check for check in found.checks if check.subject != "software")
    return [line for check in checks for line in (*check.differences, *check.unchecked)]


def test_the_manifest_holds_plain_comparisons(built):
    study = json.loads((built / "report/manifest.json").read_text())["study"]
    names = [each["name"] for each in study["comparisons"]]
    assert names == ["gap-Highland", "gap-Valley", "one", "two"]
    assert study["left_out"][-1]["what"] == "gap-Isle"


def test_it_verifies_from_its_bundle_and_from_the_entries(built):
    assert faults(verify_built(built / "report")) == []
    assert faults(verify_built(built / "report", load_study(built / "study.yaml"))) == []


def test_changed_pooled_and_corrected_numbers_are_found(built, tmp_path):
    report = shutil.copytree(built / "report", tmp_path / "report")
    with editing(report / "pooled.json") as stored:
        stored["both"]["mdm"]["lower"] += 1
    with editing(report / "results/gap-Valley/results.json") as stored:
        stored["corrected"]["mdm"]["lower"] += 1
    found = " ".join(faults(verify_built(report)))
    assert "pooled.json > both > mdm > lower" in found
    assert "gap-Valley/results.json > corrected > mdm > lower" in found


def test_numbered_taxa_of_one_table_are_pooled_from_a_bundle_too(tmp_path):
    sheet, counts = cohort()
    numbered = counts.set_axis([f"OTU{n}" for n in range(20)], axis="columns")
    entry = ENTRY | {"comparison": "Highland", "by": "sex", "pool": "sexes"}
    settings = {"datasets": files(tmp_path, "clinic", sheet, numbered), "comparisons": [entry]}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(settings))
    build(tmp_path / "study.yaml", tmp_path / "report", include_data=True)
    assert json.loads((tmp_path / "report/pooled.json").read_text())["sexes"]["taxa"]
    assert faults(verify_built(tmp_path / "report")) == []
