"""Studies as the estimators take them, each with its truth."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from benchmarks.simulation.studies import draw_study
from benchmarks.validation.scenarios import plant
from benchmarks.validation.scoring import rates, score, streams
from benchmarks.validation.tables import Row
from smhd_core.mediation.calibrated import calibrated
from smhd_core.mediation.observations import observe


def row(label, draw, replicates):
    """`draw` makes one study's data and truth from a random stream."""
    studies = map(draw, streams(label, replicates))
    return Row(label, rates([score(calibrated(data), truth) for data, truth in studies]))


def observed(made, **design):
    return observe(made.abundance, made.group, made.outcome, reference="reference", **design)


def independent(population, scenario, mdm, sizes, rng):
    planted = plant(scenario, population, mdm, rng)
    made = draw_study(planted.population, planted.effects, sizes, rng)
    return observed(made), planted.truth(made.abundance.columns)


def confounded(population, scenario, mdm, sizes, rng):
    """Age drives the group, the outcome and the profile, partly along the groups' own shift."""
    planted = plant(scenario, population, mdm, rng)
    made = draw_study(planted.population, planted.effects, sizes, rng)
    in_comparison, shift = made.group == "comparison", population.shift
    age = rng.normal(0.6 * in_comparison)
    drift = np.outer(age, 0.5 * shift / shift.std() + rng.normal(0, 0.3, len(shift)))
    aged = pd.DataFrame(softmax(np.log(made.abundance) + drift, axis=1), columns=made.parts.index)
    outcome = made.outcome + age + drift @ planted.effects.slope_comparison
    data = observe(aged, made.group, outcome, reference="reference", covariates={"age": age})
    return data, planted.truth(aged.columns)


def paired(population, scenario, mdm, pairs, rng):
    """Partners share a cause of the outcome that is as large as their own noise."""
    planted = plant(scenario, population, mdm, rng)
    made = draw_study(planted.population, planted.effects, (pairs, pairs), rng)
    pair = np.tile(np.arange(pairs), 2)
    outcome = made.outcome + rng.normal(0, np.mean(planted.effects.noise), pairs)[pair]
    data = observe(made.abundance, made.group, outcome, reference="reference", pair=pair)
    return data, planted.truth(made.abundance.columns)


def clustered(census, planted, sizes, likeness, rng):
    """Real families, or real subjects with all their visits."""
    drawn = census.resample(sizes, rng, alike=not planted.population.shift.any())
    group, effects = drawn.in_comparison, planted.effects
    outcome = effects.mean_outcome(drawn.logs.to_numpy(), group)
    outcome += drawn.noise(effects, likeness, rng)
    data = observe(np.exp(drawn.logs), group, outcome, reference=False, cluster=drawn.unit)
    return data, planted.truth(drawn.logs.columns)
