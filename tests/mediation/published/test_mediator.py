import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from smhd_core.mediation.published.fits import mediator_path
from tests.mediation.published import oracles
from tests.mediation.published.studies import AWKWARD, design, study

GRID = np.arange(11) / 10


def assert_optimal(data, path):
    assert np.isfinite(path.bic).all()
    for beta, penalty in zip(path.beta, GRID, strict=True):
        gradient = oracles.dirichlet_loss(design(data), data.logs, beta)[1]
        nearest = np.where(
            beta[1], -np.sign(beta[1]) * penalty, gradient[1].clip(-penalty, penalty)
        )
        gradient[1] -= nearest
        assert np.abs(gradient).max() < 1.1e-6 * len(data.logs)


@pytest.mark.parametrize("covariates", [0, 3])
@pytest.mark.parametrize(("size", "taxa", "sparse"), [(15, 30, True), (200, 8, False)])
def test_path_reaches_the_optimum_of_scipy(size, taxa, sparse, covariates):
    data = study(size, taxa, covariates, seed=1)
    path = mediator_path(data)
    assert not sparse or (path.beta[-1, 1] == 0).any()
    for point in (0, 4, 10):
        theirs = oracles.dirichlet_fit(design(data), data.logs, GRID[point])
        assert_allclose(path.beta[point], theirs, atol=2e-5)


@given(
    change=st.sampled_from([None, *AWKWARD]),
    size=st.integers(20, 150),
    covariates=st.integers(0, 3),
    seed=st.integers(0, 10_000),
)
def test_every_fit_meets_the_optimality_conditions(change, size, covariates, seed):
    data = study(size, covariates=covariates, seed=seed, change=change)
    assert_optimal(data, mediator_path(data))


@pytest.mark.parametrize("precision", [3, 1e3, 1e6])
def test_compositions_from_scattered_to_nearly_constant(precision):
    data = study(covariates=2)
    shares = np.random.default_rng(1).dirichlet(np.full(8, precision / 8), len(data.logs))
    data = data.with_values(np.log(shares))
    path = mediator_path(data)
    assert_optimal(data, path)
    assert np.exp(path.beta[0, 0]).sum() == pytest.approx(precision, rel=0.3)


def test_bic_is_the_papers_but_for_a_constant():
    data = study(12, covariates=1, seed=1)
    path = mediator_path(data)
    loss = np.array([oracles.dirichlet_loss(design(data), data.logs, b)[0] for b in path.beta])
    df = 2 * len(data.taxa) + np.count_nonzero(path.beta[:, 1].round(3), axis=1)
    assert np.ptp(df) > 0
    assert_allclose(path.bic + 2 * data.logs.sum(), 2 * loss + df * np.log(24), atol=1e-8)
