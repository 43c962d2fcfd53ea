"""Text fits its place, and ticks tell the truth."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smhd_core.figures.chart import Chart, limits, log_ticks
from smhd_core.figures.plot import styled
from smhd_core.figures.wrapping import text_width, wrap
from tests.figures.drawn import collisions
from tests.figures.test_wording import read


@given(st.text("Wi _-$\n", max_size=200), st.floats(0.4, 3), st.integers(1, 5))
def test_wrapped_text_fits_and_loses_nothing_unmarked(text, width, most):
    with styled():
        lines = wrap(text, width, most).split("\n")
        assert len(lines) <= most and max(map(text_width, lines)) <= width + 1e-9
    assert "…" in lines[-1] or "".join(lines).replace(" ", "") == "".join(text.split())


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(0, 1), st.floats(1, 10), st.integers(-12, 8))
def test_a_narrow_axis_has_two_true_labels_that_keep_apart(below, span, power):
    low, high = (end * span * 10.0**power for end in (-below, 1 - below))
    with styled():
        chart = Chart(width=1.6)
        (axes,) = chart.panels(1, 1, xlim=limits([low, high]), xlabel="Shift", yticks=[])
        plot = chart.finish("narrow", "", "")
    assert axes.get_xlim()[0] < low < high < axes.get_xlim()[1]
    labels = [read(label.get_text()) for label in axes.get_xticklabels()]
    assert len(labels) >= 2 and labels == pytest.approx(axes.get_xticks(), abs=1e-6 * (high - low))
    assert not collisions(plot)


@pytest.mark.parametrize(
    ("ends", "labels"),
    [
        ((-5.2, -1.8), {-5: "10⁻⁵", -4: "0.0001", -3: "0.001", -2: "0.01"}),
        ((3.9, 4.8), {4: "10,000", 4.301: "20,000", 4.699: "50,000"}),
    ],
)
@styled()
def test_logarithmic_labels(ends, labels):
    (axes,) = Chart().panels(1, 1, xlim=ends)
    log_ticks(axes.xaxis, *ends)
    assert {round(t.get_position()[0], 3): t.get_text() for t in axes.get_xticklabels()} == labels
