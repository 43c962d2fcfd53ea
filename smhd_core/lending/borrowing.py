"""One comparison's lenders, gathered, checked and fitted."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from smhd_core.analysis import Analysis
from smhd_core.cache import remember
from smhd_core.cohort.aggregation import aggregate
from smhd_core.cohort.observing import observations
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
from smhd_core.mediation.borrowing.estimation import Borrowing, Loan, require_design
from smhd_core.mediation.borrowing.result import Borrowed
from smhd_core.mediation.borrowing.summary import Members
from smhd_core.mediation.result import Estimate
from smhd_core.source import Source
from smhd_core.study.borrowing import Lending
from smhd_core.study.schema import Comparison, Study
from smhd_core.synthesis.people import namesakes_who_agree
from smhd_core.table import Table

BUNDLED = "lenders.json"  # beside a comparison's bundled table
_BY_CHANCE = 0.02  # of the samples may seem nearly identical to a stranger's


@dataclass(frozen=True, eq=False)
class Origin:
    """Where some of the lenders came from."""

    name: str
    description: str
    citation: str
    is_own: bool  # the comparison's own dataset
    people: int
    cohorts: int
    covariates: tuple[str, ...]
    file: Source | None
    read: Table | None  # without its samples; None where summaries were read

    def to_dict(self) -> dict[str, Any]:
        plain = {"file": self.file and vars(self.file), "covariates": list(self.covariates)}
        return {key: value for key, value in (vars(self) | plain).items() if key != "read"}


@dataclass(frozen=True, eq=False)
class BorrowedSlopes:
    result: Borrowed
    origins: tuple[Origin, ...]

    def to_dict(self) -> dict[str, Any]:
        return {**self.result.to_dict(), "sources": [each.to_dict() for each in self.origins]}


def origins_of(analysis: Analysis) -> tuple[Origin, ...]:
    found = (each for each in analysis.sections.values() if isinstance(each, BorrowedSlopes))
    return tuple(origin for each in found for origin in each.origins)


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


def borrow_slopes(
    study: Study, settings: Comparison, cohort: Cohort, odm: Estimate
) -> BorrowedSlopes:
    """The comparison's borrowed result, beside its own estimate of the gap."""
    fit, offers = _fitting(study, settings, cohort)
    origins = (
        Origin(
            each.name,
            each.description,
            each.citation,
            is_own=each.loan.source is None,
            people=sum(one.people for one in each.loan.summaries),
            cohorts=len(each.loan.summaries),
            covariates=each.terms.covariates,
            file=each.file,
            read=each.read,
        )
        for each in offers
    )
    return BorrowedSlopes(remember(_result, fit, odm), tuple(origins))


def fit_borrowing(study: Study, settings: Comparison, cohort: Cohort) -> Borrowing:
    return _fitting(study, settings, cohort)[0]()


def _result(fit: partial[Borrowing], odm: Estimate) -> Borrowed:
    return fit().result(odm)


def _fitting(
    study: Study, settings: Comparison, cohort: Cohort
) -> tuple[partial[Borrowing], list[Offer]]:
    """The fit is yet to be made, so that the cache can know it by its arguments."""
    data = observations(cohort, settings.pseudocount, settings.estimator)
    require_design(data)
    offers = gather_offers(study, settings, cohort)
    people = cohort.eligible.only(cohort.eligible.group == cohort.comparison)
    own = Members(
        _abundances(
            aggregate(cohort.table, cohort.taxa.rank).only(people.group.index), people.depth
        ),
        people.outcome.to_numpy(float),
        people.recorded[list(cohort.adjusted_for)],
        people.batch,
        people.cluster,
    )
    table, synonyms = _abundances(cohort.community, cohort.analysed.depth), settings.taxa.synonyms
    loans = _loans(offers)
    return partial(Borrowing.of, data, table, own, loans, settings.pseudocount, synonyms), offers


def gather_offers(study: Study, settings: Comparison, cohort: Cohort) -> list[Offer]:
    """In the order of `borrow`. Nobody may be in two of them, or in the comparison's dataset."""
    if study.is_bundled(settings):
        return read_offers(dict(open_dataset(study, settings.dataset))["folder"] / BUNDLED)
    offers: list[Offer] = []
    prints = {"the comparison": fingerprints(cohort.table)}
    for entry in settings.lenders:
        with concerning(f"Lender {entry.name!r}"):
            if entry.dataset == settings.dataset:
                found, lenders = rest_of_dataset(study, settings, entry, cohort)
            elif entry.dataset:
                found, lenders = whole_dataset(study, settings, entry, _rank(settings, cohort))
                _refuse_shared_people(lenders, cohort, prints)
            else:
                found, lenders = _lent_file(study.folder / Path(str(entry.file)).expanduser()), None
            refuse_unlike(_expected(settings, entry, cohort), found.terms)
        prints |= {repr(found.name): lenders.prints} if lenders else {}
        offers.append(found)
    for offer in (each for each in offers if each.file):
        with concerning(f"Lender {offer.file and offer.file.name!r}"):
            _refuse_sketched_people(offer, offers, prints)
    return offers


def _rank(settings: Comparison, cohort: Cohort) -> str | None:
    """A table without lineages is at whatever rank the study says."""
    return cohort.taxa.rank or (None if settings.taxa.rank == "feature" else settings.taxa.rank)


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


def _refuse_shared_people(lenders: Lenders, cohort: Cohort, prints: dict[str, pd.Series]) -> None:
    """By their profiles, or by IDs that come from the same file or with the same outcomes."""
    people = cohort.eligible.subjects()
    shared = {who: int(lenders.prints.isin(theirs).sum()) for who, theirs in prints.items()}
    if {*lenders.table.samples.sources} & {*cohort.table.samples.sources}:
        by_id = int(lenders.subject.isin(people.subject).sum())
    else:
        theirs = pd.Series(lenders.members.y, lenders.subject.to_numpy())
        by_id = namesakes_who_agree(people.outcome.set_axis(people.subject.to_numpy()), theirs)
    ours = Abundances.of_table(cohort.community)
    alike = int(np.sum(near_copies(ours, lenders.members.table)[1] >= len(ours.samples)))
    is_many = alike >= max(FEWEST_PUBLISHED, _BY_CHANCE * len(ours.samples))
    shared["the comparison"] = max(shared["the comparison"], by_id, alike * is_many)
    for who, count in shared.items():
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


def _loans(offers: list[Offer]) -> list[Loan]:
    """Cohorts of one name are told apart by their source."""
    uses = Counter(one.name for each in offers for one in each.loan.summaries)
    return [
        replace(
            each.loan,
            summaries=tuple(
                replace(one, name=f"{one.name} ({each.name})")
                if uses[one.name] > 1 and each.loan.source
                else one
                for one in each.loan.summaries
            ),
        )
        for each in offers
    ]


def _abundances(table: Table, depth: pd.Series | None) -> Abundances:
    return Abundances.of_table(table).with_depth(None if depth is None else depth.to_numpy(float))
