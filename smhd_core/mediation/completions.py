"""Covariates and upstream blocks as columns of the models, once for each imputation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from smhd_core.errors import InputError, listing
from smhd_core.mediation.algebra import Array, Codes, Rows
from smhd_core.mediation.upstream import Upstream
from smhd_core.study.cohort import Missing


@dataclass(frozen=True, eq=False)
class Completion:
    """The fields of `Observations` in which its imputations differ."""

    covariates: Array
    covariate_owners: tuple[str, ...]
    upstream: Upstream | None

    def take(self, rows: Codes) -> Self:
        upstream = self.upstream and self.upstream.take(rows)
        return replace(self, covariates=self.covariates[rows], upstream=upstream)


def incomplete_rows(
    covariates: pd.DataFrame, blocks: Mapping[str, pd.DataFrame], missing: Missing | None
) -> Rows:
    """The samples that lack a value, which `missing` must say what to do with."""
    if missing not in (None, "impute", "drop"):
        raise InputError(f"`missing` must be 'impute' or 'drop', not {missing!r}.")
    lacking = np.zeros(len(covariates), bool)
    kinds = [("covariate", covariates), *(("upstream column", each) for each in blocks.values())]
    for kind, frame in kinds:
        gaps = frame.isna().to_numpy(bool)
        refused = frame.isin([np.inf, -np.inf]).to_numpy(bool) | (gaps & (missing is None))
        for at in np.flatnonzero(refused.any(axis=0))[:1]:
            raise InputError(
                f"The {kind} {str(frame.columns[at])!r} is missing or infinite for the samples "
                f"{listing(frame.index[refused[:, at]])}.",
                "Give missing='impute' or missing='drop'." if missing is None else "",
            )
        lacking |= gaps.any(axis=1)
    return lacking
