"""Studies that strain or break an assumption."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.simulation.studies import Effects, draw_study
from benchmarks.validation.pipeline import COLUMNS, MATCH, SCARCER, TAXA, Design, design_row, linear
from benchmarks.validation.profiles import census
from benchmarks.validation.scenarios import shifts_only, slopes_only
from benchmarks.validation.studies import observed, row
from benchmarks.validation.tables import Results


def limits(source, replicates):
    narrow, wide = (census(source, "CHN", "GBR", taxa).population for taxa in (25, 200))
    draws = {
        "Log-normal outcome, 286 against 36": partial(_noisy, narrow, (286, 36), _log_normal),
        "Noise that grows along the shift": partial(_noisy, narrow, (100, 100), _along_the_shift),
        "Taxa explain 90%, 15 against 286": partial(_overwhelming, narrow, (15, 286)),
        "Taxa explain 90%, wide table": partial(_overwhelming, wide, (100, 100)),
    }
    designs = {
        "Age alone, with `adjust: []`": Design(
            age_effect=linear, settings={"match": MATCH, "adjust": []}
        ),
        "Age alone, U-shaped": Design(age_effect=lambda decades, _: 0.75 * decades**2),
        "Age alone, in one group": Design(age_effect=lambda decades, group: 2 * decades * group),
        "Mediators outside the 22 most abundant": Design(mdm=2, among=SCARCER),
        "Shares under 0.1% act like zeros": Design(mdm=2, floor=1e-3),
    }
    people = census(source, "CHN", "GBR", TAXA)
    rows = [row(label, draw, replicates) for label, draw in draws.items()]
    rows += [design_row(label, people, design, replicates) for label, design in designs.items()]
    return Results(rows, COLUMNS)


def _log_normal(score, rng, sigma=1.2):
    return rng.lognormal(0, sigma, len(score)) - np.exp(sigma**2 / 2)


def _along_the_shift(score, rng):
    """Its SD doubles for each SD by which a profile is more like the reference group's."""
    return rng.normal(0, 2 ** -np.clip(score, -3, 3))


def _noisy(population, sizes, noise, rng):
    planted = shifts_only(population, np.zeros(len(population.shift)), rng)
    made = draw_study(population, replace(planted.effects, noise=(0, 0)), sizes, rng)
    in_comparison = made.group == "comparison"
    score = np.log(made.abundance) @ (population.shift - population.shift.mean())
    score = (score - score[in_comparison].mean()) / score[in_comparison].std()
    made = replace(made, outcome=made.outcome + noise(score, rng) * np.where(in_comparison, 2, 1))
    return observed(made), planted.truth(made.parts.index)


def _overwhelming(population, sizes, rng):
    """The groups are alike, and every taxon acts."""
    slope = rng.normal(size=len(population.shift))
    slope -= slope.mean()
    slope *= 3 / np.std(population.comparison @ slope)
    planted = slopes_only(population, slope, rng)
    made = draw_study(planted.population, Effects(slope, slope, noise=(1, 1)), sizes, rng)
    return observed(made), planted.truth(made.parts.index)
