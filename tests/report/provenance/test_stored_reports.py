"""Reports of former releases. Never make them again: they stand for those that users have kept.

Methods and defaults change between releases, so no estimate has to agree, and nothing may be lost.
"""

import json

import pytest
import yaml

from smhd_core import analyse, analyse_study, load_study
from smhd_core.datasets.registry import open_datasets
from smhd_core.report.provenance.differences import ABSENT, differences
from smhd_core.report.provenance.manifest import read_manifest, results_path
from smhd_core.report.provenance.resolving import resolve
from tests.report.provenance.reports import FORMAT_1, verify_built


@pytest.fixture(params=[FORMAT_1, FORMAT_1.with_name("release_0_2_0")], ids=["0.1.0", "0.2.0"])
def report(request):
    return request.param


def lost(stored, opened):
    return [each for each in differences(stored, opened) if each.stored is not ABSENT]


def test_its_manifest_opens_whole(report):
    stored = json.loads((report / "manifest.json").read_text())
    assert read_manifest(report).model_dump(mode="json", exclude_unset=True) == stored


def test_its_settings_keep_their_values_whatever_the_defaults_are_now(report):
    stored = yaml.safe_load((report / "study.yaml").read_text())
    for study in (read_manifest(report).checked_study(), load_study(report / "study.yaml")):
        assert not lost(stored, resolve(study, open_datasets(study)))


def test_its_bundle_gives_what_the_data_that_it_came_from_give(report):
    bundled, simulated = (load_study(report / at) for at in ("data/study.yaml", "study.yaml"))
    for name, analysis in analyse_study(bundled).items():
        stored, again = json.loads((report / results_path(name)).read_text()), analysis.to_dict()
        assert again["groups"] == stored["groups"]
        assert again["flow"][0]["total"] == stored["flow"][0]["total"]
        expected = analyse(simulated, name).to_dict()["mdm"]
        assert not list(differences(again["mdm"], expected, rounding=True))


@pytest.mark.slow
@pytest.mark.parametrize("with_study", [False, True])
def test_it_is_recomputed_and_the_authors_software_is_named(report, with_study):
    manifest = read_manifest(report)
    found = verify_built(report, load_study(report / "study.yaml") if with_study else None)
    checks = found.to_dict()["checks"]
    assert [checks[name]["status"] for name in ("files", "data", "settings")] == ["same"] * 3
    assert not checks["numbers"]["unchecked"] and "damaged" not in found.summary()
    assert len(checks["numbers"]["remarks"]) == len(manifest.study["comparisons"])
    assert f"Made with smhd {manifest.software.version}" in found.summary()
