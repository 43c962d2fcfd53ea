import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.intervals import fieller, product_intervals, t_intervals
from smhd_core.mediation.result import Estimate

values = st.floats(-6, 6)


def standard(value, variance=1.0):
    value = np.atleast_1d(value)
    return Estimates(value, np.empty(0), np.full_like(value, variance), np.full_like(value, 1e9))


def normal(value, se):
    return Estimate(value, se, value - 1.96 * se, value + 1.96 * se)


@given(values, values)
def test_a_product_excludes_zero_exactly_when_both_factors_do(a, b):
    (product,) = product_intervals(standard(a), standard(b))
    factors = t_intervals(standard([a, b]))
    assert product.excludes_zero == all(factor.excludes_zero for factor in factors)
    assert product.lower <= a * b <= product.upper


def test_a_product_with_a_known_factor_scales_the_other_s_interval():
    (product,) = product_intervals(standard(-2.0, variance=0), standard(3.0))
    assert (product.lower, product.upper) == approx((-2 * 4.959964, -2 * 1.040036))


def test_products_are_covered_where_wald_s_interval_fails():
    rng = np.random.default_rng(0)
    products = product_intervals(*(standard(rng.normal(1.5, 1, 4000)) for _ in range(2)))
    assert 0.94 < np.mean([part.lower <= 2.25 <= part.upper for part in products]) < 0.97
    assert np.mean([abs(part.estimate - 2.25) <= 1.96 * part.se for part in products]) < 0.92


@given(values, st.floats(2.5, 9), st.sampled_from([-1, 1]), st.floats(-0.9, 0.9))
def test_a_share_s_bounds_are_where_the_test_just_rejects(part, whole, sign, correlation):
    whole *= sign
    rest = normal(whole - part, np.sqrt(2 - 2 * correlation))
    share = fieller(normal(part, 1), normal(whole, 1), rest)
    assert share.lower < part / whole < share.upper
    for bound in share.lower, share.upper:
        se = np.sqrt(1 - 2 * bound * correlation + bound**2)
        assert abs(part - bound * whole) == approx(1.96 * se)


def test_the_share_is_withheld_when_the_gap_may_be_zero():
    assert fieller(normal(1, 0.1), normal(1.9, 1), normal(0.9, 1)) is None
