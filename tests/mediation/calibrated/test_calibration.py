"""Error rates in seeded simulations. Bounds leave about three standard errors of room."""

from functools import partial

import numpy as np
import pandas as pd
from pytest import approx

from benchmarks.simulation.events import draw_events
from benchmarks.simulation.studies import Effects, Population, draw_study
from smhd_core.mediation.calibrated import calibrated
from smhd_core.mediation.observations import observe
from smhd_core.simulation.outcomes import sparse_slope

NARROW = Population.made_up(12, np.random.default_rng(1))
WIDE = Population.made_up(80, np.random.default_rng(2))
NO_SLOPE = np.zeros(12)


def holds(interval, truth):
    return interval.lower <= truth <= interval.upper


def rates(population, effects, sizes, *, replicates=200, cluster_size=1, prevalence=None):
    rng, rows = np.random.default_rng(0), []
    draw = partial(draw_study, population, effects)
    if prevalence:
        draw = partial(draw_events, population, effects, prevalence)
    for _ in range(replicates):
        made = draw(sizes, rng, cluster_size=cluster_size)
        design = {"reference": "reference", "cluster": made.cluster if cluster_size > 1 else None}
        result = calibrated(observe(made.abundance, made.group, made.outcome, **design))
        truth = made.parts.reindex([taxon.taxon for taxon in result.taxa], fill_value=0)
        true = truth.to_numpy() != 0
        called = np.array([taxon.mediator for taxon in result.taxa])
        parts = [holds(taxon.mdm, truth[taxon.taxon]) for taxon in result.taxa]
        rows.append(
            {
                "odm": holds(result.odm, made.odm),
                "mdm": holds(result.mdm, made.mdm),
                "rdm": holds(result.rdm, made.odm - made.mdm),
                "parts": np.mean(np.compress(true, parts) if true.any() else parts),
                "squared_z": ((result.mdm.estimate - made.mdm) / result.mdm.se) ** 2,
                "omd": result.tests.omd <= 0.05,
                "cmd": result.tests.cmd <= 0.05,
                "fdr": np.sum(called & ~true) / max(called.sum(), 1),
                "found": np.sum(called & true) / max(true.sum(), 1),
            }
        )
    return pd.DataFrame(rows).mean()


def assert_covered(seen):
    assert seen[["odm", "mdm", "rdm", "parts"]].min() >= 0.905
    assert seen.fdr <= 0.08


def test_a_shift_without_slopes_raises_no_alarm():
    seen = rates(NARROW, Effects(NO_SLOPE, NO_SLOPE), (100, 100))
    assert_covered(seen)
    assert max(seen.omd, seen.cmd) <= 0.09
    assert seen.squared_z == approx(1, abs=0.3)


def test_nor_do_slopes_without_a_shift():
    slope = sparse_slope(NARROW.shift, mdm=10)
    alike = Population(NARROW.reference, NARROW.reference)
    seen = rates(alike, Effects(slope, slope), (100, 100))
    assert_covered(seen)
    assert max(seen.omd, seen.cmd) <= 0.09
    assert seen.squared_z == approx(1, abs=0.3)


def test_nor_do_slopes_in_the_reference_group_alone():
    seen = rates(NARROW, Effects(sparse_slope(NARROW.shift, mdm=5), NO_SLOPE), (286, 36))
    assert_covered(seen)
    assert max(seen.omd, seen.cmd) <= 0.09


def test_mediators_are_found():
    slope = sparse_slope(NARROW.shift, mdm=4)
    seen = rates(NARROW, Effects(slope, slope), (600, 600))
    assert_covered(seen)
    assert min(seen.omd, seen.cmd) >= 0.95
    assert seen.found >= 0.7


def test_families_that_share_profile_and_outcome():
    slope = sparse_slope(NARROW.shift, mdm=2)
    seen = rates(NARROW, Effects(slope, slope), (50, 50), cluster_size=4)
    assert_covered(seen)
    assert seen.squared_z == approx(1, abs=0.35)


def test_more_taxa_than_subjects():
    slope = sparse_slope(WIDE.shift, mdm=10)
    seen = rates(WIDE, Effects(slope, slope), (60, 60), replicates=120)
    assert_covered(seen)
    assert seen.omd >= 0.8


def test_a_rare_event_without_slopes_raises_no_alarm():
    seen = rates(NARROW, Effects(NO_SLOPE, NO_SLOPE), (200, 200), prevalence=(0.05, 0.1))
    assert_covered(seen)
    assert max(seen.omd, seen.cmd) <= 0.09


def test_the_mediation_of_an_event_in_families_is_found():
    slope = sparse_slope(NARROW.shift, mdm=1)
    design = {"prevalence": (0.2, 0.4), "cluster_size": 2, "replicates": 150}
    seen = rates(NARROW, Effects(slope, slope), (200, 200), **design)
    assert_covered(seen)
    assert seen.omd >= 0.8
    assert seen.squared_z == approx(1, abs=0.35)
