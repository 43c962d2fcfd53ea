"""Which taxa mediate in the comparison group, with the lenders' evidence on their slopes."""

import numpy as np

from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.blocks import AMOUNT
from smhd_core.mediation.borrowing.borrower import Borrower
from smhd_core.mediation.borrowing.pooling import RandomSlopes
from smhd_core.mediation.calibrated.mediators import shift_evidence, step_down
from smhd_core.mediation.calibrated.parts import leading_shifts
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.intervals import LEVEL, p_values, product_intervals, t_intervals
from smhd_core.mediation.result import TaxonPart

_STANDS_OUT = 3.0  # standard errors


def borrowed_parts(
    borrower: Borrower,
    pool: RandomSlopes,
    scale: Array,
    unit: float,
    per_unit: float,
    disagrees: bool,
) -> tuple[TaxonPart, ...]:
    """Each taxon's and diversity's slope, free of its own penalty, with its q-value.

    A slope is `unit` times that in the `pool`, whose columns are the features times `scale`. A part
    is shift × slope × `per_unit`. None is called where the comparison group `disagrees` with the
    lenders, as their mediators would pass for its own.
    """
    data = borrower.data
    features, tested = data.features, ~data.features.of_kind("other")
    names = [
        (p.name, "") if p.kind == "diversity" else (AMOUNT.name, p.name) for p in features.parts
    ]
    leading = borrower.columns.get_indexer(names)
    tested &= leading >= 0
    contrasts = _per_log_share(borrower, leading[tested]) * scale
    first = _unpenalised(*pool.slopes(contrasts))
    # A strong taxon is then adjusted for in full, or its effect would leak to its neighbours.
    strong = (np.abs(first.t) > _STANDS_OUT) * first.value**2 / np.sum(contrasts**2, axis=1)
    slopes = _unpenalised(*pool.slopes(contrasts, strong @ (contrasts != 0))).times(unit)

    every = borrower.gap(features.values)
    shift_p, weights = (each[tested] for each in shift_evidence(features, every, data.design))
    p = np.maximum(shift_p, p_values(slopes))
    q = np.maximum(step_down(p, weights), 1 if disagrees else p).tolist()
    own = leading_shifts(features, every)
    shifts = Estimates(own.value[tested], own.influence[:0], own.variance[tested], own.df[tested])
    parts = product_intervals(shifts.times(per_unit), slopes)
    named = (part for part, is_tested in zip(features.parts, tested, strict=True) if is_tested)
    rows = zip(named, parts, t_intervals(shifts), t_intervals(slopes), q, strict=True)
    return tuple(
        TaxonPart(part.name, mdm, shift, slope, value, value <= LEVEL, part.kind)
        for part, mdm, shift, slope, value in rows
    )


def _per_log_share(borrower: Borrower, leading: Array) -> Array:
    """Parts x columns: how a taxon's columns move with its log share, in the comparison group."""
    values = borrower.features.to_numpy()[borrower.data.in_comparison]
    values = values - values.mean(axis=0)
    taxon = borrower.columns.get_level_values(1).to_numpy()
    is_its_own = (taxon[leading, None] == taxon) & (taxon != "")
    lead = values[:, leading]
    moves = is_its_own * (lead.T @ values) / (np.sum(lead**2, axis=0)[:, None] + TINY)
    moves[np.arange(len(leading)), leading] = 1
    return moves


def _unpenalised(mean: Array, after: Array, before: Array) -> Estimates:
    """What the data alone say of each target: its posterior, divided by its prior."""
    variance = 1 / np.maximum(1 / after - 1 / before, 1e-12 / before)
    none = np.zeros((0, len(mean)))
    return Estimates(mean * variance / after, none, variance, np.full(len(mean), np.inf))
