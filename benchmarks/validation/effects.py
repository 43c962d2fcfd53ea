"""Ways in which a whole microbiome might act. Each gives every person's effect, and its mediators.

Only the first two are of a form that the models hold. Which taxa act is drawn anew for each study.
"""

import numpy as np

CANDIDATES = 15  # of the taxa that rise most, and of those that fall most
WIDESPREAD = 0.2  # of the comparison group


def nothing(people, rng):
    return np.zeros(len(people.shares)), frozenset()


def four_amounts(people, rng):
    taxa, signs = _shifted(people, rng)
    return people.logs[:, taxa] @ signs, frozenset(people.names[taxa])


def four_taxa_at_random(people, rng):
    taxa = rng.choice(_widespread(people), 4, replace=False)
    return people.logs[:, taxa] @ rng.choice([-1, 1], 4), frozenset(people.names[taxa])


def four_thresholds(people, rng):
    """Each acts only above its carriers' median share."""
    taxa, signs = _shifted(people, rng)
    shares = people.shares[:, taxa]
    medians = np.nanmedian(np.where(shares > 0, shares, np.nan), axis=0)
    return (shares > medians) @ signs, frozenset(people.names[taxa])


def a_ratio_of_guilds(people, rng):
    """As with Firmicutes to Bacteroidetes: the log ratio of two sums of many taxa."""
    guild = rng.integers(3, size=len(people.names))
    one, other = (people.shares[:, guild == each].sum(axis=1) + 1e-3 for each in (0, 1))
    return np.log(one / other), None


def two_pairs_that_need_each_other(people, rng):
    taxa, _ = _shifted(people, rng)
    carried = people.shares[:, taxa] > 0
    return 1.0 * carried[:, :2].all(axis=1) - carried[:, 2:].all(axis=1), None


def an_optimum(people, rng):
    """Both too little and too much of two taxa are harmful."""
    logs = people.logs[:, _shifted(people, rng)[0][1:3]]
    return np.sum(np.abs(logs - logs.mean(axis=0)), axis=1), None


def evenness(people, rng):
    """The inverse of Simpson's index."""
    return 1 / np.sum(people.shares**2, axis=1), None


def rare_taxa(people, rng):
    """The number carried, of a random half of those that are too rare to be modelled singly."""
    carried = people.shares > 0
    rare = (carried.mean(axis=0) < 0.05) & (rng.random(len(people.names)) < 0.5)
    return carried[:, rare].sum(axis=1).astype(float), None


def _widespread(people):
    return np.flatnonzero(np.mean(people.shares[people.in_comparison] > 0, axis=0) >= WIDESPREAD)


def _shifted(people, rng):
    taxa = _widespread(people)
    ranked = taxa[np.argsort(people.gap(people.logs[:, taxa]))]
    ends = ranked[-CANDIDATES:], ranked[:CANDIDATES]
    return np.concatenate([rng.choice(end, 2, replace=False) for end in ends]), np.repeat(
        [1, -1], 2
    )
