"""Objects in R's .rds and .RData files. They are parsed as data: nothing in them is evaluated."""

import gc
import re
import struct
import warnings
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_adapters.reading import limits
from smhd_adapters.reading.lineage import Lineage, lineages_in_columns
from smhd_adapters.reading.signature import R_FILE
from smhd_core.errors import InputError, listing, unknown

_NULL_SLOT = "\x01NULL\x01"
_LATIN1 = 1 << 2
# A phyloseq's sequences are a raw vector (type 0x18) behind a pointer. rdata lacks that type, so it
# is passed off as a string (0x09), which is laid out alike.
_DNA = re.compile(rb"(?s)(\0\0\0\x16\0\0\0\xfe\0\0\0)\x18(?=.{4}[\x01-\x10]{4})")
# rdata takes 3 µs over each string, and a sample sheet can hold millions. So a long vector of text
# (type 0x10) is passed off as two strings: its last, and the rest joined by NUL, which none holds.
_STRING = rb"\0[\0\x04][\0\x80]\x09.{4}"  # the flags of ASCII or UTF-8, and a length
_TEXT = re.compile(rb"(?s)(\0\0[\0-\3]\x10)(.{4})((?:%s[^\0]*+){50,})(?=%s)" % (_STRING, _STRING))


@dataclass(frozen=True, eq=False)
class RValue:
    """A view of a parsed object, so that only the parts that are asked for get converted."""

    node: Any

    @property
    def type(self) -> str:
        return self.node.info.type.name

    @cached_property
    def attributes(self) -> dict[str, "RValue"]:
        """Attributes and S4 slots, less those that are NULL."""
        return _pairs(self.node.attributes)

    @property
    def classes(self) -> list[str]:
        return self.texts_of("class")

    @property
    def is_frame(self) -> bool:
        return self.type == "VEC" and "row.names" in self.attributes

    @property
    def is_table(self) -> bool:
        return self.is_frame or bool(self.attributes.keys() & {"dim", "Dim"})

    @property
    def holds_text(self) -> bool:
        parts = self.items().values() if self.type == "VEC" else [self]
        return any(part.type == "STR" or "levels" in part.attributes for part in parts)

    def texts_of(self, attribute: str) -> list[str]:
        return self.attributes[attribute].texts() if attribute in self.attributes else []

    def items(self) -> dict[str, "RValue"]:
        """The members of a list or an environment, by name or else by number."""
        if self.type == "ENV":
            chains = (self.node.value.frame, *(self.node.value.hash_table.value or ()))
            return {name: value for chain in chains for name, value in _pairs(chain).items()}
        names = self.texts_of("names") or map(str, range(1, len(self.node.value) + 1))
        return dict(zip(names, map(_view, self.node.value), strict=True))

    def texts(self) -> list[str]:
        """A vector as text, with "" for NA."""
        return [] if self.node.value is None else list(map(_as_text, self.vector().tolist()))

    def vector(self) -> np.ndarray:
        """Numbers as floats, and all else as text. NA is NaN."""
        values = self.node.value
        if self.type == "STR":
            cells = "\0".join(map(_decode, values)).split("\0") if len(values) else []
            known = {cell: cell.strip() or np.nan for cell in set(cells)}
            return np.array([known[cell] for cell in cells], dtype=object)
        numbers = np.ma.filled(values.astype(np.float64, copy=False), np.nan)
        if "levels" in self.attributes:
            levels = np.array([np.nan, *self.attributes["levels"].vector()], dtype=object)
            return levels[np.nan_to_num(numbers).astype(int)]
        if self.type == "LGL":
            words = np.array(["FALSE", "TRUE", np.nan], dtype=object)
            return words[np.nan_to_num(numbers, nan=2).astype(int)]
        return numbers

    def matrix(self) -> tuple[Any, list[str], list[str]]:
        """The values and the names of rows and columns. Numbers come as a sparse array."""
        if self.type == "VEC":
            frame = self.frame()
            is_numeric = all(dtype == np.float64 for dtype in frame.dtypes)
            values = sparse.csr_array(frame.to_numpy()) if is_numeric else frame.to_numpy()
            return values, list(frame.index), list(frame.columns)
        slots = {name.lower(): value for name, value in self.attributes.items()}
        if "dim" not in slots:
            raise self._not_a_matrix()
        shape = tuple(slots["dim"].vector().astype(int))
        limits.refuse_oversized("The R matrix", min(shape), max(shape))
        axes = slots["dimnames"].node.value if "dimnames" in slots else ()
        rows, columns = [_view(axis).texts() for axis in axes] or ([], [])
        if self.type == "S4":
            return self._sparse(shape), rows, columns
        values = self.vector().reshape(shape, order="F")
        return (values if values.dtype == object else sparse.csr_array(values)), rows, columns

    def frame(self) -> pd.DataFrame:
        """A data.frame or a Bioconductor DataFrame, less the columns that are not plain vectors."""
        if "listData" in self.attributes:
            columns, ids = self.attributes["listData"].items(), self.texts_of("rownames")
        else:
            columns, ids = self.items(), self.texts_of("row.names")
        vectors = {
            name: column.vector()
            for name, column in columns.items()
            if column.type in ("STR", "INT", "REAL", "LGL") and "dim" not in column.attributes
        }
        # R stores automatic row names as NA and the number of rows.
        index = pd.Index(ids, dtype=object) if ids and ids[0] else None
        typed = {name: pd.Series(cells, index, cells.dtype) for name, cells in vectors.items()}
        return pd.DataFrame(typed, index)

    def _sparse(self, shape: tuple[int, ...]) -> sparse.csr_array:
        """The general matrices of the Matrix package: dense, triplets, by column or by row."""
        slot = {name: value.node.value for name, value in self.attributes.items()}
        if self.classes == ["dgeMatrix"]:
            return sparse.csr_array(slot["x"].reshape(shape, order="F"))
        if self.classes == ["dgTMatrix"]:
            return sparse.csr_array((slot["x"], (slot["i"], slot["j"])), shape)
        if self.classes == ["dgCMatrix"]:
            values = sparse.csc_array((slot["x"], slot["i"], slot["p"]), shape)
        elif self.classes == ["dgRMatrix"]:
            values = sparse.csr_array((slot["x"], slot["j"], slot["p"]), shape)
        else:
            raise self._not_a_matrix()
        values.check_format(full_check=True)
        return values.tocsr()

    def _not_a_matrix(self) -> InputError:
        return InputError(
            f"An R object of class {listing(self.classes or [self.type])} is not a matrix of "
            "numbers held in the file. Convert it with as.matrix() and save it again."
        )


