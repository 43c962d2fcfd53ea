"""A biobank whose species are all common enough to be modelled."""

from benchmarks.baseline import loop_seconds
from benchmarks.studies import simulated, species_csv
from benchmarks.timing import Target
from benchmarks.waits import wait


def measure(folder, _shared):
    species, loop = species_csv(folder, 20_000, 2000), loop_seconds()
    study = simulated(folder, "wide", species, taxa={"min_prevalence": 0})
    (cost,) = wait("", study, ["`smhd analyze`"]).costs.values()
    step, loops = "20,000 × 2,000 species, all modelled, with the checks", cost.seconds / loop
    detail = f"{cost.seconds:.0f} s"
    yield Target(step, "The loop", {"": loops}, at_most=200, unit=" loops", detail=detail)
    yield Target("Its peak memory", "", {"": cost.gigabytes}, at_most=3, unit=" GB")
