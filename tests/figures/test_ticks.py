import pytest
from smhd_core.figures.scale import Scale
from smhd_core.figures.sheet import Sheet

from smhd_core.figures.plot import styled


@pytest.mark.parametrize("size", [1e-7, 3e-4, 0.002, 0.03, 1, 4e5])
@pytest.mark.parametrize(("low", "high"), [(-1, 1), (-0.9, 0.8), (-0.2, 1), (-1.9, 0.3)])
def test_a_narrow_axis_has_two_ticks_to_show_its_scale(size, low, high):
    with styled():
        scale = Scale.around([low * size, high * size], "Shift")
        axes = Sheet().panel(0, 1.1, 1, scale, Scale(0, 1))
    assert len(axes.get_xticks()) >= 2
