"""Whole, unfiltered tables, whose taxa act in ways that the analysis is not told."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.validation import effects
from benchmarks.validation.profiles import census, migrants
from benchmarks.validation.scenarios import name
from benchmarks.validation.scoring import Truth
from benchmarks.validation.studies import row
from benchmarks.validation.tables import USUAL, Results
from smhd_core.mediation.observations import observe
from smhd_core.simulation.outcomes import skewed_noise

COLUMNS = ("truth", "bias", *USUAL[1:])
SIZE = 250  # subjects a group
DIRECT, NOISE = 1.0, (3.0, 4.0)
MDM, MOST_SD = 3.0, 2.5  # an effect is scaled to this MDM, unless its SD would pass that
FORMS = (
    effects.nothing,
    effects.four_amounts,
    effects.four_taxa_at_random,
    effects.four_thresholds,
    effects.a_ratio_of_guilds,
    effects.two_pairs_that_need_each_other,
    effects.an_optimum,
    effects.evenness,
    effects.rare_taxa,
)


@dataclass(frozen=True, eq=False)
class People:
    """Real samples of two groups, taken to be a whole population."""

    table: pd.DataFrame  # as the source gave it
    in_comparison: np.ndarray
    reads: int | None = None  # the median, if a study sees counts drawn from these profiles

    @property
    def names(self):
        return self.table.columns

    @cached_property
    def shares(self):
        return self.table.div(self.table.sum(axis=1), axis=0).to_numpy()

    @cached_property
    def logs(self):
        return np.log(self.shares + 3e-5)

    def gap(self, values):
        return values[self.in_comparison].mean(axis=0) - values[~self.in_comparison].mean(axis=0)

    def draw(self, rng, size=SIZE):
        pools = np.flatnonzero(~self.in_comparison), np.flatnonzero(self.in_comparison)
        return np.concatenate([rng.choice(pool, size) for pool in pools])

    def sequenced(self, rows, rng):
        if self.reads is None:
            return self.shares[rows]
        reads = self.reads * rng.lognormal(0, 0.5, len(rows))
        return rng.multinomial(reads.astype(int), self.shares[rows])

    def plant(self, form, rng):
        effect, mediators = form(self, rng)
        gap, sd = self.gap(effect), effect[self.in_comparison].std()
        scale = sd and np.sign(gap) * min(MDM / abs(gap), MOST_SD / sd)
        return scale * (effect - effect[self.in_comparison].mean()), mediators

    def observed(self, abundance, outcome, **design):
        group = np.repeat([0, 1], len(outcome) // 2)
        table = pd.DataFrame(abundance, columns=self.names)
        return observe(table, group, outcome, reference=0, **design)


def forms(source, replicates):
    people = _countries(source, "JPN", "NLD")
    draws = {name(form): partial(_numeric, people, form) for form in FORMS}
    return Results([row(label, draw, replicates) for label, draw in draws.items()], COLUMNS)


def whole(source, replicates):
    shotgun, amplicon = _countries(source, "DNK", "GBR"), People(*migrants(source), reads=20_000)
    designs = {
        "16S counts": partial(_numeric, amplicon),
        "16S counts, binary": partial(_binary, amplicon),
        "Binary": partial(_binary, shotgun),
        "Three visits a subject": partial(_visits, shotgun),
        "Matched pairs": partial(_pairs, shotgun),
        "Curved age, little overlap": partial(_aged, shotgun),
    }
    draws = {
        f"{label}: {name(form).lower()}": partial(design, form)
        for label, design in designs.items()
        for form in FORMS[:2]
    }
    for given in ("counts", "counts without singletons", "shares"):
        draws[f"2,000 against 50,000 reads, as {given}"] = partial(_depths, shotgun, given)
    return Results([row(label, draw, replicates) for label, draw in draws.items()], COLUMNS)


def _countries(source, reference, comparison):
    people = census(source, reference, comparison)
    return People(people.table.to_frame(), people.in_comparison)


def _noise(rows, rng):
    return skewed_noise(len(rows), rng) * np.repeat(NOISE, len(rows) // 2)


def _study(people, form, rng, size=SIZE):
    """The rows drawn, their expected outcomes, and the truth."""
    (effect, mediators), rows = people.plant(form, rng), people.draw(rng, size)
    mdm = people.gap(effect)
    expected = DIRECT * people.in_comparison + effect
    return rows, expected[rows], Truth(mdm + DIRECT, mdm, mediators)


def _numeric(people, form, rng):
    rows, expected, truth = _study(people, form, rng)
    return people.observed(people.sequenced(rows, rng), expected + _noise(rows, rng)), truth


def _binary(people, form, rng):
    """Risks are about 25%, and the taxa move the log odds by an SD of up to one."""
    (effect, mediators), rows = people.plant(form, rng), people.draw(rng)
    log_odds = effect / MOST_SD - 1
    risk = expit(log_odds - 0.4 * ~people.in_comparison)
    truth = Truth(people.gap(risk), people.gap(expit(log_odds)), mediators)
    events = rng.random(len(rows)) < risk[rows]
    return people.observed(people.sequenced(rows, rng), events), truth


def _visits(people, form, rng):
    """A subject's visits share 70% of the outcome's noise, and differ a little in profile."""
    rows, expected, truth = _study(people, form, rng, SIZE // 2)
    subject = np.repeat(np.arange(len(rows)), 3)
    shares = people.shares[rows[subject]]
    noise = 0.7**0.5 * _noise(rows, rng)[subject] + 0.3**0.5 * _noise(subject, rng)
    varied = shares * rng.lognormal(0, 0.3, shares.shape)
    return people.observed(varied, expected[subject] + noise, cluster=subject), truth


def _pairs(people, form, rng):
    rows, expected, truth = _study(people, form, rng)
    pair = np.tile(np.arange(SIZE), 2)
    outcome = expected + _noise(rows, rng) + rng.normal(0, 3, SIZE)[pair]
    return people.observed(people.shares[rows], outcome, pair=pair), truth


def _aged(people, form, rng):
    """The groups' ages are 1.5 SD apart. Age acts as a wave, and one clinic serves one group."""
    rows, expected, truth = _study(people, form, rng)
    group = people.in_comparison[rows]
    age = rng.normal(1.5 * group)
    clinic = np.where(group & (rng.random(len(rows)) < 0.2), "C", rng.choice(["A", "B"], len(rows)))
    outcome = expected + 3 * np.sin(age) + 5 * (clinic == "C") + _noise(rows, rng)
    covariates = {"age": age, "clinic": clinic}
    return people.observed(people.shares[rows], outcome, covariates=covariates), truth


def _depths(people, given, rng):
    """The groups are alike but for their reads, and richness acts."""
    rows = rng.choice(np.flatnonzero(people.in_comparison), 2 * SIZE)
    group, richness = np.repeat([0, 1], SIZE), np.sum(people.shares[rows] > 0, axis=1)
    reads = np.where(group, 2_000, 50_000) * rng.lognormal(0, 0.4, len(rows))
    counts = rng.multinomial(reads.astype(int), people.shares[rows])
    tables = {
        "counts": counts,
        "counts without singletons": counts * (counts > 1),
        "shares": counts / counts.sum(axis=1, keepdims=True),
    }
    outcome = DIRECT * group + MOST_SD * richness / richness.std() + _noise(rows, rng)
    return people.observed(tables[given], outcome), Truth(DIRECT, 0, frozenset())
