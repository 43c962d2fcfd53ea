"""The mediator model's solver. With M ~ Dirichlet(γ) and log γj = z'βj, it minimises

    −loglik + Σ λj |βRj|

by proximal Newton steps. The Hessian has a block Dj for each taxon, less a term through which
all taxa share the precision Σγ. Taking a step's effect on log Σγ as linear in z gives

    H = diag(Dj) − U C⁻¹ U',   C = Σ Uj,

which is inverted block by block. Without covariates that is the exact Hessian. With them it
is close, and the stopping rule rests on the exact gradient alone.
"""

from typing import NamedTuple

import numpy as np

from smhd_core.mediation.published.algebra import Floats, add, dot, sweep
from smhd_core.mediation.published.compiling import internal, merged
from smhd_core.mediation.published.dirichlet import GROUP, Cells, Expansion, expand

_TOLERANCE = 1e-6  # of the optimality conditions, for each subject
_MOST_STEPS = 200
_LONGEST_STEP = 2.0  # in any coefficient


@merged
def minimise(cells: Cells, here: Expansion, penalty: Floats) -> tuple[Expansion, bool]:
    """The optimum from a start at `here`, and whether it was reached. λj = ∞ fixes βRj at 0."""
    for _ in range(_MOST_STEPS):
        if _is_optimal(here, penalty, _TOLERANCE * cells.subjects):
            return here, True
        step, definite = _newton_step(here, penalty)
        if not definite:  # the expected information always is
            here = expand(cells, here.beta, np.bool_(False))
            step, definite = _newton_step(here, penalty)
        length, ceiling = _first_length(step), _objective(here, penalty) + here.noise
        while True:
            if not definite or length < 1e-12:
                return here, False
            beta = here.beta.copy()
            add(beta.ravel(), length, step.ravel())
            there = expand(cells, beta, np.bool_(True))
            if _objective(there, penalty) <= ceiling:
                break
            length /= 2
        here = there
    return here, False


@merged
def _first_length(step: Floats) -> float:
    longest = _LONGEST_STEP
    for change in step.ravel():
        longest = max(longest, abs(change))
    return _LONGEST_STEP / longest


@internal
def _objective(here: Expansion, penalty: Floats) -> float:
    total = here.loss
    for j in range(len(penalty)):
        if here.beta[GROUP, j] != 0:
            total += penalty[j] * abs(here.beta[GROUP, j])
    return total


@internal
def _is_optimal(here: Expansion, penalty: Floats, tolerance: float) -> bool:
    """Whether the subgradient nearest to zero is within `tolerance` of it."""
    for term in range(len(here.beta)):
        for j in range(len(penalty)):
            beta, gradient = here.beta[term, j], here.gradient[term, j]
            bound = penalty[j] if term == GROUP else 0.0
            excess = abs(gradient + np.copysign(bound, beta)) if beta else abs(gradient) - bound
            if not excess <= tolerance:
                return False
    return True


class Inverse(NamedTuple):
    """H⁻¹ = diag(Dj⁻¹) + W S⁻¹ W', with Wj = Dj⁻¹Uj and S = C − Σ Uj Wj. Taxa come last."""

    blocks: Floats  # Dj⁻¹
    links: Floats  # Wj
    core: Floats  # S⁻¹


@internal
def _newton_step(here: Expansion, penalty: Floats) -> tuple[Floats, bool]:
    """The step to the minimum of the penalised quadratic model, if that model is convex."""
    inverse, definite = _invert(here.curvature, len(here.beta))
    if not definite:
        return np.zeros(here.beta.shape), False
    step = _descend(inverse, here.gradient)
    target = here.beta[GROUP].copy()
    add(target, 1.0, step[GROUP])
    subgradient = _lasso_dual(inverse, target, penalty)
    gradient = here.gradient.copy()
    add(gradient[GROUP], 1.0, subgradient)
    step = _descend(inverse, gradient)
    for j in range(len(penalty)):
        if abs(subgradient[j]) < penalty[j]:
            step[GROUP, j] = -here.beta[GROUP, j]  # exactly to zero
    return step, True


