"""Propensity-score matching, beside MatchIt where `Rscript` is on the PATH.

Both sides start from a data frame in memory, fit the score and form the pairs.
"""

import shutil
import time

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.timing import Target, elapsed, fastest
from smhd_core.cohort.matching import match_subjects
from smhd_core.runtime import workers
from smhd_core.study.cohort import Match

SUBJECTS = 100_000
MATCHIT = """
suppressMessages(library(MatchIt))
people <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
seconds <- Inf
for (run in 1:10) seconds <- min(seconds, sum(system.time(
  matched <- matchit(exposed ~ age + sex, people, exact = ~sex, caliper = 0.2)
)[1:2]))
cat(seconds, sum(!is.na(matched$match.matrix)), as.character(packageVersion("MatchIt")))
"""


def measure(folder, _shared):
    step, ratios = f"Matching {SUBJECTS:,} subjects", {}
    if not shutil.which("Rscript"):
        yield Target(step, "MatchIt", {}, at_least=2, detail="`Rscript` is not on the PATH")
        return
    for case, whole_years in {"tied scores": True, "distinct": False}.items():
        people = population(SUBJECTS, whole_years)
        (ours, pairs), (theirs, their_pairs, version) = smhd(people), matchit(people, folder)
        if pairs != their_pairs:
            raise RuntimeError(f"smhd forms {pairs:,} pairs, and MatchIt {their_pairs:,}.")
        ratios[case] = theirs / ours
    yield Target(step, f"MatchIt {version}", ratios, at_least=2, detail=f"{1000 * ours:.0f} ms")


def population(size, whole_years):
    """Ages in whole years make most scores tie."""
    random = np.random.default_rng(1)
    age, is_male = random.normal(45, 13, size), random.random(size) < 0.5
    columns = {
        "age": age.round() if whole_years else age,
        "sex": pd.Categorical(np.where(is_male, "male", "female")),
        "exposed": random.random(size) < expit(0.03 * (age - 45) + 0.4 * is_male - 0.9),
    }
    return pd.DataFrame(columns, [f"S{number}" for number in range(size)])


def smhd(people):
    match = Match(covariates=("age", "sex"), exact=("sex",))

    def pairs():
        return len(match_subjects(people, people["exposed"].to_numpy(), match)[0]) // 2

    with workers(1):
        return fastest(pairs, time.process_time), pairs()


def matchit(people, folder):
    script, data = folder / "match.R", folder / "people.csv"
    script.write_text(MATCHIT)
    people.astype({"exposed": int}).to_csv(data, index=False)
    _, printed = elapsed(["Rscript", script, data], OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    seconds, pairs, version = printed.split()[-3:]
    return float(seconds), int(pairs), version
