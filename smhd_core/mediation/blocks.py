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
    transform: Callable[[float, Array], Array]  # of the stand-in for zero, and shares; 0 at 0
    unseen: float  # the share of the outcome's variance that it may explain without showing it
    sums_to_zero: bool = False  # the constraint on its slopes
    least_mean: float = 0.0  # it leaves out taxa with a smaller mean share in both groups
    summary: Callable[[Array], Array] | None = None  # makes it one column, from the sum over taxa


def _log(zero: float, shares: Array) -> Array:
    return np.log1p(shares / zero)


def _present(zero: float, shares: Array) -> Array:
    return np.sign(shares)


def _root(zero: float, shares: Array) -> Array:
    return np.sqrt(shares)


def _entropy(zero: float, shares: Array) -> Array:
    return entr(shares)


# Only ratios are measured, so the slopes on log shares sum to zero, as in the paper.
AMOUNT = Block("amount", _log, 0.04, sums_to_zero=True)
PRESENCE = Block("presence", _present, 0.015)
DOMINANCE = Block("dominance", _root, 0.01, least_mean=1e-3)
DIVERSITY = Block("Shannon diversity", _entropy, 0.01, summary=np.positive)
RICHNESS = Block("Richness", _present, 0.005, summary=np.log1p)

BLOCKS = (AMOUNT, PRESENCE, DOMINANCE, DIVERSITY, RICHNESS)
