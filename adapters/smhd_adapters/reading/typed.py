"""Tables whose cells have types: those of Stata, SPSS, SAS, Parquet and R."""

import re
from io import BytesIO

import numpy as np
import pandas as pd

from smhd_adapters.reading import limits
from smhd_adapters.reading.header import Row
from smhd_adapters.reading.workbook import as_text

# Each format's name, its signature, and the function of pyreadstat's that reads it.
_FORMATS = (
    ("a Stata file", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00", "read_dta"),
    ("an SPSS file", rb"\$FL[23]@", "read_sav"),
    ("a SAS file", rb"\0{12}\xc2\xea\x81\x60", "read_sas7bdat"),
    ("a SAS transport file", rb"HEADER RECORD\*{7}LIB", "read_xport"),
    ("a Parquet file", rb"PAR1\x15", None),
)


def typed_rows(data: bytes, name: str) -> list[Row] | None:
    """The header and the rows, with value labels in the place of codes. None for other formats."""
    for form, signature, reader in _FORMATS:
        if re.match(signature, data):
            with limits.readable(name, form, (Exception,)):  # pyreadstat's have no common class
                return frame_rows(_statistical(data, reader) if reader else _parquet(data, name))
    return None


def frame_rows(frame: pd.DataFrame) -> list[Row]:
    columns = ([str(name), *_texts(cells)] for name, cells in frame.items())
    return list(map(list, zip(*columns, strict=True)))


def _statistical(data: bytes, reader: str) -> pd.DataFrame:
    import pyreadstat

    frame, about = getattr(pyreadstat, reader)(BytesIO(data), row_limit=limits.MOST_SAMPLES + 1)
    return pyreadstat.set_value_labels(frame, about, formats_as_category=False)


def _parquet(data: bytes, name: str) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(BytesIO(data))
    cells = file.metadata.num_rows * file.metadata.num_columns
    limits.refuse_above(limits.MOST_SHEET_CELLS, cells, "cells", name)
    return file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)


def _texts(cells: pd.Series) -> list[str]:
    """Stata keeps 27.4 in single precision, which in double would read 27.399999618530273."""
    numbers = cells.dropna().to_numpy() if cells.dtype.kind == "f" else np.empty(0)
    if (numbers % 1).any() and (numbers.astype(np.float32) == numbers).all():
        cells = cells.map(lambda number: float(str(np.float32(number))))
    return list(map(as_text, cells.astype(object).where(cells.notna(), "")))
