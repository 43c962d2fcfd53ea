"""From a cohort to the estimators' data."""

from dataclasses import replace

import pandas as pd

from smhd_core.cohort.result import Cohort
from smhd_core.cohort.taxa import filter_taxa
from smhd_core.errors import Insufficient
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.blocks import NOUNS
from smhd_core.mediation.observations import Observations, observe
from smhd_core.study.cohort import PAPER_TAXA
from smhd_core.study.inference import Estimator


def observations(
    cohort: Cohort, pseudocount: float | None = None, estimator: Estimator = "auto"
) -> Observations:
    """The cohort as the calibrated models see it."""
    people, taxa = cohort.analysed, cohort.taxa
    return observe(
        Abundances.of_table(cohort.community),
        people.group if people.exposure is None else people.exposure * cohort.per,
        people.outcome,
        history=people.followed,
        reference=None if cohort.per else cohort.reference,
        per=cohort.per,
        kind=cohort.outcome,
        covariates=people.recorded[list(cohort.adjusted_for)],
        upstream=people.blocks,
        missing="impute",
        seed=cohort.enrolment.seed,
        cluster=people.cluster,
        pair=people.pair,
        weight=people.weight,
        stratum=people.stratum,
        stratum_size=people.stratum_size,
        batch=people.batch,
        depth=people.depth,
        taxa=None if taxa.is_whole else list(taxa.shares.columns),
        pseudocount=pseudocount,
        logs_only=estimator == "whole",
        noun=NOUNS[cohort.table.kind],
    )


def paper_observations(cohort: Cohort, pseudocount: float | None, adjusted: bool) -> Observations:
    """As the published procedure sees it: the kept taxa alone, in those who carry any of them."""
    people, shares = cohort.analysed, cohort.taxa.shares
    if cohort.taxa.is_whole:
        in_comparison = (people.group == cohort.comparison).to_numpy(bool)
        asked = cohort.plan.taxa.model_copy(update={"whole": False})
        shares = filter_taxa(cohort.community, in_comparison, asked if asked.names else PAPER_TAXA)[
            0
        ]
    if shares.shape[1] < 2:
        raise Insufficient("The published procedure needs two taxa.", "Name more in `taxa`.")
    stays = shares.any(axis="columns")
    if people.pair is not None:  # a pair stays or goes as one
        stays &= people.group.where(stays).groupby(people.pair).transform("nunique") == 2
    people = people.only(stays)
    data = observe(
        shares[stays],
        people.group,
        people.outcome,
        reference=cohort.reference,
        kind=cohort.outcome,
        covariates=people.covariates[list(cohort.adjusted_for)] if adjusted else None,
        cluster=people.cluster,
        pair=people.pair,
        pseudocount=pseudocount,
        logs_only=True,
        curved=False,
        noun=NOUNS[cohort.table.kind],
    )
    return replace(data, notes=_on_left_out(stays))


def _on_left_out(stays: pd.Series) -> tuple[str, ...]:
    if stays.all():
        return ()
    return (
        "The published procedure leaves out those who carry none of its taxa, with any matched "
        f"partners: {(~stays).sum():,} of {len(stays):,} samples.",
    )
