"""Populations of real or made-up profiles, and studies drawn from them."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.simulation.events import draw_events
from benchmarks.simulation.studies import Effects, Population, draw_study
from smhd_core.mediation.features import log_shares
from smhd_core.mediation.observations import observe
from smhd_core.mediation.outcomes.binary.simulation import intercept
from smhd_core.simulation.outcomes import sparse_slope

NOISE = Effects.noise[1]


@cache
def population(taxa, folder, countries=("CHN", "USA")):
    if folder is None:
        return Population.made_up(taxa, np.random.default_rng(0))
    country = pd.read_csv(folder / "cohort_samples.csv", index_col=0)["country"]
    country = country[country.isin(countries)]
    counts = pd.read_csv(folder / "cohort_counts.csv.gz", index_col=0).loc[country.index]
    shares = counts.div(counts.sum(axis=1), axis=0)
    logs = log_shares(shares[shares.mean().nlargest(taxa).index].to_numpy() + 1e-6)
    return Population(*(logs[country == name] for name in countries))


def slope_for(pool, mdm, risk=None, direction=None):
    """The multiple of `direction` that gives `mdm`: in risk, if the comparison group has `risk`."""
    direction = sparse_slope(pool.shift, 1) if direction is None else direction
    unit = direction / (direction @ pool.shift)
    if risk is None:
        return mdm * unit

    def excess(multiple):
        level = intercept(pool.comparison @ unit * multiple, risk)
        return risk - expit(level + pool.reference @ unit * multiple).mean() - mdm

    return brentq(excess, 0, np.copysign(20, mdm)) * unit


def study_of(pool, size, slope, rng, risks=None, **clusters):
    if risks is None:
        return draw_study(pool, Effects(slope, slope), (size, size), rng, **clusters)
    return draw_events(pool, Effects(slope, slope), risks, (size, size), rng, **clusters)


def observed(study, **design):
    return observe(study.abundance, study.group, study.outcome, reference="reference", **design)
