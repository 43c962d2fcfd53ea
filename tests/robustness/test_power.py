from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.stats import binomtest, norm

from smhd_core.mediation.calibrated import measures
from smhd_core.robustness.power import Simulation, power_curve, power_error, self_check
from smhd_core.runtime import workers
from tests.robustness.studies import draw, draw_binary, observed, pilot_of


def pilot_data(size=100, seed=0, **clusters):
    study = draw(size, 1, np.random.default_rng(seed), **clusters)
    return observed(study, cluster=study.cluster if clusters else None)


def fit_shifts(data):
    return data.contrast.gap(data.features.values)


@pytest.mark.slow
def test_the_self_check_finds_the_nominal_rates_and_its_own_power():
    with workers(1):
        found = self_check(pilot_data(), "auto", 200, seed=1)
    for trial in found.no_effect, found.cancelling, found.planted:
        assert trial.coverage.estimate == pytest.approx(0.95, abs=0.05)
    assert found.no_effect.mdm == found.cancelling.mdm == 0
    assert found.cancelling.excludes_zero.estimate == pytest.approx(
        1 - found.cancelling.coverage.estimate
    )
    power = found.planted.excludes_zero
    assert found.planted.mdm == pytest.approx(found.detectable)
    assert power.estimate == pytest.approx(0.8, abs=0.12)
    wilson = binomtest(round(200 * power.estimate), 200).proportion_ci(method="wilson")
    assert (power.lower, power.upper) == pytest.approx(tuple(wilson))
    assert power.se == pytest.approx(np.sqrt(power.estimate * (1 - power.estimate) / 200), rel=0.03)


@pytest.mark.parametrize(("times", "clusters"), [(0.5, {}), (3, {}), (1, {"cluster_size": 3})])
@pytest.mark.slow
def test_simulated_studies_are_as_precise_as_fresh_ones(times, clusters):
    """Power follows from the standard error, which needs far fewer studies to compare."""
    pilots = (pilot_of(pilot_data(seed=seed, **clusters), "whole") for seed in range(60))
    predicted = [Simulation(each, "auto", 1, n, times).at(1).se for n, each in enumerate(pilots)]
    fresh = [pilot_data(round(100 * times), seed, **clusters) for seed in range(100, 160)]
    assert np.mean(predicted) == pytest.approx(
        np.mean([measures(data).mdm.se for data in fresh]), rel=0.08
    )


def test_a_simulated_shift_varies_as_a_samples_does_around_the_known_one():
    data, rng = pilot_data(), np.random.default_rng(0)
    pilot = pilot_of(data, "whole")
    shifts = [fit_shifts(pilot.profiles.draw(1, rng)).value for _ in range(200)]
    assert np.mean(shifts, axis=0) == pytest.approx(pilot.profiles.shift, abs=0.05)
    assert np.std(shifts, axis=0) == pytest.approx(pilot.profiles.shifts.se, rel=0.2)


def test_few_real_shifts_among_many_taxa_keep_their_size():
    """Shrinking every shift alike would leave 0.7 of them, and call for steeper slopes."""
    rng, kept = np.random.default_rng(0), []
    for _ in range(10):
        data = observed(draw(40, 0, rng, taxa=100))
        data.logs[:] = rng.normal(size=(80, 100))
        data.logs[data.in_comparison, :4] += [1.2, 1.2, -1.2, -1.2]
        pilot = pilot_of(data, "debiased")
        assert pilot.mediators == data.taxa[:4]
        kept.append(np.abs(pilot.profiles.shift[:4]).mean() / 1.2)
    assert np.mean(kept) == pytest.approx(0.95, abs=0.12)


def test_a_wide_pilots_shift_errs_also_where_its_own_profiles_do_not_vary():
    data, rng = observed(draw(15, 0, np.random.default_rng(0), taxa=90)), np.random.default_rng(1)
    profiles = pilot_of(data, "debiased").profiles
    errors = [fit_shifts(profiles.draw(1, rng)).value - profiles.shift for _ in range(50)]
    unseen = null_space(np.vstack([profiles.own, np.ones(90)]))
    assert np.sum((errors @ unseen) ** 2) / np.sum(np.square(errors)) > 0.2


def test_the_pilots_error_is_the_spread_of_what_pilots_foresee():
    pilots = [pilot_of(pilot_data(200, seed), "whole") for seed in range(60)]
    foreseen = [Simulation(pilot, "auto", 9, 1).at(0).se for pilot in pilots]
    stated = np.mean([pilot.error for pilot in pilots])
    assert stated == pytest.approx(np.std(np.log(foreseen)), rel=0.25)
    assert power_error(1e-4) == pytest.approx(1e-4 * 2.8016 * norm.pdf(0.8416), rel=1e-3)


def test_no_profile_is_repeated_and_pairs_stay_whole():
    study = draw(60, 1, np.random.default_rng(0))
    data = observed(study, pair=np.arange(120) % 60)
    data.logs[:] = np.random.default_rng(0).normal(size=data.logs.shape)
    drawn, _ = pilot_of(data, "whole").draw(0, 2.5, np.random.default_rng(0))
    assert len(np.unique(drawn.logs[drawn.in_comparison], axis=0)) == 150
    assert set(np.bincount(drawn.design.pair)) == {2}


def test_a_shift_that_is_only_noise_gives_no_power():
    data = pilot_data()
    data.logs[:] = np.tile(data.logs[:100], (2, 1)) + 0.01 * np.outer(data.in_comparison, range(8))
    with workers(1):
        found = self_check(data, "auto", 20, seed=1)
    assert (found.detectable, found.real_shift) == (None, 0.01)


def test_a_curve_rises_and_skips_a_size_that_is_too_small():
    with workers(1):
        tiny, small, large = power_curve(pilot_data(), "auto", -1.5, [10, 100, 800], 30, 1).sizes
    assert "too few" in tiny.skipped
    assert (large.reference, large.comparison) == (400, 400)
    assert small.target.excludes_zero.estimate < 0.6 < large.target.excludes_zero.estimate
    assert small.detectable > 2 * large.detectable


@pytest.mark.parametrize("risks", [None, (0.3, 0.45)])
@pytest.mark.slow
def test_studies_that_share_a_fit_give_the_power_of_those_fitted_in_full(risks):
    rng = np.random.default_rng(0)
    study = draw_binary(200, 0.5, risks, rng) if risks else draw(100, 1, rng)
    simulation = Simulation(pilot_of(observed(study, logs_only=False)), "auto", 400, 1)
    mdm = 0.15 if risks else 1.5
    with workers(1):
        quick, full = simulation.quick().at(mdm), replace(simulation, replicates=200).at(mdm)
    assert 0.3 < full.excludes_zero.estimate < 0.9
    assert quick.excludes_zero.estimate == pytest.approx(full.excludes_zero.estimate, abs=0.1)
    assert quick.coverage.estimate == pytest.approx(full.coverage.estimate, abs=0.05)


def test_workers_change_nothing():
    simulation = Simulation(pilot_of(pilot_data(30), "whole"), "auto", 60, 1)
    with workers(1):
        alone = simulation.at(2)
    with workers(2):
        assert simulation.at(2) == alone
