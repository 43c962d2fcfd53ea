"""A study of many comparisons, with one worker, with two, and on a Dask cluster."""

import os
import time
from unittest.mock import patch

from distributed import LocalCluster

from benchmarks.studies import GAP, write_study
from benchmarks.timing import Target
from smhd_core import analyse_study, load_study
from smhd_core.cache import without_cache
from smhd_core.runtime import workers

COMPARISONS = 78  # as many as the large example's
AS_IN_THE_MANUAL = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


def measure(folder, shared):
    datasets = {f"d{n}": {"adapter": "simulated", "seed": n} for n in range(COMPARISONS)}
    comparisons = [
        GAP | {"name": name, "dataset": name, "comparison": "Highland"} for name in datasets
    ]
    _timed(write_study(folder / "first.yaml", datasets, comparisons[:1]), 1)  # compiles
    study = write_study(folder / "many.yaml", datasets, comparisons)
    (alone, numbers), (two, again) = _timed(study, 1), _timed(study, 2)
    if numbers != again:
        raise RuntimeError("The numbers depend on the workers.")
    yield Target(
        f"{COMPARISONS} simulated comparisons with two workers",
        "One",
        {"": alone / two},
        at_least=1.8,
        detail=f"{two:.0f} s and {alone:.0f} s",
    )
    on_loopback = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        patch.dict(os.environ, AS_IN_THE_MANUAL),
        LocalCluster(n_workers=2, **on_loopback) as cluster,
        workers(scheduler=cluster),
    ):
        seconds, again = _timed(study, None)
    if numbers != again:
        raise RuntimeError("The numbers differ on a cluster.")
    step = "The same on a Dask cluster of two"
    yield Target(step, "One worker", {"": alone / seconds}, detail="with equal numbers")


def _timed(study_file, jobs):
    start = time.perf_counter()
    with without_cache():
        analyses = analyse_study(load_study(study_file), jobs)
    seconds = time.perf_counter() - start
    return seconds, [analysis.to_dict() for analysis in analyses.values()]
