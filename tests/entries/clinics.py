"""Small made-up cohorts on files, and studies of them."""

import pandas as pd

from smhd_core.simulation.cohort import simulate_cohort
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study

ENTRY = {
    "name": "gap",
    "dataset": "clinic",
    "group": "region",
    "reference": "Coast",
    "outcome": "BMI",
    "taxa": {"top": 4},
    "splits": 2,
    "robustness": False,
}


def cohort(seed=3, size=240):
    """The sheet and the counts of three regions."""
    table = simulate_cohort(size, 20, seed=seed)
    sheet = table.samples.sheet.drop(columns=["household", "antibiotics"])
    sheet["class"] = pd.cut(sheet["BMI"], [0, 23, 26, 99], labels=["<23", "23-26", ">26"])
    return sheet, table.to_frame().astype(int)


def with_islands(sheet):
    """Isle has too few people for the models, Rock too few to try, and Reef too few to name."""
    regions = ["Isle"] * 10 + ["Rock"] * 6 + ["Reef"] * 2
    return sheet.assign(region=[*regions, *sheet["region"][len(regions) :]])


def files(folder, name, sheet, counts, **settings):
    sheet.to_csv(folder / f"{name}-sheet.csv", index_label="sample")
    counts.to_csv(folder / f"{name}.csv", index_label="sample")
    paths = {"abundance": f"{name}.csv", "metadata": f"{name}-sheet.csv"}
    return {name: {"adapter": "csv", **{k: str(folder / v) for k, v in paths.items()}, **settings}}


def study(datasets, *entries):
    settings = {"datasets": datasets, "comparisons": [ENTRY | entry for entry in entries]}
    return validate(Study, settings)
