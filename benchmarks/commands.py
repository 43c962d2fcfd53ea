"""How soon the command line answers, and what its first run adds."""

from tempfile import mkdtemp

from benchmarks.studies import simulated, species_csv
from benchmarks.timing import PYTHON, SMHD, Target, elapsed

ROUNDS = 7
PUBLISHED = {"inference": "published", "permutations": 1, "taxa": {"top": 5}}


def measure(folder, _shared):
    dataset = species_csv(folder, 100, 300)

    def mistaken(name, in_dataset, **in_comparison):
        study = simulated(folder, name, {**dataset, **in_dataset}, **in_comparison)
        return [*SMHD, "report", study, "--output", folder / name], 2

    cases = {
        "pandas": ([*PYTHON, "-c", "import pandas"], 0),
        "help": ([*SMHD, "--help"], 0),
        "in a comparison": mistaken("setting", {}, adjuts="age"),
        "a dataset's option": mistaken("option", {"id_colum": "sample"}),
        "a missing file": mistaken("file", {"metadata": "absent.csv"}),
    }
    rounds = [
        {case: elapsed(command, status=status)[0] for case, (command, status) in cases.items()}
        for _ in range(ROUNDS)
    ]
    seconds = {case: min(each[case] for each in rounds) for case in cases}
    pandas = seconds.pop("pandas")
    ratios = {case: each / pandas for case, each in seconds.items()}
    bound = {"at_most": 1, "unit": "× the time"}
    beside = f'`python -c "import pandas"`, {pandas:.2f} s'
    yield Target("`smhd --help`", beside, {"": ratios.pop("help")}, **bound)
    yield Target("A mistake in the study file", "The same", ratios, **bound)

    first, later = first_and_later(folder, simulated(folder, "first", dataset))
    yield Target(
        "A first answer after installing",
        "A later one, computed afresh",
        {"": first / later},
        at_most=2,
        unit="× the time",
        detail=f"{first:.1f} s beside {later:.1f} s",
    )
    paper = simulated(folder, "solvers", dataset, **PUBLISHED)
    first, later = first_and_later(folder, paper, rounds=1)
    yield Target("Compiling for `inference: published`, once", "", {"": first - later}, unit=" s")


def first_and_later(folder, study, rounds=3):
    """The seconds of `smhd analyze` with no compiled code at hand, and then with it."""
    analyze = [*SMHD, "analyze", study, "--no-cache"]
    places = [mkdtemp(dir=folder) for _ in range(rounds)]
    return [min(elapsed(analyze, NUMBA_CACHE_DIR=each)[0] for each in places) for _ in range(2)]
