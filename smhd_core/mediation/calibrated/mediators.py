"""Which taxa mediate, with the false discovery rate held.

A mediator needs a shift, and a slope in the comparison group. The reference group's slopes and
the sizes of the shifts are evidence apart from the comparison group's noise, so they may say
where to look without making a false call any likelier.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from smhd_core.mediation.algebra import TINY, Array, Rows
from smhd_core.mediation.blocks import AMOUNT
from smhd_core.mediation.calibrated.empirical_bayes import empirical_bayes
from smhd_core.mediation.calibrated.fit import Fit
from smhd_core.mediation.calibrated.parts import leading_shifts, per_log_share
from smhd_core.mediation.design import Design
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.features import Features
from smhd_core.mediation.intervals import LEVEL, p_values, upper_tail
from smhd_core.mediation.rubin import pooled_columns

_LEAST_NOISE = 1e-6


def q_values(fit: Fit) -> Array:
    """Of each part. The pool of other taxa is not tested, and gets 1."""
    features, design = fit.data.features, fit.data.design
    is_share, is_tested = ~features.of_kind("diversity"), ~features.of_kind("other")
    shift_p, by_shift = shift_evidence(features, fit.shifts, design)
    sharpened = pooled_columns([_sharpened(each, by_shift) for each in fit.imputations or (fit,)])
    tails = upper_tail(np.stack([sharpened.t, -sharpened.t]), sharpened.df)

    # Hypothesis weights for each sign. The constant is for taxa that act in this group alone.
    by_side = np.full(tails.shape, 1 / tails.size)
    by_side[:, is_share] += fit.evidence.acts[:, features.leading[is_share]]
    slope_p = np.min(tails * by_side.sum(axis=0) / by_side, axis=0)
    p, weights = np.maximum(shift_p, slope_p), by_side.sum(axis=0) * by_shift
    q = np.ones(len(p))
    q[is_tested] = step_down(p[is_tested], weights[is_tested])
    # However many others are called, a taxon needs evidence of its own.
    return np.max([q, shift_p, tails.min(axis=0)], axis=0)


def shift_evidence(features: Features, shifts: Estimates, design: Design) -> tuple[Array, Array]:
    """Each part's p-value for a shift, and its weight as a hypothesis."""
    shifts = leading_shifts(features, shifts)
    relative = relative_shifts(features, shifts, design)
    # A bloom lowers every other share, so a shift must also differ from the typical taxon's.
    p = np.maximum(*(_shift_p(each, design) for each in (shifts, relative)))
    return p, _shift_weights(relative, ~features.of_kind("diversity"))


def relative_shifts(features: Features, shifts: Estimates, design: Design) -> Estimates:
    """Each shift less what a change in all shares alike would give it.

    That change is the mean over the bare majority of widespread taxa nearest the median or, beside
    a chosen set, that of the other taxa. It moves a taxon only where it is present.
    """
    logs, is_share = features.logs, ~features.of_kind("diversity")
    present = np.zeros(len(is_share))
    present[is_share] = np.mean(logs > logs.min() + 1e-9, axis=0)[features.leading[is_share]]
    if features.is_whole or not features.of_kind("other").any():
        widespread = np.flatnonzero(present >= present.max() / 2)
    else:
        widespread = np.flatnonzero(features.of_kind("other"))
    changes = shifts.value[widespread] / (present[widespread] + TINY)
    nearest = np.argsort(np.abs(changes - np.median(changes)))[: len(changes) // 2 + 1]
    middle = widespread[nearest]
    moved = present / (present[middle].sum() + TINY)
    influence = shifts.influence - np.outer(shifts.influence[:, middle].sum(axis=1), moved)
    value = shifts.value - shifts.value[middle].sum() * moved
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


def _shift_p(shifts: Estimates, design: Design) -> Array:
    """With the variance that pooling the groups gives, where that is the larger.

    A small group that lacks a taxon by chance shows a large shift and no variance at all.
    """
    sides = np.stack([~design.in_comparison, design.in_comparison])
    sizes = (sides @ design.weights) ** 2 / (sides @ design.weights**2)  # Kish's
    separate = sides @ shifts.influence**2
    pooled = sizes**2 @ separate / sizes.prod()
    inflation = np.maximum(pooled / (separate.sum(axis=0) + TINY), 1)
    return p_values(replace(shifts, variance=shifts.variance * inflation))


def _shift_weights(shifts: Estimates, is_share: Rows) -> Array:
    """Hypothesis weights: each shift's square, floored at what chance gives so noise earns none.

    Diversity is in other units, and gets the mean weight.
    """
    by_chance = -ndtri(LEVEL / 2 / is_share.sum()) * np.median(shifts.se[is_share])
    size = np.maximum(np.abs(shifts.value), by_chance) + TINY
    size[~is_share] = size[is_share].mean()
    return (size / size.max()) ** 2


def _sharpened(fit: Fit, by_shift: Array) -> Estimates:
    """Each part's slope, adjusted fully for the taxa that seem to act and lightly for the others.

    The residuals stay those of the first fit: this one's are too small for having chosen.
    """
    features, slopes, model = fit.data.features, fit.slopes, fit.slopes.model
    logs, contrasts = features.zero_sum, per_log_share(features, model)
    shares = np.flatnonzero(~features.of_kind("diversity"))
    largest = model.prior_explaining(model.scale, logs.astype(float))[features.leading[shares]]
    first = slopes.fit
    if slopes.components is None:
        even = model.prior_explaining(model.scale / 2, logs.astype(float))
        first = model.ridge(even, model.scale)
    own = empirical_bayes(first, first.targets(contrasts[shares]), model.outcome, largest)
    prior = model.prior_explaining(AMOUNT.unseen * model.scale, logs * by_shift[features.part])
    prior[logs] = np.max([prior[logs], own.prior[features.part[logs]], fit.evidence.prior], axis=0)
    prior[~logs] = first.prior[~logs]
    left_over = model.variance(model.outcome - first.fitted(model.outcome))
    noise = max(left_over / (1 - first.kept.sum() / model.df), _LEAST_NOISE * model.scale)
    return replace(slopes, fit=model.ridge(prior, noise)).along(contrasts)
