"""Run the simulations behind docs/validation.md, and rewrite its tables.

python -m benchmarks.validation
python -m benchmarks.validation binary repeats --replicates 1000
"""

import argparse
import platform
import re
from pathlib import Path
from time import process_time

from benchmarks.validation.binary import binary
from benchmarks.validation.borrowing import borrowing
from benchmarks.validation.causes import causes
from benchmarks.validation.designs import designs
from benchmarks.validation.inferences import narrow
from benchmarks.validation.limits import limits
from benchmarks.validation.pipeline import pipeline
from benchmarks.validation.profiles import Source
from benchmarks.validation.repeats import repeats
from benchmarks.validation.surveys import surveys
from benchmarks.validation.tables import markdown, rewrite
from benchmarks.validation.whole import forms, whole
from smhd_core.errors import InputError
from smhd_core.runtime import workers

PARTS = {
    each.__name__: each
    for each in (
        forms,
        whole,
        causes,
        surveys,
        borrowing,
        narrow,
        designs,
        pipeline,
        repeats,
        binary,
        limits,
    )
}
PAGE = Path(__file__).parents[2] / "docs" / "validation.md"


def main(arguments=None):
    parser = argparse.ArgumentParser(
        "python -m benchmarks.validation",
        description=__doc__,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--replicates", type=int, default=400, help="studies a row")
    parser.add_argument("--mirror", help="a local copy of curatedMetagenomicData's profiles")
    parser.add_argument("--metadata", help="a local copy of its sampleMetadata.rda")
    parser.add_argument("--migration", default=Source.migration, help="the IMP study's files")
    parser.add_argument("--nhanes", help="a local copy of NHANES's four files")
    parser.add_argument("--page", type=Path, default=PAGE, help="the page to rewrite")
    asked = parser.parse_args(arguments)
    if strays := [part for part in asked.parts if part not in PARTS]:
        parser.error(f"there is no part {strays[0]!r}; choose from {', '.join(PARTS)}")
    if asked.replicates < 1:
        parser.error("--replicates must be at least 1")
    if not asked.page.is_file():
        parser.error(f"there is no page {asked.page}")
    try:
        source = Source(asked.mirror, asked.metadata, asked.migration, asked.nhanes)
        for part in asked.parts or PARTS:
            regenerate(asked.page, part, source, asked.replicates)
    except InputError as error:
        parser.exit(1, f"{error}\n")


def regenerate(page, part, source, replicates):
    start = process_time()
    with workers(1):
        results = PARTS[part](source, replicates)
    table = markdown(results, replicates, process_time() - start)
    print(f"{part}\n\n{table}\n", flush=True)
    text = rewrite(page.read_text("utf-8"), part, table)
    page.write_text(
        rewrite(text, "hardware", f"Times are for one core of: {_processor()}."), "utf-8"
    )


def _processor():
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.+)", details.read_text())
    return named[1] if named else platform.processor() or platform.machine()


if __name__ == "__main__":
    main()
