"""Every source that a comparison borrows from, as summary statistics on known terms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.cohort.groups import group_labels
from smhd_core.cohort.result import Cohort
from smhd_core.cohort.subjects import subjects_of
from smhd_core.datasets.registry import open_dataset
from smhd_core.errors import InputError
from smhd_core.lending.enrolment import Lenders, cohorts_of, enrol_lenders, passing
from smhd_core.lending.overlap import sketch
from smhd_core.lending.terms import Terms
from smhd_core.mediation.borrowing.estimation import Loan
from smhd_core.mediation.borrowing.frames import loan_of
from smhd_core.source import Source
from smhd_core.study.borrowing import Lending
from smhd_core.study.schema import Comparison, Study
from smhd_core.table import Table


@dataclass(frozen=True, eq=False)
class Offer:
    """What one dataset or file lends."""

    name: str
    description: str
    citation: str
    terms: Terms
    loan: Loan
    sketch: NDArray[np.int64]  # of its people
    file: Source | None = None  # the lent file that it came in
    read: Table | None = None  # or the table that it came from, without its samples


def offer_of(name: str, lenders: Lenders, cohort: pd.Series, is_own: bool = False) -> Offer:
    ids, samples = lenders.subject.index, lenders.table.samples
    labels = cohort[ids].astype(object).fillna("not stated")
    loan = loan_of(None if is_own else name, lenders.members, labels, bool(lenders.terms.event))
    return Offer(
        name,
        samples.description,
        samples.citation,
        lenders.terms,
        loan,
        sketch(lenders.prints),
        read=lenders.table.only(ids[:0]),
    )


def lender_settings(settings: Comparison, entry: Lending) -> Comparison:
    """The comparison's, under the lender's own names. Its unit is what the lender declares."""
    given = {name: getattr(entry, name) for name in ("outcome", "event", "include", "adjust")}
    changes = {name: value for name, value in given.items() if value is not None}
    if entry.adjust is not None:
        changes["match"] = None
    if entry.dataset != settings.dataset:
        changes["unit"] = None
    return settings.model_copy(update=changes)


def whole_dataset(
    study: Study, settings: Comparison, entry: Lending, rank: str | None
) -> tuple[Offer, Lenders]:
    """Everyone in the entry's dataset who passes its rules."""
    name, asked = str(entry.dataset), lender_settings(settings, entry)
    adapter = open_dataset(study, name)
    samples = adapter.samples()
    for setting, columns in ("outcome", [asked.outcome]), ("adjust", asked.covariates):
        try:
            list(map(samples.spelling_of, columns))
        except InputError as error:
            advice = f"Give its own names, as in `borrow: [{{dataset: {name}, {setting}: ...}}]`."
            raise InputError(error.cause, f"{error.advice} {advice}".strip()) from error
    ids = passing(adapter, samples, asked)
    if (lenders := enrol_lenders(adapter, samples, ids, asked, rank)) is None:
        raise InputError("Nobody passes the rules with the outcome, the covariates and a profile.")
    column = entry.cohorts or adapter.cohorts
    cohort = cohorts_of(samples, column, ids) if column else pd.Series(name, ids)
    return offer_of(name, lenders, cohort), lenders


def rest_of_dataset(
    study: Study,
    settings: Comparison,
    entry: Lending,
    cohort: Cohort,
) -> tuple[Offer, Lenders]:
    """The comparison's own dataset, less the comparison group and anyone who is in it too."""
    adapter, asked = open_dataset(study, settings.dataset), lender_settings(settings, entry)
    samples = adapter.samples()
    group = group_labels(samples.column(settings.group), (settings.reference, settings.comparison))
    own = cohort.eligible.subject[cohort.eligible.group == cohort.comparison]
    ids = passing(adapter, samples, asked)
    ids = ids[(group[ids] != cohort.comparison) & ~subjects_of(samples)[ids].isin(own)]
    screened = () if entry.adjust is not None else cohort.enrolment.screened
    taken = cohort.table.only(own.index)
    lenders = enrol_lenders(
        adapter, samples, ids, asked, cohort.taxa.rank, screened=screened, taken=taken
    )
    if lenders is None:
        raise InputError("Nobody else in the dataset passes the rules with the outcome.")
    labels = cohorts_of(samples, entry.cohorts, ids) if entry.cohorts else group
    return offer_of(settings.dataset, lenders, labels, is_own=True), lenders
