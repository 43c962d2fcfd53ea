"""Estimates with their influence functions, from which their covariances follow."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smhd_core.mediation.algebra import CELLS_AT_ONCE, TINY, Array

_FEWEST_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class Estimates:
    """Several estimates. Each one's sampling error is about the sum of a column of `influence`."""

    value: Array
    influence: Array  # samples x estimates
    variance: Array  # including `squared_bias`
    df: Array
    squared_bias: Array | float = 0.0  # the expected square of what a penalty leaves

    @classmethod
    def in_pieces(cls, estimates: Callable[[slice], Self], samples: int, count: int) -> Self:
        """`count` estimates, asked for a few at a time."""
        step = max(CELLS_AT_ONCE // samples, _FEWEST_AT_ONCE)
        influence, (value, variance, df) = np.empty((samples, count)), np.empty((3, count))
        for at in (slice(start, start + step) for start in range(0, count, step)):
            piece = estimates(at)
            value[at], influence[:, at] = piece.value, piece.influence
            variance[at], df[at] = piece.variance, piece.df
        return cls(value, influence, variance, df)

    @property
    def se(self) -> Array:
        return np.sqrt(self.variance)

    @property
    def t(self) -> Array:
        return self.value / (self.se + TINY)

    def times(self, factor: float) -> Self:
        return replace(
            self,
            value=self.value * factor,
            influence=self.influence * factor,
            variance=self.variance * factor**2,
            squared_bias=self.squared_bias * factor**2,
        )

    def with_bias(self, bias_variance: Array) -> Self:
        """With a squared bias added. It is not estimated, so the degrees of freedom rise."""
        variance = self.variance + bias_variance
        sampled = self.variance / (variance + TINY)
        df = self.df / (sampled**2 + TINY)
        return replace(self, variance=variance, df=df, squared_bias=bias_variance)
