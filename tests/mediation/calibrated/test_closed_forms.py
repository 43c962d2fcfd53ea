from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.linalg import null_space
from scipy.optimize import minimize

from smhd_core import decompose
from smhd_core.mediation.calibrated import calibrated
from smhd_core.mediation.calibrated.outcome_model import linear_model
from smhd_core.mediation.calibrated.ridge import ridge, standardised
from smhd_core.mediation.calibrated.variance_components import VarianceComponents
from smhd_core.mediation.contrast import GroupContrast
from smhd_core.mediation.design import Design
from smhd_core.mediation.intervals import t_intervals
from tests.mediation.calibrated.studies import Study, numbers, study, symmetric


def outcome_design(data):
    """The comparison group's outcome model, with the last taxon as the denominator."""
    ratios = data.logs[:, :-1] - data.logs[:, -1:]
    return np.column_stack([ratios, np.ones(len(ratios)), data.covariates])[data.in_comparison]


def overlap_gap(values, data):
    """The group's coefficient in least squares under overlap weights."""
    group, terms = data.in_comparison.astype(float), sm.add_constant(data.covariates)
    weights = np.abs(group - sm.Logit(group, terms).fit(disp=False).predict())
    return sm.WLS(values, sm.add_constant(group), weights).fit().params[1]


@pytest.mark.parametrize("country", ["USA", "GBR"])
def test_parts_equal_the_r_package_s_unpenalised_fit(shared, country):
    table = pd.read_csv(shared / "reference" / f"matched_CHN_{country}.csv")
    expected = pd.read_csv(shared / "reference" / f"unpenalised_CHN_{country}.csv", index_col=0)
    shares = table[expected.index]
    result = decompose(shares, table.country, table.BMI, "CHN", estimator="whole").calibrated
    parts = {taxon.taxon: taxon.mdm.estimate for taxon in result.taxa}
    assert parts == approx(expected.mdm.to_dict(), abs=2e-3)
    means = table.groupby("country").BMI.mean()
    assert result.odm.estimate == approx(means[country] - means["CHN"])


@pytest.mark.parametrize("covariates", [False, True])
def test_both_paths_equal_statsmodels(covariates):
    data = study(covariates=covariates).logs_only
    result = calibrated(data, estimator="whole")
    outcome = sm.OLS(data.y[data.in_comparison], outcome_design(data)).fit(cov_type="HC2")
    for j, taxon in enumerate(result.taxa[:-1]):
        assert numbers(taxon.slope)[:2] == approx([outcome.params[j], outcome.bse[j]])
        assert taxon.shift.estimate == approx(overlap_gap(data.logs[:, j], data), abs=1e-5)
        assert taxon.mdm.estimate == approx(taxon.shift.estimate * taxon.slope.estimate)
    assert sum(taxon.slope.estimate for taxon in result.taxa) == approx(0, abs=1e-9)


def test_odm_is_the_gap_under_overlap_weights_on_a_cubic_in_age():
    made = study(covariates=True)
    age, sex = (made.design["covariates"][name] for name in ("age", "sex"))
    x = (age - 45) / 12
    group, terms = made.group, np.column_stack([x**0, x, x**2, x**3, sex == "f"])
    weights = np.abs(group - sm.Logit(group, terms).fit(disp=False).predict())
    expected = sm.WLS(made.outcome, sm.add_constant(group), weights).fit().params.iloc[1]
    assert calibrated(made.data).odm.estimate == approx(expected, abs=1e-5)


def test_the_error_of_an_adjusted_gap_is_the_jackknife_s():
    """The gap varies with age, so it matters whose ages were sampled."""
    rng = np.random.default_rng(0)
    group = np.arange(400) >= 200
    age = rng.normal(group)[:, None] ** [1, 2, 3]
    y = 5 * age[:, :1] * group[:, None] + rng.normal(size=(400, 1))

    def gap(rows):
        return GroupContrast.of(Design(group[rows]), age[rows]).gap(y[rows])

    without_each = [gap(np.arange(400) != each).value[0] for each in range(400)]
    assert gap(slice(None)).variance == approx(399 * np.var(without_each), rel=0.1)


