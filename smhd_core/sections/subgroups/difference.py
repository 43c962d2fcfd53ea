"""The difference between two independent estimates."""

from dataclasses import dataclass
from math import erfc, hypot, sqrt

from smhd_core.mediation.intervals import Z
from smhd_core.mediation.result import Estimate


@dataclass(frozen=True)
class Difference(Estimate):
    p: float


def difference(one: Estimate, other: Estimate) -> Difference:
    """`one` less `other`, with an interval made from theirs, however those were found.

    With d the difference, the lower limit is d − √((one − its lower)² + (other's upper − other)²),
    and the upper likewise. The p-value is a normal one for the arm that faces zero, so it is below
    0.05 exactly when the interval excludes zero.

    References
    ----------
    Zou and Donner (2008), Statistics in Medicine 27:1693.

    Examples
    --------
    >>> found = difference(Estimate(8, 1.5, 5, 11), Estimate(3, 2, -1, 7))
    >>> found.estimate, found.lower, found.upper, round(found.p, 6)
    (5, 0.0, 10.0, 0.05)
    """
    value = one.estimate - other.estimate
    below = hypot(one.estimate - one.lower, other.upper - other.estimate)
    above = hypot(one.upper - one.estimate, other.estimate - other.lower)
    arm = below if value > 0 else above
    p = erfc(Z * abs(value) / arm / sqrt(2)) if arm else float(value == 0)
    return Difference(value, hypot(one.se, other.se), value - below, value + above, p)
