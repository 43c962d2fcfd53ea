"""From a cohort to the estimators' data."""

from smhd_core.cohort.result import Cohort
from smhd_core.mediation.blocks import NOUNS
from smhd_core.mediation.observations import Observations, observe


def observations(cohort: Cohort, pseudocount: float | None) -> Observations:
    """The cohort as the models see it."""
    people = cohort.analysed
    return observe(
        cohort.taxa.shares,
        people.group,
        people.outcome,
        reference=cohort.reference,
        kind=cohort.outcome,
        covariates=people.covariates[list(cohort.adjusted_for)],
        cluster=people.cluster,
        pair=people.pair,
        pseudocount=pseudocount,
        noun=NOUNS[cohort.table.kind],
    )
