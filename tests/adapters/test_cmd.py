import shutil

import numpy as np
import pandas as pd
import pytest

from smhd_adapters.cmd import CuratedMetagenomicData, hub, metadata
from smhd_core.cohort import build_cohort
from smhd_core.cohort.inclusion import apply_rules
from smhd_core.errors import InputError
from smhd_core.study.cohort import CohortSettings
from smhd_core.study.loading import validate
from tests.adapters.cohorts import add_profile, profiles, stacked, write_cmd
from tests.adapters.loopback import serving

NEWEST = {
    "Ada_2020/S1": {"obeum": 40, "wexlerae": 60},
    "Ada_2020/S2": {"obeum": 100},
    "Bo_2021/S1": {"hansenii": 75, "obeum": 25},
    "Bo_2021/S3": {"hansenii": 100},
}


def opened(settings, **changes):
    return validate(CuratedMetagenomicData, {**settings, **changes})


def read(settings, ids=None, **changes):
    adapter = opened(settings, **changes)
    samples = adapter.samples()
    return adapter.read_table(samples if ids is None else samples.only(pd.Index(ids)))


def real(shared, release="3.2.3"):
    folder = shared / "data" / "cmd"
    return {"mirror": folder / "hub", "metadata": folder / f"sampleMetadata_{release}.rda"}


@pytest.fixture
def local(tmp_path):
    return write_cmd(tmp_path)


@pytest.fixture
def site(tmp_path, local, monkeypatch):
    monkeypatch.setenv("SMHD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(tmp_path) as site:
        yield site


def remote(site):
    return {"mirror": f"{site.url}/hub", "metadata": f"{site.url}/metadata.rda"}


@pytest.mark.parametrize(
    ("comparison", "flow"),
    [
        ("USA", [5339, 2875, 1325, 1121, 1116, 1105, 1105, 1101, 540, 350]),
        ("GBR", [2989, 2860, 1177, 1175, 1175, 1175, 1021, 1019, 1019, 1019]),
    ],
)
@pytest.mark.slow
def test_the_flow_is_the_papers(shared, comparison, flow):
    adapter = opened(real(shared))
    question = {"group": "country", "reference": "CHN", "comparison": comparison, "outcome": "BMI"}
    settings = CohortSettings(**question, include="healthy-adults")
    steps = build_cohort(adapter, adapter.samples(), settings, seed=1).flow[:10]
    everyone = [20283, 14298, 6610, 6313, 6308, 6257, 6001, 5889, 5316, 4868]
    assert [step.total for step in steps] == everyone
    assert [step.reference for step in steps] == [1673, 701, 619, 615, 615, 615, 611, 578, 570, 570]
    assert [step.comparison for step in steps] == flow


@pytest.mark.parametrize(
    ("release", "people"), [("3.4.2", [4782, 571, 350, 1016]), ("3.11.0", [3844, 253, 350, 1016])]
)
@pytest.mark.slow
def test_later_releases_give_their_counts(shared, release, people):
    adapter = opened(real(shared, release))
    samples = adapter.samples()
    *_, last = apply_rules(samples, adapter.presets["healthy-adults"])
    kept = samples.sheet.loc[last.kept.index[last.kept]].drop_duplicates(samples.subject)
    assert [len(kept), *kept["country"].value_counts()[["CHN", "USA", "GBR"]]] == people
    assert (adapter.release, samples.description) == (release, f"curatedMetagenomicData {release}")


@pytest.mark.slow
def test_profiles_equal_the_reference_counts(shared):
    folder = shared / "data" / "cmd"
    people = pd.read_csv(folder / "cohort_samples.csv").groupby("study_name").head(3)
    counts = pd.read_csv(folder / "cohort_counts.csv.gz", index_col=0).loc[people["sample_id"]]
    table = read(real(shared), people["study_name"] + "/" + people["sample_id"])
    shares = pd.DataFrame(table.shares().toarray(), counts.index, table.taxonomy.index)
    expected = counts.div(counts.sum(axis=1), axis=0)
    assert np.abs(shares.sub(expected, fill_value=0)).to_numpy().max() < 1e-6
    assert (table.taxonomy["species"] != "").all()
    assert not table.is_counts


def test_the_known_dates_are_the_hubs(shared):
    titles = pd.read_csv(shared / "data/cmd/resources.csv")["Title"].str.split(".", expand=True)
    assert set(titles[0]) == set(hub.DATES)
    for (study, _), dates in titles.groupby([1, 2])[0]:
        assert hub.supersedes(dates.max(), study) == (len(dates) > 1)


def test_samples_are_keyed_on_their_study_and_the_newest_date_wins(local):
    table = read(local)
    assert profiles(table) == NEWEST
    assert not table.is_counts
    assert [source.name[:19] for source in table.sources] == [
        "2021-10-14.Ada_2020",
        "2021-03-31.Bo_2021.",
    ]


def test_a_study_missing_from_the_mirror_matters_only_if_needed(local):
    shutil.rmtree(local["mirror"] / "curatedMetagenomicData/2021-03-31/Bo_2021")
    assert profiles(read(local, ["Ada_2020/S1"])) == {"Ada_2020/S1": NEWEST["Ada_2020/S1"]}
    assert len(profiles(read(local, studies="Ada_2020"))) == 2
    with pytest.raises(InputError, match=r"no relative_abundance file of the study 'Bo_2021'"):
        read(local)


def test_a_sample_without_a_profile_is_empty_and_counted(local):
    add_profile(local["mirror"], "Bo_2021", "2022-10-19", stacked({"S3": {"obeum": 100}}))
    table = read(local)
    assert profiles(table)["Bo_2021/S1"] == {}
    assert "without a profile: 1." in table.notes[-1]


def test_pathways_are_totals(local):
    rows = ["UNMAPPED", "UNINTEGRATED", "PWY-1: a", "PWY-1: a|g__B.s__B_c", "PWY-2: b"]
    pathways = pd.DataFrame({"S1": [5, 4, 0.3, 0.2, 0.1], "S3": [5, 4, 0, 0, 0.2]}, rows)
    add_profile(local["mirror"], "Bo_2021", "2021-03-31", pathways, "pathway_abundance")
    table = read(local, studies=["Bo_2021"], data="pathway_abundance")
    assert (table.kind, table.taxonomy.shape) == ("pathways", (2, 0))
    assert table.abundance.toarray().tolist() == [[0.3, 0.1], [0, 0.2]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"studies": ["Ada_2002"]}, "no study 'Ada_2002'. Did you mean 'Ada_2020'"),
        ({"metadata": None, "release": "3.2.4"}, "no known release '3.2.4'.*`metadata`"),
        ({"release": "../3"}, "release: String should match"),
    ],
)
def test_wrong_settings_are_named(local, changes, message):
    with pytest.raises(InputError, match=message):
        opened(local, **changes).samples()


