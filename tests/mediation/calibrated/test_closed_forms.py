import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.linalg import null_space

from smhd_core.mediation.calibrated import calibrated
from smhd_core.mediation.calibrated.ridge import ridge
from smhd_core.mediation.design import Design
from smhd_core.mediation.observations import observe
from tests.mediation.calibrated.studies import numbers, study


def outcome_design(data):
    """The paper's outcome model, with the last taxon as the denominator."""
    group = data.in_comparison[:, None]
    ratios = data.logs[:, :-1] - data.logs[:, -1:]
    return np.column_stack([ratios * group, ratios * ~group, group, ~group, data.covariates])


@pytest.mark.parametrize("country", ["USA", "GBR"])
def test_parts_equal_the_r_package_s_unpenalised_fit(shared, country):
    table = pd.read_csv(shared / "reference" / f"matched_CHN_{country}.csv")
    expected = pd.read_csv(shared / "reference" / f"unpenalised_CHN_{country}.csv", index_col=0)
    result = calibrated(observe(table[expected.index], table.country, table.BMI, reference="CHN"))
    parts = {taxon.taxon: taxon.mdm.estimate for taxon in result.taxa}
    assert parts == approx(expected.mdm.to_dict(), abs=2e-3)
    means = table.groupby("country").BMI.mean()
    assert result.odm.estimate == approx(means[country] - means["CHN"])


@pytest.mark.parametrize("covariates", [False, True])
def test_both_paths_equal_statsmodels(covariates):
    data = study(covariates=covariates).data
    result = calibrated(data, estimator="whole")
    outcome = sm.OLS(data.y, outcome_design(data)).fit(cov_type="HC2")
    group = np.column_stack([data.in_comparison, np.ones(len(data.logs)), data.covariates])
    for j, taxon in enumerate(result.taxa[:-1]):
        shift = sm.OLS(data.logs[:, j], group).fit(cov_type="HC2")
        assert numbers(taxon.slope)[:2] == approx([outcome.params[j], outcome.bse[j]])
        assert numbers(taxon.shift)[:2] == approx([shift.params[0], shift.bse[0]])


def test_odm_is_the_mean_gap_between_each_group_s_own_regression():
    data = study(covariates=True).data
    columns = sm.add_constant(data.covariates)
    reference, comparison = (
        sm.OLS(data.y[rows], columns[rows]).fit().predict(columns)
        for rows in (~data.in_comparison, data.in_comparison)
    )
    assert calibrated(data).odm.estimate == approx(np.mean(comparison - reference))


def test_a_category_that_one_group_lacks_takes_a_shared_slope():
    made = study(covariates=True)
    made.design["covariates"].loc[:3, "sex"] = "other"
    data = made.data
    columns = sm.add_constant(np.column_stack([data.in_comparison, data.covariates]))
    assert calibrated(data).odm.estimate == approx(sm.OLS(data.y, columns).fit().params[1])


def test_the_gap_has_welch_s_interval():
    made = study(sizes=(120, 15))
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
    data = study(covariates=True, families=True).data
    design = outcome_design(data)
    weights = np.linalg.pinv(design)
    unfitted = np.eye(len(design)) - design @ weights
    residuals, variance = unfitted @ data.y, 0
    for cluster in np.unique(data.design.cluster):
        rows = data.design.cluster == cluster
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
    once = study()
    rows = np.repeat(np.arange(90), 4)
    columns = once.abundance, once.group, once.outcome
    parts = (part.iloc[rows].reset_index(drop=True) for part in columns)
    copied = calibrated(observe(*parts, reference=0, cluster=pd.Series(rows)))
    expected = calibrated(once.data)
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

    fit = ridge(logs, sizes, noise=3)
    target = fit.along(contrast)
    assert fit.weights(fit.debiased(target))[:, 0] == approx(best)
    assert fit.bias_variance(fit.debiased(target), target) == approx(imbalance @ prior @ imbalance)
