import json
import re
import shutil

import pytest
import yaml
from typer.testing import CliRunner

from smhd_core import analysis
from smhd_core.cli.commands import commands
from smhd_core.errors import InputError
from smhd_core.report.provenance.manifest import read_manifest
from smhd_core.report.provenance.recording import seal
from smhd_core.report.provenance.software import requirements
from smhd_core.study.loading import load_study
from tests.cache.counting import computed
from tests.report.provenance.reports import (
    COMPARISON,
    RESULTS,
    build,
    drawing,
    editing,
    replace_in,
    verify_built,
    write_study,
)


def verify(moved):
    return verify_built(moved / "report", load_study(moved / "study" / "study.yaml"))


def command(*arguments):
    with drawing():
        return CliRunner().invoke(commands, ["verify", *map(str, arguments)])


def cover_tracks(report):
    seal(read_manifest(report), report)


def test_a_report_verifies_after_it_and_its_renamed_data_have_moved(moved):
    (moved / "study" / "taxa.csv").rename(moved / "study" / "counts.csv")
    replace_in(moved / "study" / "study.yaml", "taxa.csv", "counts.csv")
    run = command(moved / "report", "--study", moved / "study" / "study.yaml")
    assert run.exit_code == 0
    assert run.stdout.endswith(
        "Verified: the recomputed numbers agree, as do the text, tables and figures.\n"
    )
    mdm = json.loads((moved / "report" / RESULTS).read_text())["mdm"]["estimate"]
    assert f"MDM {mdm:.3g} (" in run.stdout


def test_without_the_data_the_rest_is_checked_and_it_does_not_pass(moved):
    run = command(moved / "report", "--json")
    checks = json.loads(run.stdout)["checks"]
    assert run.exit_code == 1 and "--study" in checks["data"]["remarks"][0]
    assert [check["status"] for check in checks.values()] == [
        *("same", "not checked", "same", "same", "not checked", "not checked")
    ]


def test_a_study_whose_files_are_gone_does_not_pass(moved):
    (moved / "study" / "samples.csv").unlink()
    found = verify(moved)
    assert not found.verified and not found.failed and "samples.csv" in found.summary()


def test_a_changed_input_value_is_blamed_on_the_data(moved):
    replace_in(moved / "study" / "samples.csv", "Private Lane", "Public Lane")
    found = verify(moved)
    assert found.failed == ["data"]
    assert "samples.csv has other content" in found.summary()
    assert "taxa.csv" not in found.summary()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("top: 5", "top: 6", "gap > taxa > top: 5 in the report, 6 in the study file"),
        ("datasets:", "seed: 2\ndatasets:", "seed: 1 in the report, 2 in the study file"),
        ("subject: person", "subject: person\n    time: visit", "clinic > time: None"),
        ("name: gap", "name: other", "comparisons > other: absent in the report"),
    ],
)
def test_a_changed_setting_is_named(moved, old, new, said):
    replace_in(moved / "study" / "study.yaml", old, new)
    found = verify(moved)
    assert "settings" in found.failed and not {"data", "files"} & {*found.failed}
    assert said in found.summary()


def test_a_setting_changed_in_the_manifest_is_named(moved):
    with editing(moved / "bundled" / "manifest.json") as manifest:
        manifest["study"]["comparisons"][0]["match"]["caliper"] = 0.3
    found = verify_built(moved / "bundled")
    assert "settings" in found.failed and "caliper: 0.3 in manifest.json" in found.summary()


@pytest.mark.parametrize(("factor", "failed"), [(1 + 1e-9, []), (1 + 1e-5, ["numbers"])])
def test_a_changed_result_is_found_even_with_new_checksums(moved, factor, failed):
    with editing(moved / "report" / RESULTS) as result:
        result["mdm"]["estimate"] *= factor
    assert verify(moved).failed == ["files", *failed]
    cover_tracks(moved / "report")
    found = verify(moved)
    assert found.failed == failed
    assert (f"{RESULTS} > mdm > estimate" in found.summary()) == bool(failed)


