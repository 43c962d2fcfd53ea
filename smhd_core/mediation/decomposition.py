"""The whole method in one call."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from smhd_core.errors import InputError
from smhd_core.mediation.calibrated import calibrated
from smhd_core.mediation.observations import Observations, observe
from smhd_core.mediation.published import identifies, published
from smhd_core.mediation.result import Decomposition, Published
from smhd_core.runtime import workers
from smhd_core.study.inference import Estimator, Inference, InferenceSettings
from smhd_core.study.loading import validate
from smhd_core.study.rules import Bounds
from smhd_core.study.schema import refuse_published

MOST_SPLIT_TAXA = 200  # the split estimate's time grows with their cube
_DEFAULT = InferenceSettings()


def decompose(
    abundance: pd.DataFrame,
    group: pd.Series,
    outcome: pd.Series,
    reference: object = None,
    covariates: pd.DataFrame | None = None,
    seed: int = 1,
    *,
    event: object = None,
    cluster: pd.Series | None = None,
    pair: pd.Series | None = None,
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
    groups' difference in mean log shares and b the comparison group's slopes on them, MDM = b'δ.

    Parameters
    ----------
    abundance
        Samples x taxa, as counts or shares. Every column is used.
    group, outcome, covariates
        Joined to `abundance` by their index. `group` has two levels.
    reference
        The level of `group` that the gap is measured from. It must be named.
    event
        Makes the outcome binary: one of its levels, or a range such as ``{"at_least": 30}``. An
        outcome of 0 and 1, or False and True, is binary as it is. The measures are then
        differences in risk, from a logistic model.
    cluster, pair
        Labels of samples that are not independent: households or subjects, and matched pairs.
    inference, estimator, splits, permutations, pseudocount, seed
        As in the study file.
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
    data = observe(
        abundance,
        group,
        outcome,
        reference=reference,
        event=validate(Bounds, dict(event)) if isinstance(event, Mapping) else event,
        covariates=covariates,
        cluster=cluster,
        pair=pair,
        pseudocount=settings.pseudocount,
    )
    with workers(jobs):
        return decompose_observations(data, settings, seed)


def decompose_observations(
    data: Observations,
    settings: InferenceSettings,
    seed: int,
    uncovered: str | None = None,
    unadjusted_splits: bool = False,
) -> Decomposition:
    """Both inferences on checked data, with the taxa back in the order they were given in.

    `uncovered` names anything about the study that the published procedure does not cover.
    `unadjusted_splits` keeps the covariates out of that procedure, and of it alone.
    """
    uncovered = uncovered or data.outcome.beyond_the_paper
    if settings.inference == "published":
        refuse_published(uncovered)
    overall = calibrated(data, estimator=settings.estimator)
    bare = replace(data, covariates=data.covariates[:, :0].copy(), covariate_owners=())
    split, why_not = _split_estimate(bare if unadjusted_splits else data, settings, seed, uncovered)
    as_given = np.argsort(data.columns)
    names = [data.taxa[taxon] for taxon in as_given]
    return Decomposition(
        reference=data.reference,
        comparison=data.comparison,
        n_reference=int((~data.in_comparison).sum()),
        n_comparison=int(data.in_comparison.sum()),
        inference=settings.inference,
        calibrated=replace(overall, taxa=tuple(overall.taxa[taxon] for taxon in as_given)),
        published=split and replace(split, taxa={name: split.taxa[name] for name in names}),
        notes=data.notes + (split.notes if split else ()),
        outcome=data.outcome,
        why_no_published=why_not,
    )


def _split_estimate(
    data: Observations, settings: InferenceSettings, seed: int, uncovered: str | None
) -> tuple[Published | None, str | None]:
    """The published result, or else why a default analysis goes without it."""
    if settings.inference == "published":
        tested = published(
            data, splits=settings.splits, permutations=settings.permutations, seed=seed
        )
        return tested, None
    if uncovered:
        return None, f"its procedure does not cover {uncovered}"
    if not identifies(data):
        return None, f"half of a group cannot identify models of {len(data.taxa):,} shares"
    if len(data.taxa) > MOST_SPLIT_TAXA:
        return None, (
            f"it is slow for more than {MOST_SPLIT_TAXA} shares, and is then computed only under "
            "`inference: published`"
        )
    try:
        return published(data, splits=settings.splits, permutations=0, seed=seed), None
    except InputError:
        return None, "its Dirichlet model has no best fit to these data"
