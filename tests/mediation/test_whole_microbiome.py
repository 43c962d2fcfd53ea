"""Effects are found whichever taxa carry them, and in whichever way."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import entr, expit

from smhd_core import decompose
from smhd_core.errors import InputError

SIZE, RNG = 400, np.random.default_rng(0)
GROUP = np.repeat([0, 1], SIZE)
_AMOUNTS = RNG.lognormal(np.linspace(3, -3, 60), 1.5, (2 * SIZE, 60))
_AMOUNTS[SIZE:, [0, 50]] *= 8
_CHANCES = np.tile(np.r_[np.full(55, 0.8), np.full(5, 0.01)], (2 * SIZE, 1))
_CHANCES[SIZE:, 40] = 0.3
_AMOUNTS *= RNG.random(_CHANCES.shape) < _CHANCES
SHARES = pd.DataFrame(_AMOUNTS / _AMOUNTS.sum(axis=1, keepdims=True)).add_prefix("t")
NOISE = RNG.normal(size=2 * SIZE)
EFFECTS = {
    "t50": np.log((SHARES.t50 + 1e-5) / (SHARES.t30 + 1e-5)) / 3,
    "t40": 2.0 * (SHARES.t40 > 0),
    "t0": 6 * np.sqrt(SHARES.t0),
    "Shannon diversity": 3 * entr(SHARES).sum(axis=1),
}


def gap(values):
    return values[SIZE:].mean() - values[:SIZE].mean()


def run(outcome, **settings):
    return decompose(SHARES, GROUP, outcome, 0, **settings)


@pytest.mark.parametrize("name", EFFECTS)
def test_amount_presence_dominance_and_diversity_are_each_credited(name):
    result = run(EFFECTS[name] + NOISE).calibrated
    largest = max(result.taxa, key=lambda part: abs(part.mdm.estimate))
    assert result.mdm.estimate == approx(gap(EFFECTS[name]), abs=2.5 * result.mdm.se)
    assert result.mdm.excludes_zero
    assert [part.taxon for part in result.taxa if part.mediator] == [largest.taxon] == [name]


def test_rare_taxa_are_one_part_and_the_parts_sum_to_mdm():
    result = run(NOISE)
    parts = result.calibrated.taxa
    assert [part.kind for part in parts] == ["taxon"] * 55 + ["other", "diversity", "diversity"]
    assert sum(part.mdm.estimate for part in parts) == approx(result.calibrated.mdm.estimate)
    assert result.model.whole_microbiome


@pytest.mark.parametrize("binary", [False, True])
def test_one_chosen_taxon_keeps_those_who_lack_it(binary):
    effect = EFFECTS["t40"]
    outcome = expit(effect - 1) > np.random.default_rng(1).random(800) if binary else effect + NOISE
    result = run(outcome, taxa=["t40"])
    assert (result.n_comparison, result.model.whole_microbiome) == (SIZE, False)
    found = result.calibrated
    assert [(p.taxon, p.mediator) for p in found.taxa] == [("t40", True), ("All other taxa", False)]
    truth = gap(expit(effect - 1) if binary else effect)
    assert found.mdm.estimate == approx(truth, abs=2.5 * found.mdm.se)


def test_a_chosen_taxon_must_be_in_the_table():
    with pytest.raises(InputError, match=r"no taxon 't400'\. Did you mean 't40'"):
        run(NOISE, taxa=["t400"])


def test_a_batch_s_own_level_does_not_pass_for_a_taxon_s_effect():
    batch = pd.Series(SHARES.t40 > 0).astype(int) + 2 * GROUP
    outcome = 2 * (batch % 2) + NOISE
    assert run(outcome).calibrated.mdm.excludes_zero
    within = run(outcome, batch=batch).calibrated
    assert not within.mdm.excludes_zero and not any(part.mediator for part in within.taxa)


def test_a_curved_covariate_leaves_no_gap():
    age = np.random.default_rng(2).normal(0, 1 + GROUP)
    odm = run(age**2 + NOISE, covariates=pd.DataFrame({"age": age})).calibrated.odm
    assert gap(age**2) > 2
    assert odm.estimate == approx(0, abs=0.2)
