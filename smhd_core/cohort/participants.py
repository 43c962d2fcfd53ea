"""People's own values, a row for each sample."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from smhd_core.mediation.columns import halves
from smhd_core.mediation.design import Design
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.outcomes.survival.history import History
from smhd_core.mediation.outcomes.survival.pseudo_values import pseudo_values
from smhd_core.mediation.result import Estimate
from smhd_core.mediation.survey import Strata


@dataclass(frozen=True, eq=False)
class Participants:
    """One row for each sample, all on the same index of sample IDs. Never published."""

    group: pd.Series  # the two labels
    outcome: pd.Series
    covariates: pd.DataFrame  # all that were matched on or adjusted for: floats or categories
    subject: pd.Series
    cluster: pd.Series | None = None
    batch: pd.Series | None = None
    pair: pd.Series | None = None
    depth: pd.Series | None = None  # reads, where a column gives them
    exposure: pd.Series | None = None  # in steps of `per`; `group` then holds its thirds
    upstream: pd.DataFrame | None = None  # its columns are by block, and then by name
    unrecorded: pd.DataFrame | None = None  # marks the cells of `covariates` that are stand-ins
    weight: pd.Series | None = None  # of a survey
    stratum: pd.Series | None = None
    stratum_size: pd.Series | None = None  # the stratum's clusters in the whole survey
    history: pd.DataFrame | None = None  # time, ending, horizon; `outcome` is then the event seen

    @property
    def is_survey(self) -> bool:
        return self.weight is not None or self.stratum is not None

    @property
    def weights(self) -> pd.Series:
        """`weight`, or else ones."""
        return pd.Series(1.0, self.group.index) if self.weight is None else self.weight

    @property
    def followed(self) -> History | None:
        if self.history is None:
            return None
        time, ending, horizon = self.history[["time", "ending", "horizon"]].to_numpy(float).T
        return History(time, ending.astype(np.intp), float(horizon[0]))

    @property
    def recorded(self) -> pd.DataFrame:
        """The covariates, with the gaps that are to be imputed."""
        if self.unrecorded is None:
            return self.covariates
        return self.covariates.mask(self.unrecorded.reindex_like(self.covariates).eq(True))

    @property
    def blocks(self) -> dict[str, pd.DataFrame]:
        if self.upstream is None:
            return {}
        return {name: self.upstream[name] for name in self.upstream.columns.unique(0)}

    @property
    def incomplete(self) -> pd.Series:
        """Whether each sample has a value that is to be imputed."""
        return pd.concat([self.recorded, *self.blocks.values()], axis=1).isna().any(axis=1)

    def only(self, kept: Any) -> Self:
        """The rows that a mask or a list of sample IDs picks."""
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{k: v.loc[kept] for k, v in columns.items() if v is not None})

    def subjects(self) -> Self:
        """One row for each subject: that of their first visit."""
        return self if self.subject.is_unique else self.only(~self.subject.duplicated())

    def first_visits(self) -> pd.Index:
        """For each sample, the ID of its subject's row in `subjects`."""
        return self.subject.index[~self.subject.duplicated()][pd.factorize(self.subject)[0]]

    def design(self, comparison: str) -> Design:
        """Without the pairs."""
        cluster = None if self.cluster is None else pd.factorize(self.cluster)[0]
        exposure, weight = (
            c if c is None else c.to_numpy(float) for c in (self.exposure, self.weight)
        )
        side = (
            (self.group == comparison).to_numpy(bool) if exposure is None else halves(exposure)[0]
        )
        strata = None
        if self.stratum is not None and self.stratum_size is not None:
            strata = Strata(pd.factorize(self.stratum)[0], self.stratum_size.to_numpy(np.intp))
        return Design(side, cluster, None, exposure, weight, strata)

    def mean(self, values: pd.Series, rows: Any) -> float:
        """Over the rows that a mask picks, under any survey weights."""
        return float(np.average(values[rows], weights=self.weights[rows]))

    def require_follow_up(self) -> None:
        """Refuse a horizon that too few of a group reach."""
        if history := self.followed:
            history.require_follow_up({g: self.group.eq(g).to_numpy() for g in self.group.unique()})

    def response(self, comparison: str) -> pd.Series:
        """What a group's plain mean is taken of: the outcome, or its pseudo-values."""
        if (history := self.followed) is None:
            return self.outcome
        return pd.Series(pseudo_values(history, self.design(comparison)), self.outcome.index)

    def crude_gap(self, outcome: Outcome, comparison: str) -> Estimate:
        """The gap between the groups, with nothing adjusted for."""
        from smhd_core.mediation.calibrated import crude_gap

        y = self.response(comparison).to_numpy(float)
        return crude_gap(outcome, y, self.design(comparison))
