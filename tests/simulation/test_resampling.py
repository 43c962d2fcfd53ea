import numpy as np
import pandas as pd
from pytest import approx

from benchmarks.simulation.resampling import Census
from benchmarks.simulation.studies import Effects
from tests.cohort.sheets import table

# A lone subject; then a family of two subjects, one of whom came twice; and another lone subject.
COUNTS = pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [9, 0, 7, 6, 5]}, list("vwxyz"))
CENSUS = Census(
    table=table(COUNTS),
    logs=COUNTS.astype(float),
    in_comparison=np.array([False, True, True, True, True]),
    subject=np.array([0, 1, 1, 2, 3]),
    unit=np.array([0, 1, 1, 1, 2]),
)


def test_units_are_drawn_whole_and_each_copy_is_new():
    drawn = CENSUS.resample((3, 20), np.random.default_rng(0))
    people = drawn.logs.assign(subject=drawn.subject, second=drawn.in_comparison)
    units = people.groupby(drawn.unit)
    assert list(units.second.all()) == [False] * 3 + [True] * 20
    shapes = set(zip(units.a.agg(tuple), units.subject.nunique(), strict=True))
    assert shapes == {((1,), 1), ((2, 3, 4), 2), ((5,), 1)}
    assert people.subject.nunique() == units.subject.nunique().sum()
    assert drawn.table.abundance.toarray() == approx(drawn.logs.to_numpy())


def test_groups_that_are_alike_both_come_from_the_comparison_group():
    drawn = CENSUS.resample((20, 5), np.random.default_rng(0), alike=True)
    assert set(drawn.logs.a[~drawn.in_comparison]) == {2, 3, 4, 5}


def test_noise_has_the_groups_spread_and_the_units_likeness():
    rng = np.random.default_rng(0)
    drawn = CENSUS.resample((4000, 8000), rng)
    noise = drawn.noise(Effects(np.zeros(2), np.zeros(2), noise=(1, 5)), 0.8, rng)
    lone, first, second = (noise[drawn.logs.a == count] for count in (1, 2, 3))
    assert (lone.std(), first.std()) == approx((1, 5), rel=0.05)
    assert np.corrcoef(first, second)[0, 1] == approx(0.8, abs=0.03)
