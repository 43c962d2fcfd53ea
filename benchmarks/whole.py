"""The default on a whole table of real profiles, and what many levels add to it."""

import runpy
from time import process_time

import numpy as np

from benchmarks.baseline import loop_seconds
from benchmarks.studies import write_study
from benchmarks.timing import Target, fastest
from smhd_core import (
    build_cohort,
    check_robustness,
    comparison_settings,
    decompose,
    decompose_gap,
    load_study,
    read_dataset,
)
from smhd_core.cache import without_cache
from smhd_core.runtime import workers

LEVELS = 10, 200
SEED = 2027


def measure(folder, shared):
    draw = runpy.run_path(shared / "calibration" / "whole.py")["draw"]
    study, loop = draw("anywhere", 328, SEED), loop_seconds()
    alone = fastest(
        lambda: decompose(study.abundance, study.group, study.outcome, **study.settings),
        process_time,
    )
    checked = with_checks(folder, study)
    step = f"The default, 328 a group × {study.abundance.shape[1]} species"
    beside = f"The loop, {loop:.2f} s"
    yield Target(step, beside, {"": alone / loop}, at_most=0.5, unit=" loops")
    yield Target(
        "The same with its checks", "The loop", {"": checked / loop}, at_most=5, unit=" loops"
    )

    study, ratios = draw("anywhere", 1000, SEED), {}
    roles = {"covariate": ({}, {"adjust": ["clinic"]}), "batch": ({"batch": "clinic"}, {})}
    for role, (dataset, settings) in roles.items():
        few, many = (with_checks(folder, study, n, dataset, **settings) for n in LEVELS)
        ratios[role] = many / few
    step = f"{LEVELS[1]} clinics, 1,000 a group, with the checks"
    yield Target(step, f"{LEVELS[0]} clinics", ratios, at_most=2, unit="× the time")


def with_checks(folder, study, clinics=1, dataset=(), **settings):
    """The CPU seconds of the decomposition and its checks, once the cohort is built."""
    clinic = np.random.default_rng(SEED).integers(clinics, size=len(study.group))
    sheet = study.group.to_frame("group").assign(BMI=study.outcome)
    sheet["clinic"] = [f"clinic {number}" for number in clinic]
    files = {"abundance": study.abundance, "metadata": sheet}
    for name, table in files.items():
        table.rename(index="S{}".format).to_csv(folder / f"{name}.csv", index_label="sample")
    given = {name: f"{name}.csv" for name in files} | dict(dataset)
    gap = {"name": "gap", "dataset": "drawn", "group": "group", "outcome": "BMI"}
    gap |= {"reference": "reference", "comparison": "comparison", **settings}
    gap["repeats"] = "independent"  # people are drawn with replacement
    written = load_study(write_study(folder / "drawn.yaml", {"drawn": given}, [gap]))
    settings = comparison_settings(written, "gap")

    def analyse():
        with without_cache():
            decompose_gap(cohort, settings, SEED)
            check_robustness(cohort, settings, SEED)

    with workers(1):
        cohort = build_cohort(read_dataset(written, "drawn"), settings, SEED)
        return fastest(analyse, process_time)
