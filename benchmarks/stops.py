"""How often the checks on columns and on repeated people stop public data, and what they cost.

Run `python -m benchmarks.stops ../shared`. Each stop is printed, as some of them are right.
"""

import sys
import time
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rdata

from smhd_core.cohort.batches import on_undeclared_batches
from smhd_core.cohort.groups import Groups
from smhd_core.cohort.independence import check_independence
from smhd_core.cohort.participants import Participants
from smhd_core.columns.reading import read_covariate, reading_of
from smhd_core.datasets.registry import open_files
from smhd_core.errors import InputError
from smhd_core.table import Samples


def main(data):
    tables = dict(cohorts(data))
    sheets = {name: table.samples for name, table in tables.items()} | dict(other_sheets(data))
    tally = Counter()
    for name, samples in sheets.items():
        for column in usable(samples):
            tally["columns"] += 1
            tally["columns stopped"] += stops(name, read_covariate, samples, column)
    for name, table in tables.items():
        table = at_one_site(table)
        subject = table.samples.subject
        again = table.samples.sheet[subject].duplicated() if subject else np.zeros(1, bool)
        once = table.only(table.samples.sheet.index[~again]) if subject else table
        tally["cohorts of different people"] += 1
        tally["their columns"] += len(usable(once.samples))
        tally["of those cohorts, stopped"] += stops(name, independence, once)
        if again.mean() > 0.1:
            tally["cohorts with repeats"] += 1
            tally["of those, stopped"] += stops(None, independence, table)
    print(*(f"{what}: {count:,}" for what, count in tally.items()), sep="\n")
    print("20,000 samples: {:.2f} CPU s to read, {:.2f} to check".format(*cost(data)))


def usable(samples):
    """Columns with 20 answers that differ, and that are not the IDs of samples or people."""
    sheet = samples.sheet
    return [
        name
        for name, cells in sheet.items()
        if cells.count() >= 20
        and cells.nunique() > 1
        and name != samples.subject
        and not cells.astype(str).isin(sheet.index).all()
    ]


def stops(name, check, *data):
    try:
        check(*data)
    except InputError as error:
        if name:
            print(f"{name}: {error}"[:200])
        return True
    return False


def at_one_site(table):
    sheet = table.samples.sheet
    site = sheet.get("body_site", pd.Series("", sheet.index))
    return table.only(sheet.index[(site == site.mode()[0]) & (table.abundance.sum(axis=1) > 0)])


def independence(table):
    """As if no subject were declared, with BMI as the outcome where the sheet has it."""
    sheet = table.samples.sheet
    outcome = "BMI" if "BMI" in sheet and sheet["BMI"].count() else sheet.columns[-1]
    ids = sheet.index.to_series()
    people = Participants(pd.Series("", sheet.index), sheet[outcome], sheet[[]], ids)
    check_independence(replace(table.samples, subject=None), table, people, outcome)
    return people


def cost(data, size=20_000):
    """A table and a sheet of that many samples, made from cMD's adults, as CSV files."""
    random = np.random.default_rng(1)
    shares = pd.read_csv(data / "cmd/adults_shares.csv.gz", index_col=0)
    sheet = pd.read_csv(data / "cmd/adults_samples.csv", index_col=0)
    shares = shares if len(shares) == len(sheet) else shares.T
    ids, rows = [f"S{at}" for at in range(size)], random.integers(len(sheet), size=(3, size))
    mixed = pd.DataFrame(sum(shares.to_numpy()[each] for each in rows[:2]), ids, shares.columns)
    with TemporaryDirectory() as folder:
        files = {"abundance": Path(folder, "taxa.csv"), "metadata": Path(folder, "sheet.csv")}
        mixed.to_csv(files["abundance"], index_label="sample_id")
        sheet.iloc[rows[2]].set_axis(ids).to_csv(files["metadata"], index_label="sample_id")
        adapter = open_files(files)[1]
        start = time.process_time()
        table = adapter.read_table(adapter.samples())
    read = time.process_time()
    for name in ("BMI", "age", "gender"):
        reading_of(table.samples, name, read_covariate(table.samples, name))
    on_undeclared_batches(table.samples, independence(table), Groups("", "other"), ())
    return read - start, time.process_time() - read


def other_sheets(data):
    with warnings.catch_warnings(action="ignore"):
        examined = rdata.read_rda(data / "nhanes/NHANES4.rda")["NHANES4"].rename(columns=str)
    yield "NHANES examinations", Samples(examined[examined["year"].isin([2009, 2011])])
    yield "IMP diet", Samples(pd.read_csv(data / "imp/nutrients.txt", sep="\t", dtype=object))


def cohorts(data):
    """Each public table with its sheet, by name. cMD gives one for each study."""
    cmd = {"mirror": data / "cmd/hub", "metadata": data / "cmd/sampleMetadata_3.2.3.rda"}
    adapter = open_files(cmd, "cmd")[1]
    samples = adapter.samples()
    for study, sheet in samples.sheet.groupby("study_name"):
        if len(sheet) >= 40 and any((data / "cmd/hub").glob(f"*/*/{study}")):
            yield f"cMD {study}", adapter.read_table(samples.only(sheet.index))
    for name, abundance, metadata, settings in (
        ("AGP", "agp/usa_genus_counts.biom", "agp/usa_map.txt", {"adapter": "agp"}),
        ("IMP", "imp/taxatable_L6.txt", "imp/map.txt", {"subject": "Subject.ID"}),
        ("HMP2", "hmp2/HMP2_taxonomy.tsv", "hmp2/HMP2_metadata.tsv", {"subject": "participant_id"}),
        ("NHANES", "nhanes/ubiome_counts.rds", None, {}),
    ):
        kind = settings.pop("adapter", None)
        files = {"abundance": data / abundance, "metadata": metadata and data / metadata}
        adapter = open_files(files | settings, kind)[1]
        yield name, adapter.read_table(adapter.samples())


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "data")
