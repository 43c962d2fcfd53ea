"""Whether people who lack a covariate are left out, or have it imputed."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from smhd_core.cohort.participants import Participants
from smhd_core.cohort.remarks import Remarks
from smhd_core.errors import InputError, listing
from smhd_core.randomness import fixed_hashes
from smhd_core.study.cohort import CohortSettings, Missing

MANY = 1 / 20  # of a group


def passing_all(ids: pd.Index, requirements: Iterable[pd.Index]) -> pd.Index:
    for passing in requirements:
        ids = ids[ids.isin(passing)]
    return ids


def choose_missing(
    settings: CohortSettings,
    people: pd.DataFrame,
    imputable: Mapping[str, pd.Index],
    matched: Mapping[str, pd.Index],
) -> Missing:
    """`people` has the group and subject of the samples that nothing else excludes.

    The mappings give the samples that have each column: those that could be imputed, and those
    that are matched on.
    """

    def costs_many(requirements: Mapping[str, pd.Index]) -> bool:
        stays = people.index.isin(passing_all(people.index, requirements.values()))
        by = people.assign(stays=stays).groupby(["group", "subject"], observed=True)["stays"].any()
        return bool((1 - by.groupby("group", observed=True).mean() > MANY + 1e-9).any())

    if settings.missing is None:
        return "impute" if settings.imputes_by_default and costs_many(imputable) else "drop"
    if settings.missing == "impute" and costs_many(matched):
        lacking = [name for name, ids in matched.items() if not people.index.isin(ids).all()]
        raise InputError(
            f"Many people lack {listing(lacking)}, which `match` needs. Pairs cannot be made on "
            "imputed values, as each imputation would give other pairs.",
            "Move it from `match` to `adjust`, or set `missing: drop`.",
        )
    return settings.missing


def with_stand_ins(covariates: pd.DataFrame, group: pd.Series) -> pd.DataFrame:
    """Each gap filled from someone else of the group, for describing the weights and balance.

    The estimators never see these values: they draw their own, given the outcome.
    """
    filled = covariates.copy()
    order = np.argsort(fixed_hashes(covariates.index))
    for name in covariates.columns[covariates.isna().any()]:
        values = covariates[name].iloc[order]
        for _, own in values.groupby(group, observed=True):
            known, gaps = (own.dropna() if own.count() else values.dropna()), own.index[own.isna()]
            if len(known):
                filled.loc[gaps, name] = np.resize(known.to_numpy(), len(gaps))
    return filled


def on_imputation(people: Participants) -> Remarks:
    if people.unrecorded is None or people.exposure is not None:
        return Remarks()
    return Remarks.note(
        "Where weights and balance are described, a missing covariate is taken from someone else "
        "of the same group. The estimates rest on multiple imputations."
    )
