"""Estimates with their influence functions, from which their covariances follow."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smhd_core.mediation.algebra import TINY, Array


@dataclass(frozen=True, eq=False)
class Estimates:
    """Several estimates. Each one's sampling error is about the sum of a column of `influence`."""

    value: Array
    influence: Array  # samples x estimates
    variance: Array  # including `squared_bias`
    df: Array
    squared_bias: Array | float = 0.0  # the expected square of what a penalty leaves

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
