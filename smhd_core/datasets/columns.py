"""The parts that a sample sheet's columns could play. These are suggestions, never choices."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from smhd_core.cohort.batches import looks_like_a_batch, names_a_batch
from smhd_core.cohort.recurrence import find_recurrence, sketch
from smhd_core.cohort.subjects import names_a_subject
from smhd_core.columns.cells import as_labels, as_variable, is_categorical
from smhd_core.columns.reading import read_covariate, reading_of
from smhd_core.errors import InputError
from smhd_core.table import ROLES, Samples, Table

MOST_LEVELS = 60
_MOST_CODES = 6  # a number with no more values than this may be a code for groups
_MOST_COVARIATE_LEVELS = 12

_WORDS = {
    "time": r"time(point|stamp)?|visit|date|days?|weeks?|months?|wave",
    "depth": r"reads?|depth|seq(uencing)?|n|num(ber)?|of|total|library|size|count",
    "label": r"(sample)?id|barcode|accession|pmid|taxid",
    "group": r"group|race|ethnicity|country|region|population|diagnosis|treatment|sex|gender",
    "outcome": r"bmi|outcome|glucose|hba1c|cholesterol|hdl|ldl|triglycerides|crp|pressure|score",
    "covariate": r"age|sex|gender|smok\w*|alcohol|diet|education",
}
_WEIGHT = re.compile(
    r"(?i)^wt[a-z]+\d+yr$|^(p|fin|ps?)w(eigh|g)?t$"
    r"|(survey|svy|sampling|design|ipw?)[\W_]?w(eigh|g)?ts?(?![a-z])"
)
_WEIGHT_OR_A_BODYS = re.compile(r"(?i)(person|final|exam\w*)[\W_]?w(eigh|g)?ts?(?![a-z])")
_CLUSTER = re.compile(  # the set's own name, unlike a fact about it such as household_income
    r"(?i)(family|household|twin|couple|cage|litter)"
    r"[\W_]*(pair)?[\W_]*(id|no|nr|num|number|code|name)?[\W_]*$"
)
_STRATUM = re.compile(r"(?i)strat(um|a)|^\w*v(ar)?stra?t?$")
_SAMPLING_UNIT = re.compile(r"(?i)psu([\W_]?id)?$|^cluster([\W_]?id)?$")


@dataclass(frozen=True)
class Suggestions:
    """Column names for each part, the likeliest first."""

    groups: Mapping[str, Mapping[str, int]]  # samples at each level, the largest first
    outcomes: tuple[str, ...]
    covariates: tuple[str, ...]
    subject: tuple[str, ...]  # only those in which a person recurs
    time: tuple[str, ...]
    cluster: tuple[str, ...]
    batch: tuple[str, ...]
    depth: tuple[str, ...] = ()
    weight: tuple[str, ...] = ()  # a survey's; its sampling units are under `cluster`
    stratum: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def suggest_columns(samples: Samples, table: Table | None = None) -> Suggestions:
    """With the `table`, a subject's column is also found by its samples' profiles."""
    variables = {str(name): plain_variable(cells) for name, cells in samples.sheet.items()}
    distinct = {name: values.nunique() for name, values in variables.items()}
    answers = {name: values.count() for name, values in variables.items()}
    varying = [name for name in variables if distinct[name] > 1]
    recurring = [name for name in varying if distinct[name] < answers[name]]

    def likeliest(part: str, names: list[str]) -> tuple[str, ...]:
        return tuple(sorted(names, key=lambda n: (-_likeness(part, n), -answers[n])))

    def named(part: str, names: list[str], least: float = 0.5) -> tuple[str, ...]:
        alike = [name for name in names if _likeness(part, name) >= least]
        return likeliest(part, alike)

    personal = [name for name, values in variables.items() if names_a_subject(values)]
    people = [name for name in personal if name in recurring and distinct[name] > 3]
    if table is not None and not (people or samples.subject):
        everyone = np.zeros(len(table.samples.sheet), np.intp)
        recurs = find_recurrence(table.samples.sheet, sketch(table), everyone)
        people = [recurs.column] if recurs and recurs.is_person and recurs.merit else []
    subject = (samples.subject,) if samples.subject else likeliest("label", people)
    time = (samples.time,) if samples.time else named("time", varying)
    measured = [
        name
        for name in variables
        if not (_likeness("label", name) or name in personal or name in subject)
    ]
    numbers = [name for name in measured if not is_categorical(variables[name])]
    labels = [name for name in measured if name not in numbers or distinct[name] <= _MOST_CODES]
    levels = {
        name: _levels(samples.sheet[name]) for name in labels if distinct[name] <= MOST_LEVELS
    }
    groups = [name for name, sizes in levels.items() if _has_two_groups(sizes)]
    quantities = [name for name in numbers if distinct[name] > 2 and name not in time]
    binary = [name for name in groups if distinct[name] == 2]
    factors = [name for name in groups if 1 < distinct[name] <= _MOST_COVARIATE_LEVELS]
    reads = [name for name in quantities if variables[name].median() >= 1000]
    small_sets = [name for name in recurring if distinct[name] > max(3, answers[name] / 20)]
    batches = [
        name
        for name in recurring
        if names_a_batch(name) and name not in time and looks_like_a_batch(samples.sheet[name])
    ]
    has_units = any(map(_SAMPLING_UNIT.search, recurring))
    weights = [name for name in quantities if _is_a_survey_weight(variables[name], has_units)]
    strata, units = (
        tuple(name for name in recurring if weights and pattern.search(name))
        for pattern in (_STRATUM, _SAMPLING_UNIT)
    )
    found = Suggestions(
        groups={name: levels[name] for name in likeliest("group", groups)},
        outcomes=likeliest("outcome", quantities) + likeliest("outcome", binary),
        covariates=likeliest("covariate", list(dict.fromkeys(quantities + factors))),
        subject=subject,
        time=time,
        cluster=units or tuple(filter(_CLUSTER.search, small_sets)),
        batch=tuple(batches),
        depth=() if table and table.is_counts else named("depth", reads, least=1),
        # Specimens come from the examination, whose weights allow for those who did not attend.
        weight=tuple(sorted(weights, key=lambda name: not re.search("mec|exam", name, re.I))),
        stratum=strata,
    )
    declared: dict[str, Any] = {role: (name,) for role in ROLES if (name := getattr(samples, role))}
    return replace(found, **declared)


def _is_a_survey_weight(values: pd.Series, has_units: bool) -> bool:
    """By its name. A plain "weight" is a body's, as is a "final weight" without sampling units."""
    name = str(values.name)
    is_named = _WEIGHT.search(name) or (has_units and _WEIGHT_OR_A_BODYS.search(name))
    return bool(is_named and values.min() >= 0)


