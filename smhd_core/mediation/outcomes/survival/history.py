"""How long each person was followed, and how that ended."""

import re
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from smhd_core.columns.cells import as_labels, fold
from smhd_core.errors import InputError, Insufficient, counted, listing, unknown
from smhd_core.mediation import columns
from smhd_core.mediation.algebra import Array, Codes, Rows

CENSORED, EVENT, COMPETING = range(3)
FEWEST_FOLLOWED = 10  # to the horizon, in each group
LEAST_FOLLOWED = 0.05  # of each group

_NO_EVENT = re.compile(
    r"0|n|no|false|none|no.event|event.free|ltfu|moved.*|drop(ped)?.?out"
    r"|(.*[\W_])?(alive|living|censor|lost|withdr|emigra).*"
)
_YES = ("1", "yes", "y", "true")


@dataclass(frozen=True, eq=False)
class History:
    time: Array
    ending: Codes  # CENSORED, EVENT or COMPETING
    horizon: float

    @property
    def seen(self) -> Array:
        """1 where the event was seen by the horizon."""
        return ((self.ending == EVENT) & (self.time <= self.horizon)).astype(float)

    def take(self, rows: Codes | Rows) -> Self:
        return replace(self, time=self.time[rows], ending=self.ending[rows])

    def require_follow_up(self, groups: dict[str, Rows]) -> None:
        """Refuse a horizon that too few reach. The advice is rounded, so is no person's time."""
        times = {name: np.sort(self.time[rows])[::-1] for name, rows in groups.items()}
        needed = {n: max(FEWEST_FOLLOWED, int(LEAST_FOLLOWED * len(t))) for n, t in times.items()}
        for name, own in times.items():
            if (reached := int(np.sum(own >= self.horizon))) >= needed[name]:
                continue
            latest = min(t[needed[n] - 1] if len(t) >= needed[n] else 0 for n, t in times.items())
            step = 10 ** (np.floor(np.log10(latest or 1)) - 1)
            advice = f"Choose a `horizon` of at most {np.floor(latest / step) * step:g}"
            raise Insufficient(
                f"In {name!r}, fewer than {needed[name]:,} of {counted(len(own), 'sample')} are "
                f"followed to the horizon of {self.horizon:g}, too few to know the risk by then."
                if reached
                else f"In {name!r}, nobody is followed to the horizon of {self.horizon:g}.",
                f"{advice}, in the outcome's own unit." if latest else "Compare larger groups.",
            )


class Endings(NamedTuple):
    codes: pd.Series  # missing where the status is
    event: tuple[str, ...]  # its levels; none where the status is just a yes or a no


def endings(status: pd.Series, event: tuple[str, ...], censored: tuple[str, ...]) -> Endings:
    """Sort a status's levels into no event, the event, and competing events.

    Examples
    --------
    >>> found = endings(pd.Series(["alive", "cancer", "stroke"]), ("Cancer",), ())
    >>> found.codes.tolist(), found.event
    ([0.0, 1.0, 2.0], ('cancer',))
    """
    labels, name = as_labels(status, literal=(*event, *censored)), str(status.name or "status")
    levels = {fold(level): str(level) for level in labels.cat.categories}
    for given in (each for each in (*event, *censored) if fold(each) not in levels):
        raise unknown(f"level of {name!r} named", given, levels.values())
    chosen, without = set(map(fold, event)), set(map(fold, censored))
    # In a column of censoring flags, 0 is the event.
    is_flag = any(word in name.casefold() for word in ("cens", "cnsr")) and "0" in levels
    if not censored:
        without = set(filter(_NO_EVENT.fullmatch, levels)) - chosen
        if (is_flag and not event) or not (without or levels.keys() <= set(_YES)):
            raise InputError(
                f"It is not clear which level of {name!r} means that no event was seen.",
                f"Name it as `censored`. The levels are {listing(levels.values(), most=20)}.",
            )
    if chosen & without:
        raise InputError(f"A level of {name!r} cannot be both the `event` and `censored`.")
    causes = [key for key in levels if key not in without]
    if not causes:
        raise Insufficient(f"No sample has an event in {name!r}, so there is no gap.")
    if not chosen and len(causes) > 1 and not set(causes) <= set(_YES):
        raise InputError(
            f"The status {name!r} has several causes.",
            f"Name one as the `event`: {listing([levels[key] for key in causes], most=20)}. A list "
            "merges causes, and those left out compete with it.",
        )
    chosen = chosen or set(causes)
    code = {key: EVENT if key in chosen else COMPETING for key in causes}
    codes = labels.astype(object).map(
        {level: code.get(fold(level), CENSORED) for level in labels.cat.categories}
    )
    is_plain = chosen <= set(_YES) and len(chosen) == len(causes)
    named = () if is_plain else tuple(levels[key] for key in causes if key in chosen)
    return Endings(codes.astype(float), named)


def refuse_negative(time: pd.Series, name: str) -> None:
    if len(negative := time.index[time < 0]):
        raise InputError(
            f"The {name} is a time of follow-up, but is negative for {listing(negative)}.",
            "Count it from the day of the sample, and leave out events that came before.",
        )


def read_history(
    time: pd.Series, status: Any, horizon: Any, event: Any, censored: Any
) -> History | None:
    """From the arguments of `decompose`. None where they ask for no time to an event."""
    if status is None and horizon is None and censored is None:
        return None
    if status is None or horizon is None:
        raise InputError("A time to an event needs both its `status` and a `horizon`.")
    if (
        isinstance(horizon, bool)
        or not isinstance(horizon, Real)
        or not 0 < float(horizon) < np.inf
    ):
        raise InputError(f"The `horizon` must be a number above zero, not {horizon!r}.")
    time = columns.complete("outcome", columns.numbers("outcome", time))
    refuse_negative(time, "outcome")
    found = endings(columns.aligned("status", status, time.index), *map(_levels, (event, censored)))
    codes = columns.complete("status", found.codes).to_numpy(np.intp)
    history = History(time.to_numpy(float), codes, float(horizon))
    if not history.seen.any():
        raise Insufficient(
            f"Nobody has the event by the horizon of {horizon:g}, so there is no gap."
        )
    return history


def _levels(named: Any) -> tuple[str, ...]:
    return (
        ()
        if named is None
        else tuple(map(str, named if isinstance(named, list | tuple) else [named]))
    )
