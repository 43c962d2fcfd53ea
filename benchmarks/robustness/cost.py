"""The checks' CPU time, against that of one analysis of the same cohort."""

from time import process_time

import pandas as pd
from scipy import sparse

from benchmarks.robustness.studies import adults
from smhd_core.cohort import build_cohort
from smhd_core.cohort.observing import observations
from smhd_core.mediation.calibrated import calibrated
from smhd_core.robustness.assessment import check
from smhd_core.study.cohort import CohortSettings
from smhd_core.table import Samples, Table

CELLS = {
    "adjusted": ({"adjust": ["age", "gender"]}, None),
    "adjusted, with batches": ({"adjust": ["age", "gender"]}, "study_name"),
    "matched, with batches": ({"match": {"covariates": ["age", "gender"]}}, "study_name"),
}


class Source:
    """A frame, where an adapter stands."""

    presets, candidates = {}, ()

    def __init__(self, shares):
        self.shares = shares

    def read_table(self, samples):
        shares = self.shares.loc[samples.sheet.index]
        lineages = {"genus": shares.columns.str.split("_").str[0], "species": shares.columns}
        return Table(samples, sparse.csr_array(shares), pd.DataFrame(lineages, shares.columns))


def cost(folder, replicates):
    print("design: samples, seconds for the analysis and for its checks, ratio")
    shares, people = adults(folder)
    gap = {"group": "country", "reference": "CHN", "comparison": "USA", "outcome": "BMI"}
    gap["repeats"] = "independent"  # some people are in two studies, which costs no time
    for name, (design, batch) in CELLS.items():
        samples = Samples(people, batch=batch)
        cohort = build_cohort(Source(shares), samples, CohortSettings(**gap, **design), seed=1)
        start = process_time()
        calibrated(observations(cohort))
        middle = process_time()
        check(cohort.enrolment, cohort.plan, None, "auto", 1)
        once, checks = middle - start, process_time() - middle
        print(
            f"{name}: {len(cohort.analysed.group)}, {once:.2f}, {checks:.2f}, {checks / once:.0f}"
        )
