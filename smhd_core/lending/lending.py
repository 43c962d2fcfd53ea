"""A dataset's summary statistics, for others to borrow."""

from dataclasses import replace

from smhd_core.errors import InputError
from smhd_core.lending.offers import Offer, whole_dataset
from smhd_core.mediation.borrowing.summary import Summary
from smhd_core.study.borrowing import Lending, refuse_borrowing
from smhd_core.study.schema import Comparison, Study

PEOPLE_A_COLUMN = 2


def is_safe(summary: Summary) -> bool:
    """With as many columns as people, the sums would solve for everyone's values."""
    return summary.df >= PEOPLE_A_COLUMN * len(summary.columns)


def lend_dataset(
    study: Study, settings: Comparison, cohorts: str | None = None
) -> tuple[Offer, list[Summary]]:
    """Everyone who passes a comparison's rules, in any group, and the cohorts that are withheld."""
    refuse_borrowing(settings.beyond_borrowing)
    entry = Lending(dataset=settings.dataset, cohorts=cohorts)
    offer, _ = whole_dataset(study, settings, entry, settings.taxa.rank)
    safe = tuple(filter(is_safe, offer.loan.summaries))
    withheld = [each for each in offer.loan.summaries if not is_safe(each)]
    if not safe:
        sizes = (
            f" The largest has {withheld[0].people:,} people for {len(withheld[0].columns):,} "
            "features."
            if withheld
            else ""
        )
        raise InputError(
            "No cohort is large enough to lend: people's own values could be worked out from its "
            f"sums.{sizes} A cohort needs {PEOPLE_A_COLUMN} people for each feature, beyond its "
            "covariates and batches.",
            "Use a higher rank, such as `taxa: {rank: genus}`, or fewer, larger cohorts.",
        )
    too_small = offer.loan.too_small + sum(each.people for each in withheld)
    return replace(offer, loan=replace(offer.loan, summaries=safe, too_small=too_small)), withheld
