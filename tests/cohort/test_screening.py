import numpy as np
import pandas as pd
import pytest
from scipy import stats

from smhd_core.cohort.screening import univariate_p
from tests.cohort.sheets import Source, people, said


@pytest.fixture(scope="module")
def survey():
    """Columns have neutral names, so that only the data can give a proxy away."""
    sheet, random = people(600), np.random.default_rng(3)
    height = random.normal(1.7, 0.09, 600)
    active = sheet.bmi + random.normal(0, 8, 600) < 25
    return sheet.assign(
        q1=sheet.bmi * height**2,
        q2=height,
        q3=np.r_[150, 3 * sheet.bmi[1:] + random.normal(0, 6, 599)],
        q4=pd.cut(sheet.bmi, [0, 22, 25, 30, 99]).astype(str),
        q5=np.where(sheet.bmi < 19, "yes", "no"),
        q6=np.exp(sheet.bmi),
        q7=np.where(sheet.site == "A", "north", "south"),
        q8=sheet.age.where(sheet.site == "A"),
        q9=[f"remark {at}" for at in range(600)],
        months=sheet.age * 12,
        noise=np.tile([1.5, 2.5, 3.5], 200),
        active=np.select(
            [np.arange(600) % 7 == 0, np.arange(600) == 1, ~active, np.arange(600) % 2 == 0],
            ["Unspecified", "sometimes", "No", "true"],
            "Yes",
        ),
    )


def test_p_values_equal_scipy(survey):
    assert univariate_p(survey.bmi, survey.q8) == pytest.approx(
        stats.linregress(*survey[["q8", "bmi"]].dropna().T.to_numpy()).pvalue, rel=1e-8, abs=0
    )
    levels = survey.active.astype("category")
    expected = stats.f_oneway(*(each for _, each in survey.bmi.groupby(levels))).pvalue
    assert univariate_p(survey.bmi, levels) == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize("event", [None, {"at_least": 27}])
def test_proxies_are_never_picked_and_nobody_is_lost(survey, event):
    cohort = Source(survey).build(screen={"exclude": "sex"}, event=event)
    reasons = {each.covariate: each.reason for each in cohort.screening}
    assert set(cohort.adjusted_for) == {"age", "active"} and len(cohort.analysed.group) == 600
    for name in ("q1", "q2", "q3", "q4", "q5", "q6"):
        assert reasons[name].startswith("stands in for the outcome")
    assert [reasons[name] for name in ("q7", "q8", "q9", "months", "noise")] == [
        "stands in for the group",
        "missing for most of a group",
        "an ID or free text",
        "repeats 'age'",
        "p > 0.05",
    ]
    levels = {level.casefold() for level in cohort.analysed.covariates.active}
    assert levels == {"yes", "no", "(no answer)"}


def test_proxies_of_a_binary_column_are_found(survey):
    sheet = survey[["site", "age", "q1", "q6"]].assign(bmi=(survey.bmi > 27).astype(int))
    assert Source(sheet).build(screen=True).adjusted_for == ("age",)


def test_the_adapters_candidates_come_first_and_those_that_pass_are_matched_on(survey):
    source = Source(survey, candidates=("age", "noise", "absent"))
    cohort = source.build(screen=True, match={"exact": "sex"})
    assert [each.covariate for each in cohort.screening] == ["age", "noise"]
    assert (cohort.matching.covariates, cohort.adjusted_for) == (("age",), ("sex", "age"))
    assert said(source.build(screen=["noise"], match={}).cautions, "nobody was matched")


@pytest.mark.parametrize(
    ("covariate", "words"),
    [("q3", "'q3' is nearly the outcome"), ("q8", "'q8' is missing for everyone in B")],
)
def test_a_named_covariate_that_misleads_is_said_with_the_crude_gap(survey, covariate, words):
    cohort = Source(survey).build(adjust=["age", covariate])
    (caution,) = cohort.cautions
    gap = survey.groupby("site").bmi.mean().diff()["B"]
    assert words in caution and f"the gap is {gap:+.3g}" in caution
    assert len(cohort.analysed.group) == 600 and "q8" not in cohort.adjusted_for


@pytest.mark.parametrize("match", [{}, None])
def test_many_covariates_swamp_neither_the_score_nor_the_models(match):
    random = np.random.default_rng(0)
    sheet = people(860).assign(site=["B"] * 61 + ["A"] * 799)
    for at in range(25):
        answers = pd.qcut(sheet.bmi + random.normal(0, 12, 860), 4, labels=list("abcd"))
        sheet[f"q{at}"] = answers.astype(object).mask(random.random(860) < 0.15)
    cohort = Source(sheet).build(screen=True, match=match)
    assert sum(each.kept for each in cohort.screening) > 20
    used = cohort.analysed.covariates[list(cohort.adjusted_for)]
    assert 0 < pd.get_dummies(used, drop_first=True).shape[1] <= min(len(used) / 10, 26)
    if match is None:
        assert cohort.adjusted_for[-1] == "propensity score" and len(used) == 860
    else:
        assert cohort.matching.pairs >= 40 and cohort.matching.smd_after < 0.1


@pytest.mark.parametrize("form", ["{0} Mill Lane, flat {0}", "19{0}-03-01"])
def test_addresses_and_birth_dates_are_set_aside_as_free_text(form):
    sheet = people(80).assign(private=[form.format(at) for at in range(20, 100)])
    (found,) = Source(sheet).build(screen="private").screening
    assert found.reason == "an ID or free text"
