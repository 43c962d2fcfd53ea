"""Binary outcomes, rare and common."""

from benchmarks.simulation.events import draw_events
from benchmarks.validation import scenarios
from benchmarks.validation.oracles import logistic_rejects
from benchmarks.validation.profiles import census
from benchmarks.validation.scoring import rates, score, streams
from benchmarks.validation.studies import observed
from benchmarks.validation.tables import USUAL, Results, Row
from smhd_core.mediation.calibrated import calibrated

PREVALENCES = {"10%": (0.07, 0.13), "40%": (0.33, 0.47)}  # in the reference and comparison group
SHIFT_IN_LOG_ODDS = 1.5
NARROW = (
    scenarios.shifts_only,
    scenarios.slopes_only,
    scenarios.bloom_elsewhere,
    scenarios.reference_slopes_only,
    scenarios.four_mediators,
    scenarios.comparison_slopes_only,
)
WIDE = scenarios.shifts_only, scenarios.four_mediators


def binary(source, replicates):
    rows = [
        _row(census(source, "CHN", "GBR", taxa).population, prevalence, scenario, replicates)
        for prevalence in PREVALENCES
        for taxa, chosen in ((25, NARROW), (100, WIDE))
        for scenario in chosen
    ]
    return Results(rows, (*USUAL[:6], "oracle", *USUAL[6:]))


def _row(population, prevalence, scenario, replicates):
    taxa, scores = len(population.shift), []
    label = f"{prevalence}, {taxa} taxa: {scenarios.name(scenario).lower()}"
    for rng in streams(label, replicates):
        planted = scenarios.plant(scenario, population, SHIFT_IN_LOG_ODDS, rng)
        risks = PREVALENCES[prevalence]
        made = draw_events(planted.population, planted.effects, risks, (300, 300), rng)
        data = observed(made)
        scores.append(
            score(calibrated(data), planted.truth(made.parts.index, made.odm, made.parts))
        )
        if taxa == 25:  # on wider tables the events are separated
            scores[-1]["oracle"] = logistic_rejects(data)
    return Row(label, rates(scores))
