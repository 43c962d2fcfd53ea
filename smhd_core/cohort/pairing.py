"""Greedy nearest-neighbour pairing on one score, in O(n log n) however many scores tie."""

import numpy as np
from numpy.typing import NDArray

_GRAIN = 2.0**-36  # closer scores are ties, so that rounding error never picks a partner


def pair_up(
    score: NDArray[np.float64],
    is_focal: NDArray[np.bool_],
    stratum: NDArray[np.intp],
    ties: NDArray[np.uint64],
    caliper: float = np.inf,
) -> NDArray[np.intp]:
    """Each subject's pair, numbered from 0, or -1. Scores lie between 0 and 1.

    Focal subjects choose in descending order of score. Each takes the nearest free other subject
    of its stratum, if that is within the caliper. Among equals, the lowest of `ties` goes first.
    """
    # Strata lie on one line, further apart than any two scores.
    place = np.rint(score / _GRAIN).astype(np.int64) + stratum * int(4 / _GRAIN)
    reach = int(min(caliper, 1) / _GRAIN)
    focal, others = np.flatnonzero(is_focal), np.flatnonzero(~is_focal)
    focal = focal[np.lexsort([ties[focal], -place[focal]])]
    others = others[np.lexsort([ties[others], place[others]])]
    partner = _choose(place[focal], place[others], ties[others], reach)
    found = partner >= 0
    pair = np.full(len(score), -1)
    pair[focal[found]] = pair[others[partner[found]]] = np.arange(found.sum())
    return pair


def _choose(
    choosers: NDArray[np.int64], places: NDArray[np.int64], ties: NDArray[np.uint64], reach: int
) -> NDArray[np.intp]:
    """The position in `places`, which ascend, that each chooser takes as they descend.

    One sweep downwards: the free subjects above the chooser are a stack with the nearest on top,
    and the nearest below is the next that the sweep has not reached. Equal places form a queue.
    """
    spots, starts = (each.tolist() for each in np.unique(places, return_index=True))
    ends = [*starts[1:], len(places)]
    above: list[int] = []
    below = len(spots) - 1
    taken = []
    for here in choosers.tolist():
        while below >= 0 and spots[below] >= here:
            above.append(below)
            below -= 1
        up = spots[above[-1]] - here if above else reach + 1
        down = here - spots[below] if below >= 0 else reach + 1
        if up > reach and down > reach:
            taken.append(-1)
            continue
        if up == down:
            up, down = ties[starts[above[-1]]], ties[starts[below]]
        queue = above[-1] if up < down else below
        taken.append(starts[queue])
        starts[queue] += 1
        if starts[queue] == ends[queue]:
            if queue == below:
                below -= 1
            else:
                above.pop()
    return np.array(taken, dtype=np.intp)
