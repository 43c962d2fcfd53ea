"""Each group's risk up to the horizon, at steps that tell of no one person's time."""

import numpy as np
from scipy.special import expit, logit, stdtrit

from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.mediation.algebra import Array, Rows
from smhd_core.mediation.contrast import GroupContrast
from smhd_core.mediation.intervals import LEVEL
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.survival.history import CENSORED, COMPETING, EVENT, History
from smhd_core.mediation.outcomes.survival.pseudo_values import pseudo_values
from smhd_core.mediation.result import Curve, Curves, FollowedGroup

_STEPS, _STEPS_PER_COUNT = 24, 6
_NEGLIGIBLE = 1e-9  # of a risk


def curves(data: Observations, mdm: float) -> Curves:
    """At equal covariates, so that the groups' curves end ODM apart.

    The counterfactual curve ends MDM from the comparison group's, and keeps that odds ratio to it
    throughout. A gradient has the curves of its two halves as they are, and no counterfactual.
    """
    history, design = data.history, data.design
    assert history is not None
    times = np.linspace(0, history.horizon, _STEPS + 1)
    values = pseudo_values(history, design, data.covariates, times)
    has_groups = design.exposure is None
    weights = np.abs((data.contrast if has_groups else GroupContrast.of(design)).weights)

    def of_group(rows: Rows) -> FollowedGroup:
        own, share = history.take(rows), weights * rows
        risk = np.minimum.accumulate(np.clip(share @ values, 0, 1)[::-1])[::-1]
        se = np.sqrt(design.variance(share[:, None] * (values - risk)))
        inside = np.clip(risk, _NEGLIGIBLE, 1 - _NEGLIGIBLE)
        df = min(design.most_df, design.units(rows) - 1)
        margin = stdtrit(df, 1 - LEVEL / 2) * se / (inside * (1 - inside)) * (risk == inside)
        lower, upper = (expit(logit(risk) + sign * margin) for sign in (-1, 1))
        kept, early = _publishable(own, times), own.time <= own.horizon
        return FollowedGroup(
            curve=Curve(*(tuple(each[kept].tolist()) for each in (times, risk, lower, upper))),
            at_risk=tuple(_count(own.time >= time) for time in times[::_STEPS_PER_COUNT]),
            events=_count(early & (own.ending == EVENT)),
            competing=_count(early & (own.ending == COMPETING)),
            censored=_count((own.time < own.horizon) & (own.ending == CENSORED)),
        )

    reference, comparison = of_group(~design.in_comparison), of_group(design.in_comparison)
    swapped = None
    if has_groups and comparison.curve.risk:
        risk = np.array(comparison.curve.risk)
        start, end = np.clip([risk[-1], risk[-1] - mdm], _NEGLIGIBLE, 1 - _NEGLIGIBLE)
        swapped = tuple(expit(logit(risk) + logit(end) - logit(start)).tolist())
    counted_at = tuple(times[::_STEPS_PER_COUNT].tolist())
    return Curves(history.horizon, counted_at, reference, comparison, swapped)


def _publishable(history: History, times: Array) -> list[int]:
    """The first time, the last, and those that leave five events on each side. None under five."""
    so_far = np.searchsorted(np.sort(history.time[history.seen > 0]), times, "right")
    if 0 < so_far[-1] < FEWEST_PUBLISHED:
        return []
    kept = [] if 0 < so_far[0] < FEWEST_PUBLISHED else [0]
    for step in range(1, len(times) - 1):
        since = so_far[step] - (so_far[kept[-1]] if kept else 0)
        if min(since, so_far[-1] - so_far[step]) >= FEWEST_PUBLISHED:
            kept.append(step)
    return [*kept, len(times) - 1]


def _count(rows: Rows) -> int | None:
    return None if 0 < rows.sum() < FEWEST_PUBLISHED else int(rows.sum())
