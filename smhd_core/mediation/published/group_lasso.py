"""The outcome model's solver. With θ = (αM, αC) and Σ αM = Σ αC = 0, it minimises

    ½ θ'Hθ − c'θ + λ1 Σ √(αMj² + αCj²) + λ2 Σ |αCj|

by the method of multipliers. Given a multiplier u, the penalty gives way to a smooth one with
gradient v. Newton's method minimises that sum, and then u ← v. At the optimum v = u, and
Hθ − c + v is the same for all αMj and for all αCj.

H is inverted once for the whole grid. The penalty curves only at and near its kinks, so each
Newton step corrects that inverse in those few directions, by Woodbury's identity.
"""

from typing import NamedTuple

import numpy as np

from smhd_core.mediation.published.algebra import Flags, Floats, add, distance, dot, multiply, solve
from smhd_core.mediation.published.compiling import internal, merged
from smhd_core.mediation.published.penalty import Penalty, bends_of, between, smoothed_gradient
from smhd_core.mediation.published.zero_sum import centre, zero_sum_inverse

_SIGMA = 1e3  # times the mean curvature
_MOST_STEPS = 500


class Quadratic(NamedTuple):
    """½ θ'Hθ − c'θ."""

    hessian: Floats  # positive definite
    linear: Floats
    curvature: float  # a typical diagonal entry of H
    tolerance: float  # of the optimality conditions, in the gradient's units


@merged
def solve_grid(loss: Quadratic, group: Floats, interaction: Floats) -> tuple[Floats, Floats, Flags]:
    """θ and Hθ − c for each λ1 in `group` and λ2 in `interaction`, and whether each converged.

    λ2 varies fastest.
    """
    size, width = len(loss.linear), len(interaction)
    points, sigma = len(group) * width, _SIGMA * loss.curvature
    inverse = zero_sum_inverse(loss.hessian, loss.curvature, np.ones(size, np.bool_))
    # θ, u and Hθ − c. The last is linear in the first, so it is extrapolated along with it.
    states, work = np.empty((points, 3 * size)), np.zeros((4, size))
    converged = np.zeros(points, np.bool_)
    for point in range(points - 1, -1, -1):
        _start(states, loss.linear, point, width)
        penalty = Penalty(group[point // width], interaction[point % width], sigma)
        converged[point] = _minimise(loss, inverse, penalty, states[point], work)
        if not converged[point]:  # so that it misleads no neighbour
            _start(states, loss.linear, point, width)
    return states[:, :size].copy(), states[:, 2 * size :].copy(), converged


@internal
def _start(states: Floats, linear: Floats, point: int, width: int) -> None:
    """Extrapolate from the solved points, so well that many a start is already optimal.

    The change from the point beside is extended linearly from that in the two rows before.
    """
    rows, columns = divmod(len(states) - 1 - point, width)  # solved before this one
    if rows == columns == 0:
        states[point].fill(0.0)
        add(states[point, 2 * len(linear) :], -1.0, linear)
        return
    stride, known = (width, rows) if rows else (1, columns)
    near, far = point + stride, point + stride * min(known, 2)
    for j in range(states.shape[1]):
        states[point, j] = 2 * states[near, j] - states[far, j]
    if rows and columns:
        for j in range(states.shape[1]):
            states[point, j] += states[point + 1, j] - 2 * states[near + 1, j] + states[far + 1, j]


@merged
def _minimise(
    loss: Quadratic, inverse: Floats, penalty: Penalty, state: Floats, work: Floats
) -> bool:
    """Improve `state` in place until the optimality conditions hold."""
    size = len(inverse)
    slopes, u, gradient = state[:size], state[size : 2 * size], state[2 * size :]
    v, residual, step, change = work[0], work[1], work[2], work[3]
    step.fill(0.0)  # the last point may have left it NaN
    smoothed_gradient(penalty, slopes, u, step, 0.0, v)
    for _ in range(_MOST_STEPS):
        for j in range(len(v)):
            residual[j] = gradient[j] + v[j]
        centre(residual)
        stationarity, mismatch = np.sqrt(dot(residual, residual)), distance(u, v) / _SIGMA
        if stationarity <= max(mismatch, loss.tolerance):
            for j in range(len(v)):
                u[j] = v[j]
            if mismatch <= loss.tolerance:
                return True
            smoothed_gradient(penalty, slopes, u, step, 0.0, v)
        else:
            _newton_step(inverse, penalty, slopes, u, residual, step)
            multiply(loss.hessian, step, change)
            length = _step_length(penalty, slopes, u, step, gradient, change, v)
            add(slopes, length, step)
            add(gradient, length, change)
    return False


@merged
def _newton_step(
    inverse: Floats, penalty: Penalty, slopes: Floats, u: Floats, residual: Floats, step: Floats
) -> None:
    """step ← −(H + T B T')⁻¹ residual, where the penalty curves by B along the columns of T."""
    multiply(inverse, residual, step)
    bends = bends_of(inverse, penalty, slopes, u)
    if len(bends):
        taxa = len(step) // 2
        system, weights = np.empty((len(bends), len(bends))), np.empty(len(bends))
        for a, bend in enumerate(bends):
            for b in range(a + 1):
                system[a, b] = between(inverse, bend, bends[b])
            system[a, a] += 1 / bend.curvature
            weights[a] = bend.main * step[bend.taxon] + bend.interaction * step[taxa + bend.taxon]
        solve(system, weights)
        for a, bend in enumerate(bends):
            add(step, -weights[a] * bend.main, inverse[bend.taxon])
            add(step, -weights[a] * bend.interaction, inverse[taxa + bend.taxon])
    for j in range(len(step)):
        step[j] = -step[j]
    centre(step)


@internal
def _step_length(
    penalty: Penalty,
    slopes: Floats,
    u: Floats,
    step: Floats,
    gradient: Floats,
    change: Floats,
    v: Floats,
) -> float:
    """Bisect until the objective has lost most of its slope along `step`. Leaves v there.

    It curves by at least step'H step, which says how far past its minimum it is still lower.
    """
    linear, quadratic = dot(step, gradient), dot(step, change)
    enough = abs(linear + dot(step, v)) / 4
    short, long, length = 0.0, np.inf, 1.0
    for _ in range(100):
        smoothed_gradient(penalty, slopes, u, step, length, v)
        slope = linear + length * quadratic + dot(step, v)
        if -enough <= slope <= length * quadratic / 4:
            return length
        short, long = (length, long) if slope < 0 else (short, length)
        length = min((short + long) / 2, 4 * length)
    smoothed_gradient(penalty, slopes, u, step, short, v)
    return short
