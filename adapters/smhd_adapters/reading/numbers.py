"""Numbers as people and spreadsheets write them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Self

import numpy as np
from scipy import sparse

from smhd_adapters.reading import limits
from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.settings import Mark
from smhd_core.errors import InputError, Mend

NUMBER = re.compile(r"[-+−]?(\d[\d.,'\s]*|[.,]\d+)([eE][-+]?\d+)?\s?%?")
BLANKS = frozenset({"", "na", "nan", "n/a", "#n/a", "null", "-"})
OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
# 1,234 may be grouped by thousands; 0,234 and 1,23 cannot be.
GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{mark}'\s]\d{{3}})+(\{OTHER[mark]}\d+)?")
    for mark in OTHER
}
_DECIMAL = {
    mark: re.compile(rf"[-+]?([\d\{OTHER[mark]}]*\d)?\{mark}\d+([eE][-+]?\d+)?\s?%?")
    for mark in OTHER
}
_ZERO = re.compile(r"0([.,]0+)?")
_BLOCK_CELLS = 40_000  # few enough to stay in the processor's cache


def votes(cells: Iterable[str], mark: Mark) -> int:
    """The number of cells in which `mark` can only be the decimal mark."""
    return sum(
        1
        for cell in cells
        if mark in cell and _DECIMAL[mark].fullmatch(cell) and not GROUPED[mark].fullmatch(cell)
    )


@dataclass(frozen=True)
class Notation:
    """How a file writes its numbers."""

    mark: Mark = "."
    groups: bool = False  # whether the other mark is known to group thousands

    @classmethod
    def of(cls, cells: Sequence[str], given: Mark | None, name: str) -> Self:
        """What the cells prove. 1,234 alone proves nothing, and is never guessed at."""
        if given:
            return cls(given, groups=True)
        points, commas = votes(cells, "."), votes(cells, ",")
        for mark in sorted(OTHER, key=lambda mark: -(points if mark == "." else commas)):
            grouped = [cell for cell in cells if GROUPED[OTHER[mark]].fullmatch(cell)]
            if any(mark in cell or cell.count(OTHER[mark]) > 1 for cell in grouped):
                return cls(mark, groups=True)
            if points or commas:
                return cls(mark)
        # Counts grouped by points stand among smaller whole numbers; rounded shares seldom do.
        has_counts = any(cell.isdigit() and cell != "0" for cell in cells)
        for cell in cells:
            if cls(".").is_doubtful(cell) or (has_counts and cls(",").is_doubtful(cell)):
                raise cls.doubt(cell, f"In {name}, a cell")
        return cls()

    @staticmethod
    def doubt(cell: str, place: str) -> InputError:
        return InputError(
            f"{place} holds {cell!r}, which may have a decimal mark or a thousands separator."
        ).mendable(
            'Say which mark is the decimal one, with `decimal: "."` or `decimal: ","`.',
            Mend("Decimals follow a point", "decimal", "."),
            Mend("Decimals follow a comma", "decimal", ","),
        )

    def is_doubtful(self, cell: str) -> bool:
        other = OTHER[self.mark]
        is_grouped = cell.count(other) == 1 and bool(GROUPED[other].fullmatch(cell))
        return is_grouped and self.mark not in cell and not self.groups

    def plain(self, cell: str) -> str:
        """A number with a decimal point and no grouping. Anything else stays as it is."""
        other = OTHER[self.mark]
        if GROUPED[other].fullmatch(cell) and not self.is_doubtful(cell):
            cell = re.sub(rf"[{other}'\s]", "", cell)
        return cell.replace(",", ".") if _DECIMAL[self.mark].fullmatch(cell) else cell

    def number(self, cell: str) -> float:
        """NaN for a blank cell, and infinity for one that is no number."""
        if cell.lower() in BLANKS:
            return np.nan
        try:
            number = float(self.plain(cell.replace("−", "-")).removesuffix("%"))
        except ValueError:
            return np.inf
        return np.inf if self.is_doubtful(cell) else number


def scan(
    cells: TextTable, labels: Sequence[int], notation: Notation
) -> tuple[sparse.csr_array, list[list[str]]]:
    """The numbers of all columns, and the text of those in `labels`, in one pass.

    Most cells are zero, so only the others are converted, a block of rows at a time.
    """
    seen = Counter(chain.from_iterable(cells.glance))
    zero = max(filter(_ZERO.fullmatch, seen), key=seen.__getitem__, default="0")
    blocks, text, stored = [], [], 0
    for block in _blocks(cells):
        text += block[:, labels].tolist()
        block[:, labels] = zero
        written = block != zero
        columns = (np.flatnonzero(written) % block.shape[1]).astype(np.int32)
        starts = np.cumsum([0, *written.sum(axis=1)], dtype=np.int32)
        numbers = _convert(block[written], notation)
        values = sparse.csr_array((numbers, columns, starts), shape=block.shape)
        values.eliminate_zeros()
        blocks.append(values)
        stored += values.nnz
        limits.refuse_above(limits.MOST_VALUES, stored, "values other than zero", cells.name)
    trimmed = [[cell.strip() for cell in column] for column in zip(*text, strict=True)]
    return sparse.vstack(blocks, format="csr"), trimmed


def _blocks(cells: TextTable) -> Iterator[np.ndarray]:
    rows = cells.rows()
    while block := list(islice(rows, max(1, _BLOCK_CELLS // len(cells.header)))):
        yield np.array(block, dtype=object)


def _convert(cells: np.ndarray, notation: Notation) -> np.ndarray:
    if notation.mark == ".":
        with suppress(ValueError):  # then some cell needs a closer look
            return cells.astype(np.float64)
    known = {cell: notation.number(cell.strip()) for cell in set(cells)}
    return np.array([known[cell] for cell in cells], dtype=np.float64)
