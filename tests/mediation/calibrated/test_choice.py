import numpy as np
import pandas as pd
import pytest

from smhd_core.errors import InputError
from smhd_core.mediation import features
from smhd_core.mediation.calibrated import measures
from tests.mediation.calibrated.studies import study


def test_whole_can_be_asked_for_until_too_few_subjects_are_spare():
    assert measures(study((40, 25), taxa=20).logs_only, estimator="whole").estimator.name == "whole"
    with pytest.raises(InputError, match=r"24 subjects for the 20 .* at least 25\. Keep fewer"):
        measures(study((40, 24), taxa=20).logs_only, estimator="whole")


def test_two_absent_taxa_cannot_be_fitted_whole():
    made = study()
    made.abundance.iloc[40:, 4:] = 0
    assert measures(made.data).estimator.name == "debiased"
    with pytest.raises(InputError, match="two are absent"):
        measures(made.logs_only, estimator="whole")


@pytest.mark.parametrize(("sizes", "group"), [((9, 50), "0"), ((50, 9), "1")])
def test_too_few_subjects_are_refused(sizes, group):
    with pytest.raises(InputError, match=f"'{group}' has 9 subjects, .* at least 10"):
        measures(study(sizes).data)


def test_each_covariate_column_needs_another_subject():
    with pytest.raises(InputError, match=r"at least 12 \(10, and one for each covariate column"):
        measures(study((11, 50), covariates=True).data)


@pytest.mark.parametrize("grouping", ["cluster", "pair"])
def test_thresholds_count_clusters_not_rows(grouping):
    made = study()
    made.design[grouping] = pd.Series(np.arange(90) % 8)
    with pytest.raises(InputError, match="has 8 independent clusters"):
        measures(made.data)


def test_an_outcome_that_is_the_group_is_refused():
    made = study()
    made.outcome = made.group * 3.0
    with pytest.raises(InputError, match="does not vary within the group '1'"):
        measures(made.data)


def test_groups_that_hardly_overlap_are_refused():
    made = study()
    age = np.r_[np.linspace(0, 1, 40), np.linspace(0.95, 2, 50)]
    made.design["covariates"] = pd.DataFrame({"age": age})
    with pytest.raises(InputError, match="hardly overlap"):
        measures(made.data)


def test_batches_of_one_sample_each_are_refused():
    made = study()
    made.design["batch"] = pd.Series(np.arange(90))
    with pytest.raises(InputError, match="batches of the group '1' are so small"):
        measures(made.data)


def test_too_large_a_table_is_refused(monkeypatch):
    monkeypatch.setattr(features, "MOST_CELLS", 500)
    with pytest.raises(InputError, match="at most 500 values, but the table has 90 samples of 6"):
        measures(study().data)
