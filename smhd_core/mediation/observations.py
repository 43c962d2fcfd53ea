"""The one gate between users' data and the estimators."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from smhd_core.errors import InputError, counted, unknown
from smhd_core.mediation import columns
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.algebra import Array, Codes, Rows
from smhd_core.mediation.blocks import NOUNS, Noun
from smhd_core.mediation.completions import Completion, incomplete_rows
from smhd_core.mediation.contrast import Contrast, contrast_of
from smhd_core.mediation.covariates import curve, encode
from smhd_core.mediation.depth import Depth, common_depth, failed_libraries
from smhd_core.mediation.design import Design
from smhd_core.mediation.features import Features, microbiome_features, paper_features
from smhd_core.mediation.logistic import whitened
from smhd_core.mediation.outcomes import Binary, Continuous, Outcome, Survival
from smhd_core.mediation.outcomes.survival.history import History, read_history
from smhd_core.mediation.outcomes.survival.pseudo_values import pseudo_values
from smhd_core.mediation.survey import NO_MATCHING, checked_weights, read_strata
from smhd_core.mediation.upstream import Upstream, aligned_blocks, summarise
from smhd_core.study.cohort import Missing

_BATCH_SD = 2.0  # of a batch's log odds, where a logistic fit penalises the terms


@dataclass(frozen=True, eq=False)
class Observations:
    """Checked data. Rows and taxa are in an order that does not depend on the order given."""

    features: Features  # of M
    design: Design  # R; the reference group's rows come first
    y: Array  # the outcome's values
    outcome: Outcome
    covariates: Array  # X: standardised and of full rank, perhaps with no columns
    covariate_owners: tuple[str, ...]  # the covariate behind each column of X
    batch: Codes | None
    depth: Depth | None  # None under the paper's zero rule
    rows: Codes  # each row's position in the table given
    reference: str
    comparison: str
    notes: tuple[str, ...]
    per: float | None = None  # the step of a numeric exposure, in its own units
    history: History | None = None  # of a time to an event, whose pseudo-values `y` holds
    upstream: Upstream | None = None
    imputations: tuple[Completion, ...] = ()  # the fields above hold the first of them
    as_published: Callable[[], "Observations"] | None = None  # the same table, in the paper's model

    @property
    def logs(self) -> Array:
        return self.features.logs

    @property
    def taxa(self) -> tuple[str, ...]:
        return tuple(part.name for part in self.features.parts if part.kind == "taxon")

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of the parts of MDM: the taxa, then the other taxa and diversity."""
        return tuple(part.name for part in self.features.parts)

    @property
    def in_comparison(self) -> Rows:
        return self.design.in_comparison

    @property
    def paper(self) -> "Observations":
        """As the published procedure takes them."""
        return self.as_published() if self.as_published else self

    @cached_property
    def contrast(self) -> Contrast:
        return contrast_of(self.design, self.covariates)

    @property
    def crude_y(self) -> Array:
        """`y` as it would be without covariates."""
        return self.y if self.history is None else pseudo_values(self.history, self.design)

    @property
    def who_is_modelled(self) -> str:
        """`design.modelled`, for a message."""
        return "the sample" if self.design.modelled.all() else f"the group {self.comparison!r}"

    def terms(self, rows: Rows) -> Array:
        """The outcome model's columns beside the microbiome. The intercept and covariates lead."""
        terms = [np.ones((rows.sum(), 1)), whitened(self.covariates)[rows]]
        if self.design.exposure is not None:  # or a curve in it would pass for the taxa's effect
            terms.append(whitened(curve(self.design.exposure))[rows])
        if self.batch is not None and len(batches := np.unique(self.batch[rows])) > 1:
            terms.append(_BATCH_SD * (self.batch[rows, None] == batches))
        if self.upstream is not None:  # last, where the paths look for them
            terms.append(self.upstream.values[rows])
        return np.hstack(terms)

    def completed(self) -> Iterator[Self]:
        """The data of each imputation."""
        return (replace(self, **vars(each), imputations=()) for each in self.imputations)

    def with_values(self, values: Array) -> Self:
        return replace(self, features=replace(self.features, values=values), as_published=None)

    def only(self, kept: Rows) -> Self:
        """These rows, in their own clusters and pairs."""
        units = (None if c is None else c[kept] for c in (self.design.cluster, self.design.pair))
        return self.take(np.flatnonzero(kept), *units)

    def take(self, rows: Codes, cluster: Codes | None = None, pair: Codes | None = None) -> Self:
        """These rows, which may repeat, in new clusters and pairs."""
        return replace(
            self,
            features=self.features.take(rows),
            design=self.design.take(rows, cluster, pair),
            y=self.y[rows],
            covariates=self.covariates[rows],
            batch=None if self.batch is None else self.batch[rows],
            rows=self.rows[rows],
            history=self.history and self.history.take(rows),
            upstream=self.upstream and self.upstream.take(rows),
            imputations=tuple(each.take(rows) for each in self.imputations),
            as_published=None,
        )


