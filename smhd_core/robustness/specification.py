"""The analysis as it was asked for, and how it is run again with one thing changed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import pandas as pd

from smhd_core.cohort.observing import observations
from smhd_core.cohort.result import Cohort
from smhd_core.errors import InputError
from smhd_core.mediation.algebra import Rows
from smhd_core.mediation.calibrated.fit import Fit
from smhd_core.mediation.calibrated.inference import fit_paths, mediator_tests
from smhd_core.mediation.intervals import LEVEL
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
        return observations(self.cohort, self.pseudocount, self.estimator)

    @cached_property
    def fit(self) -> Fit:
        return fit_paths(self.data, self.estimator)

    @cached_property
    def mediators(self) -> tuple[str, ...]:
        """The surest first."""
        q = _q_values(self.fit)
        return tuple(
            sorted((name for name in q if q[name] <= LEVEL), key=lambda n: round(q[n], 12))
        )

    @property
    def ids(self) -> pd.Index:
        """Of the rows of `data`."""
        return self.cohort.analysed.group.index[self.data.rows]

    def varied(self, **changes: Any) -> Fit:
        """The whole analysis, with some fields changed."""
        return replace(self, **changes).fit

    def without(self, dropped: Rows) -> Fit:
        """Less some rows of `data`. The features and the penalty stay as they are."""
        return fit_paths(self.data.only(~dropped), self.estimator, like=self.fit)


def rerun(base: Specification, choice: str, label: str, refit: Callable[[], Fit]) -> Rerun:
    """A variant that the pipeline refuses is skipped, with the cause."""
    try:
        fit = refit()
    except InputError as error:
        return Rerun(choice, label, skipped=error.cause)
    mdm = fit.measures.mdm
    if fit.data.reference != base.data.reference:
        mdm = Estimate(-mdm.estimate, mdm.se, -mdm.upper, -mdm.lower, df=mdm.df)
    changes = conclusion(mdm) != conclusion(base.fit.measures.mdm)
    return Rerun(choice, label, len(fit.data.y), mdm, changes)


def retested(base: Specification, choice: str, label: str, refit: Callable[[], Fit]) -> Rerun:
    """As `rerun`, and whether each of the mediators that it models is still called."""
    refit = cache(refit)
    found = rerun(base, choice, label, refit)
    if found.skipped or not set(base.mediators) & set(refit().data.parts):
        return found
    q = _q_values(refit())
    return replace(found, calls={name: q[name] <= LEVEL for name in base.mediators if name in q})


def conclusion(mdm: Estimate) -> int:
    """1 where the interval lies above zero, −1 below it, and 0 where it holds zero."""
    return (mdm.lower > 0) - (mdm.upper < 0)


def _q_values(fit: Fit) -> dict[str, float]:
    return dict(zip(fit.data.parts, mediator_tests(fit)[0], strict=True))
