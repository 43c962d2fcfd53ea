from hashlib import sha256

import pandas as pd
import pytest

from smhd_adapters.agp import AmericanGut, blooms, runs
from smhd_adapters.agp import adapter as agp
from smhd_adapters.agp.scales import SCALES
from smhd_core.cohort import build_cohort
from smhd_core.cohort.inclusion import apply_rules
from smhd_core.errors import InputError
from smhd_core.study.cohort import CohortSettings
from smhd_core.study.loading import validate
from tests.adapters.cohorts import biom_json, profiles, survey_map, write_zip
from tests.adapters.loopback import serving

A, B, C = (f"10317.00000{number}00" for number in (11, 12, 13))
SHORT, LONG = "ACGT" * 25, "TGCA" * 30
BLOOM = "GGCA" * 37
QIITA = {
    "BIOM/1/all.biom": biom_json({s: {SHORT: 9000} for s in (A, B, C)}, lineages=False),
    "BIOM/2/reference-hit.biom": biom_json({A: {SHORT: 2000}, B: {SHORT: 3000}}),
    "BIOM/3/reference-hit.biom": biom_json({A: {SHORT: 2500, SHORT[::-1]: 10}}),
    "BIOM/4/reference-hit.biom": biom_json({C: {LONG: 7000}}),
    "BIOM/5/reference-hit.biom": biom_json({}),
    "BIOM/6/species.biom": biom_json({s: {"shotgun": 9000} for s in (A, B, C)}),
    "mapping_files/1_mapping_file.txt": "sample_name\tbarcode\n",
}


def opened(folder, answers, counts=None, **settings):
    counts = counts or {sample: {"otu1": 2000, "otu2": 5} for sample in answers}
    (folder / "map.txt").write_text(survey_map(answers))
    (folder / "table.biom").write_text(biom_json(counts))
    (folder / blooms.NAME).write_text(f">grown\n{BLOOM[:80]}\n{BLOOM[80:]}\n")
    files = {"abundance": "table.biom", "metadata": "map.txt"}
    return validate(AmericanGut, {**files, **settings}, folder=folder)


def read(adapter):
    return adapter.read_table(adapter.samples())


def api_and_caucasian(shared, table, **settings):
    folder = shared / "data" / "agp"
    adapter = AmericanGut(abundance=folder / table, metadata=folder / "usa_map.txt")
    groups = {"group": "race", "reference": "Asian or Pacific Islander", "comparison": "Caucasian"}
    question = CohortSettings(**groups, outcome="bmi", **settings)
    return build_cohort(adapter, adapter.samples(), question, seed=1)


def test_the_extract_gives_the_stated_cohort(shared):
    cohort = api_and_caucasian(shared, "usa_genus_counts.biom", include="healthy-adults")
    assert (cohort.flow[-1].reference, cohort.flow[-1].comparison) == (61, 813)
    assert cohort.table.is_counts
    assert len(set(AmericanGut.candidates) & set(cohort.table.samples.sheet.columns)) == 40


@pytest.mark.slow
def test_the_early_table_joins_by_barcode_and_gives_species(shared):
    cohort = api_and_caucasian(shared, "otu_table_even10k.biom.gz", taxa={"rank": "species"})
    joined = next(step for step in cohort.flow if step.reference is not None)
    assert joined.reference + joined.comparison == 570
    assert cohort.taxa.rank == "species"
    assert any("joined to the survey by barcode" in note for note in cohort.table.notes)


def test_qiitas_files_give_stool_under_lower_case_names(shared):
    folder = shared / "data" / "agp"
    adapter = AmericanGut(abundance=folder / "qiita_table.biom", metadata=folder / "qiita_map.txt")
    samples = adapter.samples()
    assert len(samples.sheet) == 9
    assert [(loss.reason, loss.count) for loss in samples.losses] == [("not of stool", 1)]
    assert set(samples.sheet["dog"]) == {"Yes", "No"}


@pytest.mark.parametrize(
    ("answers", "is_kept"),
    [
        ({}, True),
        ({"country": "Canada"}, False),
        ({"sex": "unspecified"}, False),
        ({"age_years": "18"}, True),
        ({"age_years": "17"}, False),
        ({"bmi": "26.2"}, True),
        ({"bmi": "26.3"}, False),
        ({"bmi": "23.7"}, False),
        ({"height_cm": "no_data"}, False),
        ({"height_cm": "0"}, False),
        ({"height_cm": "211", "bmi": "22.5"}, False),
        ({"weight_kg": "34", "bmi": "8.5"}, False),
        ({"height_cm": "100", "bmi": "100"}, False),
        ({"ibd": "Self-diagnosed"}, False),
        ({"ibd": "Unspecified"}, True),
        ({"diabetes": "Diagnosed by a medical professional (doctor, physician assistant)"}, False),
        ({"antibiotic_history": "Year"}, False),
        ({"antibiotic_history": "Unknown"}, False),
    ],
)
def test_each_criterion(tmp_path, answers, is_kept):
    counts = {A: {"otu": 1251}, B: {"otu": 1250}}
    adapter = opened(tmp_path, {A: answers, B: {}}, counts)
    *_, last = apply_rules(adapter.samples(), adapter.presets["healthy-adults"])
    assert list(last.kept.index[last.kept]) == [A] * is_kept


