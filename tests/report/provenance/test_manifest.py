from importlib.metadata import version

import pandas as pd
import pytest
from packaging.requirements import Requirement
from pydantic import ValidationError

from smhd_core import load_study
from smhd_core.report.provenance.manifest import read_manifest
from smhd_core.table import Source
from tests.report.provenance.reports import RESULTS, build, contents, verify_built, write_study


def test_it_records_defaults_checksums_and_file_names(moved):
    manifest = read_manifest(moved / "report")
    dataset, comparison = manifest.study["datasets"]["clinic"], manifest.study["comparisons"][0]
    assert (dataset["adapter"], dataset["abundance"], dataset["encoding"]) == (
        *("csv", "taxa.csv", "utf-8"),
    )
    assert (manifest.seed, comparison["match"]["caliper"]) == (1, 0.2)
    assert set(manifest.datasets["clinic"].inputs) == {
        Source.of(moved / "study" / name) for name in ("taxa.csv", "samples.csv")
    }
    assert {*manifest.files, "manifest.json"} == set(contents(moved / "report"))
    assert manifest.needs_study and not read_manifest(moved / "bundled").needs_study
    with pytest.raises(ValidationError):
        manifest.seed = 2


def test_the_published_study_runs_beside_the_data(moved):
    (moved / "study" / "study.yaml").write_bytes((moved / "report" / "study.yaml").read_bytes())
    assert verify_built(moved / "report", load_study(moved / "study" / "study.yaml")).verified


def test_requirements_pin_what_is_installed_in_the_form_pip_takes(moved):
    lines = (moved / "report" / "requirements.txt").read_text().splitlines()
    pins = {pin.name: pin for pin in (Requirement(line) for line in lines if line[0] != "#")}
    assert {"numpy", "llvmlite", "sphinx"} <= set(pins) and not {"smhd", "pytest"} & set(pins)
    assert all(not pin.url and version(name) in pin.specifier for name, pin in pins.items())


def test_people_whom_a_rule_lists_are_withheld(tmp_path):
    listed = [
        {"column": "person", "is_not": ["PERSON0007", "PERSON0008"]},
        {
            "all": [
                {"column": "sample_id", "is_not": "S000020"},
                {"column": "run", "is_not": "run 4"},
            ]
        },
    ]
    study = write_study(tmp_path / "study", include=listed)
    report = build(study, tmp_path / "report").folder
    written = b"".join(contents(report).values())
    assert b"PERSON0" not in written and b"S0000" not in written
    assert "run 4" in (report / "study.yaml").read_text()
    assert verify_built(report, load_study(study)).verified


@pytest.mark.slow
def test_people_whom_columns_lists_are_withheld(tmp_path):
    columns = {
        "person": {"levels": {"PERSON0007": "PERSON0008"}, "missing": ["PERSON0009"]},
        "BMI": {"missing": [999]},
    }
    files = {"abundance": "taxa.csv", "metadata": "samples.csv", "subject": "person"}
    study = write_study(tmp_path / "study", dataset=files | {"columns": columns})
    report = build(study, tmp_path / "report").folder
    assert b"PERSON0" not in b"".join(contents(report).values())
    assert "999" in (report / "study.yaml").read_text()
    assert verify_built(report, load_study(study)).verified


@pytest.mark.parametrize("others", ["", "none"])
def test_a_note_that_a_rule_quotes_is_withheld(tmp_path, others):
    note = "Lives with her sister, who has HIV"
    study = write_study(tmp_path / "study", include=[{"column": "notes", "is_not": [note]}])
    sheet = pd.read_csv(study.with_name("samples.csv")).assign(notes=others)
    sheet.loc[4:5, "notes"] = note  # both of one person's visits
    sheet.to_csv(study.with_name("samples.csv"), index=False)
    report = build(study, tmp_path / "report").folder
    assert not [name for name, data in contents(report).items() if b"her sister" in data]
    assert "notes is not among 1 listed" in (report / RESULTS).read_text()
    assert verify_built(report, load_study(study)).verified
