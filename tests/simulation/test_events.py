import numpy as np
from pytest import approx
from scipy.special import expit

from benchmarks.simulation.events import draw_events
from benchmarks.simulation.studies import Effects, Population
from smhd_core.mediation.outcomes.binary.simulation import intercept
from smhd_core.simulation.outcomes import sparse_slope

POPULATION = Population.made_up(8, np.random.default_rng(1), size=500)
SLOPE = sparse_slope(POPULATION.shift, mdm=1)


def draw(sizes, **design):
    effects, rng = Effects(0 * SLOPE, SLOPE), np.random.default_rng(0)
    return draw_events(POPULATION, effects, (0.1, 0.4), sizes, rng, **design)


def test_the_truth_is_that_of_the_population():
    made = draw((20_000, 20_000))
    prevalence = made.outcome.groupby(made.group).mean()
    assert prevalence[["reference", "comparison"]].tolist() == approx([0.1, 0.4], abs=0.01)
    level = intercept(POPULATION.comparison @ SLOPE, 0.4)
    assert made.odm == approx(0.3)
    assert made.mdm == approx(0.4 - expit(level + POPULATION.reference @ SLOPE).mean())
    assert ((made.parts != 0) == (SLOPE != 0)).all()


def test_a_cluster_shares_its_luck_and_keeps_its_risk():
    pairs = draw((5000, 10), cluster_size=2, likeness=0.8).outcome[:10_000].to_numpy()
    assert pairs.mean() == approx(0.1, abs=0.015)
    assert np.corrcoef(pairs.reshape(-1, 2).T)[0, 1] > 0.4
