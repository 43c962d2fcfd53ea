"""The difference between two groups' means."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from smhd_core.community.result import Contrast, ContrastOfThirds


def welch(
    values: NDArray[np.float64],
    in_comparison: NDArray[np.bool_],
    cluster: NDArray[np.intp],
    middle: NDArray[np.bool_] | None = None,
) -> Contrast:
    """Welch's t-test, with each mean's variance taken over clusters.

    Where every sample is its own cluster, this is the textbook test. The `middle` third of an
    exposure is described, and stays out of the test.
    """
    if middle is not None and middle.any():
        outer, own = (
            welch(values[~middle], in_comparison[~middle], cluster[~middle]),
            values[middle],
        )
        sd = float(own.std(ddof=1)) if len(own) > 1 else 0.0
        return ContrastOfThirds(**vars(outer), mean_middle=float(own.mean()), sd_middle=sd)
    sides = [~in_comparison, in_comparison]
    means = [float(values[side].mean()) for side in sides]
    sds = [float(values[side].std(ddof=1)) if side.sum() > 1 else 0.0 for side in sides]
    freedom = np.array([len(np.unique(cluster[side])) - 1 for side in sides])
    t = p = None
    if freedom.min() > 0 and max(sds) > 1e-12 * np.abs(values).max():
        variances = np.array([_variance_of_mean(values[side], cluster[side]) for side in sides])
        t = float((means[1] - means[0]) / np.sqrt(variances.sum()))
        p = float(2 * stdtr(variances.sum() ** 2 / (variances**2 / freedom).sum(), -abs(t)))
    return Contrast(means[0], means[1], sds[0], sds[1], t, p)


def _variance_of_mean(values: NDArray[np.float64], cluster: NDArray[np.intp]) -> float:
    residuals = np.bincount(cluster, values - values.mean())
    leverage = np.bincount(cluster) / len(values)
    return float(np.sum(residuals**2 / (1 - leverage)) / len(values) ** 2)
