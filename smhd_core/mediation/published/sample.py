"""The data as the compiled code takes them, and what a half of them can estimate."""

from typing import NamedTuple

import numpy as np

from smhd_core.mediation.observations import Observations
from smhd_core.mediation.published.algebra import Floats, Indices, add, dot
from smhd_core.mediation.published.compiling import compiled, internal, merged

_COLLINEAR = 1e-8  # of a column's sum of squares
_MOST_LEVERAGE = 0.99


class Sample(NamedTuple):
    logs: Floats
    group: Indices  # R
    outcome: Floats  # centred
    pattern: Indices  # each subject's row of `patterns`
    patterns: Floats  # the distinct rows of X
    frequencies: Floats  # the share of subjects with each


class Subset(NamedTuple):
    """Some of the subjects, with their design (1, R, X)."""

    rows: Indices
    design: Floats  # terms x subjects; zero for a covariate that they cannot estimate
    complete: bool  # whether they can estimate every covariate


def sample_of(data: Observations) -> Sample:
    patterns, pattern, counts = np.unique(
        data.covariates, axis=0, return_inverse=True, return_counts=True
    )
    return Sample(
        logs=np.array(data.logs, order="C"),
        group=data.in_comparison.astype(np.intp),
        outcome=data.y - data.y.mean(),
        pattern=pattern.ravel(),
        patterns=np.array(patterns, order="C"),
        frequencies=counts / len(pattern),
    )


@compiled
def halve(group: Indices, order: Indices) -> tuple[Indices, Indices]:
    """The rows of the first half of each group in `order`, rounded up; and the other rows."""
    places = np.zeros(2, np.intp)
    for r in group:
        places[r] += 1
    places[0], places[1] = (places[0] + 1) // 2, (places[1] + 1) // 2
    cut = places[0] + places[1]
    rows, first, second = np.empty(len(order), np.intp), 0, cut
    for row in order:
        places[group[row]] -= 1
        if places[group[row]] >= 0:
            rows[first], first = row, first + 1
        else:
            rows[second], second = row, second + 1
    return rows[:cut], rows[cut:]


@internal
def subset(sample: Sample, rows: Indices) -> Subset:
    design = np.empty((2 + sample.patterns.shape[1], len(rows)))
    for i, row in enumerate(rows):
        design[0, i], design[1, i] = 1.0, sample.group[row]
        for x in range(sample.patterns.shape[1]):
            design[2 + x, i] = sample.patterns[sample.pattern[row], x]
    return Subset(rows, design, _blank_inestimable(design))


@merged
def _blank_inestimable(design: Floats) -> bool:
    """Zero each covariate that follows from the terms before it or singles out one subject.

    One subject with parameters of their own would make the Dirichlet likelihood unbounded.
    """
    terms, size = design.shape
    basis, leverage, complete = np.zeros((terms, size)), np.zeros(size), True
    for term in range(terms):
        column, new = design[term], basis[term]
        add(new, 1.0, column)
        for earlier in range(term):
            add(new, -dot(new, basis[earlier]), basis[earlier])
        squares = dot(new, new)
        estimable = squares > _COLLINEAR * dot(column, column)
        for i in range(size):
            estimable &= term < 2 or new[i] * new[i] < (_MOST_LEVERAGE - leverage[i]) * squares
        scale = 1 / np.sqrt(squares) if estimable else 0.0
        for i in range(size):
            column[i] *= estimable
            new[i] *= scale
            leverage[i] += new[i] * new[i]
        complete &= estimable
    return complete
