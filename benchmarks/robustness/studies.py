"""A population of whole tables, and studies drawn from it with a planted outcome."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from smhd_core.mediation.calibrated.inference import fit_paths
from smhd_core.mediation.calibrated.linear import linearised
from smhd_core.mediation.observations import Observations, observe
from smhd_core.mediation.outcomes import Binary
from smhd_core.mediation.outcomes.binary.simulation import intercept
from smhd_core.simulation.outcomes import skewed_noise, sparse_slope

NOISE = 4.0  # its SD, for a numeric outcome
RISKS = 0.33, 0.47  # of the two groups, for a binary one


@cache
def adults(folder):
    shares = pd.read_csv(folder / "adults_shares.csv.gz", index_col=0)
    people = pd.read_csv(folder / "adults_samples.csv", index_col=0).loc[shares.index]
    return shares.div(shares.sum(axis=1), axis=0), people


@dataclass(frozen=True, eq=False)
class Population:
    data: Observations

    @property
    def shift(self):
        return self.data.contrast.weights @ self.data.logs

    def score(self, mdm, binary=False, direction=None):
        """Everyone's log-contrast that gives `mdm`; by default of the four that shift most."""
        direction = sparse_slope(self.shift, 1) if direction is None else direction
        unit, group = self.data.logs @ direction / (direction @ self.shift), self.data.in_comparison
        if not (binary and mdm):
            return mdm * unit

        def excess(times):
            level = intercept(times * unit[group], RISKS[1])
            return RISKS[1] - expit(level + times * unit[~group]).mean() - mdm

        return brentq(excess, 0, np.copysign(20, mdm)) * unit

    def rows(self, size, rng):
        sides = ~self.data.in_comparison, self.data.in_comparison
        return np.concatenate([rng.choice(np.flatnonzero(side), size, False) for side in sides])

    def study(self, rows, score, rng, binary=False):
        """Those people, with an outcome that follows everyone's `score`."""
        data, group = self.data.take(rows), self.data.in_comparison
        if not binary:
            return replace(data, y=score[rows] + NOISE * skewed_noise(len(rows), rng))
        levels = [intercept(score[group == side], risk) for side, risk in enumerate(RISKS)]
        risks = expit(score + np.where(group, levels[1], levels[0]))[rows]
        return replace(data, y=1.0 * (rng.random(len(rows)) < risks), outcome=Binary("event"))


@cache
def population(folder, countries=("CHN", "GBR")):
    shares, people = adults(folder)
    country = people["country"][people["country"].isin(countries)]
    noise = np.random.default_rng(0).normal(size=len(country))
    return Population(observe(shares.loc[country.index], country, noise, reference=countries[0]))


def linear(data):
    return linearised(fit_paths(data))
