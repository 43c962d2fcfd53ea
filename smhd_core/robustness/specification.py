"""The analysis as it was asked for, and how it is run again with one thing changed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from smhd_core.cohort.observing import observations
from smhd_core.cohort.result import Cohort
from smhd_core.errors import InputError
from smhd_core.mediation.blocks import default_pseudocount
from smhd_core.mediation.calibrated import Measures, measures
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.result import Estimate
from smhd_core.robustness.result import Rerun
from smhd_core.study.inference import Estimator


@dataclass(frozen=True, eq=False)
class Specification:
    """All that decides an estimate."""

    cohort: Cohort
    pseudocount: float | None
    estimator: Estimator

    @cached_property
    def data(self) -> Observations:
        return observations(self.cohort, self.pseudocount)

    @cached_property
    def measures(self) -> Measures:
        return measures(self.data, estimator=self.estimator)

    @property
    def ids(self) -> pd.Index:
        """Of the rows of `data`."""
        return self.cohort.taxa.shares.index[self.data.rows]

    @cached_property
    def zero(self) -> float:
        """The share that stands in for zero."""
        return self.pseudocount or default_pseudocount(self.cohort.taxa.shares.to_numpy())

    def without(self, dropped: pd.Series) -> Self:
        """Less some samples. The others keep their log shares."""
        cohort = self.cohort
        taxa = replace(cohort.taxa, shares=cohort.taxa.shares[~dropped])
        cohort = replace(cohort, analysed=cohort.analysed.only(~dropped), taxa=taxa)
        return replace(self, cohort=cohort, pseudocount=self.zero)


def rerun(base: Specification, choice: str, label: str, vary: Callable[[], Specification]) -> Rerun:
    """A variant that the pipeline refuses is skipped, with the cause."""
    try:
        variant = vary()
        mdm = variant.measures.mdm
    except InputError as error:
        return Rerun(choice, label, skipped=error.cause)
    if variant.cohort.reference != base.cohort.reference:
        mdm = Estimate(-mdm.estimate, mdm.se, -mdm.upper, -mdm.lower, df=mdm.df)
    changes = conclusion(mdm) != conclusion(base.measures.mdm)
    return Rerun(choice, label, len(variant.data.y), mdm, changes)


def conclusion(mdm: Estimate) -> int:
    """1 where the interval lies above zero, −1 below it, and 0 where it holds zero."""
    return (mdm.lower > 0) - (mdm.upper < 0)
