"""Small studies with a gut's zeros and skew, and ways to make them awkward."""

import numpy as np
import pandas as pd

from smhd_core.mediation.observations import observe


def study(size=60, taxa=8, covariates=0, unit=1.0, seed=0, change=None, extra=None):
    rng = np.random.default_rng(seed)
    group = np.repeat([0, 1], size)
    x = rng.normal(size=(2 * size, covariates)) + 0.4 * group[:, None]
    logs = rng.normal(size=taxa) + 1.5 * rng.normal(size=(2 * size, taxa))
    logs += np.outer(group, rng.normal(size=taxa) * (np.arange(taxa) % 2))
    logs += x @ rng.normal(0, 0.4, (covariates, taxa))
    present = rng.random(logs.shape) < 0.8
    present[:, -1] = True
    abundance = np.exp(logs) * present
    outcome = 24 + 2 * group + x.sum(axis=1) + logs[:, 1] - logs[:, 0]
    outcome += rng.normal(0, 3, 2 * size)
    if change:
        change(abundance, group == 1, rng)
    return observe(
        pd.DataFrame(abundance).rename(columns="taxon {:02}".format),
        group,
        outcome * unit,
        reference=0,
        covariates=pd.DataFrame(x).assign(**extra or {}),
        logs_only=True,
        curved=False,
    )


def absent_together(abundance, in_comparison, rng):
    abundance[in_comparison, :3] = 0


def absent_everywhere(abundance, in_comparison, rng):
    abundance[:, :2] = 0


def rare(abundance, in_comparison, rng):
    abundance[:, :3] *= rng.random((len(abundance), 3)) < 0.04


def nearly_collinear(abundance, in_comparison, rng):
    noise = 10.0 ** rng.integers(-8, -2) * rng.normal(size=len(abundance))
    abundance[:, 0] = abundance[:, -1] * np.exp(noise)


AWKWARD = [absent_together, absent_everywhere, rare, nearly_collinear]


def design(data):
    return np.column_stack([np.ones(len(data.y)), data.in_comparison, data.covariates])


def contrasts(data):
    return np.hstack([data.logs, data.logs * data.in_comparison[:, None]])


def matched(shared, country):
    table = pd.read_csv(shared / "reference" / f"matched_CHN_{country}.csv", index_col=0)
    return observe(table.iloc[:, 5:], table["country"], table["BMI"], reference="CHN").paper


def reference_values(shared, name, data):
    return pd.read_csv(shared / "reference" / f"{name}.csv", index_col=0).loc[list(data.taxa)]
