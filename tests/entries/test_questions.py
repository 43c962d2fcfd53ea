"""Merged levels, transformed outcomes and differences between subgroups."""

import numpy as np
import pytest

from smhd_core import InputError, analyse, analyse_study
from smhd_core.entries.expansion import expand_study
from smhd_core.mediation.result import Estimate
from smhd_core.overview.finding import summaries
from smhd_core.sections.subgroups.difference import difference
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study
from tests.entries.clinics import cohort, files, study

SHEET, COUNTS = cohort()


def test_merged_levels_give_what_a_recoded_sheet_does(tmp_path):
    lowland = ["Coast", "Valley"]
    recoded = SHEET.assign(
        region=SHEET.region.astype(str).replace(lowland, "Lowland"), heavy=(SHEET.BMI > 23) * 1
    )
    datasets = files(tmp_path, "clinic", SHEET, COUNTS) | files(tmp_path, "other", recoded, COUNTS)
    for merged, by_hand in (
        ({"reference": lowland}, {"reference": "Lowland"}),
        ({"reference": "Highland", "comparison": [lowland]}, {"reference": "Highland"}),
    ):
        event = {"outcome": "class", "event": ["23-26", ">26"]}
        found = analyse(study(datasets, merged | event), "gap", jobs=1)
        by_hand |= {"dataset": "other", "outcome": "heavy"}
        expected = analyse(study(datasets, by_hand), "gap", jobs=1)
        assert found.decomposition.calibrated.mdm == expected.decomposition.calibrated.mdm
        assert "Coast/Valley" in found.to_dict()["groups"].values()
        assert found.cohort.outcome.event == "class = 23-26 or >26"


def test_a_written_out_study_keeps_its_merged_levels(clinic):
    plain = expand_study(study(clinic, {"comparison": [["Valley", "Isle"], "Highland"]}))
    assert [each.comparison for each in plain.comparisons] == [(("Valley", "Isle"),), "Highland"]
    assert expand_study(validate(Study, plain.model_dump(mode="json", by_alias=True))) == plain


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"reference": ["Coast", "Valley"], "comparison": "valley"}, "'Valley' cannot be in two"),
        ({"reference": ["Coast", "Valey"]}, "Did you mean 'Valley'"),
        ({"reference": {"a": 1}}, "Give a level, or a list"),
        ({"outcome": ["BMI", "age"], "adjust": "age"}, "'age' is listed twice, or has another"),
        ({"outcome": ["BMI", "age"], "unit": "kg"}, "its own `unit`"),
    ],
)
def test_lists_that_make_no_sense_are_refused(clinic, entry, message):
    with pytest.raises(InputError, match=message):
        expand_study(study(clinic, entry))


@pytest.mark.parametrize("transform", ["log", "log10", "log1p", "sqrt"])
def test_a_transformed_gap_is_told_in_the_sheets_units(tmp_path, transform):
    columns = {"BMI": {"transform": transform, "unit": "kg/m²"}}
    datasets = files(tmp_path, "clinic", SHEET, COUNTS, columns=columns)
    analysis = analyse(study(datasets, {"comparison": "Highland"}), "gap", jobs=1)
    undo = {"log": np.exp, "log10": lambda x: 10**x, "log1p": np.expm1, "sqrt": np.square}
    typical = undo[transform](getattr(np, transform)(SHEET.BMI).groupby(SHEET.region).mean())
    found = analysis.to_dict()["scale"]
    assert found["odm"]["estimate"] == pytest.approx(typical["Highland"] - typical["Coast"])
    if transform in ("log", "log10"):
        ratio = typical["Highland"] / typical["Coast"]
        assert found["odm_ratio"]["estimate"] == pytest.approx(ratio)
    assert any(f"is {typical['Highland']:.3g} kg/m²" in text for text in summaries(analysis))


def test_a_chosen_set_is_not_called_the_microbiome_in_the_sheets_units(tmp_path):
    datasets = files(tmp_path, "clinic", SHEET, COUNTS, columns={"BMI": {"transform": "log"}})
    entry = {"comparison": "Highland", "taxa": {"top": 3}}
    analysis = analyse(study(datasets, entry), "gap", jobs=1)
    [told] = (text for text in summaries(analysis) if "The typical BMI" in text)
    assert "runs through these taxa is" in told


def test_a_subgroup_keeps_everyone_who_spelt_its_answer_another_way(tmp_path):
    sheet = SHEET.assign(smokes=np.resize(["Y", "1", "no"], len(SHEET)))
    datasets = files(tmp_path, "clinic", sheet, COUNTS)
    found = analyse_study(study(datasets, {"comparison": "Valley", "by": "smokes"}), 1)
    answers = sheet["smokes"][sheet["region"] != "Highland"]
    sizes = {name: len(each.cohort.analysed.group) for name, each in found.items()}
    assert sizes == {"gap-Y": (answers != "no").sum(), "gap-no": (answers == "no").sum()}


def test_by_finds_a_gap_that_only_one_subgroup_has(tmp_path):
    extra = 6 * ((SHEET.sex == "male") & (SHEET.region == "Valley"))
    datasets = files(tmp_path, "clinic", SHEET.assign(BMI=SHEET.BMI + extra), COUNTS)
    women, men = analyse_study(study(datasets, {"comparison": "Valley", "by": "sex"}), 1).values()
    found = men.to_dict()["subgroups"]
    assert "subgroups" not in women.to_dict() and found["versus"] == "gap-female"
    for name in ("odm", "mdm"):
        one, other = (getattr(each.decomposition.calibrated, name) for each in (men, women))
        assert found[name]["estimate"] == pytest.approx(one.estimate - other.estimate)
    assert found["odm"]["lower"] < 6 < found["odm"]["upper"] and found["odm"]["p"] < 0.01
    assert any("less among those with sex = female" in text for text in summaries(men))


def test_equal_subgroups_are_told_apart_one_time_in_twenty():
    draws = np.random.default_rng(0).normal(0, [1, 3], (4000, 2))
    found = [
        difference(
            *(
                Estimate(x, se, x - 1.96 * se, x + 1.96 * se)
                for x, se in zip(row, (1, 3), strict=True)
            )
        )
        for row in draws
    ]
    assert all(each.excludes_zero == (each.p < 0.05) for each in found)
    assert np.mean([each.excludes_zero for each in found]) == pytest.approx(0.05, abs=0.01)
