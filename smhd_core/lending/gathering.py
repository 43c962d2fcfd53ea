"""One comparison's lenders, read and checked against it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from smhd_core.analysis import Analysis
from smhd_core.cohort.result import Cohort
from smhd_core.datasets.registry import open_dataset
from smhd_core.errors import FEWEST_PUBLISHED, InputError, concerning, counted, listing
from smhd_core.lending.enrolment import Lenders
from smhd_core.lending.files import as_text, read_offers
from smhd_core.lending.lending import is_safe
from smhd_core.lending.offers import Offer, lender_settings, rest_of_dataset, whole_dataset
from smhd_core.lending.overlap import fingerprints, near_copies, people_in_common
from smhd_core.lending.terms import Terms, event_of, refuse_unlike
from smhd_core.mediation.abundances import Abundances
from smhd_core.source import Source
from smhd_core.study.borrowing import Lending
from smhd_core.study.schema import Comparison, Study
from smhd_core.synthesis.people import namesakes_who_agree

BUNDLED = "lenders.json"  # beside a comparison's bundled table
_BY_CHANCE = 0.02  # of the samples may seem nearly identical to a stranger's


def bundled_lenders(study: Study, analysis: Analysis) -> str:
    """For a report that holds its data: the lenders' sums, and never their people."""
    offers = gather_offers(study, analysis.settings, analysis.cohort)
    for offer in (each for each in offers if each.read and each.loan.source):
        small = [each.name for each in offer.loan.summaries if not is_safe(each)]
        if small and not open_dataset(study, offer.name).public:
            raise InputError(
                f"The report would hold the sums of {listing(small)} in the dataset "
                f"{offer.name!r}, so few people that their own values could be worked out.",
                "Leave out --include-data, or use a higher rank or larger cohorts.",
            )
    return as_text(offers)


def gather_offers(study: Study, settings: Comparison, cohort: Cohort) -> list[Offer]:
    """In the order of `borrow`. Nobody may be in two of them, or in the comparison's dataset."""
    if study.is_bundled(settings):
        return read_offers(dict(open_dataset(study, settings.dataset))["folder"] / BUNDLED)
    offers: list[Offer] = []
    ours = fingerprints(cohort.table)
    prints: dict[str, pd.Series] = {}  # of the lenders so far
    for entry in settings.lenders:
        with concerning(f"Lender {entry.name!r}"):
            if entry.dataset == settings.dataset:  # its reference group is ours, and still lends
                found, lenders = rest_of_dataset(study, settings, entry, cohort)
            elif entry.dataset:
                rank = cohort.taxa.rank or settings.taxa.rank  # a table may have no lineages
                found, lenders = whole_dataset(study, settings, entry, rank)
                _refuse_shared(_in_the_comparison(lenders, cohort, ours), "the comparison")
            else:
                found, lenders = _lent_file(study.folder / Path(str(entry.file)).expanduser()), None
            if lenders:
                for who, theirs in prints.items():
                    _refuse_shared(int(lenders.prints.isin(theirs).sum()), who)
                prints[repr(found.name)] = lenders.prints
            refuse_unlike(_expected(settings, entry, cohort), found.terms)
        offers.append(found)
    for offer in (each for each in offers if each.file):
        with concerning(f"Lender {offer.file and offer.file.name!r}"):
            _refuse_sketched_people(offer, offers, {"the comparison": ours, **prints})
    return offers


def _expected(settings: Comparison, entry: Lending, cohort: Cohort) -> Terms:
    ours = Terms.of(
        settings, cohort.outcome, cohort.eligible.outcome, cohort.table, cohort.taxa.rank, ()
    )
    asked = lender_settings(settings, entry)
    event = ours.event and event_of(asked.event)
    return ours.model_copy(update={"outcome": asked.outcome, "event": event})


def _lent_file(path: Path) -> Offer:
    offer, *more = read_offers(path)
    if more or offer.loan.source is None:
        raise InputError(f"{path.name} is part of a report's data, and not from `smhd lend`.")
    return replace(offer, file=Source.of(path))


def _in_the_comparison(lenders: Lenders, cohort: Cohort, prints: pd.Series) -> int:
    """By their profiles, or by IDs that come from the same file or with the same outcomes."""
    people = cohort.eligible.subjects()
    if {*lenders.table.samples.sources} & {*cohort.table.samples.sources}:
        by_id = int(lenders.subject.isin(people.subject).sum())
    else:
        theirs = pd.Series(lenders.members.y, lenders.subject.to_numpy())
        by_id = namesakes_who_agree(people.outcome.set_axis(people.subject.to_numpy()), theirs)
    ours = Abundances.of_table(cohort.community)
    alike = int(np.sum(near_copies(ours, lenders.members.table)[1] >= len(ours.samples)))
    is_many = alike >= max(FEWEST_PUBLISHED, _BY_CHANCE * len(ours.samples))
    return max(int(lenders.prints.isin(prints).sum()), by_id, alike * is_many)


def _refuse_shared(count: int, who: str) -> None:
    if count:
        raise InputError(
            f"It shares {counted(count, 'subject')} with {who}, who would be counted twice.",
            "Leave them out under the lender's `include`.",
        )


def _refuse_sketched_people(
    offer: Offer, offers: list[Offer], prints: dict[str, pd.Series]
) -> None:
    for other in offers:
        if other is not offer and offer.sketch.any() and np.array_equal(other.sketch, offer.sketch):
            raise InputError(f"It holds the same people as {other.name!r}. Borrow from one.")
    for who, theirs in prints.items():
        if count := people_in_common(theirs, offer.sketch):
            raise InputError(
                f"It shares about {count:,} subjects with {who}, who would be counted twice.",
                "Ask its lender to leave them out.",
            )
