"""The outcome model, Y = α0 + αR R + αX'X + αM' log M + αC' log M · R + ε."""

from typing import NamedTuple

import numpy as np

from smhd_core.mediation.published.algebra import Flags, Floats, dot, sweep
from smhd_core.mediation.published.compiling import internal, merged
from smhd_core.mediation.published.group_lasso import Quadratic, solve_grid
from smhd_core.mediation.published.sample import Sample, Subset
from smhd_core.mediation.published.selection import count_nonzero
from smhd_core.mediation.published.zero_sum import zero_sum_inverse

GROUP_PENALTIES = np.linspace(0, 1, 11)  # λ1
INTERACTION_PENALTIES = np.linspace(0, 2, 11)  # λ2

# Of the mean curvature. Where taxa are collinear, it picks the shortest of the equal solutions.
_RIDGE = 1e-10


class Regression(NamedTuple):
    """The sum of squares in θ = (αM, αC) alone: α0, αR and αX are at their best for each θ."""

    loss: Quadratic  # SSR(θ) − SSR(0)
    squares: float  # SSR(0)
    rounding: float  # a smaller SSR is rounding error
    profile: Floats  # the coefficients on (1, R, X) of each of log M, log M · R and Y
    subjects: int


class OutcomePath(NamedTuple):
    """One row for each (λ1, λ2), with λ2 varying fastest."""

    slopes: Floats  # αM, then αC
    bic: Floats  # infinite where the fit did not converge


@internal
def regression(sample: Sample, part: Subset) -> Regression:
    terms, size = len(part.design), 2 * sample.logs.shape[1]
    gram = _gram(sample, part)
    total = gram[-1, -1]
    sweep(gram, terms)
    hessian, linear, trace = np.empty((size, size)), np.empty(size), 0.0
    for i in range(size):
        for j in range(size):
            hessian[i, j] = 2 * gram[terms + i, np.uintp(terms + j)]
        linear[i] = 2 * gram[terms + i, -1]
        trace += hessian[i, i]
    curvature = max(trace / size, len(part.rows))
    for i in range(size):
        hessian[i, i] += _RIDGE * curvature
    # A thousandth of the grid's step, held in scale with the gradient's sampling noise.
    noise = np.sqrt(curvature * total / len(part.rows))
    tolerance = min(max(1e-4, 1e-9 * noise), 1e-6 * noise)
    loss = Quadratic(hessian, linear, curvature, tolerance)
    return Regression(loss, gram[-1, -1], 1e-12 * total, gram[:terms], len(part.rows))


@merged
def _gram(sample: Sample, part: Subset) -> Floats:
    """The cross-products of (1, R, X, log M, log M · R, Y), from each group's own."""
    terms, taxa = len(part.design), sample.logs.shape[1]
    columns = np.empty((len(part.rows), terms + taxa + 1))
    front, back = 0, len(part.rows)
    for i, row in enumerate(part.rows):  # the reference group fills from the front
        if sample.group[row]:
            at = back = back - 1
        else:
            at, front = front, front + 1
        for term in range(terms):
            columns[at, term] = part.design[term, i]
        for j in range(taxa):
            columns[at, np.uintp(terms + j)] = sample.logs[row, j]
        columns[at, -1] = sample.outcome[row]
    reference, comparison = columns[:front].T @ columns[:front], columns[back:].T @ columns[back:]

    size, first = terms + 2 * taxa + 1, terms + taxa
    gram = np.empty((size, size))
    for a in range(size):
        i, in_both = a - taxa * (a >= first), not first <= a < size - 1
        for j in range(first):
            gram[a, j] = comparison[i, j] + in_both * reference[i, j]
        for j in range(taxa):
            gram[a, np.uintp(first + j)] = comparison[i, np.uintp(terms + j)]
        gram[a, -1] = comparison[i, -1] + in_both * reference[i, -1]
    return gram


@merged
def penalised(model: Regression) -> OutcomePath:
    """Every penalised fit, with its log(SSR / (n − 1)) + df · log(n) / n."""
    group, interaction = GROUP_PENALTIES.copy(), INTERACTION_PENALTIES.copy()
    slopes, gradients, converged = solve_grid(model.loss, group, interaction)
    bic, n = np.empty(len(slopes)), model.subjects
    for point in range(len(slopes)):
        theta = slopes[point]
        ssr = model.squares + (dot(theta, gradients[point]) - dot(theta, model.loss.linear)) / 2
        df = len(model.profile) + count_nonzero(theta)
        fit = np.log(max(ssr, model.rounding) / (n - 1))
        bic[point] = fit + df * np.log(n) / n if converged[point] else np.inf
    return OutcomePath(slopes, bic)


@merged
def refit(model: Regression, selected: Flags) -> tuple[Floats, Floats]:
    """(α0, αR, αX) and (αM, αC) by least squares, with only the `selected` slopes."""
    loss, terms = model.loss, len(model.profile)
    slopes = zero_sum_inverse(loss.hessian, loss.curvature, selected) @ loss.linear
    unpenalised = np.empty(terms)
    for term in range(terms):
        unpenalised[term] = model.profile[term, -1] - dot(slopes, model.profile[term, terms:])
    return unpenalised, slopes
