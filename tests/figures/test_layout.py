from hypothesis import given
from hypothesis import strategies as st
from smhd_core.figures.lettering import text_width, wrap
from smhd_core.figures.scale import Scale

from smhd_core.figures.plot import styled
from tests.figures.test_wording import read


@given(st.text("Wi _-$\n", max_size=200), st.floats(0.4, 3), st.integers(1, 5))
def test_wrapped_text_fits_and_loses_nothing_unmarked(text, width, most):
    with styled():
        lines = wrap(text, width, most)
        assert len(lines) <= most and max(map(text_width, lines)) <= width + 1e-9
    assert "…" in lines[-1] or "".join(lines).replace(" ", "") == "".join(text.split())


@given(st.floats(-100, 100), st.floats(0.01, 100), st.integers(-12, 12), st.integers(3, 8))
def test_an_axis_holds_its_values_and_its_labels_tell_the_truth(start, span, power, most):
    low, high = start * 10.0**power, (start + span) * 10.0**power
    scale = Scale.around([low, high])
    assert scale.low < low < high < scale.high
    ticks = scale.ticks(most)
    assert 1 <= len(ticks) <= most
    assert all(abs(read(label) - value) < 1e-6 * (high - low) for value, label in ticks.items())


def test_logarithmic_labels():
    assert Scale(-6.2, 0.2, log=True).ticks(4) == {-6: "10⁻⁶", -4: "0.0001", -2: "0.01", 0: "1"}
    assert list(Scale(4, 5, log=True).ticks(4).values()) == [
        "10,000",
        "20,000",
        "50,000",
        "100,000",
    ]
