import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from smhd_core.mediation.calibrated import calibrated, measures
from tests.mediation.calibrated.studies import Study, numbers, study, varied

studies = varied(study)


def in_outcome_units(result):
    estimates = [result.odm, result.mdm, result.rdm, result.crude]
    estimates += [part for taxon in result.taxa for part in (taxon.mdm, taxon.slope)]
    return np.array([numbers(estimate) for estimate in estimates])


def evidence(result):
    return [result.tests.omd, result.tests.cmd, *(taxon.q for taxon in result.taxa)]


@given(studies)
def test_the_parts_add_up(made):
    result = calibrated(made.data)
    assert result.odm.estimate == approx(result.mdm.estimate + result.rdm.estimate)
    assert result.mdm.estimate == approx(sum(taxon.mdm.estimate for taxon in result.taxa))


@given(studies)
def test_tests_and_intervals_agree(made):
    result = calibrated(made.data)
    assert (result.tests.omd <= 0.05) == result.mdm.excludes_zero
    assert (result.share is not None) == result.odm.excludes_zero
    assert all(0 < p <= 1 for p in evidence(result))
    for taxon in result.taxa:
        assert taxon.mediator == (taxon.q <= 0.05)
        assert not taxon.mediator or (result.tests.cmd <= 0.05 and taxon.shift.excludes_zero)


@given(studies, st.sampled_from([1e-9, 1e9]))
def test_units_change_nothing(made, unit):
    expected = calibrated(made.data)
    made.outcome = (made.outcome + 1000) * unit
    if "covariates" in made.design:
        made.design["covariates"]["age"] *= -unit
    result = calibrated(made.data)
    assert in_outcome_units(result) / unit == approx(in_outcome_units(expected), abs=1e-6)
    assert evidence(result) == approx(evidence(expected), rel=1e-5)


@given(studies)
def test_neither_does_the_order_of_rows_or_the_naming_of_taxa(made):
    expected = calibrated(made.data)
    renamed = made.abundance.set_axis(made.abundance.columns[::-1], axis="columns")
    shuffled = Study(renamed.sample(frac=1, random_state=0), made.group, made.outcome, made.design)
    result = calibrated(shuffled.data)
    assert numbers(result.mdm) == approx(numbers(expected.mdm))
    taxa, diversity = expected.taxa[: renamed.shape[1]], expected.taxa[renamed.shape[1] :]
    for taxon, same in zip(result.taxa, [*taxa[::-1], *diversity], strict=True):
        assert [*numbers(taxon.mdm), taxon.q] == approx([*numbers(same.mdm), same.q], abs=1e-7)


@given(studies)
def test_the_cheap_measures_are_the_same(made):
    cheap, full = measures(made.data), calibrated(made.data)
    assert vars(cheap) == {name: getattr(full, name) for name in vars(cheap)}


def test_the_estimators_agree_on_a_narrow_table():
    ratios = []
    for made in (study(sizes=(300, 300), seed=seed) for seed in range(20)):
        whole, debiased = measures(made.logs_only, estimator="whole"), measures(made.data)
        assert numbers(debiased.odm) == approx(numbers(whole.odm))
        ratios.append(numbers(debiased.mdm)[:2] / numbers(whole.mdm)[:2])
    assert np.mean(ratios, axis=0) == approx([1, 1.05], abs=0.04)  # more columns cost a little


def absent_from_the_comparison_group(made):
    made.abundance.iloc[40:, 3:] = 0


def absent_from_both(made):
    made.abundance.iloc[:, 3:] = 0


def present_in_one_sample(made):
    made.abundance.iloc[:-1, 4] = made.abundance.iloc[:, 5] = 0


def twice_the_same_taxon(made):
    made.abundance["copy"] = made.abundance.t002


def the_same_profiles_in_both_groups(made):
    made.abundance.iloc[40:] = made.abundance.iloc[:40]


def no_noise(made):
    made.outcome = np.log(made.abundance.t000 / made.abundance.t001)


def a_constant_reference_group(made):
    made.outcome[:40] = 1.0


def a_category_of_one_in_each_group(made):
    made.design["covariates"] = pd.DataFrame({"site": ["rare", *["usual"] * 78, "rare"]})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "change",
    [
        absent_from_the_comparison_group,
        absent_from_both,
        present_in_one_sample,
        twice_the_same_taxon,
        the_same_profiles_in_both_groups,
        no_noise,
        a_constant_reference_group,
        a_category_of_one_in_each_group,
    ],
)
def test_degenerate_tables_get_finite_answers_that_add_up(change):
    made = study(sizes=(40, 40))
    change(made)
    result = calibrated(made.data)
    json.dumps(result.to_dict(), allow_nan=False)
    assert result.mdm.estimate == approx(sum(t.mdm.estimate for t in result.taxa), abs=1e-9)
    assert 0.01 < result.mdm.se < 100
