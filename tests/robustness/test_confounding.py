from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulation.studies import confounder
from smhd_core.mediation.calibrated import measures
from smhd_core.robustness.confounding import (
    as_strong_as,
    bias,
    bias_scale,
    confounding,
    robustness_value,
    strengths,
)
from tests.robustness.studies import draw, linear, observed, population, strength


def regression(data, *columns):
    """MDM and the residuals by plain least squares on log ratios, at the fit's shifts."""
    rows, shift = data.in_comparison, linear(data, "whole").multipliers
    ratios = data.logs[:, 1:] - data.logs[:, :1]
    design = np.column_stack([ratios, np.ones(len(rows)), data.covariates, *columns])[rows]
    slopes = np.linalg.lstsq(design, data.y[rows])[0]
    return slopes[: len(shift) - 1] @ (shift[1:] - shift[0])


def with_hidden(seed, number):
    rng = np.random.default_rng(seed)
    data = observed(draw(50, 2, rng), covariates=rng.normal(size=(100, 2)))
    hidden = data.logs @ rng.normal(0, 0.3, (8, number)) + rng.normal(size=(100, number))
    hidden -= 0.3 * data.covariates[:, :1]
    return replace(data, y=data.y + hidden @ rng.normal(0, 3, number)), hidden


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 4))
def test_the_formula_is_exact_for_one_confounder_and_a_bound_for_several(seed, number):
    data, hidden = with_hidden(seed, number)
    fit = linear(data, "whole")
    seen = abs(regression(data) - regression(data, hidden))
    predicted = bias(bias_scale(fit), *strength(fit, hidden))
    assert predicted == pytest.approx(seen, rel=1e-7) if number == 1 else predicted >= seen


def test_without_covariates_the_weights_give_the_reported_mdm():
    for taxa, estimator in (8, "whole"), (60, "debiased"):
        data = observed(draw(40, 2, np.random.default_rng(1), taxa))
        weighted = linear(data, estimator).weights @ data.y[data.in_comparison]
        assert weighted == pytest.approx(measures(data, estimator=estimator).mdm.estimate)


def planted(direction, microbiome, outcome, taxa=8, size=150, replicates=30, estimator="whole"):
    """The mean bias of the pipeline's MDM, and the mean that the formula gives."""
    rng, seen, predicted = np.random.default_rng(2), [], []
    direction = direction - direction.mean()
    for _ in range(replicates):
        data = observed(draw(size, 1, rng, taxa))
        score = data.logs @ direction / np.std(population(taxa).comparison @ direction)
        values, effect = confounder(score, microbiome, outcome, rng)
        confounded = replace(data, y=data.y + 4 * effect * values)
        found = linear(confounded, estimator)
        seen.append(
            found.fit.measures.mdm.estimate - measures(data, estimator=estimator).mdm.estimate
        )
        scale = bias_scale(found)
        predicted.append(bias(scale, microbiome, outcome))
    return np.mean(seen), np.mean(predicted)


def worst(taxa):
    pool = population(taxa)
    ratios = pool.comparison - pool.comparison.mean(axis=1, keepdims=True)
    return np.linalg.pinv(np.cov(ratios.T), 1e-10) @ pool.shift


@pytest.mark.parametrize(("microbiome", "outcome"), [(0.1, 0.1), (0.3, 0.1), (0.2, 0.4)])
def test_a_planted_confounder_biases_as_predicted(microbiome, outcome):
    seen, predicted = planted(worst(8), microbiome, outcome)
    assert predicted == pytest.approx(seen, rel=0.15)


def test_the_bound_holds_in_another_direction_and_on_a_wide_table():
    seen, bound = planted(np.eye(8)[7] - np.eye(8)[3], 0.3, 0.3, replicates=10)
    assert 0 < seen < bound
    seen, bound = planted(worst(60), 0.3, 0.3, taxa=60, size=40, replicates=10, estimator="auto")
    assert 0 < seen < bound


def test_robustness_values_move_the_estimate_and_the_interval_to_zero():
    data = observed(draw(200, -3, np.random.default_rng(3)))
    mdm = measures(data, estimator="whole").mdm
    found = confounding(linear(data, "whole"))
    assert bias(found.scale, *[found.robustness_value] * 2) == pytest.approx(-mdm.estimate)
    assert bias(found.scale, *[found.interval_value] * 2) == pytest.approx(-mdm.upper)
    unclear = confounding(linear(observed(draw(200, 0, np.random.default_rng(3))), "whole"))
    assert unclear.interval_value == 0 < unclear.robustness_value


def test_the_robustness_value_is_cinelli_and_hazletts():
    f = 2.5 / np.sqrt(100)  # t / √df, and the scale is se √df
    expected = (np.sqrt(f**4 + 4 * f**2) - f**2) / 2
    assert robustness_value(2.5, np.sqrt(100)) == pytest.approx(expected)


@pytest.mark.parametrize("estimator", ["whole", "auto"])
def test_a_covariates_strength_is_about_that_which_it_would_have_were_it_hidden(estimator):
    rng = np.random.default_rng(4)
    data = observed(draw(3000, 2, rng))
    score = data.logs @ worst(8) / np.std(data.logs[data.in_comparison] @ worst(8))
    diet, effect = confounder(score, 0.1, 0.15, rng)
    hidden = replace(data, y=data.y + 4 * effect * diet)
    columns = np.column_stack([rng.normal(size=(6000, 5)), diet])
    known = replace(hidden, covariates=columns, covariate_owners=(*["noise"] * 5, "diet"))
    found = strengths(linear(known, estimator))
    assert found["diet"] == pytest.approx(
        strength(linear(hidden, "whole"), diet[:, None]), abs=0.03
    )
    assert found["noise"] == pytest.approx((0, 0), abs=0.006)
    first = confounding(linear(known, estimator)).benchmarks[0]
    assert (first.covariate, first.times) == ("diet", 1)
    assert (first.microbiome, first.outcome) == pytest.approx(as_strong_as(*found["diet"], 1))


def test_no_confounder_can_explain_more_than_is_left():
    assert as_strong_as(0.3, 0.1, 3) is None
    assert as_strong_as(0.1, 0.6, 3)[1] == 1


def test_a_covariate_that_is_constant_in_the_comparison_group_is_no_benchmark():
    study = draw(60, 2, np.random.default_rng(5))
    smokes = pd.DataFrame({"smokes": np.arange(120) < 20})
    data = observed(study, covariates=smokes)
    assert confounding(linear(data, "whole")).benchmarks == ()
