"""Data found without a study file, and what someone else's report cannot make smhd do."""

import json
import shutil
from urllib.parse import urlsplit

import nbformat
import pandas as pd
import pytest
import rdata
import requests
from typer.testing import CliRunner

from smhd_adapters.cmd import adapter as cmd
from smhd_adapters.cmd import metadata as releases
from smhd_core import load_study
from smhd_core.cache import cache_folder
from smhd_core.cli.commands import commands
from smhd_core.errors import InputError
from smhd_core.report.build import build_report
from smhd_core.report.comparison import open_comparison
from smhd_core.report.provenance.manifest import read_manifest
from smhd_core.report.rendering.kernel import Kernels, execute
from smhd_core.report.rendering.markup import fill_page
from smhd_core.report.rendering.outline import Outline
from smhd_core.simulation.cohort import simulate_cohort
from tests.adapters.cohorts import add_profile, stacked
from tests.adapters.loopback import serving
from tests.report.provenance.reports import (
    RESULTS,
    build,
    contents,
    drawing,
    editing,
    verify_built,
    write_study,
)

ESCAPE = "\x1b]0;owned\x07\x1b[2J\r\u202e"


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("cmd"), simulate_cohort(160, 20, seed=1)
    sheet = table.samples.sheet.reset_index(names="sample_id").assign(study_name="Ada_2020")
    sheet["subject_id"] = sheet["sample_id"]
    sheet = sheet.astype({name: "string[python]" for name in sheet if name not in ("BMI", "age")})
    sheet.columns = sheet.columns.astype(object)
    rdata.write_rda(folder / "metadata.rda", {"sampleMetadata": sheet})
    percent = pd.DataFrame(100 * table.shares().toarray().T, columns=table.samples.sheet.index)
    add_profile(folder / "hub", "Ada_2020", "2021-10-14", stacked(percent))
    return folder


