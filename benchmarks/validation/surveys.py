"""Surveys drawn from NHANES's own people, clusters and weights, with planted outcomes."""

from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.validation import effects
from benchmarks.validation.scoring import Truth
from benchmarks.validation.studies import row
from benchmarks.validation.tables import Results
from benchmarks.validation.whole import COLUMNS, DIRECT, MOST_SD, People
from smhd_core.cohort import build_cohort
from smhd_core.cohort.participants import Participants
from smhd_core.datasets.registry import open_files
from smhd_core.mediation.contrast import contrast_of
from smhd_core.mediation.covariates import encode
from smhd_core.mediation.design import Design
from smhd_core.mediation.observations import observe
from smhd_core.simulation.outcomes import skewed_noise
from smhd_core.study.cohort import CohortSettings

SAMPLED = 0.2  # of the people in a drawn cluster
HORIZON = 8


@dataclass(frozen=True, eq=False)
class Nation(People):
    """The weighted sample is the population, so every true value is a weighted one."""

    people: Participants = None

    @cached_property
    def age(self):
        return self.people.covariates["RIDAGEYR"].to_numpy()

    def design(self, exposure=None):
        return Design(self.in_comparison, exposure=exposure, weight=self.people.weight.to_numpy())

    @cached_property
    def _contrast(self):
        return contrast_of(self.design()).weights

    def gap(self, values):
        return self._contrast @ values

    @cached_property
    def _strata(self):
        rows = pd.Series(np.arange(len(self.table)), self.table.index)
        return [
            [own.to_numpy() for _, own in stratum.groupby(self.people.cluster)]
            for _, stratum in rows.groupby(self.people.stratum, observed=True)
        ]

    def survey(self, rng):
        """Two clusters from each stratum and then people, both with replacement."""
        parts = []
        for number, clusters in enumerate(self._strata):
            for place in (0, 1):
                own = clusters[rng.integers(len(clusters))]
                rows = rng.choice(own, max(round(SAMPLED * len(own)), 1))
                weight = self.people.weight.to_numpy()[rows] * len(clusters) * len(own) / len(rows)
                columns = {"row": rows, "weight": weight, "stratum": number}
                parts.append(pd.DataFrame(columns | {"cluster": 2 * number + place}))
        return pd.concat(parts, ignore_index=True)

    def observed(self, drawn, outcome, exposure=None, **more):
        rows = drawn["row"].to_numpy()
        more |= {role: drawn[role] for role in ("weight", "stratum", "cluster")}
        table = self.table.iloc[rows].reset_index(drop=True)
        if exposure is not None:
            return observe(table, exposure[rows], outcome, per=1, **more)
        return observe(table, self.in_comparison[rows], outcome, reference=False, **more)


def surveys(source, replicates):
    people, nothing, four = nation(source), effects.nothing, effects.four_amounts
    draws = {
        "Numeric: nothing": partial(_numeric, people, nothing),
        "Numeric: four amounts": partial(_numeric, people, four),
        "Binary: four amounts": partial(_binary, people, four),
        "Gradient over income: four amounts": partial(_gradient, people, four),
        "Competing risks: four amounts on the event": partial(_competing, people, four, 0),
        "Competing risks: four amounts on its rival": partial(_competing, people, four, 1),
        "Competing risks, censoring by age: nothing": partial(_censored_by_age, people),
    }
    return Results([row(label, draw, replicates) for label, draw in draws.items()], COLUMNS)


@cache
def nation(source):
    """Black and White adults with a usable profile and a known income."""
    adapter = open_files({"mirror": source.nhanes}, "nhanes")[1]
    settings = CohortSettings(
        group="Ethnicity",
        reference="White",
        comparison="Black",
        outcome="INDFMPIR",
        include="adults",
        adjust=("RIDAGEYR",),
    )
    cohort = build_cohort(adapter, adapter.samples(), settings, seed=1)
    people = cohort.analysed
    return Nation(cohort.community.to_frame(), (people.group == "Black").to_numpy(), people=people)


def _noise(people, drawn, rng):
    """Each cluster adds a tenth to the variance, with an effect of its own in each group."""
    cell = 2 * drawn["cluster"] + people.in_comparison[drawn["row"]]
    return 3 * skewed_noise(len(drawn), rng) + rng.normal(0, 1, cell.max() + 1)[cell]


def _numeric(people, form, rng):
    (effect, mediators), drawn = people.plant(form, rng), people.survey(rng)
    outcome = (DIRECT * people.in_comparison + effect)[drawn["row"]] + _noise(people, drawn, rng)
    mdm = people.gap(effect)
    return people.observed(drawn, outcome), Truth(mdm + DIRECT, mdm, mediators)


def _binary(people, form, rng):
    (effect, mediators), drawn = people.plant(form, rng), people.survey(rng)
    log_odds = effect / MOST_SD - 1
    risk = expit(log_odds - 0.4 * ~people.in_comparison)
    truth = Truth(people.gap(risk), people.gap(expit(log_odds)), mediators)
    return people.observed(drawn, rng.random(len(drawn)) < risk[drawn["row"]]), truth


def _gradient(people, form, rng):
    """The taxa are those that differ by group, so not all of them need move with income."""
    (effect, _), drawn = people.plant(form, rng), people.survey(rng)
    income = people.people.outcome.to_numpy()
    mdm = contrast_of(people.design(income)).weights @ effect
    outcome = (DIRECT * income + effect)[drawn["row"]] + _noise(people, drawn, rng)
    return people.observed(drawn, outcome, income), Truth(mdm + DIRECT, mdm, None)


def _incidence(rates):
    """Of the first of two causes with constant hazards."""
    total = rates.sum(axis=0)
    return rates[0] / total * -np.expm1(-total * HORIZON)


def _followed(people, drawn, rates, dropping_out, rng, **more):
    times = rng.exponential(1 / np.vstack([dropping_out, rates])[:, drawn["row"]])
    history = {"status": times.argmin(axis=0), "event": 1, "horizon": HORIZON}
    return people.observed(drawn, times.min(axis=0), **history, **more)


def _competing(people, form, cause, rng):
    """Taxa that act on the rival alone still move the event's incidence, the other way."""
    (effect, mediators), drawn = people.plant(form, rng), people.survey(rng)
    rates = np.full((2, len(effect)), 0.045)
    rates[cause] *= np.exp(0.3 * effect)
    own = rates * np.where(people.in_comparison, 1, [[0.7], [1]])
    truth = Truth(people.gap(_incidence(own)), people.gap(_incidence(rates)), mediators)
    return _followed(people, drawn, own, np.where(people.in_comparison, 0.08, 0.03), rng), truth


def _censored_by_age(people, rng):
    """The old die sooner of both causes. In the comparison group they also drop out sooner."""
    drawn, age, group = people.survey(rng), (people.age - 45) / 14, people.in_comparison
    rates = np.outer([0.035, 0.02], np.exp(0.8 * age + 0.3 * group))
    terms = encode(pd.DataFrame({"age": age}), group).columns
    odm = contrast_of(people.design(), terms).weights @ _incidence(rates)
    dropping_out = np.where(group, 0.08 * np.exp(0.7 * age), 0.03)
    covariates = {"age": age[drawn["row"]]}
    data = _followed(people, drawn, rates, dropping_out, rng, covariates=covariates)
    return data, Truth(odm, 0, frozenset())
