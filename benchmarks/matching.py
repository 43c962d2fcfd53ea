"""Propensity-score matching, beside MatchIt where `Rscript` is on the PATH.

Both sides start from a data frame in memory, fit the score and form the pairs.
"""

import shutil
import time

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.timing import Target, fastest, in_r
from smhd_core.cohort.matching import match_subjects
from smhd_core.runtime import workers
from smhd_core.study.cohort import Match

SUBJECTS = 100_000
MATCHIT = """
suppressMessages(library(MatchIt))
match <- function() matchit(exposed ~ age + sex, people, exact = ~sex, caliper = 0.2)
cat(fastest(match), sum(!is.na(match()$match.matrix)), as.character(packageVersion("MatchIt")))
"""


def measure(folder, _shared):
    step, ratios = f"Matching {SUBJECTS:,} subjects", {}
    if not shutil.which("Rscript"):
        yield Target(step, "MatchIt", {}, at_least=2, detail="`Rscript` is not on the PATH")
        return
    for case, whole_years in {"tied scores": True, "distinct": False}.items():
        people = population(SUBJECTS, whole_years)
        ours, pairs = smhd(people)
        theirs, their_pairs, version = in_r(MATCHIT, people, folder)
        if pairs != int(their_pairs):
            raise RuntimeError(f"smhd forms {pairs:,} pairs, and MatchIt {their_pairs}.")
        ratios[case] = float(theirs) / ours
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
