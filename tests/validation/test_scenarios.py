"""The scenarios behind docs/validation.md."""

import numpy as np
import pytest
from pytest import approx

from benchmarks.simulation.studies import Population
from benchmarks.validation import scenarios


@pytest.mark.parametrize(
    ("scenario", "mdm", "mediators"),
    [
        (scenarios.neither_path, 0, 0),
        (scenarios.shifts_only, 0, 0),
        (scenarios.slopes_only, 0, 0),
        (scenarios.bloom_elsewhere, 0, 0),
        (scenarios.reference_slopes_only, 0, 0),
        (scenarios.parts_that_cancel, 0, 4),
        (scenarios.four_mediators, 3, 4),
        (scenarios.comparison_slopes_only, 3, 4),
        (scenarios.every_taxon_a_little, 3, 20),
    ],
)
def test_each_scenario_plants_what_its_name_says(scenario, mdm, mediators):
    rng = np.random.default_rng(0)
    planted = scenarios.plant(scenario, Population.made_up(20, rng, size=200), 3, rng)
    truth = planted.truth(range(20))
    assert (truth.mdm, len(truth.mediators)) == (approx(mdm, abs=1e-9), mediators)
    assert planted.effects.slope_comparison.sum() == approx(0, abs=1e-9)