def test_a_category_that_one_group_lacks_drops_out_of_the_gap():
    made = study(covariates=True)
    made.design["covariates"] = made.design["covariates"][["sex"]]
    made.design["covariates"].loc[:3, "sex"] = "other"
    without = Study(made.abundance[4:], made.group, made.outcome, made.design)
    assert calibrated(made.data).odm.estimate == approx(calibrated(without.data).odm.estimate, 1e-4)


def test_batches_enter_the_slopes_as_fixed_effects():
    made = study()
    made.design["batch"] = batch = pd.Series(np.arange(90) % 7)
    data = made.logs_only
    rows, sites = data.in_comparison, pd.get_dummies(batch[data.rows], dtype=float, drop_first=True)
    fit = sm.OLS(data.y[rows], np.c_[outcome_design(data), sites[rows]]).fit(cov_type="HC2")
    slopes = [taxon.slope for taxon in calibrated(data, estimator="whole").taxa[:-1]]
    assert [each.estimate for each in slopes] == approx(fit.params[:5])
    assert [each.se for each in slopes] == approx(fit.bse[:5])


def test_a_skewed_outcome_in_a_small_group_gets_an_interval_that_covers():
    rng, group = np.random.default_rng(0), np.arange(336) >= 300
    gaps = GroupContrast.of(Design(group)).gap(rng.lognormal(size=(336, 4000)))
    assert np.mean([gap.lower < 0 < gap.upper for gap in t_intervals(gaps)]) > 0.92
    assert np.mean(np.abs(gaps.t) < stats.t.ppf(0.975, 35)) < 0.92  # as Welch's would not


def test_the_gap_has_welch_s_interval():
    made = symmetric(study(sizes=(120, 16)))
    test = stats.ttest_ind(*(made.outcome[made.group == g] for g in (1, 0)), equal_var=False)
    odm = calibrated(made.data).odm
    assert odm.estimate / odm.se == approx(test.statistic)
    assert [odm.lower, odm.upper] == approx(test.confidence_interval(), abs=0.01 * odm.se)


def test_matched_pairs_have_the_paired_interval():
    made = study(sizes=(30, 30))
    made.design["pair"] = pd.Series(np.tile(np.arange(30), 2))
    test = stats.ttest_rel(*(made.outcome[made.group == g] for g in (1, 0)))
    odm = calibrated(made.data).odm
    assert odm.estimate / odm.se == approx(test.statistic)
    assert [odm.lower, odm.upper] == approx(test.confidence_interval(), abs=0.01 * odm.se)


def test_clustered_errors_are_cr2():
    data = study(covariates=True, families=True).logs_only
    design, clusters = outcome_design(data), data.design.cluster[data.in_comparison]
    weights = np.linalg.pinv(design)
    unfitted = np.eye(len(design)) - design @ weights
    residuals, variance = unfitted @ data.y[data.in_comparison], 0
    for cluster in np.unique(clusters):
        rows = clusters == cluster
        values, axes = np.linalg.eigh(unfitted[np.ix_(rows, rows)])
        variance += (weights[:5, rows] @ axes / np.sqrt(values) @ axes.T @ residuals[rows]) ** 2
    taxa = calibrated(data, estimator="whole").taxa
    assert [taxon.slope.se for taxon in taxa[:5]] == approx(np.sqrt(variance))


def test_crossed_groupings_count_each_related_couple_once():
    rng = np.random.default_rng(0)
    cluster, pair = np.arange(60) // 3, np.tile(np.arange(30), 2)
    influence = rng.normal(size=60) + 2 * rng.normal(size=20)[cluster] + rng.normal(size=30)[pair]
    related = (cluster[:, None] == cluster) | (pair[:, None] == pair)
    variance = Design(np.arange(60) >= 30, cluster, pair).variance(influence[:, None])
    assert variance == approx(influence @ related @ influence)


