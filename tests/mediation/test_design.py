"""What `decompose` is told of a study's design reaches the estimates."""

import numpy as np
import pandas as pd
from pytest import approx
from scipy import stats

from smhd_core import decompose
from tests.mediation.calibrated.studies import study


def calibrated(made, **design):
    return decompose(made.abundance, made.group, made.outcome, 0, splits=2, **design).calibrated


def test_pairs_give_the_paired_t_test():
    made = study(sizes=(30, 30))
    odm = calibrated(made, pair=pd.Series(np.tile(np.arange(30), 2))).odm
    test = stats.ttest_rel(made.outcome[30:], made.outcome[:30])
    assert odm.estimate / odm.se == approx(test.statistic)


def test_clusters_of_one_size_give_the_t_test_of_their_means():
    made = study(sizes=(36, 36))
    family = pd.Series(np.arange(72) // 3)
    odm, means = calibrated(made, cluster=family).odm, made.outcome.groupby(family).mean()
    assert odm.estimate / odm.se == approx(stats.ttest_ind(means[12:], means[:12]).statistic)


def test_the_pseudocount_stands_in_for_a_zero():
    made = study(sizes=(20, 20), taxa=3)
    made.abundance.iloc[0] = [0, 1, 1]
    shares = made.abundance.div(made.abundance.sum(axis=1), axis=0)
    shares.iloc[0] = np.array([0.1, 0.6, 0.6]) / 1.3
    shifts = [
        part.shift.estimate for part in calibrated(made, pseudocount=0.1, estimator="whole").taxa
    ]
    assert shifts == approx(list(np.log(shares[20:]).mean() - np.log(shares[:20]).mean()))