def test_answers_have_one_spelling(tmp_path):
    typed = {
        "dog": ["true", "No", "Not sure"],
        "roommates": ["None", "LabControl test", "Missing: Not provided"],
        "stool": ["I tend to be constipated - Type 1 and 2", "I tend to be constipated", "no_data"],
    }
    answers = pd.DataFrame(typed, [A, B, C]).to_dict("index")
    sheet = opened(tmp_path, answers).samples().sheet[list(typed)].fillna("")
    assert sheet.to_dict("list") == {
        "dog": ["Yes", "No", ""],
        "roommates": ["None", "", ""],
        "stool": ["I tend to be constipated", "I tend to be constipated", ""],
    }


def test_ordered_answers_become_numbers(tmp_path):
    typed = {
        "exercise_frequency": ["Never", "Rarely (a few times/month)", "Unknown"],
        "fruit_frequency": ["Daily", "Rarely (less than once/week)", "Regularly (3-5 times/week)"],
        "sleep_duration": ["Less than 5 hours", "7-8 hours", "no_data"],
    }
    sheet = opened(tmp_path, pd.DataFrame(typed, [A, B, C]).to_dict("index")).samples().sheet
    numbers = sheet[["exercise_per_week", "fruit_per_week", "sleep_hours"]].fillna(-1)
    assert numbers.T.to_numpy().tolist() == [[0, 0.5, -1], [7, 0.5, 4], [4.5, 7.5, -1]]


def test_every_real_answer_is_on_its_scale(shared):
    sheet = api_and_caucasian(shared, "usa_genus_counts.biom").table.samples.sheet
    for question, (name, _) in SCALES.items():
        assert sheet[name].notna().equals(sheet[question].notna()), question


def test_one_zip_may_hold_the_tables_and_a_map_for_each(tmp_path):
    maps = {
        "mapping_files/2_mapping_file.txt": survey_map({A: {"run": "2"}, B: {"run": "2"}}),
        "mapping_files/3_mapping_file.txt": survey_map({A: {"run": "3"}}),
    }
    write_zip(tmp_path / "qiita.zip", {**QIITA, **maps})
    adapter = opened(tmp_path, {A: {}}, abundance="qiita.zip", metadata="qiita.zip")
    assert adapter.samples().sheet["reads"].to_dict() == {A: 2510, B: 3000}
    write_zip(tmp_path / "qiita.zip", QIITA)
    with pytest.raises(InputError, match="holds no survey map"):
        opened(tmp_path, {A: {}}, metadata="qiita.zip").samples()


def test_dates_order_a_persons_samples(tmp_path):
    dates = {A: "01/02/2016 12:00", B: "2015-12-31", C: "Unknown"}
    answers = {sample: {"COLLECTION_TIMESTAMP": date} for sample, date in dates.items()}
    samples = opened(tmp_path, answers).samples()
    assert samples.column(samples.time).fillna(-1).tolist() == [2.5, 0, -1]


def test_a_barcode_that_was_run_twice_counts_once(tmp_path):
    counts = {"000001100.7": {"x": 5}, "000001100.8": {"y": 9}, "000001200.7": {"x": 3}}
    assert profiles(read(opened(tmp_path, {A: {}, B: {}}, counts))) == {A: {"y": 9}, B: {"x": 3}}


def test_equally_deep_runs_are_chosen_whatever_their_order(tmp_path):
    counts = {"000001100.7": {"x": 5}, "000001100.8": {"y": 5}}
    forward = profiles(read(opened(tmp_path, {A: {}}, counts)))
    assert profiles(read(opened(tmp_path, {A: {}}, dict(reversed(counts.items()))))) == forward


def test_a_zip_gives_the_deepest_runs_of_one_pipeline(tmp_path):
    write_zip(tmp_path / "qiita.zip", QIITA)
    table = read(opened(tmp_path, {A: {}, B: {}, C: {}}, abundance="qiita.zip"))
    assert profiles(table) == {A: {SHORT: 2500, SHORT[::-1]: 10}, B: {SHORT: 3000}}
    assert table.samples.sheet["reads"].tolist() == [2510, 3000]
    assert table.samples.losses[0].examples == (C,)
    assert "reference-hit.biom 100nt" in " ".join(table.notes)


def test_blooms_are_removed_at_any_length_and_counted(tmp_path):
    counts = {A: {BLOOM[:100]: 3000, SHORT: 1000}}
    table = read(opened(tmp_path, {A: {}}, counts))
    assert profiles(table) == {A: {SHORT: 1000}}
    assert table.samples.sheet["reads"].tolist() == [1000]
    assert [(each.features, each.share) for each in table.omissions] == [(1, 0.75)]
    assert profiles(read(opened(tmp_path, {A: {}}, counts, remove_blooms=False))) == counts


