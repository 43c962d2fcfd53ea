import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smhd_core.cohort import rebuild
from smhd_core.cohort.pairing import pair_up
from smhd_core.cohort.propensity import propensity
from smhd_core.errors import InputError
from smhd_core.study.cohort import Match, Taxa
from tests.cohort.sheets import Source, people, reads, said

SHEET = people()
MATCH = {"covariates": ["age", "sex"], "exact": "sex"}


def pairs(pair):
    return {frozenset(ids) for ids in pair.groupby(pair).groups.values()}


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.integers(0, 16), st.booleans(), st.integers(0, 1)), min_size=1),
    st.sampled_from([0, 1 / 16, 1 / 4, np.inf]),
)
def test_pairing_equals_an_exhaustive_search(rows, caliper):
    score, is_focal, stratum = map(np.array, zip(*rows, strict=True))
    score = score / 16
    ties = np.random.default_rng(0).permutation(len(rows)).astype(np.uint64)
    free, expected = set(np.flatnonzero(~is_focal)), set()
    for one in sorted(np.flatnonzero(is_focal), key=lambda at: (-score[at], ties[at])):
        gaps = [
            (abs(score[at] - score[one]), ties[at], at)
            for at in free
            if stratum[at] == stratum[one]
        ]
        if gaps and min(gaps)[0] <= caliper:
            free.remove(min(gaps)[2])
            expected.add(frozenset([one, min(gaps)[2]]))
    found = pd.Series(pair_up(score, is_focal, stratum, ties, caliper))
    assert pairs(found[found >= 0]) == expected


def test_propensity_equals_statsmodels():
    from statsmodels.discrete.discrete_model import Logit

    in_b = (SHEET.site == "B").to_numpy()
    design = np.column_stack([np.ones(200), SHEET.age, SHEET.sex == "male"])
    score, is_penalised = propensity(SHEET[["age", "sex"]], in_b)
    np.testing.assert_allclose(score, Logit(in_b, design).fit(disp=0).predict(), rtol=1e-9)
    assert not is_penalised


def test_a_common_level_that_one_group_lacks_brings_the_ridge_penalty():
    in_b = ((SHEET.site == "B") & (SHEET.sex == "female")).to_numpy()
    score, is_penalised = propensity(SHEET[["age", "sex"]], in_b)
    assert is_penalised and score.min() > 1e-3
    assert score.sum() == pytest.approx(in_b.sum())  # the intercept has no penalty


def test_a_level_seen_in_one_group_only_still_gives_a_score():
    sheet = SHEET.assign(diet=np.where((SHEET.site == "A") & (SHEET.age < 35), "vegan", "mixed"))
    cohort = Source(sheet).build(match={"covariates": ["age", "diet"]})
    assert cohort.matching.pairs > 60 and "vegan" not in set(cohort.analysed.covariates.diet)


@pytest.mark.parametrize(
    ("country", "count", "before", "after"), [("USA", 328, 0.302, 0.036), ("GBR", 559, 0.47, 0.033)]
)
def test_the_papers_matching(shared, country, count, before, after):
    (path,) = [
        path
        for path in (shared / "reference").glob("matchit_CHN_*.csv")
        if country in set(pd.read_csv(path).country)
    ]
    sheet = pd.read_csv(path, index_col="sample_id")
    match = {"covariates": ["age", "gender"], "exact": "gender"}
    cohort = Source(sheet).build(group="country", reference="CHN", outcome="BMI", match=match)
    matching = cohort.matching
    assert matching.pairs == pytest.approx(count, abs=3)
    assert (matching.smd_before, matching.smd_after) == pytest.approx((before, after), abs=0.005)
    np.testing.assert_allclose(matching.propensity[sheet.index], sheet.propensity, atol=1e-8)
    by_pair = sheet.groupby(cohort.analysed.pair)
    assert (by_pair.country.nunique() == 2).all() and (by_pair.gender.nunique() == 1).all()
    assert by_pair.propensity.agg(np.ptp).max() <= 0.2 * sheet.propensity.std()


def test_pairs_depend_on_neither_order_nor_seed_nor_units_nor_spelling():
    expected = Source(SHEET).build(match=MATCH)
    sheet = SHEET.sample(frac=1, random_state=0)
    sheet = sheet.assign(age=2000 - sheet.age * 365.25, sex=sheet.sex.replace("male", "a man"))
    found = Source(sheet, reads(SHEET).iloc[:, ::-1]).build(9, match=MATCH)
    assert pairs(found.analysed.pair) == pairs(expected.analysed.pair)
    pd.testing.assert_frame_equal(found.taxa.shares, expected.taxa.shares)


