from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from smhd_core.mediation.observations import observe
from smhd_core.mediation.published.fits import fit_split, mediator_path, outcome_path, unpenalised
from smhd_core.mediation.published.sample import halve, sample_of
from tests.mediation.published import oracles
from tests.mediation.published.studies import (
    absent_together,
    design,
    matched,
    reference_values,
    study,
)


def only(data, rows):
    return data.take(rows)


def halves(data):
    return np.arange(0, len(data.y), 2), np.arange(1, len(data.y), 2)


@given(size=st.integers(20, 200), taxa=st.integers(3, 12), seed=st.integers(0, 10_000))
def test_without_covariates_the_fit_has_a_closed_form(size, taxa, seed):
    data = study(size, taxa, seed=seed)
    fit, groups = unpenalised(data), (~data.in_comparison, data.in_comparison)
    means = np.array([data.logs[rows].mean(axis=0) for rows in groups])
    slopes = oracles.least_squares(data, slice(None), np.ones(2 * taxa, bool))[1]
    assert fit.converged
    assert_allclose(fit.mu, means, atol=3e-5)
    assert_allclose(fit.taxa, slopes.reshape(2, -1).sum(axis=0) * (means[1] - means[0]), atol=3e-5)
    gap = data.y[groups[1]].mean() - data.y[groups[0]].mean()
    assert fit.taxa.sum() + fit.rdm == pytest.approx(gap, abs=3e-5)


@pytest.mark.parametrize("country", ["USA", "GBR"])
def test_unpenalised_fit_equals_the_r_package(shared, country):
    data = matched(shared, country)
    fit, theirs = unpenalised(data), reference_values(shared, f"unpenalised_CHN_{country}", data)
    ours = np.column_stack([fit.alpha_m, fit.alpha_c, *fit.beta, fit.taxa])
    assert_allclose(ours, theirs[["alpha_M", "alpha_C", "beta_0", "beta_R", "mdm"]], atol=0.005)


def test_taxa_absent_together_get_the_shortest_slopes():
    data = study(change=absent_together)
    fit = unpenalised(data)
    shortest = oracles.least_squares(data, slice(None), np.ones(16, bool))[1]
    assert_allclose([*fit.alpha_m, *fit.alpha_c], shortest, atol=1e-4)


@pytest.mark.parametrize("covariates", [0, 2])
def test_a_split_selects_on_one_half_and_refits_on_the_other(covariates):
    data = study(30, covariates=covariates, unit=0.01, seed=2)
    first, second = halves(data)
    outcomes, mediators = outcome_path(only(data, first)), mediator_path(only(data, first))
    free_slopes = outcomes.slopes[outcomes.bic.argmin()].round(3) != 0
    free_shifts = mediators.beta[mediators.bic.argmin(), 1].round(3) != 0
    assert 1 < free_slopes.sum() < 16
    assert 0 < free_shifts.sum() < 8

    z = design(data)
    alpha, slopes = oracles.least_squares(data, second, free_slopes)
    beta = oracles.dirichlet_fit(z[second], data.logs[second], free=free_shifts)
    everyone, mu = z.clip(z[second].min(axis=0), z[second].max(axis=0)), []
    for group in (0, 1):
        everyone[:, 1] = group
        mu.append(oracles.expected_logs(everyone, beta).mean(axis=0))

    fit = fit_split(sample_of(data), first, second, False).refit
    assert_allclose(fit.beta, beta, atol=2e-5)
    assert_allclose(fit.taxa, (slopes[:8] + slopes[8:]) * (mu[1] - mu[0]), atol=1e-6)
    assert fit.rdm == pytest.approx(alpha[1] + slopes[8:] @ mu[0], abs=1e-6)


@pytest.mark.parametrize("in_second_half", [0, 1])
def test_a_category_of_under_two_subjects_is_left_out_of_that_half(in_second_half):
    plain = study(covariates=1)
    first, second = halves(plain)
    rare = np.isin(np.arange(120), [*first[::10], *second[:in_second_half]])
    data = replace(plain, covariates=np.column_stack([plain.covariates, rare - rare.mean()]))
    split, without = (fit_split(sample_of(d), first, second, True) for d in (data, plain))
    assert (split.complete, without.complete, split.unconverged) == (False, True, 0)
    assert_allclose(split.refit.taxa, without.refit.taxa, atol=1e-6)
    assert split.refit.rdm == pytest.approx(without.refit.rdm, abs=1e-6)


def test_an_outlying_covariate_of_the_first_half_does_not_swamp_the_measures():
    plain = study(covariates=1)
    first, second = halves(plain)
    covariates = plain.covariates.copy()
    covariates[first[0]] = 100
    wild, tame = (
        fit_split(sample_of(data), first, second, True).refit
        for data in (replace(plain, covariates=covariates), plain)
    )
    assert_allclose(wild.mu, tame.mu, rtol=0.02)


def test_an_outcome_that_is_constant_in_the_first_half_selects_nothing():
    data = study()
    first, second = halves(data)
    data = replace(data, y=np.isin(np.arange(120), second[::7]).astype(float))
    split = fit_split(sample_of(data), first, second, False)
    assert split.unconverged == 0
    assert not split.refit.taxa.any()


@given(st.lists(st.integers(0, 1), min_size=2, max_size=30), st.integers(0, 100))
def test_halves_share_out_each_group_with_the_first_rounded_up(groups, seed):
    group = np.array(groups, np.intp)
    first, second = halve(group, np.random.default_rng(seed).permutation(len(group)))
    assert sorted([*first, *second]) == list(range(len(group)))
    for r in (0, 1):
        assert np.sum(group[first] == r) == np.ceil(np.sum(group == r) / 2)


def test_the_default_observations_are_fitted_as_the_paper_would_have_them():
    rng = np.random.default_rng(0)
    counts, group, outcome = rng.poisson(3, (80, 5)), np.arange(80) % 2, rng.normal(size=80)
    given = {"reference": 0, "covariates": {"age": rng.normal(size=80)}}
    default = observe(counts, group, outcome, **given)
    paper = observe(counts, group, outcome, logs_only=True, curved=False, **given)
    assert default.taxa == paper.taxa
    assert unpenalised(default).taxa.tolist() == unpenalised(paper).taxa.tolist()
