import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from pytest import approx
from scipy.special import expit, logit

from smhd_core.errors import InputError
from smhd_core.mediation.calibrated import calibrated, measures
from smhd_core.mediation.correction import correct
from smhd_core.mediation.logistic import penalised_fit
from tests.mediation.calibrated.studies import Study, numbers, study, varied


def binary(**design):
    made = study(**design)
    made.outcome = (made.outcome > made.outcome[made.group == 1].median()).astype(float)
    return made


def logistic(size, seed=0, covariate=False):
    """Unequal spreads, so that the risk at the mean profile is far from the mean risk."""
    rng = np.random.default_rng(seed)
    group = np.repeat([0, 1], size)
    age = covariate * rng.normal(group, 1)
    logs = rng.normal(size=(2 * size, 4)) * (2 - group[:, None]) + np.outer(group, [1, 0, 0, 0])
    logs += np.outer(age, [0.5, -0.5, 0, 0])
    risk = expit(-2 + 0.5 * group + logs @ [0.8, -0.5, -0.3, 0] + 0.6 * age)
    design = {"covariates": pd.DataFrame({"age": age})} if covariate else {}
    events = pd.Series(rng.random(2 * size) < risk)
    return Study(pd.DataFrame(np.exp(logs)), pd.Series(group), events, design)


def everything(result):
    estimates = [result.odm, result.mdm, result.rdm, result.crude]
    estimates += [part for taxon in result.taxa for part in (taxon.mdm, taxon.slope)]
    return np.array([numbers(estimate) for estimate in estimates])


studies = varied(binary)


def test_a_large_study_gives_maximum_likelihood_and_its_delta_method():
    data = logistic(5000).logs_only
    result, rows = calibrated(data, estimator="whole"), data.in_comparison
    design = sm.add_constant(data.logs[:, :-1] - data.logs[:, -1:])
    fit = sm.Logit(data.y[rows], design[rows]).fit(disp=False)
    slopes = [taxon.slope for taxon in result.taxa[:-1]]
    assert [each.estimate for each in slopes] == approx(fit.params[1:], abs=1e-3)
    assert [each.se for each in slopes] == approx(fit.bse[1:], rel=0.05)

    risk = fit.predict(design)
    gradient = np.where(rows, 1, -1) * risk * (1 - risk) @ design / 5000
    variance = (
        gradient @ fit.cov_params() @ gradient + (risk[rows].var() + risk[~rows].var()) / 5000
    )
    assert result.mdm.estimate == approx(risk[rows].mean() - risk[~rows].mean(), abs=2e-4)
    assert result.mdm.se == approx(np.sqrt(variance), rel=0.05)


def test_with_a_covariate_every_profile_meets_every_shared_age():
    data = logistic(1500, covariate=True).logs_only
    result = calibrated(data, estimator="whole")
    rows, age = data.in_comparison, data.covariates[:, 0]
    ratios = data.logs[:, :-1] - data.logs[:, -1:]
    design = np.column_stack([np.ones(len(age)), age, ratios])
    apart = rows - sm.Logit(rows.astype(float), design[:, :2]).fit(disp=False).predict()
    weights = apart / apart[rows].sum()
    level, by_age, *slopes = sm.Logit(data.y[rows], design[rows]).fit(disp=False).params
    drift = sm.OLS(ratios @ slopes, np.column_stack([design[:, :2], rows])).fit().params[1]
    risk = expit(level + (ratios @ slopes - drift * age)[:, None] + (by_age + drift) * age[rows])
    assert result.mdm.estimate == approx(weights @ risk @ weights[rows], abs=1e-3)
    assert result.odm.estimate == approx(weights @ data.y, abs=1e-6)


def test_without_covariates_the_gap_is_that_in_prevalence_with_garts_log_odds_ratio():
    made = logistic(400)
    odm, cells = measures(made.data).odm, pd.crosstab(made.group, made.outcome).to_numpy()
    assert odm.estimate == approx((cells[1, 1] - cells[0, 1]) / 400)
    assert odm.odds.log_ratio.estimate == approx(np.diff(logit((cells[:, 1] + 0.5) / 401))[0])
    assert odm.odds.log_ratio.se == approx(np.sqrt(np.sum(1 / (cells + 0.5))), rel=0.005)


