"""A set of mediators: their values, the transform that gave them, their constraint and noun."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smhd_core.mediation.algebra import Array


class Noun(NamedTuple):
    one: str
    many: str


NOUNS = {"taxa": Noun("taxon", "taxa"), "pathways": Noun("pathway", "pathways")}


@dataclass(frozen=True, eq=False)
class Block:
    """The log shares of one composition. Its slopes sum to zero, as only ratios are measured."""

    values: Array  # samples x mediators
    names: tuple[str, ...]
    noun: Noun = NOUNS["taxa"]

    @classmethod
    def of(
        cls, abundance: Array, names: tuple[str, ...], noun: Noun, pseudocount: float | None
    ) -> Self:
        return cls(log_shares(abundance, pseudocount), names, noun)

    @property
    def contrasts(self) -> Array:
        """The part of `values` that slopes can act on under the constraint."""
        return clr(self.values)


def clr(logs: Array) -> Array:
    """Aitchison's centred log-ratio: each row less its mean."""
    return logs - logs.mean(axis=1, keepdims=True)


def log_shares(abundance: Array, pseudocount: float | None = None) -> Array:
    """Close each row; add `pseudocount` throughout each row that has a zero; close again; log.

    Examples
    --------
    >>> np.exp(log_shares(np.array([[0.0, 1, 1]]), pseudocount=1))
    array([[0.25 , 0.375, 0.375]])
    """
    shares = abundance / abundance.sum(axis=1, keepdims=True)
    if pseudocount is None:
        pseudocount = default_pseudocount(abundance)
    shares += pseudocount * (shares == 0).any(axis=1, keepdims=True)
    return np.log(shares / shares.sum(axis=1, keepdims=True))


def default_pseudocount(abundance: Array) -> float:
    """The paper's: half the table's smallest positive share."""
    shares = abundance / abundance.sum(axis=1, keepdims=True)
    return float(max(shares[shares > 0].min() / 2, np.finfo(float).tiny))
