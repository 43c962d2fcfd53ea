"""The checks are on the analysis that was reported, with its clusters, zeros and direction."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pytest import approx

from smhd_core.mediation.calibrated import measures
from smhd_core.robustness.choices import choices
from smhd_core.robustness.confounding import confounding
from smhd_core.robustness.fit import residual_checks
from tests.mediation.calibrated.studies import study
from tests.robustness.studies import linear, specified, survey


def test_copies_within_a_cluster_are_no_evidence_of_a_curve():
    made = study()
    made.design["logs_only"] = True
    once, rows = made.data, np.repeat(np.arange(90), 4)
    copied = once.take(rows, cluster=rows)
    expected, found = (residual_checks(linear(each, "whole")) for each in (once, copied))
    assert found.curvature_p == approx(expected.curvature_p, rel=0.05)  # the df differ a little


def test_leaving_out_the_smallest_share_changes_nobody_elses_zeros():
    sheet, counts = survey()
    counts.iloc[0] = [1, *[10_000] * 7]
    base = specified(sheet, counts)
    rest = base.without(base.ids == sheet.index[0]).data
    before, after = (pd.DataFrame(each.logs, each.rows) for each in (base.data, rest))
    assert (counts == 0).any(axis=None)
    assert after.to_numpy() == approx(before.loc[after.index].to_numpy())


def test_a_benchmark_moves_a_negative_mdm_up_as_it_moves_a_positive_one_down():
    made = study(sizes=(200, 200), covariates=True)
    made.abundance.iloc[:, 0] *= np.exp(made.design["covariates"]["age"] / 12 - 4)
    made.outcome += made.design["covariates"]["age"] / 4
    data = made.data
    moves = []
    for each in data, replace(data, y=-data.y):
        mdm = measures(each).mdm
        benchmark = confounding(linear(each)).benchmarks[0]
        moves.append((benchmark.mdm.estimate - mdm.estimate) / mdm.estimate)
    assert moves[0] < 0
    assert moves[1] == approx(moves[0])


def test_the_gap_itself_makes_no_outcome_extreme():
    sheet, counts = survey()
    apart = sheet.assign(bmi=sheet.bmi + 100 * (sheet.site == "B"))
    near, far = (
        [r.mdm.estimate for r in choices(specified(each, counts)) if r.choice == "Extreme outcomes"]
        for each in (sheet, apart)
    )
    assert len(near) == 2
    assert far == approx(near)
