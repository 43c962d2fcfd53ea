"""Borrowing for `decompose`, from the other levels of the group in the same table."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from smhd_core.errors import InputError
from smhd_core.mediation import columns
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.borrowing.estimation import Borrowing, Loan, is_binary, require_design
from smhd_core.mediation.borrowing.summary import Members, lend
from smhd_core.mediation.observations import Observations


def loan_of(source: str | None, members: Members, cohort: pd.Series, binary: bool) -> Loan:
    """Each level of `cohort` as a lender, the largest first."""
    rows = pd.Series(np.arange(len(cohort))).groupby(cohort.to_numpy()).indices
    by_size = sorted(rows, key=lambda name: (-len(rows[name]), str(name)))
    found = {name: lend(str(name), members.take(rows[name]), binary) for name in by_size}
    too_small = sum(len(rows[name]) for name, summary in found.items() if summary is None)
    return Loan(source, tuple(filter(None, found.values())), too_small)


class Everyone(NamedTuple):
    """The arguments of `decompose` that describe people, for all levels of the group."""

    abundance: pd.DataFrame
    group: pd.Series
    outcome: pd.Series
    status: pd.Series | None
    covariates: pd.DataFrame | None
    cluster: pd.Series | None
    pair: pd.Series | None
    batch: pd.Series | None
    depth: pd.Series | None

    @classmethod
    def of(cls, abundance: pd.DataFrame, **given: Any) -> "Everyone":
        """Joined to the table by their index, so that rows can be chosen from all alike."""
        abundance = pd.DataFrame(abundance)
        joined = {
            name: each if each is None else columns.aligned(name, each, abundance.index, form)
            for name, each in given.items()
            for form in [pd.DataFrame if name == "covariates" else pd.Series]
        }
        return cls(abundance, **joined)

    def only(self, kept: Any) -> "Everyone":
        rows = np.flatnonzero(kept)
        return Everyone(*(each if each is None else each.iloc[rows] for each in self))

    def compared(self, reference: object, comparison: object) -> "Everyone":
        """The two groups alone."""
        if comparison is None:
            return self
        levels = self.group.dropna().unique()
        if reference is None:
            raise InputError("Name the `reference` group, which `comparison` is measured from.")
        both = [columns.level_named("group", each, levels) for each in (reference, comparison)]
        if both[0] == both[1]:
            raise InputError(f"The group {str(reference)!r} needs another to be compared with.")
        return self.only(self.group.isin(both))

    def borrowing(
        self, compared: "Everyone", data: Observations, event: object, pseudocount: float | None
    ) -> Borrowing:
        """`data` were observed from those `compared`. A lender with a missing value is left out."""
        require_design(data)
        known = pd.concat([self.group, self.outcome, self.covariates, self.depth], axis=1)
        has_reads = self.abundance.ne(0).any(axis=1).to_numpy()
        is_other = (self.group.map(str) != data.comparison).to_numpy()
        others = self.only(known.notna().all(axis=1).to_numpy() & has_reads & is_other)
        two, binary = compared._members(event), is_binary(data.outcome)
        members = others._members(event)
        if binary and not np.isin(members.y, (0, 1)).all():
            raise InputError("The outcome is 0 or 1 in both groups, but not among the lenders.")
        own = two.take(data.rows[data.in_comparison])
        loan = loan_of(None, members, others.group, binary)
        return Borrowing.of(data, two.table, own, [loan], pseudocount)

    def _members(self, event: object) -> Members:
        table = Abundances.of_frame(self.abundance)
        table = table.with_depth(columns.read_depths(self.depth, table.samples))
        known = pd.DataFrame(index=table.samples) if self.covariates is None else self.covariates
        y = columns.outcome_values(self.outcome, event)
        return Members(table, y, known.infer_objects(), self.batch, self.cluster)
