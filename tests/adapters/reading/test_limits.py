"""Oversized input is refused. Where a real case would be slow to write, the limit is lowered."""

import bz2
import gzip
import lzma
import zipfile

import h5py
import numpy as np
import pytest
from openpyxl import Workbook

from smhd_adapters.biom import Biom
from smhd_adapters.csv import Csv
from smhd_adapters.dada2 import Dada2
from smhd_adapters.reading import limits
from smhd_core.errors import InputError
from tests.adapters import r_files as r
from tests.adapters.files import COUNTS, SHEET, load, read


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("adapter", [Csv, Dada2])
def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch, compress, adapter):
    monkeypatch.setattr(limits, "MOST_BYTES", 10_000)
    packed = compress(b"1,2\n" * 5_000) if adapter is Csv else r.rds(bytes(20_000), compress)
    with pytest.raises(InputError, match="more than 10,000 bytes unpacked"):
        read(tmp_path, packed, adapter=adapter)


def test_a_line_with_too_many_columns(tmp_path):
    with pytest.raises(InputError, match="more than 2,000,000 columns"):
        read(tmp_path, "0," * (limits.MOST_FEATURES + 1))


def test_a_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    with pytest.raises(InputError, match=r"large\.csv is too large"):
        load(Csv(abundance=tmp_path / "large.csv"))


def test_a_zip_is_refused_by_its_declared_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "taxa.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("taxa.csv", bytes(20_000))
    with pytest.raises(InputError, match="bytes unpacked"):
        load(Csv(abundance=tmp_path / "taxa.zip"))


@pytest.mark.parametrize(
    ("limit", "what"),
    [
        ("MOST_SAMPLES", "samples"),
        ("MOST_FEATURES", "lines"),
        ("MOST_CELLS", "cells"),
        ("MOST_SHEET_CELLS", "cells"),
        ("MOST_VALUES", "values"),
    ],
)
def test_each_limit_on_tables_holds(tmp_path, monkeypatch, limit, what):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match=f"more than 3 {what}"):
        read(tmp_path, COUNTS.to_csv(), SHEET.to_csv(index=False))


def test_a_far_off_cell_in_a_workbook(tmp_path):
    workbook = Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(tmp_path / "vast.xlsx")
    with pytest.raises(InputError, match="cells in a worksheet"):
        load(Csv(abundance=tmp_path / "vast.xlsx"))


def test_an_r_sequence_that_would_fill_the_memory(tmp_path):
    with pytest.raises(InputError, match="numbers in sequences"):
        read(tmp_path, r.rds(r.sequence(2**31 - 1)), adapter=Dada2)


def hdf5(tmp_path, name, make):
    """A BIOM table of one cell, in which `make` writes the array `name`."""
    arrays = {
        "sample/ids": [b"s"],
        "observation/ids": [b"o"],
        "sample/matrix/data": [2.0],
        "sample/matrix/indices": [0],
        "sample/matrix/indptr": [0, 1],
    }
    with h5py.File(tmp_path / "table.biom", "w") as file:
        for path in arrays.keys() - {name}:
            file[path] = arrays[path]
        file.attrs["shape"] = 1, 1
        make(file, name)
    return Biom(abundance=tmp_path / "table.biom")


@pytest.mark.parametrize("name", ["sample/ids", "sample/matrix/data", "sample/metadata/age"])
def test_hdf5_that_declares_a_vast_array(tmp_path, name):
    adapter = hdf5(tmp_path, name, lambda file, at: file.create_dataset(at, (10**11,), "f8"))
    with pytest.raises(InputError, match="too large"):
        load(adapter)


@pytest.mark.parametrize("way", ["link", "storage", "virtual"])
def test_hdf5_never_reads_another_file(tmp_path, way):
    other = str(tmp_path / "other")
    np.ones(1).tofile(other)

    def point_outside(file, name):
        if way == "link":
            file[name] = h5py.ExternalLink(other, "data")
        elif way == "storage":
            file.create_dataset(name, (1,), "f8", external=[(other, 0, 8)])
        else:
            layout = h5py.VirtualLayout((1,), "f8")
            layout[:] = h5py.VirtualSource(other, "data", (1,))
            file.create_virtual_dataset(name, layout)

    with pytest.raises(InputError, match="outside itself"):
        load(hdf5(tmp_path, "sample/matrix/data", point_outside))


def test_hdf5_with_an_index_out_of_range(tmp_path):
    adapter = hdf5(tmp_path, "sample/matrix/indices", lambda f, at: f.create_dataset(at, data=[9]))
    with pytest.raises(InputError, match=r"cannot be read as a BIOM table \(indices must be <"):
        load(adapter)
