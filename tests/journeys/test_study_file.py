"""The study file as people type it, and questions that the data cannot answer as asked."""

import numpy as np
import pytest

from tests.journeys.clinic import COUNTS, SHEET, analyze, same, save, smhd, study_text, with_cells

STUDY = "title: Café\n" + study_text({"abundance": "data/taxa.csv", "metadata": "data/people.csv"})
WAIST = SHEET.assign(Waist=3 * SHEET.BMI + np.sin(np.arange(80)))
TOWNS = SHEET.assign(Town=SHEET.Site + " town")


def run(folder, study):
    (folder / "data").mkdir()
    save(folder / "data" / "taxa.csv", COUNTS)
    save(folder / "data" / "people.csv", SHEET)
    return smhd("analyze", save(folder / "study.yaml", study), "--json", "--jobs", 1)


AS_MEANT = {
    "a BOM and CRLF": "\ufeff" + STUDY.replace("\n", "\r\n"),
    "UTF-16": STUDY.encode("utf-16"),
    "backslashes": STUDY.replace("data/", ".\\data\\"),
    "other letter case": STUDY.replace("Site", "SITE")
    .replace("Rural", "rural")
    .replace("Ag", "ag"),
}
REFUSED = {
    "with spaces, not tabs": STUDY.replace("    ", "\t"),
    "Save it as UTF-8": STUDY.encode("cp1252"),
    "Put quotes round any text that holds a colon": STUDY.replace("Café", "Diet: a study"),
    "Write the path with /": STUDY.replace("data/taxa.csv", r'"data\taxa.csv"'),
    "Write paths with /": STUDY.replace("data/people.csv", r'"data\people.csv"'),
    "'“Rural”'. Did you mean 'Rural'?": STUDY.replace("Rural", "“Rural”"),
    "no setting 'Group'. Did you mean 'group'?": STUDY.replace("group:", "Group:"),
    "no column 'Sight'. Did you mean 'Site'?": STUDY.replace("Site", "Sight"),
    "Put a list in brackets: [Age, Sex]": STUDY.replace("[Age, Sex]", "Age, Sex"),
    "levels of 'Site' are 'Rural', 'Urban'": STUDY.replace("    reference: Rural\n", ""),
    "'../gap' cannot name a folder": STUDY.replace("name: gap", "name: ../gap"),
}


@pytest.mark.parametrize("form", AS_MEANT)
def test_read_as_meant(form, tmp_path, clean):
    assert same(run(tmp_path, AS_MEANT[form]), clean)


@pytest.mark.parametrize("advice", REFUSED)
def test_refused_with_the_fix(advice, tmp_path):
    assert advice in run(tmp_path, REFUSED[advice]).refusal


def test_without_covariates_the_gap_is_the_crude_one(tmp_path):
    means = SHEET.groupby("Site").BMI.mean()
    result = analyze(tmp_path, adjust=None).result
    assert result["odm"]["estimate"] == pytest.approx(means.Urban - means.Rural)


def test_constant_and_collinear_covariates_are_left_out_and_named(tmp_path, clean):
    sheet = SHEET.assign(Kit="A", Months=12 * SHEET.Age)
    found = analyze(tmp_path, sheet=sheet, adjust="[Age, Sex, Kit, Months]")
    assert same(found, clean)
    assert [note.split("'")[1] for note in found.result["notes"]] == ["Kit", "Months"]


def test_a_covariate_that_separates_the_groups_is_named(tmp_path):
    assert "separated by 'Town'" in analyze(tmp_path, sheet=TOWNS, adjust="Town").refusal
    exact = analyze(tmp_path, sheet=TOWNS, match="{covariates: Age, exact: Town}")
    assert "no pairs: the groups never agree in 'Town'" in exact.refusal


def test_a_proxy_of_the_outcome_is_never_picked_and_never_silent(tmp_path):
    screened = analyze(tmp_path, sheet=WAIST, adjust=None, screen="true").result
    assert screened["adjusted_for"] == ["Age"]
    (caution,) = analyze(tmp_path, sheet=WAIST, adjust="Waist").result["cautions"]
    assert "'Waist' is nearly the outcome" in caution
    assert f"the gap is {screened['crude_gap']:+.2f}" in caution


def test_a_covariate_missing_for_a_whole_group_costs_nobody(tmp_path, clean):
    sheet = SHEET.assign(Fibre=(SHEET.Age % 7).where(SHEET.Site == "Urban"))
    found = analyze(tmp_path, sheet=sheet, adjust="[Age, Sex, Fibre]")
    assert same(found, clean)
    assert any("'Fibre'" in caution for caution in found.result["cautions"])


def test_a_rule_on_a_question_that_few_answered(tmp_path):
    sheet = SHEET.assign(Smoker=["yes", "no", "no", *[""] * 77])
    result = analyze(tmp_path, sheet=sheet, include="[{column: Smoker, is_not: yes}]").result
    assert (result["flow"][1]["total"], result["flow"][1]["unknown"]) == (79, 77)
    assert any("excluded if reported" in note for note in result["notes"])


def test_screening_sets_aside_a_number_with_a_code_in_it(tmp_path):
    result = analyze(tmp_path, sheet=with_cells("Age", 999), adjust=None, screen="Age").result
    (age,) = result["screening"]
    assert (age["kept"], "no answer" in age["reason"]) == (False, True)


def test_a_share_is_not_clipped_where_the_two_parts_oppose(tmp_path):
    table = COUNTS.assign(Blautia=np.where(SHEET.Site == "Urban", 4000, 40) + 9 * SHEET.Age)
    ratio = np.log(table.Blautia / table.iloc[:, 0])
    sheet = SHEET.assign(BMI=SHEET.BMI / 10 + ratio - (SHEET.Site == "Urban"))
    result = analyze(tmp_path, table, sheet, adjust=None).result
    assert result["rdm"]["estimate"] < 0
    share = result["mdm"]["estimate"] / result["odm"]["estimate"]
    assert result["share"]["estimate"] == pytest.approx(share)
    assert share > 1
