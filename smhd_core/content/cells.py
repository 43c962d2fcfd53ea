"""Numbers as table cells: rounded to read, and whole in the CSV file."""

from dataclasses import replace

from smhd_core.content.blocks import Cell
from smhd_core.content.numbers import bounds, interval, number, p_value
from smhd_core.content.wording import Label
from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.mediation.result import Estimate, Share


def estimate_cell(estimate: Estimate | Share, factor: float = 1) -> Cell:
    numbers = {"": estimate.estimate, "lower": estimate.lower, "upper": estimate.upper}
    return Cell(interval(estimate, factor), {key: factor * x for key, x in numbers.items()})


def error_cell(estimate: Estimate, factor: float = 1) -> Cell:
    """The standard error, to the same place as its estimate."""
    shown, _, _ = bounds(replace(estimate, estimate=estimate.se), factor)
    return Cell(shown, {"": factor * estimate.se})


def number_cell(value: float, digits: int = 3) -> Cell:
    return Cell(number(value, digits), {"": value})


def fixed_cell(value: float, places: int) -> Cell:
    return Cell(f"{value:z,.{places}f}".replace("-", "−"), {"": value})


def count_cell(n: int) -> Cell:
    return Cell(f"{n:,}", {"": n})


def people_cell(people: int, fewest: int = FEWEST_PUBLISHED) -> Cell:
    return Cell(f"<{fewest}") if 0 < people < fewest else count_cell(people)


def mean_cell(mean: float, sd: float) -> Cell:
    place = max(2 - int(f"{sd:e}".partition("e")[2]), 0) if sd > 0 else 0  # three digits of the SD
    shown = [fixed_cell(x, place).text if place < 6 else number(x) for x in (mean, sd)]
    return Cell("{} ({})".format(*shown), {"mean": mean, "SD": sd})


def p_cell(p: float | None) -> Cell:
    if p is None:
        return Cell("not tested")
    return Cell(p_value(p).removeprefix("p ").removeprefix("= "), {"": p})


def label_cell(label: Label, *, bold: bool = False) -> Cell:
    return Cell(label.text, italic=label.italic, bold=bold)
