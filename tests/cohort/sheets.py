"""Small sources in memory, for the cohort's tests."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_core.cohort import build_cohort, check_cohort
from smhd_core.columns.declaring import declare
from smhd_core.study.cohort import RANKS, CohortSettings
from smhd_core.study.columns import Column
from smhd_core.study.loading import validate
from smhd_core.table import Samples, Table


class Source:
    """Stands where an adapter does, and records which samples were read."""

    def __init__(self, sheet, counts=None, presets=None, candidates=(), columns=None, **roles):
        columns = {name: validate(Column, each) for name, each in (columns or {}).items()}
        self.samples = replace(declare(Samples(sheet), columns), **roles)
        self.counts = reads(sheet) if counts is None else counts
        self.presets, self.candidates, self.read = presets or {}, candidates, []

    def read_table(self, samples):
        self.read.extend(samples.sheet.index)
        return replace(table(self.counts.loc[samples.sheet.index]), samples=samples)

    def check(self, **given):
        check_cohort(self, self.samples, settings(**given))

    def build(self, seed=1, **given):
        asked = settings(**given)
        return build_cohort(self, self.samples, asked, seed=seed)


def settings(**given):
    return validate(CohortSettings, {"group": "site", "reference": "A", "outcome": "bmi", **given})


def people(size=200, seed=0):
    """Site B is a little older, and heavier."""
    random = np.random.default_rng(seed)
    in_b = np.arange(size) % 5 < 2
    age = random.normal(45 + 3 * in_b, 10).round()
    columns = {
        "site": np.where(in_b, "B", "A"),
        "age": age,
        "sex": random.choice(["female", "male"], size),
        "bmi": random.normal(20 + 0.1 * age + 2 * in_b, 3).round(2),
    }
    return pd.DataFrame(columns, [f"S{at:04}" for at in range(size)])


def reads(sheet, taxa=6):
    counts = np.random.default_rng(1).integers(1, 100, (len(sheet), taxa))
    return pd.DataFrame(counts, sheet.index, [f"taxon_{at}" for at in range(taxa)])


def table(counts, lineages=None, ranks=RANKS[-3:]):
    taxonomy = pd.DataFrame(index=counts.columns)
    if lineages is not None:
        taxonomy = pd.DataFrame([each.split(";") for each in lineages], counts.columns, ranks)
    samples = Samples(pd.DataFrame(index=counts.index))
    return Table(samples, sparse.csr_array(counts.to_numpy(float)), taxonomy, is_counts=True)


def with_cells(sheet, column, cells):
    """The sheet with the first cells of a column retyped."""
    values = sheet[column].tolist()
    return sheet.assign(**{column: pd.Series([*cells, *values[len(cells) :]], sheet.index, object)})


def said(remarks, words):
    return any(words in remark for remark in remarks)


def related(size, likeness, sets=40, shared=("age", "sex", "bmi")):
    """Sets of samples, named by `tag`, that share some traits and this part of their log shares."""
    random = np.random.default_rng(2)
    sheet, member = people(sets * size), np.repeat(np.arange(sets), size)
    common = people(sets, seed=5).iloc[member].set_axis(sheet.index)
    sheet = sheet.assign(tag=[f"T{at}" for at in member], **common[["site", *shared]])
    logs = likeness**0.5 * random.normal(size=(sets, 60))[member]
    logs += (1 - likeness) ** 0.5 * random.normal(size=logs.shape)
    counts = random.poisson(200 * np.exp(logs))
    return sheet, pd.DataFrame(counts, sheet.index, [f"taxon_{at}" for at in range(60)])
