import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from smhd_core.errors import InputError
from smhd_core.mediation.published import identifies, published, splitting
from smhd_core.mediation.published.sample import sample_of
from smhd_core.progress import listening
from smhd_core.runtime import workers
from tests.mediation.published.studies import AWKWARD, matched, reference_values, study


def estimate(data, splits=10, permutations=0, seed=1):
    return published(data, splits=splits, permutations=permutations, seed=seed)


@pytest.mark.parametrize("country", ["USA", "GBR"])
def test_means_over_splits_agree_with_the_r_package_within_split_noise(shared, country):
    data = matched(shared, country)
    theirs = reference_values(shared, f"splits50_CHN_{country}", data)
    ours = estimate(data, splits=500).taxa.values()
    means, se = np.array([(taxon.estimate, taxon.se * np.sqrt(500 / 50)) for taxon in ours]).T
    z = (theirs["mean"] - means) / se
    assert np.abs(z).max() < 3.7
    assert 0.4 < np.mean(z**2) < 2
    assert np.median((theirs["upper"] - theirs["mean"]) / 1.96 / se) == pytest.approx(1, abs=0.1)


def test_intervals_are_those_of_a_mean_over_splits():
    data = study(covariates=1)
    result, splits = estimate(data), splitting.split_observed(sample_of(data), 10, seed=1)
    mdm = splits.taxa.sum(axis=1)
    se = mdm.std(ddof=1) / np.sqrt(10)
    assert se > 0
    assert_allclose([result.mdm.lower, result.mdm.upper], mdm.mean() + np.array([-1.96, 1.96]) * se)
    assert result.odm.estimate == pytest.approx(result.mdm.estimate + result.rdm.estimate)
    assert result.mdm.estimate == pytest.approx(sum(t.estimate for t in result.taxa.values()))
    assert (result.tests, result.splits, result.unconverged, result.notes) == (None, 10, 0, ())


def test_numbers_follow_the_seed_and_not_the_workers_or_the_tasks(monkeypatch):
    data = study(covariates=1)
    with workers(1):
        alone = estimate(data, permutations=6)
    monkeypatch.setattr(splitting, "_TASK_WORK", 1)
    with workers(3):
        assert estimate(data, permutations=6) == alone
    assert estimate(data).mdm == alone.mdm != estimate(data, seed=2).mdm


def test_tasks_survive_being_sent_to_another_process(monkeypatch):
    def through_pickle(function, tasks, step, **options):
        return [pickle.loads(pickle.dumps(function))(task) for task in tasks]

    here = estimate(study(), permutations=2)
    monkeypatch.setattr(splitting, "spread", through_pickle)
    assert estimate(study(), permutations=2) == here


def test_permutations_show_progress():
    heard = []
    with listening(lambda *progress: heard.append(progress)):
        estimate(study(), permutations=3)
    assert ("Permutations", 0, 3) in heard
    assert heard[-1] == ("Permutations", 3, 3)


def test_strong_mediation_gets_the_least_p_values():
    data = study(150)
    shift = data.logs[data.in_comparison].mean(axis=0) - data.logs[~data.in_comparison].mean(axis=0)
    outcome = data.y + 5 * data.logs @ (shift - shift.mean())
    tests = estimate(replace(data, y=outcome), permutations=19).tests
    assert (tests.omd, tests.cmd) == (0.05, 0.05)


def test_p_values_are_uniform_under_the_complete_null():
    # Averaging over a new shuffle in every split would put them all near zero.
    data, rng, p_values = study(30, taxa=4), np.random.default_rng(0), []
    for seed in range(60):
        null = replace(data.with_values(rng.permutation(data.logs)), y=rng.normal(0, 4, 60))
        with workers(1):
            tests = estimate(null, splits=6, permutations=9, seed=seed).tests
        p_values.append((tests.omd, tests.cmd))
    assert_allclose(np.mean(p_values, axis=0), 0.55, atol=0.11)  # three standard errors


@pytest.mark.parametrize("change", AWKWARD)
@pytest.mark.parametrize("unit", [1000, 1, 0.001])
def test_awkward_taxa_lose_no_split(change, unit):
    data = study(50, covariates=2, unit=unit, change=change)
    result = estimate(data)
    assert (result.splits, result.unconverged) == (10, 0)
    assert np.isfinite([taxon.se for taxon in result.taxa.values()]).all()


def test_in_tiny_units_no_taxon_is_kept_but_the_gap_is():
    result, usual = estimate(study(unit=1e-7)), estimate(study())
    assert result.mdm.estimate == 0
    assert result.odm.estimate == pytest.approx(1e-7 * usual.odm.estimate, rel=0.05)


def test_a_rare_category_is_noted():
    result = estimate(study(extra={"smoker": np.arange(120) % 45 == 0}))
    assert (result.splits, result.unconverged) == (10, 0)
    assert result.notes == (
        "In 10 of the published procedure's 10 splits, a half was fitted without a covariate or "
        "category that was constant there or set one subject apart.",
    )


def same_shares(among):
    def change(abundance, in_comparison, rng):
        abundance[np.flatnonzero(in_comparison)[:among]] = np.arange(1, 9)

    return change


def test_splits_that_do_not_converge_are_left_out_and_counted():
    result = estimate(study(change=same_shares(among=58)), splits=20)
    assert 2 <= result.splits < 20
    assert result.unconverged >= 20 - result.splits
    assert result.notes == (
        f"The published procedure left out the fits that did not converge ({result.unconverged}). "
        f"Its estimates rest on {result.splits} of 20 splits.",
    )


def test_without_any_fit_the_message_names_the_cause():
    with pytest.raises(InputError, match=r"not converge in 10 of 10 splits.*the same shares"):
        estimate(study(change=same_shares(among=60)))


def test_half_of_each_group_must_identify_the_refit():
    assert identifies(study(22, covariates=2))
    assert not identifies(study(21, covariates=2))
    with pytest.raises(InputError, match=r"needs 22 subjects a group.*smaller group has 21"):
        estimate(study(21, covariates=2))


def test_importing_does_not_load_numba():
    code = "import sys, smhd_core.mediation.published; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
