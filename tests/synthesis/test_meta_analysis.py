import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from smhd_core.mediation.result import Estimate
from smhd_core.synthesis.meta_analysis import pool


def cohorts(values, errors):
    return [Estimate(y, se, y - 2 * se, y + 2 * se) for y, se in zip(values, errors, strict=True)]


@given(st.integers(2, 40), st.integers(0, 999), st.sampled_from([0.1, 1, 30]))
def test_it_solves_paule_and_mandels_equation(size, seed, tau):
    rng = np.random.default_rng(seed)
    se = rng.lognormal(-1, 1, size)
    y = rng.normal(0, np.hypot(se, tau))
    pooled = pool(cohorts(y, se))
    spread, mean = pooled.heterogeneity, pooled.mean
    weights = 1 / (se**2 + spread.tau2)
    assert mean.estimate == pytest.approx(np.average(y, weights=weights))
    assert weights @ (y - mean.estimate) ** 2 == pytest.approx(min(spread.q, size - 1), rel=1e-9)
    interval = stats.t.interval(0.95, size - 1, mean.estimate, weights.sum() ** -0.5)
    assert (mean.lower, mean.upper) == pytest.approx(interval)
    common = stats.norm.interval(0.95, np.average(y, weights=se**-2), np.sum(se**-2) ** -0.5)
    assert (pooled.common.lower, pooled.common.upper) == pytest.approx(common)
    assert spread.q == pytest.approx(np.sum(((y - pooled.common.estimate) / se) ** 2))


def test_a_chance_agreement_does_not_narrow_the_interval():
    pooled = pool(cohorts([1, 1], [0.2, 0.2]))
    assert pooled.mean.upper == pytest.approx(1 + stats.t.isf(0.025, 1) * 0.2 / 2**0.5)
    assert (pooled.heterogeneity.i2, pooled.heterogeneity.tau2) == (0, 0)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_do_not_matter(unit):
    y, se = np.array([0.1, 1.3, 2.0]), np.array([0.2, 0.3, 0.5])
    assert pool(cohorts(y * unit, se * unit)).p == pytest.approx(pool(cohorts(y, se)).p)


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("tau", [0, 0.5, 2])
def test_few_cohorts_still_cover(size, tau):
    se = np.linspace(0.2, 0.5, size)
    draws = np.random.default_rng(1).normal(0, np.hypot(se, tau), (600, size))
    assert np.mean([pool(cohorts(y, se)).mean.excludes_zero for y in draws]) < 0.075