def observe(
    abundance: pd.DataFrame | Abundances,
    group: pd.Series,
    outcome: pd.Series,
    *,
    reference: object = None,
    per: float | None = None,
    event: object = None,
    status: pd.Series | None = None,
    horizon: float | None = None,
    censored: object = None,
    history: History | None = None,
    kind: Outcome | None = None,
    covariates: pd.DataFrame | None = None,
    upstream: Mapping[str, pd.DataFrame] | None = None,
    missing: Missing | None = None,
    seed: int = 1,
    cluster: pd.Series | None = None,
    pair: pd.Series | None = None,
    weight: pd.Series | None = None,
    stratum: pd.Series | None = None,
    stratum_size: pd.Series | None = None,
    batch: pd.Series | None = None,
    depth: pd.Series | None = None,
    taxa: Sequence[str] | None = None,
    pseudocount: float | None = None,
    logs_only: bool = False,
    curved: bool = True,
    noun: Noun = NOUNS["taxa"],
) -> Observations:
    """Check and align the data. Series and frames are joined to `abundance` by their index.

    Parameters
    ----------
    abundance
        A frame, as in `decompose`, or the `Abundances` of a cohort, which has no failed library.
    group, outcome, reference, per, event, covariates, cluster, pair, batch, depth, taxa
        As in `decompose`.
    pseudocount, upstream, missing, seed, weight, stratum, status, horizon, censored
        As in `decompose`.
    history
        In place of `status` and `horizon`, where those have been read.
    stratum_size
        The clusters in each sample's stratum, where the samples are only a domain of the survey.
    kind
        The outcome's kind, where it has been decided. Otherwise it is decided here: an outcome
        that is 0 or 1 throughout is binary.
    logs_only, curved
        The paper's model has log shares alone, under its own zero rule, and straight covariates.
    noun
        What messages call the columns of `abundance`.

    Examples
    --------
    >>> shares = pd.DataFrame({"b": [0.1, 0.2, 0.3, 0.4], "a": [0.9, 0.8, 0.7, 0.6]})
    >>> data = observe(shares, list("xyyy"), [0, 1, 1, 1], reference="x")
    >>> data.parts, data.comparison, data.outcome.summary
    (('a', 'b', 'Shannon diversity'), 'y', 'proportion')
    """
    table = abundance if isinstance(abundance, Abundances) else Abundances.of_frame(abundance)
    index = table.samples
    if pair is not None and (weight is not None or stratum is not None):
        raise InputError(
            NO_MATCHING, "Leave out `pair`, and give what was matched on as covariates."
        )
    strata, cluster = read_strata(stratum, cluster, stratum_size, index)
    domain, notes, weights = np.arange(len(index)), [], None
    if weight is not None:
        weights = checked_weights(columns.aligned("weight", weight, index)).to_numpy()
        domain = np.flatnonzero(weights)
        if outside := len(index) - len(domain):
            notes.append(f"Left out for a weight of zero: {counted(outside, 'sample')}.")

    def inside(name: str, given: object, form: type = pd.Series) -> Any:
        """Those outside the domain count in the design, and none of their values is read."""
        return None if given is None else columns.aligned(name, given, index, form).iloc[domain]

    table = table.take(domain)
    table = table.with_depth(columns.read_depths(inside("depth", depth), table.samples))
    if per is None:
        labels, exposure = columns.complete("group", inside("group", group)), None
        in_comparison, levels = columns.sides(labels, reference)
    else:
        exposure = columns.exposure(inside("exposure", group), per, reference, pair)
        in_comparison, levels = columns.halves(exposure)
    measured = inside("outcome", outcome)
    history = history and history.take(domain)
    history = history or read_history(measured, inside("status", status), horizon, event, censored)
    values = history.seen if history else columns.outcome_values(measured, event)
    known = pd.DataFrame(index=table.samples)
    if covariates is not None:
        known = inside("covariates", covariates, pd.DataFrame)
    blocks = {name: each.iloc[domain] for name, each in aligned_blocks(upstream, index).items()}
    lacking = incomplete_rows(known, blocks, missing)

    rows = np.arange(len(domain))
    if table.reads is not None and not logs_only and not isinstance(abundance, Abundances):
        failed = failed_libraries(table.reads[rows], in_comparison[rows])
        rows = rows[~failed]
        if failed.any():
            notes.append(f"Left out as failed libraries: {counted(int(failed.sum()), 'sample')}.")
    if missing == "drop" and lacking[rows].any():
        notes.append(f"Left out for missing values: {counted(int(lacking[rows].sum()), 'sample')}.")
        rows = rows[~lacking[rows]]
        if len(np.unique(in_comparison[rows])) < 2:
            raise InputError("Missing values leave nobody to compare. Leave out what is missing.")
    by_name = table.taxa.argsort()
    table = replace(table, shares=table.shares[:, by_name], taxa=table.taxa[by_name]).take(rows)
    chosen, common = _positions(taxa, table.taxa, noun), None
    if logs_only:
        features = paper_features(table, chosen, pseudocount, noun)
    else:
        common = common_depth(table.shares, table.reads, in_comparison[rows], table.known_from)
        modelled = Design(in_comparison, exposure=exposure).modelled[rows]
        features = microbiome_features(table, modelled, common, chosen, pseudocount, noun)

    # Rounded, so that counts and their shares sort alike.
    order = np.lexsort([values[rows], *np.round(features.logs, 8).T, in_comparison[rows]])
    rows, given = rows[order], domain[rows[order]]
    exposure = None if exposure is None else exposure[rows]
    if history is not None:
        history, kind = history.take(rows), kind or Survival(f"the event by {history.horizon:g}")
        sides = ~in_comparison[rows], in_comparison[rows]
        history.require_follow_up(dict(zip(levels, sides, strict=True)))
    kind = kind or (Binary if np.isin(values, (0, 1)).all() else Continuous)("outcome")
    as_published = None
    if not isinstance(abundance, Abundances) and (curved or not logs_only):
        frame = pd.DataFrame(abundance)
        frame = frame if chosen is None else frame.iloc[:, by_name[chosen]]
        as_published = partial(
            observe, frame, group, outcome, reference=reference, event=event, covariates=covariates,
            missing=missing, pseudocount=pseudocount, logs_only=True, curved=False,
        )  # fmt: skip
    data = Observations(
        features=features.take(order),
        design=Design(
            in_comparison[rows],
            columns.numbered("cluster", cluster, index, given),
            columns.numbered("pair", pair, index, given),
            exposure,
            None if weights is None else weights[given],
            strata and strata.take(given),
        ),
        y=values[rows],
        outcome=kind if exposure is None else kind.along_a_gradient(),
        covariates=np.zeros((len(rows), 0)),
        covariate_owners=(),
        batch=_batches(batch, index, given),
        depth=common,
        rows=given,
        reference=levels[0],
        comparison=levels[1],
        notes=tuple(notes),
        per=per,
        history=history,
        as_published=as_published,
    )
    frames = [each.iloc[rows].infer_objects() for each in (known, *blocks.values())]
    if not lacking[rows].any():
        return _with_pseudo_values(_with_columns(data, frames, list(blocks), curved))
    # Imported late, as statsmodels is slow to load.
    from smhd_core.mediation.imputation import imputations

    drawn = imputations(frames, data.y, data.logs, data.design, levels, seed)
    each = [_with_columns(data, frames, list(blocks), curved) for frames in drawn]
    completions = tuple(Completion(e.covariates, e.covariate_owners, e.upstream) for e in each)
    return _with_pseudo_values(replace(each[0], imputations=completions))


