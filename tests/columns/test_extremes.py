import numpy as np
import pandas as pd
import pytest

from smhd_core.columns.extremes import far_values

SIZE = 300
DRAWS = {
    "bmi": lambda random: random.lognormal(3.25, 0.17, SIZE).round(1),
    "age": lambda random: random.integers(18, 80, SIZE),
    "height": lambda random: random.normal(168, 9, SIZE).round(),
    "crp": lambda random: random.lognormal(0.6, 1.2, SIZE).round(2),
    "event": lambda random: random.random(SIZE) < 0.4,
    "falls": lambda random: random.negative_binomial(0.5, 0.3, SIZE),
    "drinks": lambda random: (random.lognormal(2, 1, SIZE) * (random.random(SIZE) < 0.4)).round(),
    "z": lambda random: random.normal(size=SIZE),
    "two ages": lambda random: np.r_[random.integers(20, 41, 240), random.integers(65, 86, 60)],
    "likert": lambda random: random.integers(1, 6, SIZE),
    "score": lambda random: random.poisson(5, SIZE),
    "hba1c": lambda random: random.normal(5.5, 0.4, SIZE).round(1),
    "pack-years": lambda random: random.normal(25, 8, SIZE).clip(1) * (random.random(SIZE) < 0.3),
    "portions": lambda random: random.choice([0, 0.5, 1.5, 4, 7], SIZE),
}


def drawn(name, seed=0):
    return DRAWS[name](np.random.default_rng(seed)).astype(float)


@pytest.mark.parametrize("name", DRAWS)
def test_sound_columns_pass_whatever_their_shape(name):
    assert not any(far_values(pd.Series(drawn(name, seed))).size for seed in range(30))


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("bmi", [0] * 6),
        ("bmi", [255]),
        ("bmi", [-9]),
        ("age", [0] * 6),
        ("age", [-1] * 6),
        ("age", range(1950, 1975)),
        ("age", [999] * 90),
        ("height", np.linspace(1.5, 1.9, 140)),
        ("crp", [999] * 4),
        ("event", [8]),
        ("event", [7, 7, 9]),
        ("event", [-1] * 12),
        ("z", [-99] * 2),
        ("bmi", [0] * 170),
        ("age", [999] * 200),
        ("crp", [9999]),
        ("event", [3] * 10),
        ("likert", [8, 9] * 5),
        ("score", [-1] * 15),
        ("hba1c", range(30, 46)),
    ],
)
def test_codes_slips_and_other_units_are_found(name, wrong):
    values = drawn(name)
    values[: len(wrong)] = wrong
    assert sorted(far_values(pd.Series(values))) == sorted(wrong)


def test_a_heavy_tail_seldom_stops():
    columns = np.random.default_rng(0).standard_t(3, (200, SIZE))
    assert sum(far_values(pd.Series(column)).size > 0 for column in columns) <= 4


def test_one_slip_among_very_many_moves_nothing():
    values = np.concatenate([[150], *(drawn("bmi", seed) for seed in range(100))])
    assert far_values(pd.Series(values[:SIZE])).tolist() == [150]
    assert not far_values(pd.Series(values)).size