def test_metadata_of_another_release_is_refused(shared):
    with pytest.raises(InputError, match=r"`metadata` is the file of release 3\.2\.3, not 3\.4\.2"):
        opened(real(shared), release="3.4.2").samples()


def test_a_profile_in_the_place_of_the_metadata_is_refused(local):
    with pytest.raises(InputError, match="not cMD's sampleMetadata"):
        opened(local, metadata=next(local["mirror"].rglob("*.rda"))).samples()


@pytest.mark.parametrize("missing", [404, 403])
def test_a_server_gives_what_a_folder_does_and_is_then_not_needed(local, site, missing):
    site.missing = missing
    table, expected = read(remote(site)), read(local)
    assert profiles(table) == NEWEST
    assert (table.sources, table.samples.sources) == (expected.sources, expected.samples.sources)
    site.requests.clear()
    assert profiles(read(remote(site))) == NEWEST
    assert site.requests == []


def test_only_needed_studies_are_downloaded(site):
    read(remote(site), ["Bo_2021/S3"])
    assert not any("Ada" in path for path in site.requests)


@pytest.mark.parametrize("fault", [403, 500, "page", "cut", "cut unannounced"])
def test_a_failure_on_a_newer_date_never_selects_older_data(site, fault):
    site.faults = {"2021-10-14.Ada": fault}
    with pytest.raises(InputError, match=r"Cannot download .*2021-10-14\.Ada.*Set `mirror`"):
        read(remote(site))
    site.faults = {}
    assert profiles(read(remote(site))) == NEWEST


def test_a_reissue_is_never_passed_over_where_403_means_absent(local, site):
    add_profile(local["mirror"], "QinJ_2012", "2021-03-31", stacked({"S1": {"old": 100}}))
    site.missing = 403
    with pytest.raises(InputError, match=r"2021-10-14\.QinJ_2012.*answered 403"):
        hub.Hub(f"{site.url}/hub", "relative_abundance", print).newest("QinJ_2012")


def test_a_server_that_refuses_everything_is_said_to(local, site):
    site.faults = {"/": 403}
    with pytest.raises(InputError, match=r"answered 403\. Set `mirror`"):
        read(local, mirror=f"{site.url}/hub")


def test_a_study_name_cannot_lead_out_of_the_mirror(local):
    with pytest.raises(InputError, match="cannot name a file"):
        hub.Hub(local["mirror"], "relative_abundance", print).newest("../x")


def test_a_release_is_fetched_by_commit_and_checked(shared, site, local, monkeypatch):
    monkeypatch.setattr(metadata, "REPOSITORY", site.url)
    served = site.folder / "raw" / metadata.RELEASES["3.4.2"].commit / "data/sampleMetadata.rda"
    served.parent.mkdir(parents=True)
    served.write_bytes(real(shared, "3.2.3")["metadata"].read_bytes())
    with pytest.raises(InputError, match=r"checksum is not that of the published file.*`metadata`"):
        metadata.download_release("3.4.2")
    served.write_bytes(real(shared, "3.4.2")["metadata"].read_bytes())
    assert metadata.download_release("3.4.2").read_bytes() == served.read_bytes()
