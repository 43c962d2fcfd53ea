"""Small input files, and reading them as a study would."""

import numpy as np
import pandas as pd
from openpyxl import Workbook

from smhd_adapters.csv import Csv

IDS = ["007", "1e5", "10317.000002500", "S-4"]
TAXA = ["TM7-3", "[Ruminococcus] gnavus", "a|b", "$x$", "Dorea longicatena"]
COUNTS = pd.DataFrame(
    [[1200, 0, 35, 14, 7], [0, 530, 0, 12, 98], [45, 8, 2210, 0, 0], [3, 0, 0, 1, 640]],
    index=IDS,
    columns=TAXA,
    dtype=float,
)
SHEET = pd.DataFrame(
    {
        "sample_id": IDS,
        "site": ["Zürich", "NA", "None", "Zürich"],
        "BMI": ["22.5", "27.25", np.nan, "19.8"],
    }
)


def write(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_workbook(path, **worksheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for title, rows in worksheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def load(adapter):
    return adapter.read_table(adapter.samples())


def read(folder, abundance, metadata=None, adapter=Csv, **settings):
    """The table that `adapter` makes of files with these contents."""
    if metadata is not None:
        settings["metadata"] = write(folder, "samples.csv", metadata)
    return load(adapter(abundance=write(folder, "taxa.csv", abundance), **settings))


def values(table):
    """Abundances by sample and feature, which compare equal in any order."""
    return table.to_frame().to_dict("index")
