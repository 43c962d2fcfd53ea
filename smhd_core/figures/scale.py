"""Axes that end at round numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, floor, isfinite, log10
from typing import Self

from smhd_core.content.wording import number


@dataclass(frozen=True)
class Scale:
    """An axis. A logarithmic one is laid out in powers of ten, and labelled with the values."""

    low: float
    high: float
    title: str | None = None  # without one, not even "", the axis is hidden
    log: bool = False

    @classmethod
    def around(
        cls,
        values: Iterable[float],
        title: str | None = None,
        margin: float = 0.04,
        log: bool = False,
    ) -> Self:
        finite = [value for value in values if isfinite(value)] or [0]
        low, high = min(finite), max(finite)
        span = high - low if high - low > 1e-9 * abs(high) else abs(high) or 1
        step = 0.5 if log and span > 1 else next(s for s in _steps(span) if s >= span / 16)
        low, high = floor((low - margin * span) / step), ceil((high + margin * span) / step)
        return cls(low * step, high * step, title, log)

    def ticks(self, most: int) -> dict[float, str]:
        """At most so many round values, by their position."""
        if self.log and self.high - self.low > 2:
            powers = range(ceil(self.low), floor(self.high) + 1)
            return {
                p: number(10.0**p).removeprefix("1×") for p in powers[:: ceil(len(powers) / most)]
            }
        low, high = (10**self.low, 10**self.high) if self.log else (self.low, self.high)
        if self.log and high > 5 * low:
            powers = range(floor(self.low), ceil(self.high) + 1)
            values = [m * 10.0**p for p in powers for m in (1, 2, 5) if low <= m * 10.0**p <= high]
            values = values[:: ceil(len(values) / most)]
        else:
            values = _round_values(low, high, most)
        return {log10(value) if self.log else value: number(value, 12) for value in values}


def _round_values(low: float, high: float, most: int) -> list[float]:
    for step in _steps(high - low):
        multiples = range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1)
        if len(multiples) <= most:
            break
    return [multiple * step for multiple in multiples]


def _steps(span: float) -> list[float]:
    power = floor(log10(span))
    return [m * 10.0**p for p in range(power - 2, power + 2) for m in (1, 2, 5)]
