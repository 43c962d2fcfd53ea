"""Small studies with a known answer, and the checks on them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.simulation.events import draw_events
from benchmarks.simulation.studies import Effects, Population, draw_study
from smhd_core.mediation.observations import observe
from smhd_core.mediation.outcomes.continuous.diagnostics import LinearFit
from smhd_core.robustness.assessment import check
from smhd_core.robustness.specification import Specification
from smhd_core.simulation.outcomes import sparse_slope
from tests.cohort.sheets import Source, table

TAXA = 8


@cache
def population(taxa=TAXA):
    """Correlated, normal log ratios."""
    rng = np.random.default_rng(0)
    mixing = np.eye(taxa) + rng.normal(0, 0.8 / np.sqrt(taxa), (taxa, taxa))
    reference, comparison = rng.normal(size=(2, 4000, taxa)) @ mixing
    return Population(reference, comparison + np.linspace(-0.8, 0.8, taxa))


def draw(size, mdm, rng, taxa=TAXA, **clusters):
    slope = sparse_slope(population(taxa).shift, mdm)
    return draw_study(population(taxa), Effects(slope, slope), (size, size), rng, **clusters)


def draw_binary(size, log_ratio, risks, rng, **clusters):
    slope = sparse_slope(population().shift, log_ratio)
    return draw_events(population(), Effects(slope, slope), risks, (size, size), rng, **clusters)


def observed(study, **design):
    return observe(study.abundance, study.group, study.outcome, reference="reference", **design)


def survey(size=120, mdm=4, seed=0, batches=4):
    """A sheet and its counts, with a few zeros. Site B is the comparison group."""
    rng = np.random.default_rng(seed)
    study = draw(size, mdm, rng)
    in_b = (study.group == "comparison").to_numpy()
    columns = {
        "site": np.where(in_b, "B", "A"),
        "bmi": study.outcome,
        "age": rng.normal(45 + 4 * in_b, 8).round(),
        "lab": [f"lab {number}" for number in rng.integers(batches, size=2 * size)],
    }
    ids = [f"S{at:04}" for at in range(2 * size)]
    shares = study.abundance.div(study.abundance.sum(axis=1), axis=0)
    return pd.DataFrame(columns).set_axis(ids), (200 * shares).round().set_axis(ids)


class Named(Source):
    """Two species to a genus, and two genera to a family."""

    def read_table(self, samples):
        lineages = [f"F{at // 4};G{at // 2};G{at // 2} s{at}" for at in range(self.counts.shape[1])]
        return replace(table(self.counts.loc[samples.sheet.index], lineages), samples=samples)


def specified(sheet, counts, roles=None, **settings):
    source = Named(sheet, counts, **({"batch": "lab"} if roles is None else roles))
    return Specification(source.build(**settings), None, "auto")


def fitted(base):
    return LinearFit.of(base.data, base.measures.estimator.name)


def checked(base):
    return check(base.cohort.enrolment, base.cohort.plan, base.pseudocount, base.estimator, 1)
