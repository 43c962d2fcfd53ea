"""A cohort reduced to sums of products, which are all that borrowing needs of it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.algebra import Array, Codes, orthonormal_basis, residualise
from smhd_core.mediation.blocks import BLOCKS, PRESENCE
from smhd_core.mediation.covariates import curve
from smhd_core.mediation.depth import Depth, at_depth, common_depth, failed_libraries
from smhd_core.mediation.design import design_effect
from smhd_core.mediation.features import common_taxa
from smhd_core.mediation.logistic import penalised_fit, whitened

FEWEST_LENDING = 20  # people in a cohort, beyond what its covariates and batches take up
_CURVED_FROM = 60  # people
_BATCH_SD = 2.0  # of a batch's log odds
_CONSTANT = 1e-9


@dataclass(frozen=True, eq=False)
class Members:
    """A cohort's people, row by row. Never published."""

    table: Abundances
    y: Array
    covariates: pd.DataFrame
    batch: pd.Series | None = None
    cluster: pd.Series | None = None

    def take(self, rows: Codes) -> "Members":
        """By their positions."""
        batch, cluster = (e if e is None else e.iloc[rows] for e in (self.batch, self.cluster))
        known = self.covariates.iloc[rows]
        return Members(self.table.take(rows), self.y[rows], known, batch, cluster)


@dataclass(frozen=True, eq=False)
class Summary:
    """With Z the features and y the outcome, both less what covariates and batches explain.

    For an event, rows are weighted as in the score test of a logistic model without the features,
    so slopes are in log odds. Sums over clustered people are divided by their design effect.
    """

    name: str
    people: int
    batches: int
    df: float
    limit: float  # of detection; half of it stands in for zero
    columns: pd.MultiIndex  # of block and taxon
    gram: Array  # Z'Z
    cross: Array  # Z'y
    squares: float  # y'y


def feature_table(
    table: Abundances, taxa: pd.Index, depth: Depth, zero: float | None = None
) -> pd.DataFrame:
    """Every block's columns for these taxa, headed by block and taxon. Diversity has no taxon."""
    transforms = [partial(block.transform, zero or depth.limit / 2) for block in BLOCKS]
    cells, at = at_depth(table.shares, table.reads, depth, transforms), table.taxa.get_indexer(taxa)
    values = [
        block.summary(cell.sum(axis=1))[:, None] if block.summary else cell[:, at].toarray()
        for block, cell in zip(BLOCKS, cells, strict=True)
    ]
    names = [[""] if block.summary else list(taxa) for block in BLOCKS]
    blocks = np.repeat([block.name for block in BLOCKS], list(map(len, names)))
    heads = pd.MultiIndex.from_arrays([blocks, np.concatenate(names)])
    return pd.DataFrame(np.hstack(values), columns=heads)


def usable_columns(features: pd.DataFrame, mean: pd.Series) -> Array:
    """Those that vary, and whose taxon has the `mean` share that their block asks for."""
    least = features.columns.get_level_values(0).map({b.name: b.least_mean for b in BLOCKS})
    means = mean.reindex(features.columns.get_level_values(1), fill_value=1).to_numpy()
    return (np.ptp(features.to_numpy(), axis=0) > _CONSTANT) & (means >= least.to_numpy())


def lend(name: str, members: Members, binary: bool) -> Summary | None:
    """A cohort's summary, at its own depth and of its own common taxa. None if it is too small.

    It does not depend on who borrows it. No column rests on fewer than five people.
    """
    if (reads := members.table.reads) is not None:
        members = members.take(np.flatnonzero(~failed_libraries(reads, reads > 0)))
    table, everyone = members.table, np.ones(len(members.y), bool)
    rarer = min(members.y.sum(), (1 - members.y).sum()) if binary else len(everyone)
    if len(everyone) < FEWEST_LENDING or rarer < FEWEST_PUBLISHED or not np.ptp(members.y):
        return None
    depth = common_depth(table.shares, table.reads, everyone, table.known_from)
    features = feature_table(table, table.taxa[common_taxa(table.shares, everyone)], depth)
    block, taxon = (features.columns.get_level_values(level) for level in (0, 1))
    carriers = features[PRESENCE.name].sum().reindex(taxon, fill_value=np.inf).to_numpy()
    few = np.where(block == PRESENCE.name, np.minimum(carriers, len(everyone) - carriers), carriers)
    mean = pd.Series(table.shares.mean(axis=0), table.taxa)
    kept = usable_columns(features, mean) & (few >= FEWEST_PUBLISHED)
    summary = summarise(name, members, features.loc[:, kept], depth.limit, binary)
    return summary if summary.df >= FEWEST_LENDING / 2 and summary.squares > _CONSTANT else None


def summarise(
    name: str, members: Members, features: pd.DataFrame, limit: float, binary: bool
) -> Summary:
    """The sums of products of these features of the members."""
    terms, y, sd = _terms(members), members.y - members.y.mean(), np.ones(len(members.y))
    if binary:
        risk = expit(terms @ penalised_fit(members.y, terms))
        sd = np.sqrt(risk * (1 - risk))
        y = (members.y - risk) / sd
    basis, values = orthonormal_basis(sd[:, None] * terms), features.to_numpy()
    values = residualise(sd[:, None] * (values - values.mean(axis=0)), basis)
    y = residualise(y, basis)
    cluster = None if members.cluster is None else _own_codes(members.cluster)
    worth = 1 / design_effect(values * y[:, None], cluster)
    return Summary(
        name=name,
        people=len(y),
        batches=1 if members.batch is None else int(members.batch.nunique(dropna=False)),
        df=worth * (len(y) - basis.shape[1]),
        limit=limit,
        columns=features.columns,
        gram=worth * values.T @ values,
        cross=worth * y @ values,
        squares=worth * float(y @ y),
    )


def _terms(members: Members) -> Array:
    """The cohort's own intercept, covariates and batches. A missing value is a level of its own."""
    size = len(members.y)
    columns = [np.zeros((size, 1))]
    for _, values in members.covariates.items():
        if pd.api.types.is_numeric_dtype(values) and values.nunique() > 2:
            number = curve(values.fillna(values.mean()).to_numpy(float))
            columns += [number[:, : None if size >= _CURVED_FROM else 1], _levels(values.isna())]
        else:
            columns.append(_levels(values))
    known = np.hstack(columns)
    batches = [] if members.batch is None else [_BATCH_SD * _levels(members.batch)]
    return np.hstack([np.ones((size, 1)), whitened(known - known.mean(axis=0)), *batches])


def _levels(labels: pd.Series) -> Array:
    codes, levels = pd.factorize(labels, use_na_sentinel=False)
    return (codes[:, None] == np.arange(len(levels))).astype(float)


def _own_codes(labels: pd.Series) -> Codes:
    """A person without a label belongs with no other."""
    codes = pd.factorize(labels)[0]
    return np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)
