"""Both inferences on the same studies."""

from functools import partial

from benchmarks.validation import scenarios
from benchmarks.validation.profiles import census
from benchmarks.validation.scoring import rates, score, score_published, streams
from benchmarks.validation.studies import confounded, independent
from benchmarks.validation.tables import Results, Row
from smhd_core.mediation.calibrated import calibrated
from smhd_core.mediation.published import published

SPLITS = 50
PUBLISHED_EVERY = 4  # studies, as it costs ten times as much and misses by far
TEST_SPLITS, PERMUTATIONS = 2, 19  # the paper's 50 and 1,000 are over 1,000 times as many fits
SCENARIOS = (
    scenarios.neither_path,
    scenarios.shifts_only,
    scenarios.slopes_only,
    scenarios.bloom_elsewhere,
    scenarios.reference_slopes_only,
    scenarios.parts_that_cancel,
    scenarios.four_mediators,
    scenarios.comparison_slopes_only,
    scenarios.every_taxon_a_little,
)


def narrow(source, replicates):
    draws = _draws(census(source, "CHN", "GBR").population, mdm=2, sizes=(300, 300))
    note = (
        f"The published procedure ran on one study in {PUBLISHED_EVERY}, with {SPLITS} splits for "
        f"its intervals, and only {TEST_SPLITS} splits and {PERMUTATIONS} shuffles for its tests."
    )
    return Results([_both(label, draw, replicates) for label, draw in draws.items()], note=note)


def _draws(population, mdm, sizes):
    draws = {
        scenarios.name(scenario): partial(independent, population, scenario, mdm, sizes)
        for scenario in SCENARIOS
    }
    with_age = partial(confounded, population, scenarios.four_mediators, mdm, sizes)
    return {**draws, "Four mediators, and age": with_age}


def _both(label, draw, replicates):
    ours, theirs = [], []
    for seed, (data, truth) in enumerate(map(draw, streams(label, replicates))):
        ours.append(score(calibrated(data), truth))
        if seed % PUBLISHED_EVERY:
            continue
        estimates = published(data, splits=SPLITS, permutations=0, seed=seed)
        tests = published(data, splits=TEST_SPLITS, permutations=PERMUTATIONS, seed=seed).tests
        theirs.append(score_published(estimates, tests, truth))
    return Row(label, rates(ours), rates(theirs))
