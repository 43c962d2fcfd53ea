import numpy as np
from pytest import approx

from smhd_core.cohort.observing import observations
from tests.cohort.sheets import Source, people, said

SHEET = people(200)
IN_B = SHEET.site == "B"
AGES = np.round(np.random.default_rng(0).uniform(20, 50, 200) + 20 * IN_B)


def test_an_adjusted_comparison_is_balanced_among_the_ages_that_both_groups_have():
    cohort = Source(SHEET.assign(age=AGES)).build(adjust=["age"])
    (row,), (shared,) = cohort.balance, cohort.overlap.shared
    assert row.smd_before > 2 and row.smd_after == approx(0, abs=1e-3)
    assert 39 <= shared.low < shared.mean < shared.high <= 51
    assert said(cohort.cautions, f"age mostly from {shared.low:g} to {shared.high:g}")
    data = observations(cohort)
    assert cohort.overlap.weights.iloc[data.rows].tolist() == approx(abs(data.contrast.weights))


def test_a_level_that_one_group_lacks_is_named():
    clinic = np.where(IN_B & (np.arange(200) % 3 == 0), "North", np.tile(["East", "West"], 100))
    cohort = Source(SHEET.assign(clinic=clinic)).build(adjust=["clinic"])
    assert cohort.overlap.who == "clinic other than North"


def test_without_covariates_nobody_is_weighted():
    assert Source(SHEET).build().to_dict()["overlap"] is None


def test_numbers_far_from_zero_keep_their_range_and_indicators_get_none():
    rng = np.random.default_rng(1)
    sheet = SHEET.assign(born=rng.integers(1951, 1990, 200), smokes=(rng.random(200) < 0.08) * 1.0)
    overlap = Source(sheet).build(adjust=["born", "smokes"]).overlap
    born, *smokes = overlap.shared
    assert 1950 <= born.low <= 1960 and 1980 <= born.high <= 1990
    assert "smokes" not in overlap.who and {row.level for row in smokes} == {"0", "1"}
