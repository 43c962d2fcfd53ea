"""The one gate between users' data and the estimators."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from smhd_core.errors import InputError, listing, unknown
from smhd_core.mediation.algebra import Array, Codes, Rows
from smhd_core.mediation.blocks import NOUNS, Block, Noun
from smhd_core.mediation.covariates import encode
from smhd_core.mediation.design import Design
from smhd_core.mediation.outcomes import Binary, Continuous, Outcome
from smhd_core.study.rules import Bounds
from smhd_core.table import impossible_abundance


@dataclass(frozen=True, eq=False)
class Observations:
    """Checked data. Rows and taxa are in an order that does not depend on the order given."""

    block: Block  # log M
    design: Design  # R; the reference group's rows come first
    y: Array  # the outcome's values
    outcome: Outcome
    covariates: Array  # X: standardised and of full rank, perhaps with no columns
    covariate_owners: tuple[str, ...]  # the covariate behind each column of X
    rows: Codes  # each row's position in the table given
    columns: Codes  # and each taxon's
    reference: str
    comparison: str
    notes: tuple[str, ...]

    @property
    def logs(self) -> Array:
        return self.block.values

    @property
    def taxa(self) -> tuple[str, ...]:
        return self.block.names

    @property
    def in_comparison(self) -> Rows:
        return self.design.in_comparison

    def with_logs(self, logs: Array) -> Self:
        return replace(self, block=replace(self.block, values=logs))

    def take(self, rows: Codes, cluster: Codes | None = None, pair: Codes | None = None) -> Self:
        """These rows, which may repeat, in new clusters and pairs."""
        return replace(
            self.with_logs(self.logs[rows]),
            design=Design(self.in_comparison[rows], cluster, pair),
            y=self.y[rows],
            covariates=self.covariates[rows],
            rows=self.rows[rows],
        )


def observe(
    abundance: pd.DataFrame,
    group: pd.Series,
    outcome: pd.Series,
    *,
    reference: object = None,
    event: object = None,
    kind: Outcome | None = None,
    covariates: pd.DataFrame | None = None,
    cluster: pd.Series | None = None,
    pair: pd.Series | None = None,
    pseudocount: float | None = None,
    noun: Noun = NOUNS["taxa"],
) -> Observations:
    """Check and align the data. Series and frames are joined to `abundance` by their index.

    Parameters
    ----------
    abundance, group, outcome, reference, event, covariates, cluster, pair, pseudocount
        As in `decompose`.
    kind
        The outcome's kind, where it has been decided. Otherwise it is decided here: an outcome
        that is 0 or 1 throughout is binary.
    noun
        What messages call the columns of `abundance`.

    Examples
    --------
    >>> counts = pd.DataFrame({"b": [1, 2, 3, 4], "a": [5, 5, 5, 0]})
    >>> data = observe(counts, list("xxyy"), [0, 1, 1, 1], reference="x")
    >>> data.taxa, data.comparison, data.outcome.summary
    (('a', 'b'), 'y', 'proportion')
    """
    abundance = pd.DataFrame(abundance).rename(columns=str)
    columns = abundance.columns.argsort()
    abundance = abundance.iloc[:, columns]
    index = abundance.index
    block = Block.of(_abundances(abundance), tuple(abundance.columns), noun, pseudocount)
    labels = _complete("group", _aligned("group", pd.Series(group), index, group))
    in_comparison, levels = _sides(labels, reference)
    values = _outcome(_aligned("outcome", pd.Series(outcome), index, outcome), event)
    known = pd.DataFrame(index=index)
    if covariates is not None:
        known = _aligned("covariates", pd.DataFrame(covariates), index, covariates)
    for name, column in known.items():
        _complete(f"covariate {str(name)!r}", column)

    # Rounded, so that counts and their shares sort alike.
    rows = np.lexsort([values, *np.round(block.values, 8).T, in_comparison])
    encoded = encode(known.iloc[rows].infer_objects(), in_comparison[rows])
    return Observations(
        block=replace(block, values=np.ascontiguousarray(block.values[rows])),
        design=Design(
            in_comparison[rows],
            _numbered("cluster", cluster, index, rows),
            _numbered("pair", pair, index, rows),
        ),
        y=values[rows],
        outcome=kind or (Binary if np.isin(values, (0, 1)).all() else Continuous)("outcome"),
        covariates=encoded.columns,
        covariate_owners=encoded.owners,
        rows=rows,
        columns=columns,
        reference=levels[0],
        comparison=levels[1],
        notes=encoded.notes,
    )


def _abundances(abundance: pd.DataFrame) -> Array:
    taxa = abundance.columns
    if taxa.has_duplicates:
        raise InputError(f"These taxa occur twice: {listing(taxa[taxa.duplicated()].unique())}.")
    if len(taxa) < 2 or abundance.empty:
        raise InputError(f"The table needs samples and at least two taxa; it is {abundance.shape}.")
    try:
        values = abundance.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        for taxon, column in abundance.items():
            _numbers(f"abundance of {taxon!r}", column)
        raise
    for row, column in np.argwhere(~(np.isfinite(values) & (values >= 0)))[:1]:
        raise impossible_abundance(values[row, column], abundance.index[row], taxa[column])
    empty = abundance.index[values.sum(axis=1) == 0]
    if len(empty):
        raise InputError(f"These samples have none of the taxa; drop them: {listing(empty)}.")
    return values


def _aligned(name: str, data: Any, index: pd.Index, given: object) -> Any:
    if not isinstance(given, pd.Series | pd.DataFrame):
        if len(data) != len(index):
            raise InputError(f"The {name} has {len(data):,} values for {len(index):,} samples.")
        return data.set_axis(index)
    if data.index.equals(index):
        return data
    for ids in (index, data.index):
        if ids.has_duplicates:
            raise InputError(f"These sample IDs occur twice: {listing(ids[ids.duplicated()])}.")
    absent = index[~index.isin(data.index)]
    if len(absent):
        raise InputError(
            f"The index of the {name} lacks the samples {listing(absent, most=3)}; it holds "
            f"{listing(data.index, most=3)}. The table must have samples in rows."
        )
    return data.loc[index]


def _complete(name: str, values: pd.Series) -> pd.Series:
    absent = values.index[values.isna() | values.isin([np.inf, -np.inf])]
    if len(absent):
        raise InputError(f"The {name} is missing or infinite for the samples {listing(absent)}.")
    return values


def _numbers(name: str, values: pd.Series, advice: str = "") -> pd.Series:
    numbers = pd.to_numeric(values.astype(object), errors="coerce")
    text = values[numbers.isna() & values.notna()]
    if len(text):
        raise InputError(
            f"The {name} must be a number, but is {str(text.iloc[0])!r} in sample "
            f"{str(text.index[0])!r}.{advice}"
        )
    return numbers


def _outcome(outcome: pd.Series, event: object) -> Array:
    if isinstance(event, Bounds):
        outcome = event.hold(_complete("outcome", _numbers("outcome", outcome)))
    elif event is not None:
        outcome = outcome == _level("outcome", event, _complete("outcome", outcome).unique())
    advice = " If it has levels, name one as the `event`."
    values = _complete("outcome", _numbers("outcome", outcome, advice)).to_numpy(float)
    if np.ptp(values) == 0 and event is not None:
        who = "every" if values[0] else "no"
        raise InputError(f"The event holds for {who} sample, so there is no gap.")
    if np.ptp(values) == 0:
        raise InputError(f"The outcome is {values[0]:g} in every sample, so there is no gap.")
    return values


def _sides(labels: pd.Series, reference: object) -> tuple[Rows, tuple[str, str]]:
    levels = sorted(labels.unique(), key=str)
    if len(levels) != 2:
        raise InputError(f"The group needs two levels, but has {len(levels)}: {listing(levels)}.")
    if reference is None:
        raise InputError(f"Name the reference group. The levels are {listing(levels)}.")
    named = _level("group", reference, levels)
    other = next(level for level in levels if level != named)
    return (labels == other).to_numpy(bool), (str(named), str(other))


def _level(name: str, given: object, levels: Iterable[object]) -> object:
    for level in levels:
        if level == given or str(level) == str(given):
            return level
    raise unknown(name, given, levels)


def _numbered(name: str, labels: pd.Series | None, index: pd.Index, rows: Codes) -> Codes | None:
    if labels is None:
        return None
    codes, levels = pd.factorize(_aligned(name, pd.Series(labels), index, labels).iloc[rows])
    alone = codes < 0  # a sample without a label belongs with no other
    codes[alone] = len(levels) + np.arange(alone.sum())
    return codes
