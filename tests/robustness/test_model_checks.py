from dataclasses import replace

import numpy as np
import pytest

from smhd_core.mediation.calibrated import measures
from smhd_core.robustness.fit import _held_out, residual_checks
from smhd_core.robustness.overlap import overlap
from tests.robustness.studies import draw, linear, observed, population


def study(size=300, mdm=4, seed=0, taxa=8):
    return observed(draw(size, mdm, np.random.default_rng(seed), taxa))


def test_a_curve_and_a_funnel_are_found_only_where_they_are():
    data = study()
    score = data.logs @ population().shift
    score -= score[data.in_comparison].mean()
    noise = np.random.default_rng(0).normal(size=len(score))
    straight, curved, funnel = (
        residual_checks(linear(replace(data, y=outcome), "whole"))
        for outcome in (score + noise, score + score**2 / 3 + noise, score + noise * 1.3**score)
    )
    assert min(straight.curvature_p, straight.spread_p, funnel.curvature_p) > 0.01
    assert max(curved.curvature_p, funnel.spread_p) < 0.001


@pytest.mark.parametrize(
    ("size", "taxa", "estimator"), [(300, 25, "whole"), (150, 120, "debiased")]
)
def test_skewed_noise_passes_for_neither_a_curve_nor_a_funnel(size, taxa, estimator):
    checks = [residual_checks(linear(study(size, 0, seed, taxa), estimator)) for seed in range(40)]
    alarms = np.sum([(each.curvature_p < 0.05, each.spread_p < 0.05) for each in checks], axis=0)
    assert alarms.max() <= 6  # 2 are expected


def test_a_held_out_value_is_that_of_a_fit_without_its_cluster():
    data = study(40).take(np.arange(80), cluster=np.arange(80) // 2)
    rows = data.in_comparison
    design = np.column_stack([np.ones(80), data.logs[:, 1:] - data.logs[:, :1]])[rows]
    outcome, cluster = data.y[rows], data.design.cluster[rows]
    expected = np.array(
        [
            row @ np.linalg.lstsq(design[cluster != own], outcome[cluster != own])[0]
            for row, own in zip(design, cluster, strict=True)
        ]
    )
    fit = linear(data, "whole")
    assert fit.fit.unit * _held_out(fit) == pytest.approx(expected - expected.mean())


def test_influence_adds_up_to_the_variance_of_mdm():
    data = study()
    squares = np.sum(linear(data, "whole").influence ** 2)
    assert squares == pytest.approx(measures(data, estimator="whole").mdm.se ** 2, rel=0.1)


def test_the_distance_between_the_groups_is_mahalanobiss():
    pool = population()
    ratios, shift = pool.comparison[:, 1:] - pool.comparison[:, :1], pool.shift[1:] - pool.shift[0]
    expected = np.sqrt(shift @ np.linalg.solve(np.cov(ratios.T), shift))
    assert overlap(study(2000))[0].distance == pytest.approx(expected, rel=0.1)


def test_groups_that_are_alike_overlap_however_wide_the_table():
    data = study(80, taxa=200)
    alike = data.with_values(np.random.default_rng(0).normal(size=data.logs.shape))
    assert overlap(alike)[0].outside < 0.2
    assert overlap(data)[0].outside > 0.8
