"""How numbers are written, in figures and in prose. All of it is plain text."""

import re
from math import floor, isfinite, log10

from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.mediation.outcomes import Outcome
from smhd_core.mediation.result import Estimate, Share

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits, less trailing zeros; whole numbers keep all of theirs."""
    if value == 0 or not isfinite(value):
        return f"{value + 0:g}".replace("-0", "0").replace("inf", "∞").replace("-", "−")
    written = _to_place(value, digits - 1 - _magnitude(value))
    return re.sub(r"(\.\d*?)0*(?=×|$)", lambda zeros: zeros[1].rstrip("."), written)


def bounds(estimate: Estimate | Share, factor: float = 1) -> tuple[str, str, str]:
    """The estimate, lower and upper bound, to the place that the interval's width warrants."""
    value, lower, upper = (factor * x for x in (estimate.estimate, estimate.lower, estimate.upper))
    if not 0 < upper - lower < float("inf"):
        return number(value), number(lower), number(upper)
    place = 1 - _magnitude((upper - lower) / 4)

    def bound(end: float) -> str:
        # Rounding must not move a bound onto zero: its side of zero is the finding.
        return _to_place(end, place) if round(end, place) or end == 0 else number(end, 1)

    return _to_place(value, place), bound(lower), bound(upper)


def interval(estimate: Estimate | Share, factor: float = 1) -> str:
    return "{} ({} to {})".format(*bounds(estimate, factor))


def p_value(p: float | None, symbol: str = "p") -> str:
    if p is None:
        return "not tested"
    if p < 0.001:
        return f"{symbol} < 0.001"
    # Rounding must not carry a value onto the usual threshold.
    digits = next((n for n in (2, 3, 4) if float(f"{p:.{n}g}") != 0.05), 2)
    return f"{symbol} = {_to_place(p, digits - 1 - _magnitude(min(p, 0.9)))}"


def is_few(people: int) -> bool:
    return 0 < people < FEWEST_PUBLISHED


def count(people: int) -> str:
    return f"<{FEWEST_PUBLISHED}" if is_few(people) else f"{people:,}"


def percent(share: float) -> str:
    return f"{number(100 * share, 3 if 0.99 < share < 1 else 2)}%"


def proportion(some: int, people: int) -> str:
    """As a percentage, unless that would tell of a few people on either side."""
    if 0 < some < FEWEST_PUBLISHED or people < FEWEST_PUBLISHED:
        return f"<{FEWEST_PUBLISHED} people"
    if 0 < people - some < FEWEST_PUBLISHED:
        return f"all but <{FEWEST_PUBLISHED}"
    return percent(some / people)


def plural(n: int, one: str, many: str) -> str:
    return f"{n:,} {one if n == 1 else many}"


def _magnitude(value: float) -> int:
    return floor(log10(abs(value)))


def _to_place(value: float, place: int) -> str:
    """Rounded to a decimal place, with a power of ten where that would take a run of zeros."""
    if not 1e-4 <= abs(value) < 1e7 and round(value, place):
        if not -5 < place < 6:
            mantissa, power = f"{value:.{max(place + _magnitude(value), 0)}e}".split("e")
            return f"{mantissa}×10{str(int(power)).translate(_RAISED)}".replace("-", "−")
    elif place > 6 and not round(value, place):
        return "0"
    return f"{value:z,.{max(place, 0)}f}".replace("-", "−")


def gap(estimate: Estimate, outcome: Outcome) -> str:
    """A difference in an outcome, with its unit and interval."""
    value, lower, upper = bounds(estimate, outcome.factor)
    return f"{in_unit(value, outcome)} (95% CI {lower} to {upper})"


def in_unit(difference: str, outcome: Outcome) -> str:
    """Of an outcome in percent, "0.2 %" would be read as a relative difference."""
    unit = "percentage points" if outcome.unit == "%" else outcome.unit
    return f"{difference} {unit}" if unit else difference
