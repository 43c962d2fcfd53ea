"""Every visit of real subjects, whose outcome's noise is strongly correlated between visits."""

from benchmarks.validation import scenarios
from benchmarks.validation.oracles import least_squares_rejects
from benchmarks.validation.profiles import census
from benchmarks.validation.scoring import rates, score, streams
from benchmarks.validation.studies import clustered
from benchmarks.validation.tables import USUAL, Results, Row
from smhd_core.mediation.calibrated import calibrated

LIKENESS, SUBJECTS, MDM = 0.8, (150, 150), 2.5
COUNTRIES = {"1–4 visits": ("KAZ", "DNK"), "1–24 visits": ("NLD", "USA")}
SCENARIOS = (
    scenarios.shifts_only,
    scenarios.slopes_only,
    scenarios.reference_slopes_only,
    scenarios.four_mediators,
)


def repeats(source, replicates):
    rows = [
        _row(visits, census(source, *countries, repeats="all"), scenario, replicates)
        for visits, countries in COUNTRIES.items()
        for scenario in SCENARIOS
    ]
    return Results(rows, (*USUAL[:6], "oracle", *USUAL[6:]))


def _row(visits, people, scenario, replicates):
    label, scores = f"{visits}: {scenarios.name(scenario).lower()}", []
    for rng in streams(label, replicates):
        planted = scenarios.plant(scenario, people.population, MDM, rng)
        data, truth = clustered(people, planted, SUBJECTS, LIKENESS, rng)
        oracle = least_squares_rejects(data, planted.effects, LIKENESS)
        scores.append({**score(calibrated(data), truth), "oracle": oracle})
    return Row(label, rates(scores))
