"""A comparison's result with its lenders' slopes, and where they came from."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from smhd_core.analysis import Analysis
from smhd_core.cache import remember
from smhd_core.cohort.aggregation import aggregate
from smhd_core.cohort.observing import observations
from smhd_core.cohort.result import Cohort
from smhd_core.lending.gathering import gather_offers
from smhd_core.lending.offers import Offer
from smhd_core.mediation.abundances import Abundances
from smhd_core.mediation.borrowing.estimation import Borrowing, Loan, require_design
from smhd_core.mediation.borrowing.result import Borrowed
from smhd_core.mediation.borrowing.summary import Members
from smhd_core.mediation.result import Estimate
from smhd_core.source import Source
from smhd_core.study.schema import Comparison, Study
from smhd_core.table import Table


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