def test_balance_is_comparison_less_reference_in_sds_of_the_smaller_group():
    cohort = Source(SHEET).build(match=MATCH)
    before, after = (
        SHEET.loc[each.group.index].groupby("site").age
        for each in (cohort.eligible, cohort.analysed)
    )
    age, sex = cohort.balance
    assert age.smd_before == pytest.approx(before.mean().diff()["B"] / before.std()["B"])
    assert age.smd_after == pytest.approx(after.mean().diff()["B"] / before.std()["B"])
    assert (sex.level, sex.smd_after) == ("male", 0)


def test_constant_and_collinear_covariates_change_no_pair():
    source = Source(SHEET.assign(planet="Earth", months=SHEET.age * 12))
    padded = source.build(match={**MATCH, "covariates": ["planet", "age", "months", "sex"]})
    assert pairs(padded.analysed.pair) == pairs(source.build(match=MATCH).analysed.pair)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"adjust": "lab"}, "separated by 'lab'"),
        ({"match": {"covariates": ["age", "lab"]}}, "separated by 'lab'"),
        ({"match": {"exact": "lab"}}, "no pairs: the groups never agree in 'lab'"),
        ({"match": {"covariates": ["age", "shifted"]}}, "no pairs.*overlap in 'age', 'shifted'"),
    ],
)
def test_groups_that_do_not_overlap_are_refused(given, message):
    shifted = SHEET.age + 20 * (SHEET.site == "B") + np.sin(np.arange(200))
    with pytest.raises(InputError, match=message):
        Source(SHEET.assign(lab="lab " + SHEET.site, shifted=shifted)).check(**given)


def test_strata_without_partners_and_many_unmatched_are_explained():
    town = np.where((SHEET.site == "B") & (np.arange(200) < 100), "remote", "city")
    cohort = Source(SHEET.assign(town=town)).build(match={"exact": "town"})
    assert said(cohort.notes, "No partner was possible for 40 of the 200 subjects")
    assert said(cohort.cautions, "only 40 of the 80 subjects in B")


def test_imbalance_is_a_caution_and_balance_is_not():
    assert not Source(SHEET).build(match=MATCH).cautions
    source = Source(SHEET.assign(age=SHEET.age + 15 * (SHEET.site == "B")))
    cohort = source.build(match={"covariates": "age", "caliper": None})
    assert said(cohort.cautions, "the groups still differ in") and cohort.matching.smd_after > 0.1


def test_an_exact_variable_with_many_levels_stays_out_of_the_models():
    source = Source(SHEET.assign(street=[f"street {at // 5}" for at in range(200)]))
    cohort = source.build(match={"covariates": "age", "exact": "street", "caliper": None})
    assert cohort.adjusted_for == ("age",) and said(cohort.notes, "too many levels")


@pytest.mark.parametrize(
    ("strays", "words"), [(0, "cannot be told from batch"), (6, "is hard to tell from batch")]
)
def test_group_confounded_with_batch(strays, words):
    run = SHEET.site.mask(np.arange(200) < strays, "A")
    assert said(Source(SHEET.assign(run=run), batch="run").build().cautions, words)
    assert not Source(SHEET, batch="sex").build().cautions


def test_rebuilding_equals_building_and_reads_nothing():
    source = Source(SHEET.assign(run=["r1", "r2", "r3", "r4"] * 50), batch="run")
    cohort = source.build(match=MATCH)
    tight = {**MATCH, "caliper": 0.01}
    for changes, asked in [
        ({"match": Match(**tight), "taxa": Taxa(top=3)}, {"match": tight, "taxa": {"top": 3}}),
        ({"match": None}, {"adjust": ["age", "sex"]}),
        ({"without_batch": "r2"}, {"match": MATCH, "include": {"column": "run", "is_not": "r2"}}),
    ]:
        expected = source.build(**asked)
        source.read.clear()
        found = rebuild(cohort, **changes)
        pd.testing.assert_frame_equal(found.taxa.shares, expected.taxa.shares)
        assert (found.adjusted_for, found.balance) == (expected.adjusted_for, expected.balance)
        assert not source.read
    salted = rebuild(cohort, salt="other")
    assert salted.matching.pairs == cohort.matching.pairs
    assert pairs(salted.analysed.pair) != pairs(cohort.analysed.pair)
