"""Measure smhd's speed and memory. With no part named, rewrite docs/performance.md."""

import argparse
import os
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import page
from benchmarks.timing import Target

# `published` is first, as it reports this process's peak memory. It also compiles the solvers.
PARTS = (
    "published",
    "whole",
    "community",
    "matching",
    "survey",
    "report",
    "commands",
    "growth",
    "waits",
    "workers",
)
ON_REQUEST = ("wide",)
# They would hold back the peers, or make every command compile its Python again.
_UNSET = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "PYTHONDONTWRITEBYTECODE")


def main():
    known = PARTS + ON_REQUEST
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(known))
    parser.add_argument(
        "--shared",
        type=Path,
        default=page.PAGE.parents[2] / "shared",
        help="the folder of data/ and reference/, by default ../shared",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(known):
        parser.error(f"there is no part {unknown.pop()!r}. The parts are {', '.join(known)}.")
    if not (arguments.shared / "reference").is_dir():
        parser.error(f"{arguments.shared} has no reference/. Name the folder with --shared.")
    for name in _UNSET:
        os.environ.pop(name, None)

    load, rows = psutil.cpu_percent(interval=1), []
    with TemporaryDirectory() as folder:
        os.environ["SMHD_CACHE"] = str(Path(folder, "cache"))
        for part in sorted(set(arguments.parts or PARTS), key=known.index):
            rows += measured(part, Path(folder), arguments.shared.resolve())
    print(text := page.figures(rows, load))
    if not arguments.parts:
        page.write(text)
    sys.exit(any(isinstance(row, Target) and not row.figures for row in rows))


def measured(part, folder, shared):
    """A part's rows. One that fails leaves a row that says so, and the others still run."""
    start = time.monotonic()
    try:
        for row in import_module(f"benchmarks.{part}").measure(folder, shared):
            print(*page.cells(row), sep=" | ", file=sys.stderr, flush=True)
            yield row
    except Exception:
        traceback.print_exc()
        yield Target(f"The rest of `{part}`", "", {}, detail="it failed")
    print(f"{part} took {time.monotonic() - start:.0f} s", file=sys.stderr)


main()
