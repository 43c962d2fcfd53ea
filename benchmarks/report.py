"""The report of the paper's three comparisons, beside a book that computes and draws nothing."""

from benchmarks.studies import paper
from benchmarks.timing import PYTHON, SMHD, Target, elapsed, fastest

ROUNDS = 2


def measure(folder, shared):
    study, first, empty = paper(folder, shared), [], []
    for number in range(ROUNDS):
        build = [*SMHD, "report", study, "--output", folder / f"report-{number}"]
        cache = str(folder / f"cache-{number}")
        first.append(elapsed(build, SMHD_CACHE=cache)[0])
        book = folder / f"book-{number}"
        empty.append(elapsed([*PYTHON, "-m", "benchmarks.empty_book", book])[0])
    again = fastest(lambda: elapsed(build, SMHD_CACHE=cache))
    yield Target(
        "The paper's three comparisons as a report",
        "Three notebooks that only import the plotting libraries, and their book",
        {"": min(first) / min(empty)},
        at_most=4,
        unit="× the time",
        detail=f"{min(first):.1f} s beside {min(empty):.1f} s",
    )
    yield Target(
        "Rebuilding with nothing changed",
        "The first build",
        {"": again / min(first)},
        at_most=0.15,
        unit="× the time",
        detail=f"{again:.1f} s",
    )
    unchecked = paper(folder, shared, robustness=False)
    build = [*SMHD, "report", unchecked, "--output", folder / "unchecked"]
    seconds, _ = elapsed(build, SMHD_CACHE=str(folder / "cache-unchecked"))
    step, ratio = "The first build with the checks of robustness", {"": min(first) / seconds}
    yield Target(step, "Itself without", ratio, unit="× the time")
