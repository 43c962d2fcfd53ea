"""Upstream blocks, gradients and imputed covariates, on whole tables."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.validation import effects
from benchmarks.validation.profiles import census
from benchmarks.validation.scoring import Truth, holds, rates, score, streams
from benchmarks.validation.tables import Results, Row
from benchmarks.validation.whole import DIRECT, MOST_SD, People
from smhd_core.cohort.matching import match_subjects
from smhd_core.mediation.calibrated import calibrated
from smhd_core.mediation.observations import observe
from smhd_core.simulation.outcomes import skewed_noise
from smhd_core.study.cohort import Match

COLUMNS = ("truth", "bias", "mdm", "odm", "rdm", "worst_path", "width", "omd", "fdr")
SIZE = 150  # subjects a group, before matching
POPULATION = 3000  # people a group behind each truth
INCOME = np.array([[0.2, 0.3, 0.5], [0.45, 0.35, 0.2]])  # the groups' shares of three bands


def causes(source, replicates):
    found = census(source, "DNK", "GBR")
    people = People(found.table.to_frame(), found.in_comparison)
    designs = {
        "Two blocks": {"income": True},
        "200 foods": {"foods": 200},
        "Diet, binary": {"binary": True},
    }
    draws = {
        f"{label}{', matched' * matched}": partial(_fed, people, matched=matched, **design)
        for label, design in designs.items()
        for matched in (False, True)
    }
    draws |= {
        "200 foods, no taxon acts": partial(_fed, people, foods=200, strength=0),
        "Two blocks, a quarter missing": partial(_fed, people, income=True, missing=True),
        "Gradient, skewed and confounded": partial(_gradient, people, False),
        "Gradient, binary": partial(_gradient, people, True),
        "Two confounders imputed": partial(_incomplete, people),
    }
    return Results([_row(label, draw, replicates) for label, draw in draws.items()], COLUMNS)


def _row(label, draw, replicates):
    scores, covered = [], []
    for data, truth, paths in map(draw, streams(label, replicates)):
        result = calibrated(data)
        scores.append(score(result, truth))
        covered.append({name: holds(result.paths[name], path) for name, path in paths.items()})
    return Row(label, rates(scores) | {"worst_path": pd.DataFrame(covered).mean().min()})


@dataclass(frozen=True, eq=False)
class Diet:
    """Foods that follow five habits. One sum of them feeds the taxa, and a like sum acts itself."""

    loadings: np.ndarray
    gap: np.ndarray
    feeding: np.ndarray
    direct: np.ndarray

    @classmethod
    def of(cls, foods, rng):
        loadings = rng.normal(0, 0.3, (5, foods))
        gap = rng.normal(size=foods) * np.sqrt(2 / foods) + rng.normal(0, 0.4, 5) @ loadings
        own, other = rng.normal(size=(2, foods)) / np.sqrt(foods)
        feeding = gap / np.linalg.norm(gap) + own
        sums = feeding, feeding + other
        spreads = (np.hypot(np.linalg.norm(loadings @ each), np.linalg.norm(each)) for each in sums)
        return cls(loadings, gap, *(each / sd for each, sd in zip(sums, spreads, strict=True)))

    def draw(self, group, rng):
        habits, own = (rng.normal(size=(len(group), n)) for n in self.loadings.shape)
        return np.outer(group, self.gap) + habits @ self.loadings + own


def _fed(
    people, rng, foods=3, strength=1, income=False, binary=False, matched=False, missing=False
):
    diet, (_, names) = Diet.of(foods, rng), effects.four_amounts(people, rng)
    acting, shift = people.names.isin(names), people.gap(people.logs)
    slopes = np.sign(shift[acting])
    slopes *= strength * 2 / (people.logs[people.in_comparison][:, acting] @ slopes).std()
    feeds = 0.25 * shift / shift.std() + rng.normal(0, 0.1, len(shift))

    def fed(rows, index):
        shares = people.shares[rows] * np.exp(np.outer(index, feeds))
        shares /= shares.sum(axis=1, keepdims=True)
        return shares, np.log(shares[:, acting] + 3e-5) @ slopes

    def world(rows):
        group = people.in_comparison[rows]
        eaten, age = diet.draw(group, rng), rng.normal(0.4 * group * matched)
        band = (rng.random(len(rows))[:, None] > INCOME[1 * group].cumsum(axis=1)).sum(axis=1)
        rest = 1.5 * eaten @ diet.direct - income * band**2 / 2 + DIRECT * group
        return eaten, age, band, rest, *fed(rows, eaten @ diet.feeding)

    # The truth: the comparison group's mean, as one thing at a time becomes the reference group's.
    rows = people.draw(rng, POPULATION)
    eaten, _, _, rest, _, effect = world(rows)
    centre = (rest + effect)[POPULATION:].mean()

    def link(values):
        return expit((values - centre) / MOST_SD - 0.7) if binary else values

    (rest_0, rest_1), (effect_0, effect_1) = np.split(rest, 2), np.split(effect, 2)
    own = link(rest_1 + effect_1).mean()
    unfed = fed(rows[POPULATION:], (eaten[POPULATION:] - diet.gap) @ diet.feeding)[1]
    odm, mdm = own - link(rest_0 + effect_0).mean(), own - link(rest_1 + effect_0).mean()
    paths = {
        "diet": own - link(rest_1 + effect_1 - 1.5 * diet.gap @ diet.direct).mean(),
        "diet > microbiome": own - link(rest_1 + unfed).mean(),
    }
    if income:
        paths |= {"income": -np.diff(INCOME @ [0, 0.5, 2]).item(), "income > microbiome": 0}
    paths["microbiome"] = mdm - paths["diet > microbiome"]
    paths["rest"] = odm - sum(paths.values())

    rows = people.draw(rng, SIZE)
    eaten, age, band, rest, shares, effect = world(rows)
    group, expected = people.in_comparison[rows], link(rest + effect)
    y = expected + matched * age + 3 * skewed_noise(len(rows), rng)
    y = rng.random(len(rows)) < expected if binary else y
    blocks = {"diet": pd.DataFrame(eaten)}
    if income:
        blocks["income"] = pd.DataFrame({"band": np.array(["low", "middle", "high"])[band]})
    if missing:
        for block in blocks.values():
            block.iloc[_lacking(y, group, rng, -2.2), 0] = np.nan
    kept, design = np.arange(len(rows)), {}
    if matched:
        ages = pd.DataFrame({"age": age})
        pair = match_subjects(ages, group, Match(covariates=("age",)))[0].dropna()
        kept, design = pair.index, {"pair": pair, "covariates": ages}
    data = observe(
        pd.DataFrame(shares, columns=people.names).loc[kept],
        pd.Series(group),
        pd.Series(y),
        reference=False,
        upstream=blocks,
        missing="impute",
        **design,
    )
    return data, Truth(odm, mdm * strength, names if strength else frozenset()), paths


def _lacking(y, group, rng, log_odds):
    """More often where the outcome widens the gap, so that complete cases mislead."""
    return rng.random(len(y)) < expit(np.where(group, 1, -1) * (y - y.mean()) / y.std() + log_odds)


def _gradient(people, binary, rng):
    """Age, and the chance of the other country's microbiome, rise with a skewed exposure."""
    effect, mediators = people.plant(effects.four_amounts, rng)
    years, pools = 20 * rng.beta(1, 2, 2 * SIZE), people.draw(rng, 2 * SIZE).reshape(2, -1)
    rows = np.where(rng.random(len(years)) < years / 20, pools[1], pools[0])
    if binary:  # the taxa act in log odds, and the exposure adds to the risk
        effect, direct, design = 0.8 * expit(effect / MOST_SD - 0.5), 0.1, {}
        y = rng.random(len(rows)) < effect[rows] + direct * years / 10
    else:
        age = rng.normal(years / 10)
        direct, design = DIRECT, {"covariates": {"age": age}}
        y = effect[rows] + direct * years / 10 + (age - 1) ** 2 + 3 * skewed_noise(len(rows), rng)
    mdm, table = people.gap(effect) / 2, pd.DataFrame(people.shares[rows], columns=people.names)
    return observe(table, years, y, per=10, **design), Truth(mdm + direct, mdm, mediators), {}


def _incomplete(people, rng):
    """A number and a category each lack a fifth of their values."""
    (effect, mediators), rows = people.plant(effects.four_amounts, rng), people.draw(rng, SIZE)
    group, mdm = people.in_comparison[rows], people.gap(effect)
    wealth = rng.normal(0.5 * group)
    smoking = np.digitize(rng.normal(0.5 * group - 0.4 * wealth), [-0.3, 0.6])
    y = DIRECT * group + effect[rows] + 2 * wealth + np.array([0, 2, -1])[smoking]
    y += 3 * skewed_noise(len(rows), rng)
    known = pd.DataFrame({"wealth": wealth, "smoking": np.array(["never", "past", "now"])[smoking]})
    known = known.mask(np.column_stack([_lacking(y, group, rng, -1.7) for _ in known]))
    data = people.observed(people.shares[rows], y, covariates=known, missing="impute")
    return data, Truth(mdm + DIRECT, mdm, mediators), {}
