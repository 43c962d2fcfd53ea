"""Slopes and noise for made-up outcomes."""

import numpy as np
from numpy.typing import NDArray

_MEDIATORS = 4


def sparse_slope(shift: NDArray[np.float64], mdm: float) -> NDArray[np.float64]:
    """Slopes of one size on the taxa that shift most, half up and half down, that give `mdm`."""
    order, half = np.argsort(shift), max(min(_MEDIATORS, len(shift)) // 2, 1)
    slope = np.zeros(len(shift))
    slope[order[:half]], slope[order[-half:]] = -1, 1
    return slope * mdm / (slope @ shift)


def skewed_noise(size: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Mean 0 and SD 1, with the long right tail of BMI."""
    return (rng.gamma(4, size=size) - 4) / 2
