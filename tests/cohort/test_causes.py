"""Exposures, upstream blocks and missing covariates, from a sheet to a cohort."""

import numpy as np
import pandas as pd
import pytest

from smhd_core.cohort.observing import observations
from smhd_core.errors import InputError
from tests.cohort.sheets import Source, people, said, with_cells

SHEET = people().assign(fibre=np.random.default_rng(5).gamma(4, size=200))
GRADIENT = {"group": "age", "reference": None, "exposure": "age"}


def lacking(count, column="age"):
    """In site B, which has 80 people."""
    gaps = SHEET.index.isin(SHEET.index[SHEET["site"] == "B"][:count])
    return SHEET.assign(**{column: SHEET[column].mask(gaps)})


@pytest.mark.parametrize(
    ("count", "asked", "analysed", "otherwise"),
    [
        (0, {}, 200, None),
        (4, {}, 196, 200),
        (5, {}, 200, 195),
        (4, {"missing": "impute"}, 200, 196),
        (30, {"missing": "drop"}, 170, 200),
    ],
)
def test_over_a_twentieth_of_a_group_is_imputed_by_default(count, asked, analysed, otherwise):
    cohort = Source(lacking(count)).build(adjust="age", **asked)
    other = cohort.enrolment.otherwise
    assert (len(cohort.analysed.group), other and len(other.people.group)) == (analysed, otherwise)
    assert cohort.analysed.recorded["age"].count() == 200 - count
    assert bool(observations(cohort).imputations) == (count > 0 and analysed == 200)


def test_under_match_only_what_is_not_matched_on_is_imputed_and_only_if_asked():
    source, asked = Source(lacking(30)), {"match": {"exact": "sex"}, "adjust": "age"}
    assert source.build(**asked).matching.pairs == 50
    assert source.build(**asked, missing="impute").analysed.incomplete.any()
    with pytest.raises(InputError, match="lack 'age', which `match` needs"):
        source.build(match={"covariates": "age"}, missing="impute")


def test_an_outcome_is_never_imputed():
    cohort = Source(lacking(30, "bmi")).build(adjust="age", missing="impute")
    assert len(cohort.analysed.group) == 170


def test_a_sheet_as_a_block_gives_its_measurements_with_far_values_capped():
    sheet = with_cells(SHEET, "fibre", [9999]).assign(form=SHEET.index + "x", month=np.nan)
    source = Source(sheet, sheets={"foods.csv": ("form", "month", "fibre", "sex", "age")})
    cohort = source.build(upstream={"diet": "data/foods.csv"}, adjust="age")
    block = cohort.analysed.blocks["diet"]
    assert list(block) == ["fibre", "sex"] and block["fibre"].max() == SHEET["fibre"][1:].max()
    assert said(cohort.notes, "In 'fibre', values far from the rest")
    with pytest.raises(InputError, match="far from the rest"):
        source.build(upstream={"diet": "fibre"})


def test_a_block_is_not_screened():
    cohort = Source(SHEET).build(upstream={"diet": "age"}, screen=True)
    assert "age" not in [each.covariate for each in cohort.screening]


def test_an_exposure_keeps_everyone_in_thirds_and_its_crude_gap_is_a_slope():
    cohort = Source(SHEET).build(**GRADIENT, per=10)
    sizes = cohort.to_dict()["n"]
    assert sum(sizes.values()) == 200 and all(55 < size < 78 for size in sizes.values())
    ranges = SHEET["age"].groupby(cohort.analysed.group).agg(["min", "max"]).loc[cohort.levels]
    assert ranges.stack().is_monotonic_increasing
    assert cohort.crude_gap == pytest.approx(10 * np.polyfit(SHEET["age"], SHEET["bmi"], 1)[0])


def test_a_subject_whose_exposure_moves_between_thirds_keeps_every_sample():
    sheet = SHEET.assign(who=pd.Series(np.arange(200) // 2, SHEET.index).astype(str))
    cohort = Source(sheet, subject="who").build(**GRADIENT, repeats="all")
    assert sorted(observations(cohort).design.exposure) == sorted(SHEET["age"])


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"group": "age", "reference": "40"}, "name it as the `exposure`"),
        ({"exposure": "age"}, "not both"),
        ({"per": 10}, "none is named"),
        ({**GRADIENT, "reference": "40"}, "needs two groups"),
        ({**GRADIENT, "match": {"exact": "sex"}}, "Use `adjust`"),
        ({"upstream": {"diet": "age"}, "adjust": "age"}, "cannot also"),
        ({"upstream": {"diet": "age", "other": "age"}}, "cannot also"),
        ({"upstream": {"diet": []}}, "at least one column"),
        ({"upstream": {"microbiome": "age"}}, "cannot name a block"),
        ({"upstream": {"diet": "foods.csv"}}, "List it under `metadata`"),
        ({"upstream": {"diet": "fiber"}}, "Did you mean 'fibre'"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(asked, message):
    with pytest.raises(InputError, match=message):
        Source(SHEET).check(**asked)
