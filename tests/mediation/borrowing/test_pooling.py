"""The summary-based fit against one large regression on everybody's rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag

from smhd_core.mediation.borrowing.pooling import _FREE, _SPREADS, RandomSlopes
from smhd_core.mediation.borrowing.summary import Summary
from smhd_core.mediation.borrowing.variances import Rotated, learn_variances


def rotated(x, y, **variances):
    columns = pd.MultiIndex.from_product([["amount"], range(x.shape[1])])
    summary = Summary("", len(y), 1, len(y), 1e-5, columns, x.T @ x, y @ x, y @ y)
    return Rotated(**vars(Rotated.of(summary, np.ones(x.shape[1]))) | variances)


def posterior(rows, pool, spread, free=_FREE):
    """Of the first cohort's slopes, by conditioning one joint normal distribution."""
    shift, count = pool.shift, len(rows)
    parts = np.column_stack([shift * pool.is_lent, shift * ~pool.is_lent]) / (shift @ shift)
    along, identity = parts.sum(axis=1), np.eye(len(shift))
    prior = np.kron(np.ones((count, count)), pool.shared * identity + free**2 * parts @ parts.T)
    own = [each.own * identity + spread**2 * np.outer(along, along) for each in pool.cohorts]
    prior += block_diag(*own)
    x, y = block_diag(*(x for x, _ in rows)), np.concatenate([y for _, y in rows])
    noise = np.repeat([each.noise for each in pool.cohorts], [len(y) for _, y in rows])
    first = prior[: len(shift)]
    gain = first @ x.T @ np.linalg.inv(x @ prior @ x.T + np.diag(noise))
    return gain @ y, first[:, : len(shift)] - gain @ x @ first.T


def small_world(seed):
    rng = np.random.default_rng(seed)
    rows = [(rng.normal(size=(n, 8)), rng.normal(size=n)) for n in (20, 5, 30)]
    cohorts = [rotated(*each, noise=rng.uniform(0.5, 2), own=rng.uniform(0, 1)) for each in rows]
    return rows, RandomSlopes(cohorts, 0.7, rng.normal(size=8), np.arange(8) < 6, alike=0.5)


@given(st.integers(0, 1000), st.integers(0, len(_SPREADS) - 1))
def test_mdm_is_that_of_the_joint_model(seed, at):
    rows, pool = small_world(seed)
    mean, covariance = posterior(rows, pool, _SPREADS[at])
    found = pool.mdm(spreads=np.eye(len(_SPREADS))[at])
    assert found[:2] == pytest.approx((pool.shift @ mean, pool.shift @ covariance @ pool.shift))


def test_leaving_a_lender_out_is_as_if_it_had_never_lent():
    _, pool = small_world(1)
    fewer = RandomSlopes(pool.cohorts[:2], pool.shared, pool.shift, pool.is_lent, pool.alike)
    assert pool.mdm(without=2)[:2] == pytest.approx(fewer.mdm()[:2])


def test_each_slope_is_that_of_the_joint_model():
    rows, pool = small_world(2)
    mean, covariance = posterior(rows, pool, spread=0, free=0)
    found, after, _ = pool.slopes(np.eye(8))
    assert found == pytest.approx(mean) and after == pytest.approx(covariance.diagonal())


def test_a_cohort_alone_is_least_squares_where_nothing_is_penalised():
    rows, pool = small_world(3)
    vague = RandomSlopes(pool.cohorts, 1e7, pool.shift, pool.is_lent, 0.5)
    (x, y), shift = rows[2], pool.shift
    variance = pool.cohorts[2].noise * shift @ np.linalg.solve(x.T @ x, shift)
    assert vague.alone(2) == pytest.approx((shift @ np.linalg.lstsq(x, y)[0], variance), 1e-4)


@pytest.mark.parametrize("own", [0, 0.5, 3])
def test_the_variances_are_recovered(own):
    rng, width = np.random.default_rng(4), 100
    shared, cohorts = rng.normal(size=width), []
    for size, sd in zip((60, 300, 400, 500, 600, 700), (1, 2, 1, 2, 1, 2), strict=True):
        x = rng.normal(size=(size, width)) / 14
        slopes = shared + rng.normal(0, own**0.5, width)
        cohorts.append(rotated(x, x @ slopes + rng.normal(0, sd, size)))
    found = learn_variances(cohorts)
    assert abs(found.own - own) < 3 * found.own_se < 1.5
    assert [each.noise for each in found.cohorts[1:]] == pytest.approx([4, 1, 4, 1, 4], rel=0.25)