def test_an_edited_page_fails_and_an_added_one_is_mentioned(moved):
    (moved / "report" / "letter.pdf").touch()
    assert verify(moved).verified and "letter.pdf" in verify(moved).summary()
    (moved / "report" / "index.html").write_text("Everything is explained.")
    found = verify(moved)
    assert found.failed == ["files", "pages"] and "index.html was changed" in found.summary()
    cover_tracks(moved / "report")
    found = verify(moved)
    assert (
        found.failed == ["pages"] and "'Everything is explained.' in the report" in found.summary()
    )


def test_a_file_slipped_into_the_manifest_is_named_as_not_compared(moved):
    (moved / "report" / "conclusions.html").write_text("Everything is explained.")
    cover_tracks(moved / "report")
    assert re.search("Not compared.*'conclusions.html'", verify(moved).conclusion)


@pytest.mark.parametrize("name", ["requirements.txt", "data/study.yaml"])
def test_the_records_are_written_again_too(moved, name):
    with (moved / "bundled" / name).open("a") as record:
        record.write("# and more")
    cover_tracks(moved / "bundled")
    assert verify_built(moved / "bundled").failed == ["pages"]


def claim_other_software(report):
    with editing(report / "manifest.json") as manifest:
        manifest["software"] |= {"source_sha256": "0" * 64, "sections": {"smhd-extra": "2.1"}}
        manifest["software"]["packages"]["numpy"] = "1.0"
    (report / "requirements.txt").write_text(requirements(read_manifest(report)))
    cover_tracks(report)


def test_other_software_is_named_with_the_way_to_get_the_authors(moved):
    claim_other_software(moved / "report")
    found = verify(moved)
    assert found.verified and "under other software" in found.conclusion
    assert re.search(r"Not compared.*'smhd-\S+\.whl'", found.conclusion)
    for said in ("numpy: '1.0' in the report", "pip install -r", "plugin smhd-extra==2.1"):
        assert said in found.summary()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda result: result["mdm"].pop("lower"), "mdm > lower: absent in the report"),
        (lambda result: result.update(cautions="None."), "cautions: 'None.' in the report"),
        (lambda result: result.update(extra={"n": 1}), "extra: {'n': 1} in the report, absent"),
        (lambda result: result.clear(), "format: absent in the report"),
    ],
)
def test_other_software_excuses_no_difference(moved, change, said):
    with editing(moved / "report" / RESULTS) as result:
        change(result)
    cover_tracks(moved / "report")
    claim_other_software(moved / "report")
    found = verify(moved)
    assert found.failed == ["numbers"] and said in found.summary()
    assert "The software differs" in found.conclusion


def test_what_can_be_recomputed_is_when_the_rest_cannot(tmp_path):
    study = write_study(tmp_path / "study")
    settings = yaml.safe_load(study.read_text())
    settings["datasets"]["open"] = {"adapter": "simulated", "subjects": 200, "species": 20}
    settings["comparisons"].append(COMPARISON | {"name": "second", "dataset": "open"})
    study.write_text(yaml.safe_dump(settings))
    numbers = verify_built(build(study, tmp_path / "report").folder).to_dict()["checks"]["numbers"]
    assert numbers["unchecked"] == ("gap could not be recomputed.",)
    assert not numbers["differences"] and "second, recomputed" in numbers["remarks"][0]


def test_no_cached_result_is_used(moved):
    analysis.analyse(load_study(moved / "study" / "study.yaml"), "gap")
    with computed() as counts:
        assert verify(moved).verified
    assert {"_parse", "describe_community", "decompose_observations"} <= counts.keys()


def test_simulated_data_need_no_study(tmp_path):
    dataset = {"adapter": "simulated", "subjects": 200, "species": 20}
    build(write_study(tmp_path / "study", dataset=dataset), tmp_path / "report")
    shutil.rmtree(tmp_path / "study")
    assert verify_built(tmp_path / "report").verified


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (None, "has no manifest.json"),
        ('{"format": 1, "crea', "cannot be read as JSON"),
        ("[" * 100_000, "cannot be read as JSON"),
        ("[]", "names no format"),
        ('{"format": 1}', "'created': Field required"),
        ('{"format": 2}', "has format 2, and this smhd reads up to format 1. Install a newer"),
    ],
    ids=["missing", "cut", "deep", "list", "bare", "newer"],
)
def test_a_bad_manifest_gets_a_message(tmp_path, text, said):
    if text:
        (tmp_path / "manifest.json").write_text(text)
    with pytest.raises(InputError, match=said):
        verify_built(tmp_path)
