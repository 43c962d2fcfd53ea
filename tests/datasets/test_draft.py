import numpy as np
import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from smhd_core.analysis import analyse
from smhd_core.datasets.draft import _comment, _written, draft_study
from smhd_core.errors import InputError
from smhd_core.study.loading import load_study
from smhd_core.study.schema import Comparison
from tests.cohort.sheets import related
from tests.datasets.files import write_clinic


def saved(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(text, encoding="utf-8")
    return load_study(folder / "study.yaml")


def filled(text, **choices):
    for setting, value in choices.items():
        text = text.replace(f"CHOOSE-{setting.upper()}", value)
    return text


def prose(text):
    return " ".join(text.replace("#", " ").split())


@pytest.mark.slow
def test_a_draft_runs_once_its_choices_are_made(tmp_path):
    text = draft_study(*write_clinic(tmp_path / "data"), folder=tmp_path / "study")
    text = filled(text, group="region", reference="south", comparison="north", outcome="BMI")
    cohort = analyse(saved(tmp_path / "study", text.replace("# adjust", "adjust")), "main").cohort
    assert (cohort.reference, len(cohort.analysed.group)) == ("south", 40)
    assert set(cohort.adjusted_for) == {"age", "sex"}
    assert 'abundance: "../data/taxa.csv"' in text


def test_the_outcome_is_no_covariate_in_whatever_case_it_was_typed(tmp_path):
    text = draft_study(*write_clinic(tmp_path), folder=tmp_path, group="Region", outcome="bmi")
    assert "# adjust: [age, sex]" in text


def test_it_lists_what_is_possible_and_suggests_adjusting_first(tmp_path):
    text = draft_study(*write_clinic(tmp_path), folder=tmp_path)
    assert "region has north (40), south (40)" in text
    assert "Possible: BMI, age" in prose(text)
    assert text.index("# adjust:") < text.index("# match:")
    assert Comparison.model_fields["reference"].description in prose(text)


def test_every_example_setting_is_valid(tmp_path):
    text = draft_study(*write_clinic(tmp_path), folder=tmp_path, group="region", outcome="BMI")
    for setting in ("adjust", "match", "include", "event", "taxa"):
        assert f"# {setting}: " in text
        text = text.replace(f"# {setting}: ", f"{setting}: ")
    assert saved(tmp_path, text).comparisons[0].match.covariates == ("age", "sex")


def test_what_it_finds_is_declared_and_no_proxy_of_the_outcome_is_offered(tmp_path):
    sheet, counts = related(size=4, likeness=0.8)
    waist = (3 * sheet.bmi + np.sin(sheet.age)).round(1)
    plate = [f"P{at % 3}" for at in range(len(sheet))]
    sheet.assign(waist=waist, plate=plate, day=sheet.groupby("tag").cumcount()).to_csv(
        tmp_path / "sheet.csv", index_label="sample_id"
    )
    counts.T.to_csv(tmp_path / "taxa.csv", index_label="taxon")
    files = tmp_path / "taxa.csv", tmp_path / "sheet.csv"
    text = draft_study(*files, folder=tmp_path, group="site", reference="A", outcome="bmi")
    dataset = saved(tmp_path, text).datasets["cohort"]
    assert (dataset.subject, dataset.time, dataset.batch) == ("tag", "day", "plate")
    assert "waist" not in text and "age: number (median" in prose(text)


def test_nothing_is_left_to_choose_once_all_is_given(tmp_path):
    choices = {"group": "region", "reference": "north", "outcome": "BMI"}
    assert "CHOOSE" not in draft_study(*write_clinic(tmp_path), folder=tmp_path, **choices)


def test_the_reference_is_never_guessed(tmp_path):
    text = draft_study(*write_clinic(tmp_path), folder=tmp_path, group="region", outcome="BMI")
    with pytest.raises(InputError, match=r"'CHOOSE-REFERENCE'.*'north', 'south'"):
        analyse(saved(tmp_path, text), "main")


@pytest.mark.parametrize("levels", [("NO", "null"), ("0", "a: b # c"), ("*x", 'é"\u2028seed: 2')])
def test_labels_and_paths_stay_text(tmp_path, levels):
    files = write_clinic(tmp_path / "~my #data", levels, group="a: [b]")
    choices = {"group": "a: [b]", "reference": levels[0], "comparison": levels[1], "outcome": "BMI"}
    study = saved(tmp_path, draft_study(*files, folder=tmp_path, **choices))
    assert study.comparisons[0].model_dump(include=set(choices)) == choices
    assert (study.folder / study.datasets["cohort"].abundance).samefile(files[0])
    assert saved(tmp_path, draft_study(*files, folder=tmp_path)).seed == 1


@given(st.text())
@example("x\n")
@example("a\x85b: c")
def test_any_text_reads_back_and_cannot_leave_a_comment(text):
    document = "\n".join([*_comment(_written(text)), f"value: {_written([text])}"])
    assert yaml.safe_load(document) == {"value": [text]}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"group": "regoin"}, "Did you mean 'region'"),
        ({"group": "region", "reference": "nord"}, "Did you mean 'north'"),
        ({"outcome": "BMJ"}, "Did you mean 'BMI'"),
    ],
)
def test_a_misspelt_choice_is_caught(tmp_path, choices, message):
    with pytest.raises(InputError, match=message):
        draft_study(*write_clinic(tmp_path), folder=tmp_path, **choices)


def test_a_table_without_sample_data_asks_for_the_sheet(tmp_path):
    with pytest.raises(InputError, match="Give the sample sheet too"):
        draft_study(write_clinic(tmp_path)[0], folder=tmp_path)


def test_a_list_of_sheets_keeps_its_case_and_is_found_from_the_study_file(tmp_path):
    taxa, sheet = write_clinic(tmp_path)
    sheets = [sheet.rename(tmp_path / "Sheet.csv")]
    text = draft_study(taxa, folder=tmp_path / "study", settings={"metadata": sheets})
    assert 'metadata: ["../Sheet.csv"]' in text
