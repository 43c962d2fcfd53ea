"""A made-up compendium of six countries, in which the first two of 16 taxa act."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from tests.entries.clinics import files

TAXA = [f"Genus{number // 2} species{number}" for number in range(16)]
SIZES = {"A": 120, "B": 60, "C": 500, "D": 400, "E": 300, "F": 200}
ENTRY = {
    "name": "gap",
    "dataset": "clinic",
    "group": "country",
    "reference": "A",
    "comparison": "B",
    "outcome": "BMI",
    "adjust": ["age"],
    "robustness": False,
}


def world(seed=0, slope=lambda country: 1.0, sizes=SIZES):
    """B's shares of the first two taxa have a log ratio 2 higher, so its MDM is twice its slope."""
    rng = np.random.default_rng(seed)
    country = np.repeat(list(sizes), list(sizes.values()))
    logs = rng.normal(size=(len(country), len(TAXA)))
    logs[:, :2] += np.outer(country == "B", [1, -1])
    age = rng.uniform(20, 70, len(country)).round()
    effect = np.array([slope(each) for each in country]) * (logs[:, 0] - logs[:, 1])
    bmi = 22 + (country == "B") + effect + age / 20 + rng.normal(0, 3, len(country))
    ids = [f"PERSON{seed}-{number}" for number in range(len(country))]
    sheet = pd.DataFrame({"country": country, "BMI": bmi.round(2), "age": age}, ids)
    return sheet, pd.DataFrame(softmax(logs, axis=1), ids, TAXA)


def two_datasets(folder, change=lambda sheet, shares: (sheet, shares), clinic=None, **bank):
    """The clinic has A and B, and the biobank everyone else."""
    sheet, shares = world()
    ours = sheet["country"].isin(["A", "B"])
    own = files(folder, "clinic", sheet[ours], shares[ours], **clinic or {})
    return own | files(folder, "bank", *change(sheet[~ours], shares[~ours]), **bank)
