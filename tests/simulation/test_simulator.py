import numpy as np
import pytest
from scipy.stats import skew

from benchmarks.simulation.studies import Effects, Population, draw_study
from smhd_core.simulation.cohort import simulate_cohort
from smhd_core.simulation.outcomes import sparse_slope


def test_profiles_are_as_sparse_and_skewed_as_stool():
    shares = simulate_cohort(400, 150, seed=3).shares().toarray()
    assert 0.4 < (shares == 0).mean() < 0.7
    assert np.median(skew(shares[:, :25])) > 2


def test_the_stated_truth_is_what_a_very_large_study_shows():
    rng = np.random.default_rng(1)
    population = Population.made_up(8, rng)
    slope = sparse_slope(population.shift, mdm=1.5)
    study = draw_study(population, Effects(-slope, slope), (40_000, 40_000), rng)
    compared = study.group == "comparison"
    logs = np.log(study.abundance)
    assert slope.sum() == pytest.approx(0)
    assert study.mdm == pytest.approx(1.5)
    assert (logs[compared].mean() - logs[~compared].mean()) @ slope == pytest.approx(1.5, abs=0.1)
    gap = study.outcome[compared].mean() - study.outcome[~compared].mean()
    assert gap == pytest.approx(study.odm, abs=0.15)


def test_members_of_a_cluster_are_alike():
    rng = np.random.default_rng(2)
    effects = Effects(np.zeros(5), np.zeros(5), direct=0)
    study = draw_study(Population.made_up(5, rng), effects, (2000, 2000), rng, cluster_size=2)
    assert np.corrcoef(study.outcome[::2], study.outcome[1::2])[0, 1] == pytest.approx(
        0.7, abs=0.05
    )


def test_a_cohort_is_known_by_its_checksum():
    one, same, other = (simulate_cohort(60, 20, seed).samples.sources for seed in (1, 1, 2))
    assert one == same != other
