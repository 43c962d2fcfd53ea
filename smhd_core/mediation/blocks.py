"""The ways in which a microbiome may act. Each is a block of the outcome model's columns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from smhd_core.mediation.algebra import Array


class Noun(NamedTuple):
    one: str
    many: str


NOUNS = {"taxa": Noun("taxon", "taxa"), "pathways": Noun("pathway", "pathways")}


@dataclass(frozen=True)
class Block:
    """One kind of feature. The slopes of a block share a variance, which is learnt."""

    name: str
    transform: Callable[[Array, float], Array]  # of shares, given the stand-in for zero; 0 at 0
    unseen: float  # the share of the outcome's variance that it may explain without showing it
    sums_to_zero: bool = False  # the constraint on its slopes
    least_mean: float = 0.0  # it leaves out taxa with a smaller mean share in both groups
    summary: Callable[[Array], Array] | None = None  # makes it one column, from the sum over taxa


# Only ratios are measured, so the slopes on log shares sum to zero, as in the paper.
AMOUNT = Block("amount", lambda shares, zero: np.log1p(shares / zero), 0.04, sums_to_zero=True)
PRESENCE = Block("presence", lambda shares, _: np.sign(shares), 0.015)
DOMINANCE = Block("dominance", lambda shares, _: np.sqrt(shares), 0.01, least_mean=1e-3)
DIVERSITY = Block("Shannon diversity", lambda shares, _: entr(shares), 0.01, summary=np.positive)
RICHNESS = Block("Richness", PRESENCE.transform, 0.005, summary=np.log1p)

BLOCKS = (AMOUNT, PRESENCE, DOMINANCE, DIVERSITY, RICHNESS)
