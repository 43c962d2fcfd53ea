"""The power of the borrowed result, had the comparison another size."""

from dataclasses import dataclass

from scipy.special import ndtr, ndtri

from smhd_core.mediation.borrowing.estimation import Borrowing
from smhd_core.mediation.intervals import Z


@dataclass(frozen=True)
class Gain:
    samples: int
    se: float
    power: float
    detectable: float  # with 80% power


def gain(model: Borrowing, samples: int, now: int, mdm: float) -> Gain:
    """Power is Φ(|MDM| / se - z), with the standard error at `samples` in place of `now`."""
    se = model.standard_error(samples / now)
    return Gain(samples, se, float(ndtr(abs(mdm) / se - Z)), float((Z + ndtri(0.8)) * se))
