"""The whole method in one call."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from smhd_core.errors import InputError
from smhd_core.mediation.borrowing.frames import Everyone
from smhd_core.mediation.borrowing.result import with_borrowed
from smhd_core.mediation.calibrated import calibrated
from smhd_core.mediation.calibrated.absorption import absorption
from smhd_core.mediation.design import Design
from smhd_core.mediation.observations import Observations, observe
from smhd_core.mediation.published import published
from smhd_core.mediation.result import Calibrated, Decomposition, Model, SurveyDesign
from smhd_core.mediation.survey import domain
from smhd_core.runtime import workers
from smhd_core.study.borrowing import refuse_borrowing
from smhd_core.study.cohort import Missing, beyond_the_paper
from smhd_core.study.inference import Estimator, Inference, InferenceSettings
from smhd_core.study.loading import validate
from smhd_core.study.rules import Bounds
from smhd_core.study.schema import refuse_published

_DEFAULT = InferenceSettings()


def decompose(
    abundance: pd.DataFrame,
    group: pd.Series,
    outcome: pd.Series,
    reference: object = None,
    covariates: pd.DataFrame | None = None,
    seed: int = 1,
    *,
    comparison: object = None,
    borrow: bool = False,
    per: float | None = None,
    event: object = None,
    status: pd.Series | None = None,
    horizon: float | None = None,
    censored: object = None,
    upstream: Mapping[str, pd.DataFrame] | None = None,
    missing: Missing | None = None,
    cluster: pd.Series | None = None,
    pair: pd.Series | None = None,
    weight: pd.Series | None = None,
    stratum: pd.Series | None = None,
    batch: pd.Series | None = None,
    depth: pd.Series | None = None,
    taxa: Sequence[str] | None = None,
    inference: Inference = _DEFAULT.inference,
    estimator: Estimator = _DEFAULT.estimator,
    splits: int = _DEFAULT.splits,
    permutations: int = _DEFAULT.permutations,
    pseudocount: float | None = _DEFAULT.pseudocount,
    jobs: int | None = None,
) -> Decomposition:
    """Split the gap between two groups into what runs through the microbiome, and the rest.

    ODM, the comparison group's mean outcome less the reference group's, is MDM + RDM. MDM is the
    part that would close if the comparison group had the reference group's microbiome. With δ the
    groups' difference in each taxon's log share, presence and root share, and in diversity and
    richness, and b the comparison group's slopes on all these, MDM = b'δ.

    Parameters
    ----------
    abundance
        Samples x taxa, as counts or shares. Give the whole table: rare taxa are pooled, counts
        are brought to one depth, and failed libraries are left out.
    group, outcome, covariates
        Joined to `abundance` by their index. `group` has two levels, or `comparison` is named.
    reference
        The level of `group` that the gap is measured from. It must be named.
    comparison
        The level whose gap is decomposed, where there are more than two.
    borrow
        Adds `borrowed`: the comparison group's MDM with the help of the slopes of every other
        level of `group`, the reference group among them. The other results stay as they are.
    per
        Makes `group` a numeric exposure, such as years or income. The measures are then slopes on
        it, for a step of this size, and the taxa's slopes come from everyone.
    event
        Makes the outcome binary: one of its levels, or a range such as ``{"at_least": 30}``. An
        outcome of 0 and 1, or False and True, is binary as it is. The measures are then
        differences in risk, from a logistic model.
    status, horizon, censored
        Make the outcome a time of follow-up, and the measures differences in the risk by
        `horizon`. `status` is 0 where no event was seen, or else the level named as `censored`. If
        it has several causes, name one as the `event`: the others compete with it.
    upstream
        Blocks of columns, such as ``{"diet": foods}``, that differ by group and feed the
        microbiome. They enter the outcome model alone, and `paths` splits the gap among them.
    missing
        "impute" or "drop", for missing covariates and upstream columns. By default they are
        refused. Outcomes and groups are never imputed.
    cluster, pair
        Labels of samples that are not independent: households or subjects, and matched pairs.
    weight, stratum
        A survey's design, with `cluster` nested in `stratum`. The measures are then those of the
        population, with design-based variances. For a subgroup, give everyone else a weight of 0.
    batch
        Labels of studies, runs or sites. Slopes are fitted within them.
    depth
        Each sample's reads, where the table holds shares.
    taxa
        Models these columns alone, beside the sum of all others.
    inference, estimator, splits, permutations, pseudocount, seed
        As in the study file, but the paper's model takes every column unless `taxa` chooses some.
    jobs
        The number of cores to use, by default all. The numbers do not depend on it.

    Returns
    -------
    Decomposition
        `calibrated` holds the measures with their intervals, the tests and each taxon's part.

    References
    ----------
    Wang et al. (2023), Microbiome 11:164.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> group = pd.Series(["A", "B"] * 200)
    >>> logs = pd.DataFrame(rng.normal(size=(400, 3)), columns=["x", "y", "z"])
    >>> logs["x"] += group == "B"
    >>> outcome = logs["x"] - logs["y"] + rng.normal(size=400)
    >>> mdm = decompose(np.exp(logs), group, outcome, reference="A").calibrated.mdm
    >>> round(mdm.estimate), mdm.excludes_zero
    (1, True)
    """
    given = {
        "inference": inference,
        "estimator": estimator,
        "splits": splits,
        "permutations": permutations,
        "pseudocount": pseudocount,
    }
    settings = validate(InferenceSettings, given)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.")
    event = validate(Bounds, dict(event)) if isinstance(event, Mapping) else event
    if not isinstance(borrow, bool | np.bool_):
        raise InputError("Here `borrow` is True or False. A study file can name other datasets.")
    refuse_borrowing("a numeric exposure" if borrow and per is not None else None)
    if comparison is not None and per is not None:
        raise InputError("`comparison` names a group, and with `per` there are none.")
    people: dict[str, Any] = {
        "group": group, "outcome": outcome, "status": status, "covariates": covariates,
        "cluster": cluster, "pair": pair, "batch": batch, "depth": depth,
    }  # fmt: skip
    if weight is not None or stratum is not None:
        refuse_borrowing("a survey design" if borrow else None)
        people |= {"weight": weight, "stratum": stratum}
        abundance, people = domain(pd.DataFrame(abundance), people, (reference, comparison))
    elif borrow or comparison is not None:
        everyone = Everyone.of(abundance, **people)
        two = everyone.compared(reference, comparison)
        abundance, people = two.abundance, {name: getattr(two, name) for name in people}
    data = observe(
        abundance,
        **people,
        reference=reference,
        per=per,
        event=event,
        horizon=horizon,
        censored=censored,
        upstream=upstream,
        missing=missing,
        seed=seed,
        taxa=taxa,
        pseudocount=settings.pseudocount,
        logs_only=settings.estimator == "whole",
    )
    order, paper = list(map(str, pd.DataFrame(abundance).columns)), None
    if settings.inference == "published":
        refuse_published(data.outcome.beyond_the_paper)
        refuse_published(beyond_the_paper(per, upstream, missing))
        refuse_published("a survey design" if _survey(data.design) else None)
        paper = data.paper
    with workers(jobs):
        borrowing = everyone.borrowing(two, data, event, settings.pseudocount) if borrow else None
        result = decompose_observations(data, settings, seed, order, paper)
        return (
            with_borrowed(result, borrowing.result(result.calibrated.odm)) if borrowing else result
        )


def decompose_observations(
    data: Observations,
    settings: InferenceSettings,
    seed: int,
    order: Sequence[str] = (),
    paper: Observations | None = None,
) -> Decomposition:
    """The calibrated result on checked data, with the taxa in `order`.

    `paper` holds the data of the published procedure, which runs if they are given.
    """
    place = {name: at for at, name in enumerate(order)}
    overall, split = calibrated(data, estimator=settings.estimator), None
    parts = sorted(overall.taxa, key=lambda part: place.get(part.taxon, len(place)))
    notes = data.notes
    if paper is not None:
        split = published(
            paper, splits=settings.splits, permutations=settings.permutations, seed=seed
        )
        names = sorted(split.taxa, key=lambda name: place.get(name, len(place)))
        split = replace(split, taxa={name: split.taxa[name] for name in names})
        notes += paper.notes + split.notes
    return Decomposition(
        reference=data.reference,
        comparison=data.comparison,
        n_reference=int((~data.in_comparison).sum()),
        n_comparison=int(data.in_comparison.sum()),
        inference=settings.inference,
        calibrated=replace(overall, taxa=tuple(parts)),
        published=split,
        notes=tuple(dict.fromkeys(notes)),
        outcome=data.outcome,
        why_no_published=None if split else "it runs only under `inference: published`",
        model=_model(data, overall),
    )


def _model(data: Observations, result: Calibrated) -> Model:
    sizes = dict(zip(("reference", "comparison"), data.contrast.effective_sizes, strict=True))
    return Model(
        whole_microbiome=data.features.is_whole,
        depth=data.depth,
        covariate_columns=dict(Counter(data.covariate_owners)),
        batches=0 if data.batch is None else len(np.unique(data.batch[data.design.modelled])),
        effective_n=sizes if data.covariates.size else None,
        upstream=data.upstream.blocks if data.upstream else (),
        imputations=len(data.imputations),
        absorption=absorption(data, result),
        survey=_survey(data.design),
    )


def _survey(design: Design) -> SurveyDesign | None:
    weighted, strata = design.weight is not None, design.strata
    if strata is None:
        return SurveyDesign(weighted) if weighted else None
    return SurveyDesign(
        weighted, *strata.counts(design.clusters), strata.lonely, int(design.most_df)
    )
