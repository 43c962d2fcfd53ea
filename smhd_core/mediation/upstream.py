"""Blocks such as diet, which differ by group, feed the microbiome and act on the outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from smhd_core.errors import InputError, Insufficient, listing
from smhd_core.mediation import columns as checked
from smhd_core.mediation.algebra import Array, Codes, Rows, orthonormal_basis, residualise, svd
from smhd_core.mediation.contrast import Contrast
from smhd_core.mediation.covariates import indicators
from smhd_core.mediation.result import UpstreamBlock
from smhd_core.study.upstream import refuse_block_names

MOST_COLUMNS = 5_000  # of a block
_MOST_TERMS = 200
_UNITS_PER_TERM = 5
_RARER_VALUES_PER_TERM = 3  # limits the terms where nearly everyone has one outcome
_FEWEST_TERMS = 2  # of a block that is summarised
_NEGLIGIBLE = 1e-6  # of a standardised column's SD


@dataclass(frozen=True, eq=False)
class Upstream:
    """The blocks as terms of the outcome model. They stay out of the shifts and of ODM."""

    values: Array  # samples x terms
    block: Codes  # of each term
    blocks: tuple[UpstreamBlock, ...]

    def take(self, rows: Codes) -> Self:
        return replace(self, values=self.values[rows])


def aligned_blocks(given: object, index: pd.Index) -> dict[str, pd.DataFrame]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError("`upstream` takes a frame for each block's name, as in {'diet': foods}.")
    refuse_block_names(list(map(str, given)))
    frames = {
        str(name): checked.aligned(f"block {str(name)!r}", frame, index, pd.DataFrame)
        for name, frame in given.items()
    }
    for name, frame in frames.items():
        if not 0 < frame.shape[1] <= MOST_COLUMNS:
            raise InputError(
                f"The block {name!r} has {frame.shape[1]:,} columns, and takes from 1 to "
                f"{MOST_COLUMNS:,}."
            )
    return frames


def summarise(
    frames: Mapping[str, pd.DataFrame], contrast: Contrast, terms: Array, y: Array
) -> Upstream:
    """Each block whole or, where the samples cannot bear that, as a few components.

    These are the direction in which the groups differ, and the leading principal components. They
    are chosen without the outcome's help. `terms` are the model's others, in its own rows.
    """
    rows, others = contrast.design.modelled, orthonormal_basis(terms)
    blocks = {name: _Block.of(name, frame, rows, others) for name, frame in frames.items()}
    room = min(
        contrast.design.units(rows) // _UNITS_PER_TERM,
        (rows.sum() - np.unique(y[rows], return_counts=True)[1].max()) // _RARER_VALUES_PER_TERM,
        _MOST_TERMS,
    )
    kept = {}
    for waiting, name in enumerate(sorted(blocks, key=lambda name: blocks[name].rank)):
        allowed = max(int(room) // (len(blocks) - waiting), _FEWEST_TERMS)
        kept[name] = blocks[name].directions(allowed, contrast)
        room -= kept[name].shape[1]
    scores = [block.values @ kept[name] for name, block in blocks.items()]
    values = np.hstack(scores)
    within = residualise(values[rows], others)
    if orthonormal_basis(within).shape[1] < values.shape[1]:
        raise Insufficient(
            f"The blocks {listing(blocks)} hold some of the same information, so their paths "
            "cannot be told apart.",
            "Put each column in one block only, or merge the blocks.",
        )
    return Upstream(
        values=(values - values[rows].mean(axis=0)) / within.std(axis=0),
        block=np.repeat(np.arange(len(blocks)), [each.shape[1] for each in scores]),
        blocks=tuple(block.described(name, kept[name]) for name, block in blocks.items()),
    )


@dataclass(frozen=True, eq=False)
class _Block:
    values: Array  # standardised
    within: Array  # among the modelled samples, less the model's other terms
    axes: Array  # the principal ones of `within`, the longest first
    columns: int
    constant: tuple[str, ...]

    @classmethod
    def of(cls, name: str, frame: pd.DataFrame, rows: Rows, others: Array) -> Self:
        parts = [indicators(str(column), values) for column, values in frame.items()]
        values = np.hstack(parts)
        within = residualise(values[rows], others)
        varies = within.std(axis=0) > _NEGLIGIBLE
        if not varies.any():
            raise Insufficient(
                f"The block {name!r} does not vary among those whose outcomes are modelled, "
                "beyond what covariates and batches fix, so it has no slope.",
                "Leave it out of `upstream`, or its columns out of the covariates.",
            )
        owners = np.repeat(frame.columns.map(str), [part.shape[1] for part in parts])
        constant = tuple(dict.fromkeys(owners[~varies]))
        axes = svd(within[:, varies]).right[:, ::-1]
        return cls(values[:, varies], within[:, varies], axes, frame.shape[1], constant)

    @property
    def rank(self) -> int:
        return self.axes.shape[1]

    def directions(self, most: int, contrast: Contrast) -> Array:
        """Columns x terms, orthonormal."""
        if self.rank <= most:
            return self.axes
        leading = self.axes[:, : most - 1]
        apart = residualise(contrast.weights @ self.values, leading)
        if np.std(self.within @ apart) < _NEGLIGIBLE:
            return self.axes[:, :most]
        return np.column_stack([leading, apart / np.linalg.norm(apart)])

    def described(self, name: str, directions: Array) -> UpstreamBlock:
        explained = orthonormal_basis(self.within @ directions).T @ self.within
        share = float(np.sum(explained**2) / np.sum(self.within**2))
        terms = directions.shape[1]
        return UpstreamBlock(name, self.columns, terms, terms < self.rank, share, self.constant)