@internal
def _invert(curvature: Floats, terms: int) -> tuple[Inverse, bool]:
    """C = Σ Uj, so a sweep of [[Dj, Uj], [Uj, Uj]] gives each taxon's part of all three."""
    taxa = curvature.shape[1] // 2
    joint = np.empty((2 * terms, 2 * terms, taxa))
    for a in range(2 * terms):
        for b in range(a + 1):
            one, other = a - terms * (a >= terms), b - terms * (b >= terms)
            pair = max(one, other) * (max(one, other) + 1) // 2 + min(one, other)
            first = taxa * (a >= terms)
            for j in range(taxa):
                joint[a, b, j] = curvature[pair, np.uintp(first + j)]
    definite = _sweep_side_by_side(joint, terms)
    blocks, links = np.empty((terms, terms, taxa)), np.empty((terms, terms, taxa))
    core = np.empty((terms, terms))
    for a in range(terms):
        for b in range(terms):
            row, column, total = max(a, b), min(a, b), 0.0
            for j in range(taxa):
                blocks[a, b, j] = -joint[row, column, j]
                links[a, b, j] = joint[terms + b, a, j]
                total += joint[terms + row, terms + column, j]
            core[a, b] = total
    definite &= sweep(core, terms)
    return Inverse(blocks, links, core), definite


@merged
def _sweep_side_by_side(lower: Floats, pivots: int) -> bool:
    """`sweep` of lower triangles too small to vectorise but across the last axis. Gives −A⁻¹."""
    size, _, count = lower.shape
    column, reciprocal, definite = np.empty((size, count)), np.empty(count), True
    for k in range(pivots):
        for j in range(count):
            definite &= lower[k, k, j] >= 0
            reciprocal[j] = 1 / lower[k, k, j] if lower[k, k, j] else 0.0
        for a in range(size):
            for j in range(count):
                column[a, j] = -1.0 if a == k else lower[max(a, k), min(a, k), j]
                lower[max(a, k), min(a, k), j] = 0.0
        for a in range(size):
            for b in range(a + 1):
                for j in range(count):
                    lower[a, b, j] -= column[a, j] * reciprocal[j] * column[b, j]
    return definite


@internal
def _descend(inverse: Inverse, gradient: Floats) -> Floats:
    """−H⁻¹ gradient."""
    terms = len(gradient)
    step, pooled = np.zeros(gradient.shape), np.zeros(terms)
    for a in range(terms):
        for b in range(terms):
            pooled[b] += dot(inverse.links[a, b], gradient[a])
    for b in range(terms):
        shared = dot(inverse.core[b], pooled)
        for a in range(terms):
            for j in range(gradient.shape[1]):
                step[a, j] -= inverse.blocks[a, b, j] * gradient[b, j]
                step[a, j] -= inverse.links[a, b, j] * shared
    return step


@internal
def _lasso_dual(inverse: Inverse, target: Floats, penalty: Floats) -> Floats:
    """The u within ±λ that minimises ½ u'Ku − target'u, K being βR's block of H⁻¹.

    This is the dual of the lasso that moves βR from `target` to target − Ku. By coordinate descent.
    """
    terms, taxa = len(inverse.core), len(target)
    links = inverse.links[GROUP]
    reach, diagonal = np.zeros((terms, taxa)), inverse.blocks[GROUP, GROUP].copy()
    for a in range(terms):
        for b in range(terms):
            add(reach[a], inverse.core[a, b], links[b])
        for j in range(taxa):
            diagonal[j] += reach[a, j] * links[a, j]
    u, pooled = np.zeros(taxa), np.zeros(terms)
    for _ in range(10_000):
        moved = 0.0
        for j in range(taxa):
            beta = target[j] - inverse.blocks[GROUP, GROUP, j] * u[j]
            for a in range(terms):
                beta -= reach[a, j] * pooled[a]
            new = min(max(u[j] + beta / diagonal[j], -penalty[j]), penalty[j])
            if new != u[j]:
                for a in range(terms):
                    pooled[a] += (new - u[j]) * links[a, j]
                moved = max(moved, abs(new - u[j]))
                u[j] = new
        if moved < _TOLERANCE:
            break
    return u