@pytest.fixture
def host(cohort, tmp_path, monkeypatch):
    """Stands in for the public hosts."""
    monkeypatch.setenv("SMHD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    get = requests.get

    def on_this_machine(url, **options):
        assert urlsplit(url).hostname == "127.0.0.1"
        return get(url, **options)

    monkeypatch.setattr(requests, "get", on_this_machine)
    with serving(cohort) as site:
        monkeypatch.setattr(cmd, "PUBLIC_HOST", f"{site.url}/hub")
        download = releases.download_metadata
        monkeypatch.setattr(
            releases, "download_release", lambda _: download(f"{site.url}/metadata.rda")
        )
        yield site


def from_copies(folder, mirror, metadata):
    dataset = {"adapter": "cmd", "mirror": str(mirror), "metadata": str(metadata)}
    return build(write_study(folder / "study", dataset=dataset), folder / "report").folder


def test_a_report_from_a_local_mirror_verifies_here_from_it_and_elsewhere_by_download(
    cohort, host, tmp_path
):
    report = from_copies(tmp_path, cohort / "hub", cohort / "metadata.rda")
    assert verify_built(report).verified and not host.requests
    shutil.rmtree(tmp_path / "cache")
    host.faults[""] = 403
    found = verify_built(report)
    assert not found.verified and not found.failed and "--study" in found.summary()
    host.faults.clear()
    assert verify_built(report).verified
    host.faults[""] = 403
    assert verify_built(report).verified


def test_a_mirror_and_its_password_are_written_nowhere(host, tmp_path):
    secret = host.url.replace("//", "//ada:hunter2@")
    report = from_copies(tmp_path, f"{secret}/hub", f"{secret}/metadata.rda?token=hunter2")
    written = b"".join((contents(report) | contents(cache_folder("copies"))).values())
    assert b"hunter2" not in written and b"127.0.0.1" not in written
    assert read_manifest(report).study["datasets"]["clinic"]["metadata"] == "metadata.rda"


@pytest.mark.slow
def test_a_downloaded_notebook_fetches_its_public_data_again(host, tmp_path):
    dataset = {
        "adapter": "cmd",
        "mirror": f"{host.url}/hub",
        "metadata": f"{host.url}/metadata.rda",
    }
    study = load_study(write_study(tmp_path / "study", dataset=dataset, robustness=False))
    notebooks = build_report(study, tmp_path / "report").folder / "notebooks"
    for kind in ("downloads", "results"):
        shutil.rmtree(cache_folder(kind))
    host.requests.clear()
    notebook = nbformat.read(notebooks / "comparison-gap.ipynb", 4)
    # A request for any other host would come here too, and fail.
    execute(notebook, "gap", notebooks, Kernels({"https_proxy": host.url, "http_proxy": host.url}))
    assert host.requests
    assert (notebooks / "results.json").read_text() == (notebooks.parent / RESULTS).read_text()


def test_a_notebook_finds_private_data_outside_the_report(moved):
    published, expected = moved / "report" / "study.yaml", moved / "report" / RESULTS
    with pytest.raises(InputError, match="Set `data_folder`"):
        open_comparison("gap", published)
    elsewhere = open_comparison("gap", published, data_folder=moved / "study")
    bundled = open_comparison("gap", moved / "bundled" / "study.yaml")
    assert elsewhere.analysis.to_json() == bundled.analysis.to_json() == expected.read_text()


@pytest.mark.parametrize("from_a_mirror", [False, True])
def test_provenance_says_when_the_authors_copies_may_be_needed(
    cohort, host, tmp_path, from_a_mirror
):
    dataset = {"adapter": "cmd"} | ({"mirror": str(cohort / "hub")} if from_a_mirror else {})
    study = write_study(tmp_path / "study", dataset=dataset)
    manifest = read_manifest(build(study, tmp_path / "report").folder)
    tables = {"inputs": None, "packages": None, "outline": Outline.of(load_study(study))}
    page = fill_page("provenance", tmp_path, manifest=manifest, study=load_study(study), **tables)
    assert ("the authors' copies" in page) == ("--study PATH" in page) == from_a_mirror


def test_a_manifest_chooses_no_host(cohort, host, tmp_path):
    report = from_copies(tmp_path, cohort / "hub", cohort / "metadata.rda")
    shutil.rmtree(tmp_path / "cache")
    with serving(cohort) as theirs:
        for setting in ("mirror", "metadata", "release", "studies"):
            with editing(report / "manifest.json") as manifest:
                manifest["study"]["datasets"]["clinic"][setting] = f"{theirs.url}/hub"
            assert not verify_built(report).verified
        assert not theirs.requests


@pytest.mark.parametrize("adapter", ["csv", "bundle", "simulated", None])
def test_a_manifest_chooses_no_file(moved, adapter, monkeypatch):
    monkeypatch.chdir(moved / "study")  # where its file names would find the data
    with editing(moved / "report" / "manifest.json") as manifest:
        manifest["datasets"]["clinic"] |= {"public": True, "adapter": adapter or "simulated"}
        manifest["study"]["datasets"]["clinic"]["adapter"] = adapter
    assert verify_built(moved / "report").to_dict()["checks"]["numbers"]["unchecked"]


@pytest.mark.parametrize("name", ["../study/taxa.csv", "/etc", "C:/x", "a\\..\\..\\b"])
def test_a_manifest_lists_no_file_outside_the_report(moved, name):
    with editing(moved / "report" / "manifest.json") as manifest:
        manifest["files"][name] = "0" * 64
    with pytest.raises(InputError, match="must lie inside the report"):
        verify_built(moved / "report")


@pytest.mark.parametrize("name", ["data", "data/tables/gap/abundance.mtx", RESULTS])
def test_links_out_of_the_report_are_not_followed(moved, name):
    (moved / "bundled" / name).rename(moved / "outside")
    (moved / "bundled" / name).symlink_to(moved / "outside")
    found = verify_built(moved / "bundled")
    assert (
        found.to_dict()["checks"]["numbers"]["status"] != "same"
        and "missing, or a link" in found.summary()
    )


def test_the_authors_notebooks_are_not_run_or_looked_for(tmp_path):
    dataset = {"adapter": "simulated", "subjects": 200, "species": 20}
    template = tmp_path / "study" / "extra.py"
    study = write_study(tmp_path / "study", dataset=dataset, top={"templates": [str(template)]})
    template.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    build(study, tmp_path / "report")
    assert read_manifest(tmp_path / "report").study["templates"] == ["extra.py"]
    assert verify_built(tmp_path / "report").verified and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("invalid", [False, True])
def test_a_report_cannot_steer_the_terminal(moved, invalid):
    with editing(moved / "bundled" / "manifest.json") as manifest:
        manifest["files"][ESCAPE] = "0" * 64
        manifest["software"]["packages"][ESCAPE] = ESCAPE
        if invalid:
            manifest["study"]["comparisons"][0]["name"] = ESCAPE
    with editing(moved / "bundled" / RESULTS) as result:
        result[ESCAPE] = ESCAPE
    with drawing():
        run = CliRunner().invoke(commands, ["verify", str(moved / "bundled")])
    said = str(run.exception) if invalid else run.output
    assert run.exit_code and "owned" in said and said.replace("\n", "").isprintable()


def places(tree, path=()):
    yield path
    if isinstance(tree, dict | list) and "packages" not in path:
        for key in tree if isinstance(tree, dict) else range(len(tree)):
            yield from places(tree[key], (*path, key))


@pytest.mark.slow
def test_no_damage_to_a_manifest_gives_a_traceback(moved):
    path = moved / "report" / "manifest.json"
    whole = path.read_text()
    for *above, last in filter(None, places(json.loads(whole))):
        for value in (None, ["x"], "x"):
            manifest = parent = json.loads(whole)
            for key in above:
                parent = parent[key]
            parent[last] = value
            path.write_text(json.dumps(manifest))
            try:
                assert not verify_built(moved / "report").verified
            except InputError as error:
                assert "damaged" in str(error)