def _with_columns(
    data: Observations, frames: list[pd.DataFrame], blocks: list[str], curved: bool
) -> Observations:
    """`frames` hold the covariates, and then each of the upstream `blocks`."""
    encoded = encode(frames[0], data.in_comparison, curved, data.design.exposure)
    notes = data.notes + encoded.notes
    data = replace(data, covariates=encoded.columns, covariate_owners=encoded.owners, notes=notes)
    if blocks:
        named, terms = dict(zip(blocks, frames[1:], strict=True)), data.terms(data.design.modelled)
        data = replace(data, upstream=summarise(named, data.contrast, terms, data.y))
    return data


def _with_pseudo_values(data: Observations) -> Observations:
    if data.history is None:
        return data
    return replace(data, y=pseudo_values(data.history, data.design, data.covariates))


def _positions(taxa: Sequence[str] | None, names: pd.Index, noun: Noun) -> Codes | None:
    if taxa is None:
        return None
    asked = [taxa] if isinstance(taxa, str) else list(map(str, taxa))
    if not asked:
        raise InputError(f"Name at least one {noun.one}, or leave `taxa` out.")
    for name in (name for name in asked if name not in names):
        raise unknown(noun.one, name, names)
    return np.unique(names.get_indexer(asked))


def _batches(batch: pd.Series | None, index: pd.Index, rows: Codes) -> Codes | None:
    """Samples without a label count as one more batch."""
    if batch is None:
        return None
    return pd.factorize(columns.aligned("batch", batch, index).iloc[rows], use_na_sentinel=False)[0]
