"""The comparison group's own slopes, given every cohort's data."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg
from scipy.special import softmax

from smhd_core.mediation.algebra import TINY, Array, Rows
from smhd_core.mediation.borrowing.variances import Rotated

_FREE = 3.0  # the prior SD of MDM, in SDs of the outcome: next to no penalty
_SPREADS = np.r_[0, np.geomspace(0.05, 5, 15)]  # SDs of the cohorts' own MDMs, in the same unit


class MdmPosterior(NamedTuple):
    mean: float
    variance: float
    spreads: Array  # the chance of each of `_SPREADS`

    @property
    def spread(self) -> float:
        return float(self.spreads @ _SPREADS)


@dataclass(frozen=True, eq=False)
class RandomSlopes:
    """Cohort k's slopes are β + uk + (a + γk) δ / δ'δ, and the first cohort's MDM is δ' of its own.

    β and uk are normal and even in all directions. The shared slope along the shift, a, is free, so
    the penalty does not shrink MDM. It has a part for the columns that are lent, and one for those
    that are not. The γk let cohorts differ along the shift alone. Their SD is unknown: zero with
    the chance `alike`, and else even on a logarithmic grid, over which the result is averaged.
    """

    cohorts: list[Rotated]  # the comparison group first
    shared: float
    shift: Array
    is_lent: Rows
    alike: float
    is_apart: bool = False  # the first cohort has an a of its own

    def mdm(self, without: int | None = None, spreads: Array | None = None) -> MdmPosterior:
        """`without` leaves a cohort out. `spreads` fixes what is believed of the γk."""
        target, constant, variance = self._target
        precision, score = self._normal_equations
        if without is not None:
            design, outcome = self._design(without)
            precision, score = precision - design.T @ design, score - outcome @ design
        # With β and a integrated out, a problem in the γk is left, which has one row a cohort.
        wide, count = len(score) - len(self.cohorts), len(self.cohorts)
        root = np.linalg.cholesky(precision[:wide, :wide])
        sides = np.column_stack([precision[:wide, wide:], score[:wide], target[:wide]])
        solved = linalg.solve_triangular(root, sides, lower=True, check_finite=False)
        products = solved.T @ solved
        values, axes = np.linalg.eigh(precision[wide:, wide:] - products[:count, :count])
        found = (score[wide:] - products[:count, -2]) @ axes
        pull = (target[wide:] - products[:count, -1]) @ axes
        squares = _SPREADS[:, None] ** 2
        kept = squares / (1 + squares * np.maximum(values, 0))
        means = constant + products[-1, -2] + kept @ (pull * found)
        variances = variance + products[-1, -1] + kept @ pull**2
        if spreads is None:
            prior = np.r_[self.alike, np.full(len(squares) - 1, 1 - self.alike) / (len(kept) - 1)]
            penalty = np.log1p(squares * np.maximum(values, 0)).sum(axis=1)
            spreads = softmax(np.log(prior + TINY) + (kept @ found**2 - penalty) / 2)
        mean = float(spreads @ means)
        return MdmPosterior(mean, float(spreads @ (variances + (means - mean) ** 2)), spreads)

    def alone(self, number: int) -> tuple[float, float]:
        """δ' of one cohort's slopes, from its own data, and the variance of that."""
        cohort, size = self.cohorts[number], self.shift @ self.shift
        prior, along = self.shared + cohort.own, cohort.rows @ self.shift / size
        weighted = along / (cohort.noise + prior * cohort.strength)
        information = weighted @ along + TINY
        return float(weighted @ cohort.outcome / information), float(1 / information - prior * size)

    def carry_over(self) -> tuple[float, float]:
        """The first cohort's slope on the outcomes that the lenders foretell for its people, and
        its standard error. It should be 1, and is 0 where their slopes do not act in it."""
        (design, outcome), (precision, score) = self._design(0), self._normal_equations
        wide = len(self.shift) + 2
        design, others = design[:, :wide], precision[:wide, :wide]
        factor = linalg.cho_factor(others - design.T @ design)
        foretold = design @ linalg.cho_solve(factor, score[:wide] - outcome @ design)
        size, pull = foretold @ foretold + TINY, foretold @ design
        variance = size + pull @ linalg.cho_solve(factor, pull)
        return float(foretold @ outcome / size), float(np.sqrt(variance) / size)

    def set_apart(self) -> Self:
        """For a first cohort that is unlike the others. Its MDM then rests on its own data."""
        first, *others = self.cohorts
        first = replace(first, own=max(first.own, self.shared, 1))
        return replace(self, cohorts=[first, *others], is_apart=True)

    def disagreement(self) -> float:
        """The first cohort's MDM less what the lenders foretell of it, in standard errors."""
        precision, score = self._normal_equations
        own = len(score) - len(self.cohorts)
        kept = np.r_[:own, own + 1 : len(score)]
        spread = max(self.mdm(without=0).spread, _SPREADS[1] / 10)
        prior = np.r_[np.zeros(own), np.full(len(kept) - own, spread**-2)]
        others = precision[np.ix_(kept, kept)] + np.diag(prior)
        solved = linalg.solve(others, precision[kept, own], assume_a="pos")
        information = precision[own, own] - solved @ precision[kept, own] + TINY
        variance = 1 / information + spread**2
        return float((score[own] - solved @ score[kept]) / information / np.sqrt(variance))

    def slopes(self, contrasts: Array, extra: Array | float = 0.0) -> tuple[Array, Array, Array]:
        """Rows of contrasts @ the first cohort's slopes: posterior means, and variances after and
        before. Nothing is free here, and each shared slope has an `extra` prior variance."""
        own, width = self.cohorts[0], len(self.shift)
        precision, score = self._normal_equations
        prior = np.full(width, self.shared) + extra
        inner = precision[:width, :width] + np.diag(1 / prior - 1 / self.shared)
        seen = own.whitened @ contrasts.T
        target = contrasts.T - own.own * own.whitened.T @ seen
        solved = linalg.solve(inner, target, assume_a="pos")
        mean = score[:width] @ solved + own.own * (own.outcome * np.sqrt(own.weights)) @ seen
        squares = contrasts**2
        after = np.sum(target * solved, axis=0) - own.own**2 * np.sum(seen**2, axis=0)
        return mean, after + own.own * squares.sum(axis=1), squares @ (prior + own.own)

    def enlarged(self, numbers: list[int], times: float) -> Self:
        """As if these cohorts had `times` as many people. Only its variances mean anything."""
        cohorts = [
            replace(each, noise=each.noise / times) if number in numbers else each
            for number, each in enumerate(self.cohorts)
        ]
        return replace(self, cohorts=cohorts)

    @cached_property
    def _directions(self) -> Array:
        """Columns x 2: the shift's lent and unlent parts, scaled so that their MDMs sum to one."""
        parts = np.column_stack([self.shift * self.is_lent, self.shift * ~self.is_lent])
        return parts / (self.shift @ self.shift + TINY)

    def _owns(self, number: int) -> Rows:
        """Which of the first cohort's own a, and the γk, are this cohort's."""
        return np.r_[self.is_apart and number == 0, np.arange(len(self.cohorts)) == number]

    def _design(self, number: int) -> tuple[Array, Array]:
        """A cohort's rows, with its uk counted as noise, on β, a and the γk; and their outcomes."""
        cohort = self.cohorts[number]
        along = (rows := cohort.whitened) @ self._directions
        own = np.outer(along.sum(axis=1), self._owns(number))
        return np.hstack([rows, along, own]), cohort.outcome * np.sqrt(cohort.weights)

    @cached_property
    def _normal_equations(self) -> tuple[Array, Array]:
        """With the priors of β and a, and none for the γk."""
        designs, outcomes = zip(*map(self._design, range(len(self.cohorts))), strict=True)
        design = np.vstack(designs)
        prior = np.repeat([1 / self.shared, _FREE**-2, 0], [len(self.shift), 3, len(self.cohorts)])
        return design.T @ design + np.diag(prior), np.concatenate(outcomes) @ design

    @cached_property
    def _target(self) -> tuple[Array, float, float]:
        """MDM = target @ (β, a, γ) + constant + an error of this variance, which is u's."""
        (design, outcome), own = self._design(0), self.cohorts[0].own
        seen = design[:, : len(self.shift)] @ self.shift
        direct = np.r_[self.shift, self.shift @ self._directions, self._owns(0)]
        variance = own * self.shift @ self.shift - own**2 * seen @ seen
        return direct - own * seen @ design, float(own * seen @ outcome), float(variance)
