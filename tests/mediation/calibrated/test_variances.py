"""Each term of the variances in docs/method.md, computed another way."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.special import expit

from smhd_core.mediation.calibrated import measures
from smhd_core.mediation.calibrated.disparity import mdm_and_rdm
from smhd_core.mediation.calibrated.inference import fit_paths
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.intervals import product_intervals
from tests.mediation.calibrated.studies import study


def pulls_on_the_gap(values):
    """The second half's mean less the first's. Their squares add up to Welch's variance."""
    first, second = np.split(values, 2)
    size = len(first)
    pulls = np.concatenate([first.mean(axis=0) - first, second - second.mean(axis=0)])
    return pulls / np.sqrt(size * (size - 1))


def test_mdm_and_rdm_count_the_noise_of_both_paths_and_that_of_the_slopes_once():
    size = 25
    data = study(sizes=(size, size)).logs_only
    ratios = data.logs[:, 1:] - data.logs[:, :1]
    shift = ratios[size:].mean(axis=0) - ratios[:size].mean(axis=0)
    fit = sm.OLS(data.y[size:], sm.add_constant(ratios[size:])).fit()
    noise = np.r_[np.zeros(size), fit.resid / np.sqrt(1 - fit.get_influence().hat_matrix_diag)]
    weights = np.vstack([np.zeros((size, 5)), np.linalg.pinv(fit.model.exog)[1:].T])
    on_slopes, on_shift = weights * noise[:, None], pulls_on_the_gap(ratios)
    on_mdm = on_slopes @ shift + on_shift @ fit.params[1:]
    trace = np.trace(fit.cov_HC2[1:, 1:] @ on_shift.T @ on_shift)
    own = np.sum(on_slopes * on_shift, axis=1)

    found = measures(data, estimator="whole")
    assert found.mdm.se**2 == approx(on_mdm @ on_mdm - trace - 2 * own @ on_slopes @ shift)
    on_rdm, own_noise = pulls_on_the_gap(data.y) - on_mdm, on_slopes @ shift - noise / size
    assert found.rdm.se**2 == approx(on_rdm @ on_rdm - trace - 2 * own @ own_noise)


def test_small_groups_get_students_interval_and_not_the_normal_one():
    found = measures(study(sizes=(12, 12), taxa=3).data)
    for each in found.odm, found.mdm, found.rdm:
        assert (each.upper - each.estimate) / each.se > stats.t.ppf(0.975, 24)


def test_a_known_shift_leaves_mdm_the_noise_of_the_slopes_and_their_allowance_for_bias():
    data = study(sizes=(30, 30), taxa=60).data
    fit = fit_paths(data)
    known, slopes = replace(fit.shifts, influence=0 * fit.shifts.influence), fit.slopes
    odm = data.contrast.gap(data.y[:, None])
    mdm, _ = mdm_and_rdm(odm, data.contrast.weights[:, None], known, slopes)
    # The weights' imbalance, over slopes from the prior with its log shares' sum fixed at zero.
    imbalance = slopes.weights(known.value) @ slopes.model.features - known.value
    tied = slopes.fit.prior * data.features.zero_sum
    covariance = np.diag(slopes.fit.prior) - np.outer(tied, tied) / tied.sum()
    bias = imbalance @ covariance @ imbalance
    noise = np.sum(slopes.total(known.value).influence ** 2)
    assert bias > noise / 10
    assert mdm.variance == approx(noise + bias)


@pytest.mark.parametrize("taxa", [10, 60])
def test_the_shifts_error_also_counts_at_the_slopes_that_the_penalty_hides(taxa):
    data = study(sizes=(30, 30), taxa=taxa).data
    fit = fit_paths(data)
    slopes, error = fit.slopes, fit.shifts.influence.T @ fit.shifts.influence
    # With no outcome and no shift, that term alone is left.
    silent = replace(
        slopes,
        model=replace(slopes.model, outcome=0 * slopes.model.outcome),
        residuals=replace(slopes.residuals, values=0 * slopes.residuals.values),
    )
    none = replace(fit.shifts, value=0 * fit.shifts.value)
    odm = data.contrast.gap(data.y[:, None])
    mdm, rdm = mdm_and_rdm(odm, data.contrast.weights[:, None], none, silent)

    features, tied = slopes.model.features, slopes.fit.prior * data.features.zero_sum
    prior = np.diag(slopes.fit.prior) - np.outer(tied, tied) / tied.sum()
    of_outcome = features @ prior @ features.T + slopes.fit.noise * np.eye(30)
    resolution = prior @ features.T @ np.linalg.solve(of_outcome, features)
    assert mdm.variance == approx(np.trace(error @ (prior - resolution @ prior @ resolution.T)))
    assert rdm.variance == approx(odm.variance)


@pytest.mark.parametrize(("a", "b"), [(3, 0), (3, 3)])
def test_the_variance_of_a_product_is_right_on_average(a, b):
    draws = np.random.default_rng(0).normal([[a], [b]], 1, (2, 8000))
    ones = np.ones(8000)
    products = product_intervals(*(Estimates(each, ones[None], ones, ones) for each in draws))
    assert np.mean([each.se**2 for each in products]) == approx(a**2 + b**2 + 1, rel=0.03)


def test_a_gap_in_risk_counts_the_chance_in_who_was_sampled():
    """Age raises the risk in one group and lowers it in the other, so the sample's ages matter."""
    size, rng = 1000, np.random.default_rng(0)
    made, age = study(sizes=(size, size), taxa=2), rng.normal(size=2 * size)
    made.outcome = pd.Series(rng.random(2 * size) < expit(3 * age * (2 * made.group - 1)))
    made.design["covariates"] = pd.DataFrame({"age": age})
    design, risks, variance = sm.add_constant(age), [], 0
    for rows in made.group == 0, made.group == 1:
        fit = sm.Logit(made.outcome[rows].to_numpy(float), design[rows]).fit(disp=False)
        risks.append(risk := fit.predict(design))
        gradient = risk * (1 - risk) @ design / len(age)
        variance += gradient @ fit.cov_params() @ gradient
    variance += np.var(risks[1] - risks[0]) / len(age)
    assert measures(made.data).odm.se == approx(np.sqrt(variance), rel=0.05)


def test_a_groups_log_odds_are_correlated_with_the_ratio_that_subtracts_them():
    made = study(sizes=(60, 60), taxa=3)
    made.outcome = made.outcome > made.outcome.median()
    odds = measures(made.data).odm.odds
    assert odds.group == "reference"
    assert odds.correlation == approx(-odds.log_odds.se / odds.log_ratio.se)


def test_copies_of_a_subject_do_not_weaken_the_penalty():
    once, rows = study(sizes=(30, 30), taxa=25).data, np.repeat(np.arange(60), 4)
    copied = once.take(rows, cluster=rows)
    expected, found = (measures(each, estimator="debiased").mdm for each in (once, copied))
    assert found.estimate == approx(expected.estimate, abs=0.02 * expected.se)
    assert found.se == approx(expected.se, rel=0.02)
