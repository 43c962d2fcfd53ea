"""MDM split among the taxa, the other taxa and diversity."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel
from smhd_core.mediation.calibrated.slopes import Slopes
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.features import Features
from smhd_core.mediation.intervals import product_intervals
from smhd_core.mediation.result import Estimate


def per_log_share(features: Features, model: OutcomeModel) -> sparse.csr_array:
    """Parts x columns: how each of a taxon's columns moves with its log share, within the group.

    Applied to the slopes, it gives the taxon's whole effect per unit of log share.
    """
    leading = features.leading[features.part]
    together = np.einsum("ij,ij->j", model.features, model.features[:, leading])
    is_leading = leading == np.arange(len(leading))
    follows = ~features.zero_sum & ~features.of_kind("other")[features.part]
    moves = follows * together / (together[leading] + TINY)
    return features.by_part(np.where(is_leading, 1, moves))


def leading_shifts(features: Features, shifts: Estimates) -> Estimates:
    at = features.leading
    return Estimates(shifts.value[at], shifts.influence[:, at], shifts.variance[at], shifts.df[at])


def mdm_parts(
    features: Features, shifts: Estimates, slopes: Slopes, total: float, factor: float
) -> list[Estimate]:
    """Each part's Σ shift × slope over its columns, summing to `total`, all times `factor`.

    For its interval, a part is the length of its shift times the slope in that direction. Length
    is measured by the prior, so that each column counts as much as it may act.
    """
    prior: Array = slopes.fit.prior
    pull = features.by_part(prior * shifts.value)
    length = np.sqrt(pull @ shifts.value) + TINY
    influence = (pull @ shifts.influence.T).T / length
    df = shifts.df[features.leading]
    size = Estimates(length, influence, slopes.design.variance(influence), df)
    parts = slopes.adding_up(features.by_part(shifts.value), total)
    per_length = replace(parts, value=parts.value / length, variance=parts.variance / length**2)
    return product_intervals(size.times(factor), per_length)
