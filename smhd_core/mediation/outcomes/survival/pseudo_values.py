"""For each person, a number whose mean is the risk by a given time, however they were censored."""

import numpy as np
from scipy.optimize import minimize

from smhd_core.mediation.algebra import TINY, Array, Codes, Rows
from smhd_core.mediation.covariates import curve
from smhd_core.mediation.design import Design
from smhd_core.mediation.logistic import whitened
from smhd_core.mediation.outcomes.survival.history import CENSORED, COMPETING, EVENT, History

LEAST_UNCENSORED = 0.05  # a modelled chance of still being followed is kept above this
_MOST_TIMES = 200  # where each person has hazards of their own
_ROWS_AT_ONCE = 2_000
_LOG_HAZARD_SD = 0.5  # the prior's, for each whitened covariate
_SUREST = 0.999  # a modelled hazard at one time


def pseudo_values(
    history: History, design: Design, covariates: Array | None = None, times: Array | None = None
) -> Array:
    """Samples x `times`, or one for each sample at the horizon.

    With G the chance of being uncensored, M the censoring's martingale and Q(t) the risk by s of
    someone who is event-free at t, it is 1(event by s) / G(T-) + ∫ Q(t) / G(t) dM(t). Each group
    has its own G and Q, from Cox models of the covariates, and either being right is enough.
    Without covariates, the values' mean is the Aalen-Johansen (or Kaplan-Meier) risk, and their
    deviations from it are its influence values.

    References
    ----------
    Rubin and van der Laan (2007), International Journal of Biostatistics 3:4.

    Examples
    --------
    >>> history = History(np.array([1.0, 2, 3, 5]), np.array([1, 0, 1, 0]), horizon=4)
    >>> values = pseudo_values(history, Design(np.ones(4, bool)))
    >>> values, float(values.mean())  # 1 - (3/4)(1/2)
    (array([ 1.  ,  0.5 ,  1.25, -0.25]), 0.625)
    """
    at = np.array([history.horizon]) if times is None else times
    terms = np.zeros((len(history.time), 0)) if covariates is None else covariates
    if design.exposure is not None:
        terms = np.column_stack([terms, curve(design.exposure)])
    values = np.zeros((len(terms), len(at)))
    for rows in (each for each in (~design.in_comparison, design.in_comparison) if each.any()):
        own = whitened(terms[rows] - terms[rows].mean(axis=0)) if terms.size else terms[rows]
        values[rows] = _of_group(history.take(rows), design.within(rows).weights, own, at)
    return values[:, 0] if times is None else values


def _of_group(history: History, weight: Array, terms: Array, times: Array) -> Array:
    time = np.minimum(history.time, history.horizon)
    grid = np.unique(time)
    if terms.size and len(grid) > _MOST_TIMES:
        grid = grid[np.linspace(0, len(grid) - 1, _MOST_TIMES).round().astype(int)]
    grid = np.union1d(grid, [0, history.horizon])
    end, ending = np.searchsorted(grid, time), history.ending
    is_lost = (ending == CENSORED) & (history.time < history.horizon)
    has = [(ending == cause) & (history.time <= history.horizon) for cause in (EVENT, COMPETING)]
    # At tied times events come first, so those who have one are not at risk of being censored.
    models = [_cox(each, end, weight, terms, len(grid)) for each in has]
    models.append(_cox(is_lost, end - (has[0] | has[1]), weight, terms, len(grid)))

    until, values = np.searchsorted(grid, times, "right") - 1, np.empty((len(time), len(times)))
    chunks = -(-len(time) // _ROWS_AT_ONCE) if terms.size else 1
    for rows in np.array_split(np.arange(len(time)), chunks):
        own = rows if terms.size else rows[:1]  # without covariates, one row serves all
        hazards = [np.outer(ratio[own], baseline) for ratio, baseline in models]
        least = LEAST_UNCENSORED if terms.size else TINY
        values[rows] = _transformed(hazards, end[rows], has[0][rows], is_lost[rows], until, least)
    return values


def _transformed(
    hazards: list[Array], end: Codes, has_event: Rows, is_lost: Rows, until: Codes, least: float
) -> Array:
    """From the hazards of the event, its rivals and censoring, each of people x times."""
    event, rival, lost = hazards
    within_one = _SUREST / np.maximum(event + rival, _SUREST)
    free = np.cumprod(1 - within_one * (event + rival), axis=1) + TINY
    risk = np.cumsum(within_one * event * _before(free, 1), axis=1)
    followed = np.maximum(np.cumprod(1 - np.minimum(lost, _SUREST), axis=1), least)
    lost = 1 - followed / _before(followed, 1)

    def at(table: Array, places: Codes) -> Array:
        return np.take_along_axis(table, places, axis=1)

    last, values = end[:, None], np.empty((len(end), len(until)))
    weighted_event = has_event[:, None] / at(_before(followed, 1), last)
    for column, stop in enumerate(until):
        gain = np.clip((risk[:, [stop]] - risk) / free, 0, 1) / followed  # Q / G; 0 from `stop` on
        expected = at(_before(np.cumsum(gain * lost, axis=1), 0), last)
        when_lost = is_lost[:, None] * at(gain * (1 - lost), last)
        values[:, [column]] = (last <= stop) * weighted_event + when_lost - expected
    return values


def _before(table: Array, first: float) -> Array:
    """Each time's value just before it."""
    return np.column_stack([np.full(len(table), float(first)), table[:, :-1]])


def _cox(
    happened: Rows, last: Codes, weight: Array, terms: Array, times: int
) -> tuple[Array, Array]:
    """Each person's hazard ratio and Breslow's baseline, from a ridge Cox (1972) model.

    `last` is the last time at which a person is at risk, or -1 for none.
    """
    counts = np.bincount(last[happened], weight[happened], times)

    def at_risk(ratio: Array) -> Array:
        leaving = np.bincount(last + 1, weight * ratio, times + 1)[1:]
        return np.cumsum(leaving[::-1], dtype=np.float64)[::-1] + TINY

    def loss(slopes: Array) -> tuple[float, Array]:
        score = terms @ slopes
        total = at_risk(ratio := np.exp(score))
        expected = ratio * np.r_[0, np.cumsum(counts / total)][last + 1]
        pull = slopes / _LOG_HAZARD_SD**2
        value = counts @ np.log(total) - (weight * happened) @ score + pull @ slopes / 2
        return float(value), pull - (weight * (happened - expected)) @ terms

    slopes = np.zeros(terms.shape[1])
    if terms.size and happened.any():
        slopes = minimize(loss, slopes, jac=True, method="BFGS", options={"gtol": 1e-8}).x
    ratio = np.exp(terms @ slopes)
    return ratio, counts / at_risk(ratio)
