"""The figures as Markdown, and their place in docs/performance.md."""

import os
import platform
import re
from datetime import date
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.timing import Target, Wait

PAGE = Path(__file__).resolve().parents[1] / "docs" / "performance.md"
_FIGURES = re.compile(r"(?s)(?<=<!-- figures -->\n).*?(?=<!-- end of figures -->)")
_PACKAGES = ("numpy", "scipy", "pandas", "numba", "scikit-bio")


def figures(rows, load):
    targets = [cells(row)[:3] for row in rows if isinstance(row, Target)]
    waits = [row for row in rows if isinstance(row, Wait)]
    sections = [_machine(load)]
    if targets:
        sections += ["## Ratios", _table(["Step", "Beside", "Measured"], targets)]
    if waits:
        front_ends = list(dict.fromkeys(name for wait in waits for name in wait.costs))
        body = [[each.study, *(_cost(each.costs.get(n)) for n in front_ends)] for each in waits]
        sections += ["## What you wait for", _table(["Study", *front_ends], body)]
    return "\n\n".join(sections) + "\n"


def write(text, page=PAGE):
    page.write_text(_FIGURES.sub(lambda _: text, page.read_text("utf-8")), "utf-8")


def cells(row):
    """For the terminal. The page leaves out the last two of a target's: its bound and verdict."""
    if isinstance(row, Wait):
        return [row.study, *(f"{name} {_cost(cost)}" for name, cost in row.costs.items())]
    measured = "<br>".join(
        f"{case}: {_number(figure)}{row.unit}".removeprefix(": ")
        for case, figure in row.figures.items()
    )
    target = ""
    if row.at_least is not None:
        target = f"{row.at_least:,}{row.unit}"
    elif row.at_most is not None:
        target = f"at most {row.at_most:,}{row.unit}"
    detail = row.detail and f" ({row.detail})"
    return [row.step, row.beside, (measured + detail).strip(), target, row.verdict]


def _number(figure):
    return f"{figure:,.{0 if figure >= 100 else 1 if figure >= 10 else 2}f}"


def _cost(cost):
    return f"{cost.seconds:.1f} s, {cost.gigabytes:.1f} GB" if cost else ""


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _machine(load):
    listed = Path("/proc/cpuinfo")
    named = listed.exists() and re.search(r"model name\s*: (.+)", listed.read_text())
    packages = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    return (
        f"Measured on {date.today()}, on {os.cpu_count()} cores of "
        f"{named[1] if named else platform.processor()} with "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, which were {load:.0f}% busy beforehand.\n"
        f"{platform.system()}, Python {platform.python_version()}, {packages}."
    )
