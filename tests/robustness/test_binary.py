"""Confounders and simulated studies, for a binary outcome."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import multivariate_normal, norm

from smhd_core.cohort.observing import observations
from smhd_core.mediation.calibrated import measures
from smhd_core.mediation.outcomes.binary.simulation import _tetrachoric
from smhd_core.mediation.outcomes.planting import OutOfReach, likeness
from smhd_core.robustness.assessment import _self_check
from smhd_core.robustness.confounding import bias, bias_between, bias_scale, confounding, corrected
from smhd_core.robustness.fit import residual_checks
from smhd_core.robustness.power import Simulation, self_check
from smhd_core.runtime import workers
from tests.robustness.studies import (
    draw_binary,
    linear,
    observed,
    pilot_of,
    population,
    specified,
    strength,
    survey,
)


def pilot_data(size=200, risks=(0.3, 0.45), log_ratio=0.5, seed=0, **clusters):
    study = draw_binary(size, log_ratio, risks, np.random.default_rng(seed), **clusters)
    return observed(study, cluster=study.cluster if clusters else None)


@pytest.mark.parametrize(("level", "effect"), [(0, 0.4), (0, 1.2), (-2, 0.7)])
def test_the_formula_gives_what_measuring_a_confounder_takes_from_mdm(level, effect):
    data, rng = pilot_data(8000), np.random.default_rng(1)
    score = data.design.residualise(
        data.logs @ (population().shift - population().shift.mean()), data.covariates
    )
    hidden = 0.5 * score / score.std() + rng.normal(size=len(score))
    risk = expit(level + 0.3 * score / score.std() + effect * hidden)
    data = replace(data, y=1.0 * (rng.random(len(risk)) < risk))
    mdm, fit = measures(data, estimator="whole").mdm, linear(data, "whole")
    measured = measures(
        replace(data, covariates=hidden[:, None], covariate_owners=("u",)), estimator="whole"
    ).mdm
    left = corrected(mdm, bias(bias_scale(fit), *strength(fit, hidden[:, None])), fit.risk)
    assert mdm.estimate - left.estimate == pytest.approx(mdm.estimate - measured.estimate, rel=0.15)


@pytest.mark.parametrize("log_ratio", [1.5, -1.5])
def test_robustness_values_move_the_risk_difference_and_its_interval_to_zero(log_ratio):
    data = pilot_data(400, log_ratio=log_ratio)
    mdm = measures(data, estimator="whole").mdm
    found = confounding(linear(data, "whole"))
    unmoved, gone, unclear = (
        corrected(mdm, float(bias(found.scale, strength, strength)), found.risk)
        for strength in (0, found.robustness_value, found.interval_value)
    )
    assert (unmoved.estimate, unmoved.lower) == pytest.approx((mdm.estimate, mdm.lower))
    assert gone.estimate == pytest.approx(0, abs=1e-9)
    assert min(abs(unclear.lower), abs(unclear.upper)) == pytest.approx(0, abs=1e-9)
    assert bias_between(mdm, corrected(mdm, 0.3, found.risk).estimate, found.risk) == pytest.approx(
        0.3
    )


def test_a_covariate_is_a_benchmark_for_a_binary_outcome_too():
    data, rng = pilot_data(2000), np.random.default_rng(2)
    age = 0.3 * data.design.residualise(
        data.logs[:, 7] - data.logs[:, 0], data.covariates
    ) + rng.normal(size=4000)
    events = 1.0 * (rng.random(4000) < expit(age))
    hidden = replace(data, y=events)
    known = replace(hidden, covariates=age[:, None] / age.std(), covariate_owners=("age",))
    first = confounding(linear(known, "whole")).benchmarks[0]
    own = strength(linear(hidden, "whole"), age[:, None])
    assert (first.covariate, first.times) == ("age", 1)
    assert first.outcome == pytest.approx(own[1] / (1 - own[1]), rel=0.35)


def test_a_curve_in_the_log_odds_is_found_and_steep_straight_ones_are_not():
    straight = [
        residual_checks(linear(pilot_data(log_ratio=3, seed=seed), "whole")).curvature_p
        for seed in range(100)
    ]
    assert np.mean(np.less(straight, 0.05)) <= 0.1
    data = pilot_data(600)
    score = data.design.residualise(data.logs[:, 7] - data.logs[:, 0], data.covariates)
    risk = expit(score / score.std() - 0.6 * score**2 / score.var())
    bent = replace(data, y=1.0 * (np.random.default_rng(0).random(1200) < risk))
    assert residual_checks(linear(bent, "whole")).curvature_p < 0.001


@pytest.mark.slow
@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.floats(-0.2, 0.2), st.booleans())
def test_a_huge_simulated_study_shows_the_planted_mdm_and_the_pilots_prevalences(mdm, cancels):
    data = pilot_data()
    pilot, group = pilot_of(data, "whole"), data.in_comparison
    drawn, _ = pilot.draw(
        mdm, 100, np.random.default_rng(0), pilot.cancelling() if cancels else None
    )
    assert measures(drawn).mdm.estimate == pytest.approx(mdm, abs=0.02)
    for side in True, False:
        seen = drawn.y[drawn.in_comparison == side].mean()
        assert seen == pytest.approx(data.y[group == side].mean(), abs=0.012)


def test_the_planted_mdm_holds_where_a_covariate_moves_the_profiles():
    data, rng = pilot_data(), np.random.default_rng(3)
    age = rng.normal(data.in_comparison)[:, None]
    aged = data.with_values(data.logs + 0.5 * age * population().shift)
    aged = replace(aged, covariates=(age - age.mean()) / age.std(), covariate_owners=("age",))
    found = measures(pilot_of(aged, "whole").draw(0.2, 100, rng)[0])
    assert found.mdm.estimate == pytest.approx(0.2, abs=0.015)


def test_events_are_as_alike_within_clusters_as_the_pilots():
    data = pilot_data(300, log_ratio=0, cluster_size=3)
    drawn, _ = pilot_of(data, "whole").draw(0, 10, np.random.default_rng(0))
    real, made = (
        likeness(d.design.residualise(d.y, d.covariates), d.design.cluster) for d in (data, drawn)
    )
    assert real > 0.4
    assert made == pytest.approx(real, abs=0.04)


@pytest.mark.parametrize(("latent", "risk"), [(0.7, 0.5), (0.3, 0.1), (0.95, 0.8)])
def test_the_latent_correlation_is_the_bivariate_normals(latent, risk):
    both = multivariate_normal(cov=[[1, latent], [latent, 1]]).cdf([norm.ppf(risk)] * 2)
    correlation = (both - risk**2) / (risk * (1 - risk))
    assert _tetrachoric(correlation, risk) == pytest.approx(latent, abs=1e-3)
    assert _tetrachoric(1, risk) == 1


def test_a_risk_cannot_fall_by_more_than_it_is():
    pilot = pilot_of(pilot_data(risks=(0.05, 0.1)), "whole")
    with pytest.raises(OutOfReach, match="by 20 percentage points"):
        pilot.draw(0.2, 1, np.random.default_rng(0))


def test_studies_with_too_few_events_count_against_power_and_not_against_coverage():
    pilot = pilot_of(pilot_data(risks=(0.1, 0.1)), "whole")
    size = 6.5 / (200 * pilot.outcomes.prevalence[1])
    with workers(1):
        trial = Simulation(pilot, "auto", 40, 1, size).at(0)
    ran = 40 - trial.refused
    assert 0 < trial.refused < 20
    assert ran * trial.coverage.estimate + 40 * trial.excludes_zero.estimate == pytest.approx(ran)


def test_a_self_check_that_cannot_be_run_says_so_and_does_not_fail_the_analysis():
    sheet, counts = survey(40)
    fifth = sheet.bmi[sheet.site == "B"].nlargest(5).min()
    cohort = specified(sheet, counts, event={"at_least": fifth}).cohort
    with workers(1):
        found = [_self_check(observations(cohort, None), "auto", 4, seed) for seed in range(3)]
    assert any("most simulated studies" in getattr(each, "skipped", "") for each in found)


@pytest.mark.slow
def test_the_self_check_plants_an_mdm_with_the_sign_of_the_gap():
    with workers(1):
        found = self_check(pilot_data(risks=(0.5, 0.3)), "auto", 60, seed=1)
    assert found.planted.mdm == pytest.approx(-found.detectable)
    assert found.planted.excludes_zero.estimate == pytest.approx(0.8, abs=0.2)
    for trial in found.no_effect, found.cancelling, found.planted:
        assert trial.coverage.estimate > 0.85