def test_the_penalised_fit_solves_its_score_equations_under_separation():
    design = np.column_stack([np.ones(50), 30 * np.linspace(-1, 3, 50)])
    events = (design[:, 1] > 0).astype(float)
    fitted = penalised_fit(events, design)
    assert (events - expit(design @ fitted)) @ design == approx([0, fitted[1]], abs=1e-8)


@settings(max_examples=25)
@given(studies)
def test_the_parts_add_up_and_tests_agree_with_intervals(made):
    result = calibrated(made.data)
    assert result.odm.estimate == approx(result.mdm.estimate + result.rdm.estimate)
    assert result.mdm.estimate == approx(sum(taxon.mdm.estimate for taxon in result.taxa))
    assert measures(made.data).mdm == result.mdm
    for each in result, correct(result, 10):
        assert (each.tests.omd <= 0.05) == each.mdm.excludes_zero
        for gap in each.odm, each.mdm, each.rdm:
            assert -1 <= gap.lower <= gap.estimate <= gap.upper <= 1


@settings(max_examples=25)
@given(studies)
def test_naming_the_other_outcome_as_the_event_changes_only_signs(made):
    expected = calibrated(made.data)
    made.outcome = 1 - made.outcome
    result = calibrated(made.data)
    mirrored = everything(result)[:, [0, 1, 3, 2]] * [-1, 1, -1, -1]
    assert mirrored == approx(everything(expected), abs=1e-6)
    assert [each.q for each in result.taxa] == approx([each.q for each in expected.taxa], abs=1e-6)


def test_order_and_the_coding_of_covariates_change_nothing():
    made, rng = binary(covariates=True), np.random.default_rng(0)
    site = pd.Series(rng.choice(list("abc"), 90))
    made.design["covariates"]["site"] = site
    expected = everything(calibrated(made.data))
    made.design["covariates"]["site"] = site.replace("a", "z")
    made.design["covariates"]["age"] *= -1e6
    made.abundance = made.abundance.sample(frac=1, random_state=0).iloc[:, ::-1] * 1000
    assert everything(calibrated(made.data)) == approx(expected, abs=1e-7)


@pytest.mark.parametrize("estimator", ["whole", "debiased"])
def test_a_taxon_that_separates_the_outcomes_gets_a_finite_answer(estimator):
    made = study(sizes=(100, 100))
    made.outcome = made.abundance.t000 > 4 * made.abundance.t001
    result = calibrated(made.logs_only if estimator == "whole" else made.data, estimator=estimator)
    json.dumps(result.to_dict(), allow_nan=False)
    assert result.taxa[0].mediator
    # The reference group follows the same rule, so the microbiome accounts for the whole gap.
    assert result.mdm.lower < result.odm.estimate < result.mdm.upper


def test_so_does_a_category_without_events_or_without_members_in_one_group():
    made = binary(sizes=(100, 100))
    site = np.where(np.arange(200) % 5, "a", np.where(made.group, "b", "c"))
    made.outcome[site == "b"], made.design["covariates"] = 0, pd.DataFrame({"site": site})
    assert np.abs(everything(calibrated(made.data))[:4]).max() < 1


def test_the_reference_group_needs_no_event():
    made = binary(sizes=(100, 100))
    made.outcome[:100] = 0
    result = calibrated(made.data)
    assert result.odm.estimate == approx(0.5)
    assert 0.35 < result.odm.lower < result.odm.upper < 0.65


@pytest.mark.parametrize("rare, words", [(1, "with"), (0, "without")])
def test_the_comparison_group_needs_five_of_each_outcome(rare, words):
    made = binary()
    made.outcome[40:] = np.where(np.arange(50) < 5, rare, 1 - rare)
    assert f"5 subjects {words} the event" in measures(made.data).estimator.reason
    made.design["cluster"] = pd.Series(np.arange(90) // 2)
    with pytest.raises(InputError, match=f"fewer than 5 independent clusters {words} the event"):
        measures(made.data)
