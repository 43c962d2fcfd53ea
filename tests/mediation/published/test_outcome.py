from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from smhd_core.mediation.published.fits import outcome_path
from tests.mediation.published import oracles
from tests.mediation.published.studies import AWKWARD, matched, study

GRID = list(product(np.arange(11) / 10, np.arange(11) / 5))
CORNERS_AND_INSIDE = [0, 10, 12, 58, 110, 120]


def assert_no_worse_than_cvxpy(data, slopes, penalties):
    theirs = oracles.penalised_slopes(data, *penalties)
    best = oracles.outcome_objective(data, theirs, *penalties)
    assert oracles.outcome_objective(data, slopes, *penalties) <= best * (1 + 1e-7)
    assert_allclose(slopes.reshape(2, -1).sum(axis=1), 0, atol=1e-9 * data.y.std())
    return theirs


@pytest.mark.parametrize("covariates", [0, 3])
@pytest.mark.parametrize("unit", [1000, 1, 0.01, 0.002])
def test_path_reaches_the_optimum_of_cvxpy(unit, covariates):
    data = study(unit=unit, covariates=covariates)
    path = outcome_path(data)
    for point in CORNERS_AND_INSIDE:
        theirs = assert_no_worse_than_cvxpy(data, path.slopes[point], GRID[point])
        assert_allclose(path.slopes[point], theirs, atol=2e-4 * unit)


@pytest.mark.parametrize(("unit", "fewest", "most"), [(1, 45, 50), (0.002, 5, 30), (1e-4, 0, 0)])
def test_real_solutions_from_dense_to_empty(shared, unit, fewest, most):
    data = matched(shared, "USA")
    data = replace(data, y=data.y * unit)
    slopes = outcome_path(data).slopes[-1]
    theirs = assert_no_worse_than_cvxpy(data, slopes, GRID[-1])
    assert_allclose(slopes, theirs, atol=1e-4 * unit)
    assert fewest <= np.sum(np.abs(slopes) > 1e-5 * unit) <= most


@given(
    change=st.sampled_from(AWKWARD),
    size=st.integers(12, 60),
    covariates=st.integers(0, 2),
    unit=st.sampled_from([1e6, 1e3, 1, 0.1, 0.01, 1e-3]),
    seed=st.integers(0, 10_000),
)
def test_awkward_taxa_converge_in_any_units(change, size, covariates, unit, seed):
    data = study(size, covariates=covariates, unit=unit, seed=seed, change=change)
    assert np.isfinite(outcome_path(data).bic).all()


@pytest.mark.parametrize("change", AWKWARD)
@pytest.mark.parametrize("unit", [1, 0.01])
def test_awkward_taxa_reach_the_optimum_of_cvxpy(change, unit):
    data = study(unit=unit, covariates=1, change=change)
    path = outcome_path(data)
    for point in CORNERS_AND_INSIDE[2:]:
        assert_no_worse_than_cvxpy(data, path.slopes[point], GRID[point])


def test_bic_is_the_papers():
    data = study(unit=0.01, covariates=2)
    path, n = outcome_path(data), len(data.y)
    ssr = np.array([oracles.squares(data, slopes) for slopes in path.slopes])
    df = 4 + np.count_nonzero(path.slopes.round(3), axis=1)
    assert np.ptp(df) > 3
    assert_allclose(path.bic, np.log(ssr / (n - 1)) + df * np.log(n) / n, atol=1e-8)
