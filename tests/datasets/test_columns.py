import numpy as np
import pandas as pd
import pytest

from smhd_core.datasets.columns import suggest_columns
from smhd_core.table import Samples
from tests.datasets.files import write_clinic


def test_each_column_is_offered_for_the_parts_it_could_play(tmp_path):
    sheet = pd.read_csv(write_clinic(tmp_path)[1], dtype=str)
    found = suggest_columns(Samples(sheet))
    assert list(found.groups.items())[1] == ("region", {"north": 40, "south": 40})
    assert found.outcomes[:2] == ("BMI", "age")
    assert set(found.covariates[:2]) == {"age", "sex"}
    assert (found.subject, found.time, found.batch) == (("patient_id",), ("visit",), ("plate",))
    offered = {*found.groups, *found.outcomes, *found.covariates}
    assert offered.isdisjoint({"sample_id", "patient_id", "remark", "species"})


def test_cells_are_read_as_an_analysis_reads_them():
    sheet = pd.DataFrame(
        {
            "origin": ["NA", "EU", "eu ", "NA", "Unknown", "EU", "EU", "NA"],
            "age": ["31", "42", ">90", "55", "28", "no_data", "64", "70"],
            "subject": list("abcdefgh"),
        }
    )
    found = suggest_columns(Samples(sheet))
    assert found.groups["origin"] == {"EU": 4, "NA": 3}
    assert "age" in found.outcomes
    assert found.subject == ()


def test_what_the_source_declares_is_not_second_guessed():
    sheet = pd.DataFrame({"who": list("aabb"), "when": list("1212"), "visit": list("2121")})
    found = suggest_columns(Samples(sheet, subject="who", time="when"))
    assert (found.subject, found.time) == (("who",), ("when",))
    assert "who" not in found.groups


@pytest.mark.parametrize(
    "names", [("WTMEC2YR", "SDMVSTRA", "SDMVPSU"), ("survey_weight", "stratum", "psu")]
)
def test_a_surveys_design_is_recognised_and_a_bodys_weight_is_not(names):
    rows = np.arange(60)
    design = dict(zip(names, (900.5 + rows**2, rows // 10, rows % 2), strict=True))
    sheet = pd.DataFrame({"Weight": 60.5 + rows, "wt_kg": 61.5 + rows, **design})
    found = suggest_columns(Samples(sheet))
    assert found.weight + found.stratum + found.cluster == names
    trial = suggest_columns(Samples(sheet.drop(columns=names[0])))
    assert trial.weight + trial.stratum + trial.cluster == ()


@pytest.mark.parametrize("name", ["final_weight", "PersonWeight", "exam_wt"])
def test_a_weight_that_may_be_a_bodys_is_a_surveys_only_beside_sampling_units(name):
    rows = np.arange(60)
    sheet = pd.DataFrame({name: 60.5 + rows, "stratum": rows // 10})
    trial, survey = (suggest_columns(Samples(s)) for s in (sheet, sheet.assign(psu=rows % 2)))
    assert trial.weight + trial.stratum == () and survey.weight == (name,)


def test_a_fact_about_a_household_is_no_cluster():
    clusters = ("Family", "household_id", "TwinPairID", "cage no.")
    facts = ("household_income", "family_history", "litter size")
    sheet = pd.DataFrame(dict.fromkeys(facts + clusters, np.arange(60) // 3))
    assert suggest_columns(Samples(sheet)).cluster == clusters