def test_copies_of_a_subject_add_no_certainty():
    once = symmetric(study())
    rows = np.repeat(np.arange(90), 4)
    columns = once.abundance, once.group, once.outcome
    parts = (part.iloc[rows].reset_index(drop=True) for part in columns)
    copied = decompose(*parts, 0, cluster=pd.Series(rows), estimator="whole").calibrated
    expected = calibrated(once.logs_only, estimator="whole")
    for name in "odm", "mdm", "rdm":
        assert numbers(getattr(copied, name)) == approx(numbers(getattr(expected, name)), rel=2e-3)


@pytest.mark.parametrize("samples", [8, 40])
def test_debiased_weights_have_least_error_among_those_exact_for_their_target(samples):
    rng = np.random.default_rng(samples)
    logs, sizes, contrast = rng.normal(size=(samples, 12)), rng.random(12), rng.normal(size=12)
    free = null_space(np.ones((1, 12)))
    prior = free @ np.linalg.inv(free.T / sizes @ free) @ free.T
    direction = logs @ prior @ contrast / (contrast @ prior @ contrast)
    best = np.linalg.solve(logs @ prior @ logs.T + 3 * np.eye(samples), direction)
    best /= best @ direction
    imbalance = best @ logs - contrast

    fit = ridge(logs, sizes, np.ones(12, bool), noise=3)
    target = fit.targets(contrast[None])
    assert fit.weights(fit.debiased(target))[:, 0] == approx(best)
    assert fit.bias_variance(fit.debiased(target), target) == approx(imbalance @ prior @ imbalance)
    assert fit.unbiased_along(contrast, np.ones(12)) == approx(fit.debiased(target))


@pytest.mark.parametrize("directions", [1, 2])
def test_a_free_direction_is_a_prior_of_vast_variance_along_it(directions):
    rng = np.random.default_rng(0)
    features, contrast = rng.normal(size=(9, 12)), rng.normal(size=12)
    sizes, reach = rng.random(12), rng.random((directions, 12))
    zero_sum = np.arange(12) < 7
    prior = np.diag(sizes) - np.outer(sizes * zero_sum, sizes * zero_sum) / (sizes @ zero_sum)
    free = (prior @ contrast / sizes * reach) @ prior
    vast = prior + 1e8 * free.T @ free
    best = np.linalg.solve(features @ vast @ features.T + 3 * np.eye(9), features @ vast @ contrast)
    fit = ridge(features, sizes, zero_sum, noise=3)
    assert fit.weights(fit.unbiased_along(contrast, reach))[:, 0] == approx(best, abs=1e-5)


@pytest.mark.parametrize("taxa", [8, 60])
def test_scoring_reaches_the_maximum_of_the_restricted_likelihood(taxa):
    data = study(sizes=(40, 70), taxa=taxa).data
    model, columns = linear_model(data, data.in_comparison), len(data.features.part)
    start = VarianceComponents.of(data.features, np.zeros(columns), np.zeros(columns))
    profiles = start.profiles[:1]
    found = replace(start, profiles=profiles, shares=np.array([0.1]))
    for _ in range(25):
        found = found.scored(model)
    errors = null_space(model.others.T).T
    signal = errors @ standardised(model.features, profiles[0], model.zero_sum)

    def deviance(logs):
        shares = np.exp(logs) * model.scale
        covariance = shares[0] * signal @ signal.T + shares[1] * np.eye(model.df)
        return -stats.multivariate_normal(cov=covariance).logpdf(errors @ model.outcome)

    best = np.exp(minimize(deviance, [-1, -1]).x)
    assert [found.shares[0], found.noise] == approx(best, rel=0.01)
