"""BIOM tables in JSON (1.0) and HDF5 (2.x), read without ever making them dense."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any

import biom
import h5py
import numpy as np
import pandas as pd
from biom.exception import BiomException
from scipy import sparse

from smhd_adapters.reading import limits
from smhd_adapters.reading.lineage import lineages_in_columns
from smhd_adapters.reading.profiles import Profiles, make_profiles
from smhd_adapters.reading.signature import HDF5
from smhd_core.errors import InputError

_FAULTS = (*limits.FAULTS, BiomException)
# Other programs leave these out of their JSON, and biom-format insists on them.
_OPTIONAL = dict.fromkeys(("type", "date", "generated_by", "shape")) | {
    "matrix_element_type": "float"
}


def read_biom(path: Path) -> Profiles:
    return parse_biom(limits.unpacked(path), path.name)


def parse_biom(data: bytes, name: str) -> Profiles:
    with limits.readable(name, "a BIOM table", _FAULTS):
        if data.startswith(HDF5):
            with h5py.File(BytesIO(data), "r") as file:
                _refuse_unsafe(file, name)
                # SciPy trusts the indices, and would write outside its memory.
                parts = tuple(file[f"sample/matrix/{x}"][()] for x in ("data", "indices", "indptr"))
                sparse.csc_array(parts, tuple(file.attrs["shape"])).check_format(full_check=True)
                # The library's own parser drops unnamed ranks, which moves those below them up.
                ranks = dict.fromkeys(("taxonomy", "Taxonomy"), lambda row: row)
                table = biom.Table.from_hdf5(file, parse_fs=ranks)
        else:
            table = biom.Table.from_json(_OPTIONAL | json.loads(data))
        lineages = lineages_in_columns(_metadata(table, "observation"))
        values = table.matrix_data.T
        profiles = make_profiles(table.ids(), table.ids("observation"), values, lineages, name=name)
        sheet = pd.DataFrame(
            _metadata(table, "sample"), index=[str(x).strip() for x in table.ids()], dtype=object
        )
    return profiles.with_sample_data(sheet.where(sheet != ""))


def outline(data: bytes, name: str) -> tuple[list[str], str, bool]:
    """A table's samples, its first feature and whether it has lineages, without its numbers."""
    with limits.readable(name, "a BIOM table", _FAULTS):
        if not data.startswith(HDF5):
            table = json.loads(data)
            first = table["rows"][0]
            return [each["id"] for each in table["columns"]], first["id"], bool(first["metadata"])
        with h5py.File(BytesIO(data), "r") as file:
            _refuse_unsafe(file, name)
            ids, features = (file[f"{axis}/ids"].asstr() for axis in ("sample", "observation"))
            return ids[()].tolist(), features[0], len(file["observation/metadata"]) > 0


def _refuse_unsafe(file: h5py.File, name: str) -> None:
    """HDF5 can point into other files, and declare arrays far larger than itself."""
    links: list[tuple[str, Any]] = []
    file.visititems_links(lambda path, link: links.append((path, link)))
    outside = InputError(f"{name} refers to data outside itself, which a BIOM table never does.")
    if not all(isinstance(link, h5py.HardLink) for _, link in links):
        raise outside
    arrays = {path: file[path] for path, _ in links if isinstance(file[path], h5py.Dataset)}
    if any(array.is_virtual or array.external for array in arrays.values()):
        raise outside
    limits.refuse_oversized(name, *file.attrs["shape"][::-1])
    limits.refuse_oversized(name, file["sample/ids"].size, file["observation/ids"].size)
    limits.refuse_above(limits.MOST_VALUES, file["sample/matrix/data"].size, "values", name)
    read = (array for path, array in arrays.items() if not path.startswith("observation/matrix"))
    size = sum(array.nbytes for array in read)
    limits.refuse_above(limits.MOST_BYTES, size, "bytes unpacked", name)


def _metadata(table: biom.Table, axis: str) -> dict[str, list[str]]:
    """An axis' metadata as columns of text."""
    records = table.metadata(axis=axis) or ()
    keys = dict.fromkeys(key for record in records for key in record)
    limits.refuse_above(limits.MOST_SHEET_CELLS, len(keys) * len(records), "cells", "Its metadata")
    return {key: [_text(record.get(key)) for record in records] for key in keys}


def _text(value: Any) -> str:
    if isinstance(value, list | np.ndarray):
        return ";".join(map(_text, value))
    return (
        value.decode() if isinstance(value, bytes) else "" if value is None else str(value).strip()
    )
