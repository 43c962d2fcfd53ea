"""What a loan is of, and whether a comparison can take it."""

from typing import Literal, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict

from smhd_core.errors import InputError
from smhd_core.mediation.borrowing.estimation import is_binary
from smhd_core.mediation.outcomes import Outcome
from smhd_core.study.cohort import RANKS
from smhd_core.study.rules import Bounds, levels_in
from smhd_core.study.schema import Comparison
from smhd_core.table import Table

_GUT = ("stool", "feces", "faeces", "fecal", "faecal", "intestinal")
_OTHER_SPREAD = 3.0  # times the SD
_OTHER_SCALE = 1.8  # times both the mean and the SD, as between kilograms and pounds


class LentRecord(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Terms(LentRecord):
    """The outcome, the microbiome and the covariates behind a set of slopes."""

    outcome: str  # its column
    event: str | None  # what counts as one, if slopes are in log odds
    transform: str | None
    unit: str | None
    mean: float
    sd: float
    kind: Literal["taxa", "pathways"]
    rank: str | None
    body_site: str
    covariates: tuple[str, ...]

    @classmethod
    def of(
        cls,
        settings: Comparison,
        outcome: Outcome,
        y: pd.Series,
        table: Table,
        rank: str | None,
        covariates: tuple[str, ...],
    ) -> Self:
        site = table.samples.body_site.casefold()
        return cls(
            outcome=settings.outcome,
            event=event_of(settings.event) if is_binary(outcome) else None,
            transform=None if outcome.event else table.samples.declared(settings.outcome).transform,
            unit=None if outcome.event else outcome.unit,
            mean=y.mean(),
            sd=y.std(ddof=0),
            kind=table.kind,
            rank=rank,
            body_site="gut" if site in _GUT else site,
            covariates=covariates,
        )


def event_of(event: object) -> str:
    if isinstance(event, Bounds):
        return " and ".join(f"{sign} {limit:.12g}" for sign, limit in event.limits.items())
    return f"= {' or '.join(sorted(map(str.casefold, levels_in(event or '1'))))}"


def refuse_unlike(ours: Terms, theirs: Terms) -> None:
    """`ours` names the outcome and the event as the lender is expected to."""
    if _spelt(ours.outcome) != _spelt(theirs.outcome):
        raise InputError(
            f"It lends slopes of {theirs.outcome!r}, and the outcome here is {ours.outcome!r}.",
            "If both are one measurement, give the lender's name for it as its `outcome`.",
        )
    if ours.event != theirs.event:
        lent, own = (f"the event “{e.outcome} {e.event}”" if e.event else "a number"
                     for e in (theirs, ours))  # fmt: skip
        raise InputError(f"Its outcome is {lent}, and the outcome here is {own}.")
    if ours.transform != theirs.transform:
        raise InputError(
            f"Its outcome's transform is {theirs.transform or 'none'}, and here it is "
            f"{ours.transform or 'none'}.",
            "Declare the same `transform` under `columns` in both.",
        )
    _refuse_another_unit(ours, theirs)
    if ours.kind != theirs.kind:
        raise InputError(f"It holds {theirs.kind}, and the table here holds {ours.kind}.")
    if ours.body_site and theirs.body_site and ours.body_site != theirs.body_site:
        raise InputError(
            f"Its body site is {theirs.body_site!r}, and here it is {ours.body_site!r}. Taxa at "
            "one site say nothing of their slopes at another."
        )
    if ours.rank and theirs.rank and ours.rank != theirs.rank:
        higher = min(ours.rank, theirs.rank, key=[*RANKS, ours.rank, theirs.rank].index)
        raise InputError(
            f"It lends taxa at the rank of {theirs.rank}, and those here are at {ours.rank}. "
            "Slopes carry over only at a rank that both resolve; 16S seldom resolves species.",
            f"Use `taxa: {{rank: {higher}}}` here, and in the study that any lent file comes from.",
        )


def _refuse_another_unit(ours: Terms, theirs: Terms) -> None:
    if ours.unit and theirs.unit:
        if _spelt(ours.unit) != _spelt(theirs.unit):
            raise InputError(f"Its outcome is in {theirs.unit}, and here it is in {ours.unit}.")
        return
    small, large = sorted((ours, theirs), key=lambda each: each.sd)
    is_rescaled = large.sd > _OTHER_SCALE * small.sd and large.mean > _OTHER_SCALE * small.mean > 0
    if not ours.event and (is_rescaled or large.sd > _OTHER_SPREAD * small.sd):
        raise InputError(
            f"Its outcome seems to be in another unit: the mean is {theirs.mean:.3g} (SD "
            f"{theirs.sd:.3g}), and here it is {ours.mean:.3g} (SD {ours.sd:.3g}).",
            "Convert it or, if the unit is the same, declare that `unit` under `columns` in both.",
        )


def _spelt(name: str) -> str:
    return "".join(name.casefold().replace("²", "2").replace("^", "").split())
