"""A time to an event, as the sample sheet gives it."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from smhd_core.columns.cells import as_labels, as_numbers
from smhd_core.columns.reading import Reading, measured, reading_of
from smhd_core.errors import FEWEST_PUBLISHED, listing
from smhd_core.mediation.outcomes import Survival
from smhd_core.mediation.outcomes.survival.history import (
    CENSORED,
    COMPETING,
    EVENT,
    endings,
    refuse_negative,
)
from smhd_core.study.cohort import CohortSettings
from smhd_core.study.rules import levels_in
from smhd_core.table import Samples


class TimeToEvent(NamedTuple):
    kind: Survival
    reading: Reading
    seen: pd.Series  # 1 where the event was seen by the horizon; missing without a time or status
    history: pd.DataFrame
    note: str


def read_time_to_event(samples: Samples, ids: pd.Index, settings: CohortSettings) -> TimeToEvent:
    """Times are never transformed, so that `horizon` is in the sheet's own unit."""
    name, status, horizon = settings.outcome, str(settings.status), settings.horizon
    cells = samples.column(name)[ids]
    time = as_numbers(cells)
    refuse_negative(time, f"outcome {name!r}")
    time = measured(cells, time, samples.declared(name))
    named = levels_in(settings.event), levels_in(settings.censored)
    found = endings(samples.column(status)[ids], *named)
    seen = ((found.codes == EVENT) & (time <= horizon)).astype(float)
    event = " = ".join(filter(None, [samples.label(status), " or ".join(found.event)]))
    unit = settings.unit_among(samples.units)
    when = f"{horizon:g} {unit}" if unit else f"{samples.label(name)} = {horizon:g}"
    return TimeToEvent(
        Survival(f"{event} by {when}"),
        replace(reading_of(samples, name, time), transform=None),
        seen.where(time.notna() & found.codes.notna()),
        pd.DataFrame({"time": time, "ending": found.codes, "horizon": horizon}),
        _how_it_was_read(samples.column(status)[ids], found.codes),
    )


def _how_it_was_read(status: pd.Series, codes: pd.Series) -> str:
    """Rare levels go unnamed, as one could point to a person."""
    meanings = {EVENT: "the event", COMPETING: "a competing event", CENSORED: "censoring"}
    parts = []
    for code, meaning in meanings.items():
        sizes = as_labels(status[codes == code], literal=status.dropna().unique()).value_counts()
        named = sorted(sizes.index[sizes >= FEWEST_PUBLISHED])
        rare = ["rare levels"] if len(named) < len(sizes) else []
        if len(sizes):
            levels = " and ".join([*([listing(named, most=12)] if named else []), *rare])
            parts.append(f"{levels} counted as {meaning}")
    return f"In {str(status.name)!r}, {'; '.join(parts)}."
