"""A numeric exposure, and the thirds of it by which people are counted and described."""

import numpy as np
import pandas as pd

from smhd_core.cohort.groups import Groups
from smhd_core.columns.reading import read_number
from smhd_core.errors import InputError, concerning
from smhd_core.table import Samples

THIRDS = Groups("lowest third", "highest third", "middle third")


def read_exposure(samples: Samples, name: str, included: pd.Index) -> pd.Series:
    """Of the samples that pass the rules."""
    with concerning("exposure"):
        values = read_number(samples, name, included)
    if (distinct := values.nunique()) < 3:
        raise InputError(
            f"The exposure {name!r} has {('no value', 'one value', 'two values')[distinct]} among "
            "the samples that pass the rules, so it makes no gradient.",
            "For two groups, use `group` and `reference`.",
        )
    return values


def thirds(exposure: pd.Series, subject: pd.Series) -> pd.Series:
    """Each sample's third, by its subject's mean. Ties stay together, so sizes may be unequal."""
    subject = subject[exposure.index]
    mean = exposure.groupby(subject).transform("mean").where(exposure.notna()).round(9)
    below = mean.groupby(subject).first().value_counts(normalize=True).sort_index().cumsum()
    if len(below) < 3:
        raise InputError(
            f"The subjects' means of {exposure.name!r} take fewer than three values, so they make "
            "no gradient."
        )
    first = int(np.abs(below.to_numpy()[:-2] - 1 / 3).argmin())
    middle = (1 + below.iloc[first]) / 2
    second = first + 1 + int(np.abs(below.to_numpy()[first + 1 : -1] - middle).argmin())
    edges = [-np.inf, *below.index[[first, second]], np.inf]
    return pd.cut(mean, edges, labels=THIRDS.levels, ordered=False).reindex(exposure.index)