def test_the_survey_of_2023_answers_the_same_questions(tmp_path):
    answers = {
        A: {"race": "Caucasian", "race_v2": "not provided", "gender_v2": "not provided"},
        B: {"race": "not provided", "sex": "", "race_v2": "White", "gender_v2": "Male"},
        C: {"race": "not provided", "sex": "", "race_v2": "Asian", "gender_v2": "Female"},
    }
    answers[B]["teethbrushing_frequency_v2"] = "2 times a day"
    adapter = opened(tmp_path, answers)
    sheet = adapter.samples().sheet
    assert sheet["teethbrushing_per_week"][B] == 7
    assert sheet["race"].tolist() == ["Caucasian", "Caucasian", "Asian or Pacific Islander"]
    assert sheet["sex"].tolist() == ["female", "male", "female"]
    *_, last = apply_rules(adapter.samples(), adapter.presets["healthy-adults"])
    assert last.kept.all()


def test_tables_of_one_name_in_different_folders_are_not_merged(tmp_path, monkeypatch):
    tables = {
        "03-otus/100nt/gg/otu_table.biom": biom_json({A: {"1": 5}, B: {"1": 6}}),
        "03-otus/notrim/gg/otu_table.biom": biom_json({A: {"2": 9}, B: {"2": 2}}),
    }
    write_zip(tmp_path / "03-otus.zip", tables)
    parsed, parse = [], runs.parse_biom
    monkeypatch.setattr(runs, "parse_biom", lambda *given: parsed.append(1) or parse(*given))
    table = read(opened(tmp_path, {A: {}, B: {}}, abundance="03-otus.zip"))
    assert (profiles(table), len(parsed)) == ({A: {"1": 5}, B: {"1": 6}}, 1)


def test_a_pipeline_can_be_named(tmp_path):
    write_zip(tmp_path / "qiita.zip", QIITA)
    longer = opened(tmp_path, {C: {}}, abundance="qiita.zip", pipeline="reference-hit.biom 120nt")
    assert profiles(read(longer)) == {C: {LONG: 7000}}
    with pytest.raises(InputError, match=r"no pipeline .* Did you mean 'all\.biom 100nt'"):
        opened(tmp_path, {C: {}}, abundance="qiita.zip", pipeline="all.biom").samples()


def test_a_zip_that_is_too_large_or_has_no_table_is_refused(tmp_path, monkeypatch):
    write_zip(tmp_path / "notes.zip", {"notes.txt": "x" * 101})
    with pytest.raises(InputError, match="holds no readable BIOM table"):
        opened(tmp_path, {A: {}}, abundance="notes.zip").samples()
    monkeypatch.setattr(runs, "MOST_ARCHIVE_BYTES", 100)
    with pytest.raises(InputError, match="too large"):
        opened(tmp_path, {A: {}}, abundance="notes.zip").samples()


def test_another_sheet_or_no_stool_is_refused(tmp_path):
    (tmp_path / "other.txt").write_text(f"id\tage\n{A}\t30\n")
    with pytest.raises(InputError, match="not an American Gut survey map"):
        opened(tmp_path, {A: {}}, metadata="other.txt").samples()
    with pytest.raises(InputError, match="is stool"):
        opened(tmp_path, {A: {"body_site": "UBERON:tongue"}}).samples()


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("SMHD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(tmp_path) as site:
        yield site


def test_qiitas_zips_are_downloaded_once(tmp_path, site, monkeypatch):
    sheet = survey_map({A: {}, B: {}}).replace("#SampleID", "sample_name")
    write_zip(tmp_path / "biom", QIITA)
    write_zip(
        tmp_path / "map", {"templates/10317.txt": sheet.replace("bmi", "host_body_mass_index")}
    )
    release = agp.Files("Qiita", f"{site.url}/biom", f"{site.url}/map")
    monkeypatch.setattr(agp, "RELEASES", {"qiita": release})
    (tmp_path / "blooms").write_bytes(listed := f">grown\n{BLOOM}\n".encode())
    monkeypatch.setattr(blooms, "URL", f"{site.url}/blooms")
    monkeypatch.setattr(blooms, "SHA256", sha256(listed).hexdigest())
    for _ in range(2):
        assert AmericanGut(release="qiita").samples().sheet["bmi"].to_dict() == {A: "25", B: "25"}
    assert site.requests == ["/map", "/biom", "/blooms"]


@pytest.mark.parametrize("file", ["map.txt", "table.biom"])
def test_a_download_that_ends_early_is_not_kept(tmp_path, site, file):
    urls = {"abundance": f"{site.url}/table.biom", "metadata": f"{site.url}/map.txt"}
    site.faults = {file: "cut unannounced"}
    with pytest.raises(InputError, match=f"Cannot download .*{file}.*Set `abundance`"):
        opened(tmp_path, {A: {}, B: {}, C: {}}, **urls).samples()
    site.faults = {}
    assert len(opened(tmp_path, {A: {}, B: {}, C: {}}, **urls).samples().sheet) == 3
