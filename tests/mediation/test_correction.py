from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from smhd_core.mediation.correction import correct, corrected_values, p_value_of, simultaneous
from smhd_core.mediation.result import Estimate
from tests.report.results import analysed


@given(st.floats(-9, 9), st.floats(1e-6, 1e6), st.floats(2, 1e5), st.integers(1, 300))
def test_an_interval_widens_on_its_own_degrees_of_freedom(t, se, df, size):
    gap = Estimate(t * se, se, *stats.t.interval(0.95, df, t * se, se), df=df)
    wide = simultaneous(gap, size)
    margin = stats.t.isf(0.025 / size, df) * se
    assert (wide.upper - gap.estimate, gap.estimate - wide.lower) == pytest.approx(
        [margin] * 2, 1e-4
    )
    assert p_value_of(gap) == pytest.approx(2 * stats.t.sf(abs(t), df), rel=1e-3)


def test_corrected_tests_and_intervals_agree():
    result = analysed().decomposition.calibrated
    assert p_value_of(result.mdm) == pytest.approx(result.tests.omd)
    last = int(0.05 / result.tests.omd)
    for size in {1, 12, max(last, 1), last + 1}:
        values, corrected = corrected_values(result, size), correct(result, size)
        assert corrected.mdm.excludes_zero == (values["tests"]["omd"] <= 0.05)
        assert corrected.odm.excludes_zero == (values["tests"]["odm"] <= 0.05)


def test_a_call_must_outlast_the_correction():
    result = analysed().decomposition.calibrated
    taxa = tuple(replace(result.taxa[0], q=q, mediator=q <= 0.05) for q in (0.004, 0.005, 0.5))
    corrected = correct(replace(result, taxa=taxa), 12).taxa
    assert [part.q for part in corrected] == pytest.approx([0.048, 0.06, 1])
    assert [part.mediator for part in corrected] == [True, False, False]
