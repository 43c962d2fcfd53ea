"""What ten times the samples, taxa, imputations or lenders cost."""

import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.studies import simulated, species_csv
from benchmarks.timing import PYTHON, Target, elapsed, fastest, peak_gigabytes
from smhd_core import analyse_study, decompose, load_study
from smhd_core.community import description
from smhd_core.mediation.calibrated import calibrated
from smhd_core.mediation.observations import observe
from smhd_core.runtime import workers

SAMPLES = 2000, 20_000


def measure(folder, _shared):
    warm_up, costs = simulated(folder, "small", species_csv(folder, 100, 300), taxa={"top": 5}), []
    for samples in SAMPLES:
        study = simulated(folder, f"growth-{samples}", species_csv(folder, samples, 2000))
        command = [*PYTHON, "-m", "benchmarks.growth", warm_up, study]
        _, printed = elapsed(command, SMHD_CACHE=str(study.with_suffix("")))
        costs.append(map(float, printed.split()[-2:]))
    ratios = {what: many / few for what, few, many in zip(["time", "memory"], *costs, strict=True)}
    step, beside = f"Reading and analysing {SAMPLES[1]:,} samples", f"{SAMPLES[0]:,} samples"
    yield Target(step, beside, ratios, at_most=12)
    for step, beside, most, prepare in [
        ("Fitting 1,000 taxa, 1,000 a group", "100 taxa", 100, _taxa),
        ("Fitting 50 imputations", "5", 12, _imputations),
        ("Borrowing from 40 lenders", "4", 12, _lenders),
    ]:
        with workers(1):
            few, many = (fastest(prepare(times), time.process_time) for times in (1, 10))
        yield Target(step, beside, {"": many / few}, at_most=most, unit="× the time")


def _study(cohorts, size, taxa):
    """Every taxon is common enough to be modelled."""
    random, samples = np.random.default_rng(1), cohorts * size
    table = random.lognormal(0, 2, (samples, taxa)) * (random.random((samples, taxa)) < 0.4)
    return pd.DataFrame(table), np.repeat(np.arange(cohorts), size), random.normal(size=samples)


def _taxa(times):
    return partial(decompose, *_study(2, 1000, 100 * times), reference=0)


def _imputations(times):
    age = pd.DataFrame({"age": np.random.default_rng(2).normal(size=1000)})
    known = age.mask(age.index.to_series() % 4 == 0)
    data = observe(*_study(2, 500, 100), reference=0, covariates=known, missing="impute")
    return partial(calibrated, replace(data, imputations=data.imputations * times))


def _lenders(times):
    """The reference group lends too."""
    return partial(decompose, *_study(4 * times + 1, 300, 100), 0, comparison=1, borrow=True)


def added_cost(warm_up, study):
    """The CPU seconds and gigabytes that a study adds to a process that has analysed another."""
    description.MOST_ORDINATED = 100
    analyse_study(load_study(warm_up), jobs=1)
    start, held = time.process_time(), psutil.Process().memory_info().rss / 1e9
    analyse_study(load_study(study), jobs=1)
    return time.process_time() - start, peak_gigabytes() - held


if __name__ == "__main__":
    print(*added_cost(*map(Path, sys.argv[1:])))
