"""The differences between two trees of settings or results."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from reprlib import Repr
from typing import Any

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-12
ABSENT = object()

_brief = Repr()
_brief.maxlevel, _brief.maxstring = 2, 80


@dataclass(frozen=True)
class Discrepancy:
    place: tuple[str, ...]
    stored: Any
    found: Any

    def between(self, stored_in: str, found_in: str) -> str:
        stored, found = (
            "absent" if value is ABSENT else _brief.repr(value)
            for value in (self.stored, self.found)
        )
        return f"{' > '.join(self.place)}: {stored} {stored_in}, {found} {found_in}"


def differences(
    stored: Any, found: Any, place: tuple[str, ...] = (), *, rounding: bool = False
) -> Iterator[Discrepancy]:
    """With `rounding`, fractions may differ as they do between machines. Counts never may."""
    if isinstance(stored, dict) and isinstance(found, dict):
        for key in {**found, **stored}:
            pair = stored.get(key, ABSENT), found.get(key, ABSENT)
            yield from differences(*pair, (*place, str(key)), rounding=rounding)
    elif isinstance(stored, list) and isinstance(found, list) and len(stored) == len(found):
        for number, pair in enumerate(zip(stored, found, strict=True), 1):
            step = _title(pair[1]) or f"item {number}"
            yield from differences(*pair, (*place, step), rounding=rounding)
    elif not _equal(stored, found, rounding):
        yield Discrepancy(place, stored, found)


def _title(item: Any) -> str | None:
    title = item.get("taxon", item.get("name")) if isinstance(item, dict) else None
    return title if isinstance(title, str) else None


def _equal(stored: Any, found: Any, rounding: bool) -> bool:
    if rounding and isinstance(stored, float) and isinstance(found, float):
        return math.isclose(stored, found, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
    return isinstance(stored, bool) == isinstance(found, bool) and bool(stored == found)
