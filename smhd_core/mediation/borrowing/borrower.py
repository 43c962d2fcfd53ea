"""The comparison's own features, and each lender's sums restated in them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from smhd_core.errors import InputError
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.blocks import AMOUNT
from smhd_core.mediation.borrowing.summary import Summary, feature_table, usable_columns
from smhd_core.mediation.contrast import Contrast
from smhd_core.mediation.depth import Depth
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.features import common_taxa
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.rubin import pooled_columns
from smhd_core.taxon_names import is_local, match_names

_CALIBRATING = 400  # samples


@dataclass(frozen=True, eq=False)
class Borrower:
    data: Observations
    table: Abundances  # in the rows of `data`
    depth: Depth
    zero: float
    features: pd.DataFrame  # likewise
    contrasts: list[Contrast]  # one for each imputation

    @classmethod
    def of(cls, data: Observations, table: Abundances, pseudocount: float | None) -> Self:
        """`table` is the one that `data` were observed from."""
        assert data.depth is not None
        table, group = table.take(data.rows), data.in_comparison
        zero = pseudocount or data.depth.limit / 2
        taxa = table.taxa[common_taxa(table.shares, group)].sort_values()
        features = feature_table(table, taxa, data.depth, zero)
        mean = np.max([side @ table.shares / side.sum() for side in (group, ~group)], axis=0)
        features = features.loc[:, usable_columns(features, pd.Series(mean, table.taxa))]
        each = data.completed() if data.imputations else [data]
        return cls(data, table, data.depth, zero, features, [one.contrast for one in each])

    def gap(self, responses: Array) -> Estimates:
        """Of each column, pooled over the imputations."""
        return pooled_columns([each.gap(responses) for each in self.contrasts])

    @cached_property
    def shifts(self) -> Estimates:
        return self.gap(self.features.to_numpy())

    @property
    def columns(self) -> pd.MultiIndex:
        return self.features.columns

    @property
    def taxa(self) -> pd.Index:
        return self.features[AMOUNT.name].columns

    def features_of(self, table: Abundances) -> pd.DataFrame:
        """Of other samples of the same table."""
        return feature_table(table, self.taxa, self.depth, self.zero)[self.columns]

    def renamed(self, summary: Summary, synonyms: Mapping[str, str], source: str) -> Summary:
        """Another source's summary, under this table's names. "OTU 1" is nobody else's."""
        blocks, theirs = (summary.columns.get_level_values(level) for level in (0, 1))
        shared = [name for name in self.taxa if not is_local(name)]
        ours = {b: a for a, b in match_names(shared, theirs.unique(), synonyms).items()}
        names = [name and ours.get(name, f"{source}: {name}") for name in theirs]
        return replace(summary, columns=pd.MultiIndex.from_arrays([blocks, names]))

    def require_common_taxa(self, summaries: list[Summary], source: str) -> None:
        lent = {taxon for each in summaries for _, taxon in each.columns}
        common, many = self.taxa[self.taxa.isin(lent)], self.data.features.noun.many
        held = self.table.shares[:, self.table.taxa.get_indexer(common)].sum() / len(self.features)
        if held < 0.5 or len(common) < len(self.taxa) / 4:
            raise InputError(
                f"Too few {many} are in common with {source!r}: {len(common):,} of the "
                f"{len(self.taxa):,} that are modelled, with {held:.0%} of a sample on average. "
                "Borrowing needs a quarter of them, and half of a sample.",
                "Use a higher rank, such as `taxa: {rank: genus}`, or add `taxa.synonyms`.",
            )

    def calibration(self, limits: list[float]) -> list[Array]:
        """For each detection limit, each feature's slope on its version under that limit.

        A shallower cohort misses small shares, and so sees another slope for the same effect. This
        is regression calibration, learnt by hiding those shares in the borrower's own samples.
        """
        rows = np.arange(0, len(self.features), -(-len(self.features) // _CALIBRATING))
        table, ours = self.table.take(rows), self.features.to_numpy()[rows]
        ours, factors = ours - ours.mean(axis=0), []
        for limit in limits:
            cut = Depth("shares", None, limit, None)
            theirs = feature_table(replace(table, reads=None), self.taxa, cut)
            seen = theirs.to_numpy()[:, theirs.columns.get_indexer(self.columns)]
            seen = seen - seen.mean(axis=0)
            factors.append(np.sum(ours * seen, axis=0) / (np.sum(seen**2, axis=0) + TINY))
        return factors

    def restated(self, summary: Summary, factors: Array) -> Summary:
        """In this table's columns, with zeros for those that the lender lacks."""
        at = summary.columns.get_indexer(self.columns)
        factors = factors * (at >= 0)
        gram = summary.gram[np.ix_(at, at)] * np.outer(factors, factors)
        return replace(summary, columns=self.columns, gram=gram, cross=summary.cross[at] * factors)
