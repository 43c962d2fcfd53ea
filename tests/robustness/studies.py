"""Small studies with a known answer, and the checks on them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.simulation.events import draw_events
from benchmarks.simulation.studies import Effects, Population, draw_study
from smhd_core.mediation.algebra import orthonormal_basis, residualise
from smhd_core.mediation.calibrated.inference import fit_paths
from smhd_core.mediation.calibrated.linear import linearised
from smhd_core.mediation.observations import observe
from smhd_core.robustness.assessment import check
from smhd_core.robustness.pilot import Pilot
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
    """The paper's model, on which least squares gives exact answers to test against."""
    design = {"reference": "reference", "logs_only": True, "curved": False} | design
    return observe(study.abundance, study.group, study.outcome, **design)


def linear(data, estimator="auto"):
    return linearised(fit_paths(data, estimator))


def pilot_of(data, estimator="auto"):
    return Pilot.of(fit_paths(data, estimator))


def strength(found, hidden):
    """The partial R² of columns that a fit leaves out: with the pattern, and with the outcome."""
    slopes, weights = found.fit.slopes, found.weights
    columns = residualise(found.row_scale[:, None] * hidden[found.rows], slopes.model.others)
    along = np.column_stack([slopes.fit.fitted(each) for each in columns.T])
    beside_d = columns - along + np.outer(weights, weights @ along) / (weights @ weights)
    return tuple(
        np.sum((target @ orthonormal_basis(by)) ** 2) / (target @ target)
        for target, by in ((weights, beside_d), (found.residuals, columns - along))
    )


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
    source = Named(
        sheet,
        counts,
        columns={"bmi": {"extremes": "real"}},
        **({"batch": "lab"} if roles is None else roles),
    )
    if "subject" not in (roles or {}):  # profiles are drawn with replacement, so some recur
        settings = {"repeats": "independent"} | settings
    return Specification(source.build(**settings), None, "auto")


def fitted(base):
    return linearised(base.fit)


def checked(base):
    return check(base.cohort.enrolment, base.cohort.plan, base.pseudocount, base.estimator, 1)
