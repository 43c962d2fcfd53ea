"""The result with borrowed slopes."""

from dataclasses import dataclass, replace
from typing import Any

from smhd_core.mediation.result import Decomposition, Estimate, Share, TaxonPart, plain


@dataclass(frozen=True)
class Lender:
    name: str
    people: int
    batches: int
    mdm: Estimate  # with this cohort's slopes alone, on the comparison's shifts
    without: Estimate  # the borrowed MDM, had it not lent
    stands_out: bool  # its slopes differ more than the others', so it counts for less


@dataclass(frozen=True)
class Likeness:
    """How alike the cohorts' slopes are."""

    correlation: float  # of two cohorts' slopes, as estimated
    granted: float  # as the interval takes it
    spread: float  # the further SD of their MDMs, on the scale of the slopes
    learnt: bool  # otherwise lenders were too few, or from other datasets, and little was assumed


@dataclass(frozen=True)
class Agreement:
    """Tests that the comparison group is as like the lenders as they are like each other."""

    carried: Estimate  # its slope on the outcomes that the lenders' slopes foretell; 1 if alike
    carry_over: float  # these three are p-values
    along_shift: float
    all_slopes: float
    disagrees: bool  # at 5% over the three; no mediator is then called
    set_apart: bool  # so plainly that MDM rests on its own data


@dataclass(frozen=True)
class Borrowed:
    """The comparison group's own MDM, with the help of other cohorts' slopes."""

    mdm: Estimate
    rdm: Estimate
    share: Share | None
    taxa: tuple[TaxonPart, ...]  # their parts need not sum to MDM
    own_people: int
    own: Estimate  # as `Lender.mdm`, for the comparison group
    lenders: tuple[Lender, ...]
    too_small: int  # people in cohorts that were too small to lend
    likeness: Likeness
    agreement: Agreement
    unlent_shift: float  # the share of the squared shift in log shares that no lender speaks of
    unlent_taxa: tuple[str, ...]  # the largest shifts first

    def to_dict(self) -> dict[str, Any]:
        return {**plain(replace(self, taxa=())), "taxa": [taxon.to_dict() for taxon in self.taxa]}


@dataclass(frozen=True, kw_only=True)
class DecompositionWithBorrowed(Decomposition):
    borrowed: Borrowed

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "borrowed": self.borrowed.to_dict()}


def with_borrowed(own: Decomposition, borrowed: Borrowed) -> DecompositionWithBorrowed:
    return DecompositionWithBorrowed(**vars(own), borrowed=borrowed)
