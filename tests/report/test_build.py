import errno
import json

import pytest
from typer.testing import CliRunner

from smhd_core import InputError, load_study
from smhd_core.cli.commands import commands
from smhd_core.report import build as building
from smhd_core.report.provenance import recording
from tests.report.provenance.reports import (
    RESULTS,
    build,
    contents,
    drawing,
    replace_in,
    write_study,
)


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study")


@pytest.fixture
def report(study, tmp_path):
    return build(study, tmp_path / "report").folder


def test_an_unchanged_report_is_not_drawn_again_unless_the_cache_is_refused(study, report):
    arguments = ["report", str(study), "-o", str(report)]
    with drawing() as drawn:
        assert "is up to date" in CliRunner().invoke(commands, arguments).stderr and not drawn
        assert "is ready" in CliRunner().invoke(commands, [*arguments, "--no-cache"]).stderr
        assert len(drawn) == 1


def test_changed_data_give_new_numbers(study, report):
    before = json.loads((report / RESULTS).read_text())
    sheet = study.with_name("samples.csv")
    header, *rows = sheet.read_text().splitlines()
    sheet.write_text("\n".join([header, *rows[20:]]))
    assert not build(study, report).unchanged
    assert json.loads((report / RESULTS).read_text())["mdm"] != before["mdm"]


def test_a_changed_setting_is_shown(study, report):
    replace_in(study, "datasets:", "title: Another\ndatasets:")
    build(study, report)
    assert (report / "index.html").read_text() == "Another"


def test_changed_code_or_styling_draws_the_report_again(study, report, tmp_path, monkeypatch):
    other = recording.running_software().model_copy(update={"source_sha256": "0" * 64})
    monkeypatch.setattr(recording, "running_software", lambda: other)
    assert not build(study, report).unchanged
    monkeypatch.setattr(building, "BOOK", study.parent)
    assert not build(study, report).unchanged
    assert build(study, report).unchanged


def test_a_damaged_report_is_mended(study, report):
    (report / RESULTS).unlink()
    assert not build(study, report).unchanged and (report / RESULTS).is_file()


def test_a_report_with_an_authors_page_is_always_drawn(study, report):
    study.with_name("more.md").write_text("![](figure.png)")
    replace_in(study, "datasets:", "pages: more.md\ndatasets:")
    build(study, report)
    assert not build(study, report).unchanged


def test_bundled_data_go_once_they_are_not_asked_for(study, report):
    assert not build(study, report, include_data=True).unchanged and (report / "data").is_dir()
    build(study, report)
    assert not (report / "data").exists()


@pytest.mark.parametrize("rebuilt_with_data", [False, True])
def test_edited_data_are_neither_lost_nor_kept_in_a_report_without_data(
    study, report, rebuilt_with_data
):
    build(study, report, include_data=True)
    replace_in(report / "data/tables/gap/table.json", "Coast", "Shore")
    if rebuilt_with_data:
        assert build(study, report, include_data=True).set_aside
    before = contents(report)
    with pytest.raises(InputError, match=r"people's data.*data/tables/gap/table.*Move them"):
        build(study, report)
    assert contents(report) == before


def test_a_copy_of_a_private_input_is_not_shared_with_the_report(study, report):
    (report / "people.csv").write_bytes(study.with_name("samples.csv").read_bytes())
    with pytest.raises(InputError, match=r"people's data.*'people.csv'"):
        build(study, report)


def test_a_full_disk_gets_one_line_and_is_not_left_full(study, report):
    def fill(site):
        (site / "large").write_bytes(b"0" * 1000)
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(report.parent)
    with drawing(fill), pytest.raises(InputError, match="No space left on device") as caught:
        building.build_report(load_study(study), report, include_data=True)
    assert len(str(caught.value)) < 300 and contents(report.parent) == before


def test_a_failure_while_drawing_leaves_the_last_report(study, report):
    def fail(site):
        raise InputError("A notebook failed.")

    before = contents(report)
    replace_in(study, "top: 5", "top: 6")
    with drawing(fail), pytest.raises(InputError, match="A notebook failed"):
        building.build_report(load_study(study), report)
    assert contents(report) == before
    assert sorted(path.name for path in report.parent.iterdir()) == ["report", "study"]


@pytest.mark.parametrize("output", ["study", ".", "study/taxa.csv", "other"])
def test_a_bad_output_is_refused_before_the_analysis(study, tmp_path, monkeypatch, output):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "thesis.docx").touch()
    before = contents(tmp_path)
    monkeypatch.delattr(building, "run_study")
    with pytest.raises(InputError, match="Name a new or empty folder"):
        build(study, tmp_path / output)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "said"), [("../x", "cannot name a folder"), ("GAP", "differ in more than case")]
)
def test_a_comparisons_name_cannot_misplace_its_results(study, tmp_path, name, said):
    second = f"- {{name: {name}, dataset: clinic, group: region, outcome: BMI}}\ndatasets:"
    replace_in(study, "datasets:", second)
    with pytest.raises(InputError, match=said):
        build(study, tmp_path / "report")
    assert not (tmp_path / "report").exists()