def how_it_is_read(samples: Samples, name: str) -> str:
    """A column's type, levels or spread and missing values, or else why it would stop a run."""
    try:
        return f"{reading_of(samples, name, read_covariate(samples, name)).in_words()}."
    except InputError as error:
        return f"would stop a run. {error}"


def names_sample_data(names: Sequence[str]) -> bool:
    """Whether names such as age and BMI are too many among these for them to be taxa."""
    parts = ("group", "outcome", "covariate")
    usual = sum(any(_likeness(part, name) >= 0.5 for part in parts) for name in names[:100])
    return usual > len(names) / 4


def plain_variable(cells: pd.Series) -> pd.Series:
    try:
        return as_variable(cells)
    except InputError:  # numbers with a stray cell, which is reported if the column is chosen
        return pd.to_numeric(cells, errors="coerce")


def _levels(cells: pd.Series) -> dict[str, int]:
    sizes = as_labels(cells, literal=["NA"]).value_counts(sort=False)
    return dict(sorted(zip(sizes.index, sizes.tolist(), strict=True), key=lambda level: -level[1]))


def _has_two_groups(sizes: Mapping[str, int]) -> bool:
    return sum(size > 1 for size in sizes.values()) >= 2 and len(sizes) <= sum(sizes.values()) / 2


def _likeness(part: str, column: str) -> float:
    """The share of a name's words that are usual for a part."""
    words = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", column.strip("#"))
    return sum(bool(re.fullmatch(_WORDS[part], word, re.IGNORECASE)) for word in words) / len(words)