def read_r(path: Path) -> dict[str, RValue]:
    """The objects of a file, by name. That of an .rds file is named after the file."""
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    data, numbers = limits.unpacked(path), 0
    if not (start := R_FILE.match(data)):
        raise InputError(f"{path.name} is not a file that R's saveRDS() or save() wrote.")

    def bounded(expand: Any, state: Any) -> Any:
        nonlocal numbers
        numbers += max(0, int(state.value[0]))
        limits.refuse_above(limits.MOST_SHEET_CELLS, numbers, "numbers in sequences", path.name)
        return expand(state)

    # R stores 1:n as three numbers, so a small file could fill the memory.
    expanders = {
        kind: partial(bounded, expand) if kind.startswith(b"compact_") else expand
        for kind, expand in DEFAULT_ALTREP_MAP.items()
    }
    form = "an R file of data alone, as saveRDS() writes one object"
    with limits.readable(path.name, form), warnings.catch_warnings(action="ignore"):
        gc.disable()  # rdata makes an object of every string: looking for cycles doubles its time
        try:
            data = _TEXT.sub(_joined, _DNA.sub(b"\\1\x09", data))
            node = parse_data(data, altrep_constructor_dict=expanders).object
        finally:
            gc.enable()
        return _pairs(node) if start[1] else {path.stem: _view(node)}


def lineages_of(columns: dict[str, Any]) -> list[Lineage] | None:
    return lineages_in_columns(
        {name: list(map(_as_text, cells)) for name, cells in columns.items()}
    )


def choose(
    found: dict[str, RValue], wanted: str | None, kind: str, setting: str, name: str
) -> RValue:
    """The one object of a kind in a file, or the one that the study file names."""
    if wanted is not None and wanted not in found:
        raise unknown(f"{kind} in {name} named", wanted, found)
    if not found:
        raise InputError(f"{name} holds no {kind}.")
    if wanted is None and len(found) > 1:
        raise InputError(
            f"{name} holds several: {listing(found)}. Name the {kind} with `{setting}`."
        )
    return found[wanted or next(iter(found))]


def _joined(vector: re.Match[bytes]) -> bytes:
    flags, length, strings = vector.groups()
    joined, count = re.subn(_STRING, b"\0", strings, flags=re.S)
    if count + 1 != int.from_bytes(length):  # another encoding is among them
        return vector[0]
    return struct.pack(">4s3i", flags, 2, 0x09, len(joined) - 1) + joined[1:]


def _view(node: Any) -> RValue:
    return RValue(node.referenced_object or node)


def _pairs(node: Any) -> dict[str, RValue]:
    pairs = {}
    while node is not None and node.info.type.name == "LIST":
        value, name = _view(node.value[0]), _decode(_view(node.tag).node.value).strip()
        is_null = value.type == "SYM" and _decode(value.node.value) == _NULL_SLOT
        if not is_null and value.type != "NILVALUE":
            pairs[name] = value
        node = node.value[1]
    return pairs


def _as_text(cell: str | float) -> str:
    if isinstance(cell, str):
        return cell
    return "" if np.isnan(cell) else str(cell).removesuffix(".0")


def _decode(string: Any) -> str:
    """NA is empty."""
    encoding = "latin-1" if string.info.gp & _LATIN1 else "utf-8"
    return (string.value or b"").decode(encoding, "backslashreplace")
