"""Studies that start from raw profiles and a sample sheet, as `analyse` does.

Matching changes who is compared, so the truth belongs to the design: it is the gap in the
noiseless outcome, and in its microbial term, under the overlap weights, averaged over all studies.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from benchmarks.simulation.studies import Effects
from benchmarks.validation.profiles import census
from benchmarks.validation.scoring import Truth, rates, score, streams
from benchmarks.validation.tables import USUAL, Results, Row
from smhd_core.cohort import build_cohort
from smhd_core.cohort.observing import observations
from smhd_core.mediation.calibrated import calibrated
from smhd_core.simulation.outcomes import sparse_slope
from smhd_core.study.cohort import CohortSettings
from smhd_core.study.columns import Column
from smhd_core.table import Samples, Table

MATCH = {"covariates": ["age", "gender"], "exact": ["gender"]}
COLUMNS = ("truth", "bias", *USUAL[1:])
TAXA = 40  # whose log shares the outcome may depend on; the analysis gets the whole table
ABUNDANT, SCARCER = slice(0, 15), slice(22, 40)  # by rank of abundance


@dataclass(frozen=True)
class Design:
    mdm: float = 0
    among: slice = field(default_factory=lambda: ABUNDANT)
    age_effect: Callable = lambda decades, in_comparison: 0 * decades
    settings: dict = field(default_factory=lambda: {"match": MATCH})
    floor: float = 0  # the share below which a taxon's amount hardly matters to the outcome
    sizes: tuple[int, int] = (300, 300)
    likeness: float = 0.7


@dataclass(frozen=True)
class InMemory:
    """Stands where an adapter does."""

    table: Table
    presets = candidates = ()

    def read_table(self, samples):
        return replace(self.table.only(samples.sheet.index), samples=samples)


def linear(decades, in_comparison):
    return 1.5 * decades


def pipeline(source, replicates):
    people = census(source, "CHN", "GBR", TAXA)
    designs = {
        "Shifts only": Design(),
        "Age alone": Design(age_effect=linear),
        "Four mediators, and age": Design(mdm=2, age_effect=linear),
        "The same, adjusted and not matched": Design(
            mdm=2, age_effect=linear, settings={"adjust": ["age", "gender"]}
        ),
    }
    rows = [design_row(label, people, design, replicates) for label, design in designs.items()]
    return Results(rows, COLUMNS)


def design_row(label, people, design, replicates):
    people = replace(people, logs=np.log(np.exp(people.logs) + design.floor))
    slope = _slope(people, design)
    studies = [_analysed(people, slope, design, rng) for rng in streams(label, replicates)]
    results, gaps = zip(*studies, strict=True)
    truth = Truth(*np.mean(gaps, axis=0), frozenset(people.logs.columns[slope != 0]))
    return Row(label, rates([score(result, truth) for result in results]))


def _slope(people, design):
    shares = np.exp(people.logs).groupby(people.in_comparison).mean().mean()
    candidates = np.argsort(-shares.to_numpy())[design.among]
    slope = np.zeros(len(shares))
    slope[candidates] = sparse_slope(people.population.shift[candidates], design.mdm)
    return slope


def _analysed(people, slope, design, rng):
    drawn, effects = people.resample(design.sizes, rng), Effects(slope, slope)
    sheet, group = drawn.table.samples.sheet, drawn.in_comparison
    microbial = drawn.logs @ slope
    expected = effects.direct * group + microbial + design.age_effect((sheet.age - 45) / 10, group)
    sheet = sheet.assign(
        group=np.where(group, "B", "A"),
        outcome=expected + drawn.noise(effects, design.likeness, rng),
        family=drawn.unit,
    )
    samples = Samples(sheet, cluster="family", columns={"outcome": Column(extremes="real")})
    settings = CohortSettings(
        group="group",
        reference="A",
        outcome="outcome",
        repeats="independent",  # people are drawn with replacement
        **design.settings,
    )
    cohort = build_cohort(InMemory(drawn.table), samples, settings, seed=1)
    kept = cohort.analysed.group.index
    weights = cohort.overlap.weights if cohort.overlap else pd.Series(2 / len(kept), kept)
    signed = weights * np.where(sheet.group[kept] == "B", 1, -1)
    gaps = signed @ pd.concat([expected, microbial], axis=1).loc[kept]
    if cohort.overlap is None:  # what matching leaves of age is no part of the true gap
        gaps.iloc[0] = gaps.iloc[1] + effects.direct
    return calibrated(observations(cohort)), gaps
