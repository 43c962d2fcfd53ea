"""Which taxa mediate, with the false discovery rate held.

A mediator needs a shift, and a slope in the comparison group. The reference group's slopes and
the sizes of the shifts are evidence apart from the comparison group's noise, so they may say
where to look without making a false call any likelier.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from smhd_core.mediation.algebra import TINY, Array, Rows
from smhd_core.mediation.calibrated.empirical_bayes import Posterior, empirical_bayes
from smhd_core.mediation.calibrated.outcome_model import own_model
from smhd_core.mediation.calibrated.slopes import Slopes
from smhd_core.mediation.design import Design
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.intervals import LEVEL, p_values, upper_tail
from smhd_core.mediation.observations import Observations

_UNSEEN = 0.05  # of the outcome's variance: what taxa may explain without showing it


def q_values(data: Observations, shifts: Estimates, slopes: Slopes) -> Array:
    relative = relative_shifts(shifts, slopes.design)
    # A bloom lowers every other share, so a shift must also differ from the typical taxon's.
    shift_p = np.maximum(*(_shift_p(each, data.in_comparison) for each in (shifts, relative)))
    by_shift = _shift_weights(relative)
    reference = _reference_evidence(data, slopes.design)
    sharpened = _sharpened(slopes, reference.prior, by_shift)
    tails = upper_tail(np.stack([sharpened.t, -sharpened.t]), sharpened.df)

    # Hypothesis weights for each sign. The constant is for taxa that act in this group alone.
    by_side = reference.acts + 1 / reference.acts.size
    slope_p = np.min(tails * by_side.sum(axis=0) / by_side, axis=0)
    q = step_down(np.maximum(shift_p, slope_p), by_side.sum(axis=0) * by_shift)
    # However many others are called, a taxon needs evidence of its own.
    return np.max([q, shift_p, tails.min(axis=0)], axis=0)


def relative_shifts(shifts: Estimates, design: Design) -> Estimates:
    """Each shift less the typical one: the mean of the bare majority nearest the median."""
    order = np.argsort(np.abs(shifts.value - np.median(shifts.value)))
    middle = order[: len(order) // 2 + 1]
    influence = shifts.influence - shifts.influence[:, middle].mean(axis=1, keepdims=True)
    value = shifts.value - shifts.value[middle].mean()
    return Estimates(value, influence, design.variance(influence), shifts.df)


def step_down(p: Array, weights: Array) -> Array:
    """Weighted q-values by Gavrilov, Benjamini and Sarkar's steps.

    A taxon that is called hands its weight on to the rest.
    """
    odds = p / np.maximum(1 - p, TINY) / weights
    order = np.argsort(odds)
    remaining = np.cumsum(weights[order][::-1])[::-1]
    q = np.empty(len(p))
    q[order] = np.maximum.accumulate(odds[order] * remaining / np.arange(1, len(p) + 1))
    return np.minimum(q, 1)


def _shift_p(shifts: Estimates, in_comparison: Rows) -> Array:
    """With the variance that pooling the groups gives, where that is the larger.

    A small group that lacks a taxon by chance shows a large shift and no variance at all.
    """
    sides = np.stack([~in_comparison, in_comparison])
    sizes, separate = sides.sum(axis=1), sides @ shifts.influence**2
    pooled = sizes**2 @ separate / sizes.prod()
    inflation = np.maximum(pooled / (separate.sum(axis=0) + TINY), 1)
    return p_values(replace(shifts, variance=shifts.variance * inflation))


def _shift_weights(shifts: Estimates) -> Array:
    """Hypothesis weights: each shift's size, floored at what chance gives so noise earns none."""
    by_chance = -ndtri(LEVEL / 2 / len(shifts.value)) * np.median(shifts.se)
    size = np.maximum(np.abs(shifts.value), by_chance) + TINY
    return size / size.max()


def _reference_evidence(data: Observations, design: Design) -> Posterior:
    rows = design.unrelated_to(data.in_comparison)
    taxa = len(data.taxa)
    if rows.sum() > data.covariates.shape[1] + 2:
        model = own_model(data, rows)
        if model.informative:
            return empirical_bayes(model, rounds=3)
    return Posterior(np.zeros(taxa), np.zeros((2, taxa)), 0)


def _sharpened(slopes: Slopes, reference_prior: Array, by_shift: Array) -> Estimates:
    """Each slope, adjusted fully for the taxa that seem to act and lightly for the others.

    The residuals stay those of the first fit: this one's are too small for having chosen.
    """
    model = slopes.model
    own = empirical_bayes(model, rounds=1)
    unseen = model.prior_explaining(_UNSEEN * model.scale, by_shift**2)
    prior = np.max([own.prior, reference_prior, unseen], axis=0)
    return replace(slopes, fit=model.ridge(prior, own.noise)).debiased()
