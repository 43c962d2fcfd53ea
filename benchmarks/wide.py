"""A biobank whose species are all common enough to be modelled."""

import os

from benchmarks.baseline import loop_seconds
from benchmarks.studies import simulated, species_csv
from benchmarks.timing import Target
from benchmarks.waits import wait


def measure(folder, _shared):
    species, loop = species_csv(folder, 20_000, 2000), loop_seconds()
    study = simulated(folder, "wide", species, taxa={"min_prevalence": 0})
    before = sum(os.times()[2:4])  # the CPU seconds of child processes
    (cost,) = wait("", study, ["`smhd analyze`"]).costs.values()
    seconds = sum(os.times()[2:4]) - before
    step, loops = "20,000 × 2,000 species, all modelled, with the checks", seconds / loop
    detail = f"{seconds:.0f} CPU s"
    yield Target(step, "The loop", {"": loops}, at_most=200, unit=" loops", detail=detail)
    yield Target("Its peak memory", "", {"": cost.gigabytes}, at_most=3, unit=" GB")
