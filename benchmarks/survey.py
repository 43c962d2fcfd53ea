"""A gap's design-based standard error, beside R's survey package where `Rscript` is on the PATH.

Each side is timed from a data frame in memory, and again with its design already declared. R counts
by the fastest of its three ways to the same standard error.
"""

import shutil
import time

import numpy as np
import pandas as pd

from benchmarks.timing import Target, fastest, in_r
from smhd_core.mediation.contrast import GroupContrast
from smhd_core.mediation.design import Design
from smhd_core.mediation.survey import checked_weights, read_strata
from smhd_core.runtime import workers

STEP = "A survey's gap with its standard error"
SURVEYS = {10_000: (30, 2), 100_000: (100, 10)}  # people: strata, and the clusters in each
SURVEY = """
suppressMessages(library(survey))
declare <- function() svydesign(~cluster, strata = ~stratum, weights = ~weight, nest = TRUE,
                                data = people)
ways <- list(
  function(design) SE(svyglm(y ~ exposed, design))[2],
  function(design) SE(svycontrast(svyby(~y, ~exposed, design, svymean, covmat = TRUE), c(-1, 1))),
  function(design) SE(svycontrast(
    svytotal(~a + b + u + exposed, update(design, a = y * exposed, b = y - a, u = 1 - exposed)),
    quote(a / exposed - b / u)
  ))
)
design <- declare()
declared <- min(sapply(ways, function(way) fastest(function() way(design))))
errors <- sprintf("%.15g", sapply(ways, function(way) way(design)))
cat(fastest(declare) + declared, declared, as.character(packageVersion("survey")), errors)
"""


def measure(folder, _shared):
    if not shutil.which("Rscript"):
        yield Target(STEP, "survey", {}, at_least=2, detail="`Rscript` is not on the PATH")
        return
    ratios, apart = {}, 0
    for size, (strata, clusters) in SURVEYS.items():
        people = population(size, strata, clusters)
        seconds, se = smhd(people)
        whole, declared, version, *theirs = in_r(SURVEY, people, folder)
        apart = max(apart, np.abs(np.array(theirs, float) / se - 1).max())
        if not apart < 1e-8:
            raise RuntimeError(f"smhd's standard error is {se}, and survey's are {theirs}.")
        ratios[f"{size:,} people, {1000 * seconds[0]:.1f} ms"] = float(whole) / seconds[0]
        ratios[f"once declared, {1000 * seconds[1]:.1f} ms"] = float(declared) / seconds[1]
    detail = f"standard errors within {apart:.0e}"
    yield Target(STEP, f"R's survey {version}", ratios, at_least=2, detail=detail)


def population(size, strata, clusters):
    """Clusters differ in outcome and in exposure, and weights are uneven."""
    random = np.random.default_rng(1)
    place = random.integers(strata * clusters, size=size)
    exposed = random.random(size) < random.uniform(0.1, 0.6, strata * clusters)[place]
    columns = {
        "stratum": place // clusters,
        "cluster": place % clusters,
        "weight": random.lognormal(9, 0.7, size),
        "exposed": exposed,
        "y": 27
        + exposed
        + random.normal(size=strata * clusters)[place]
        + random.normal(0, 5, size),
    }
    return pd.DataFrame(columns)


def smhd(people):
    """The seconds from the data frame and from the design, and the standard error."""

    def declare():
        strata, cluster = read_strata(people["stratum"], people["cluster"], None, people.index)
        weight = checked_weights(people["weight"]).to_numpy()
        exposed = people["exposed"].to_numpy()
        return Design(exposed, cluster.to_numpy(), weight=weight, strata=strata)

    def se(design):
        return GroupContrast.of(design).gap(people[["y"]].to_numpy()).se.item()

    design, calls = declare(), (lambda: se(declare()), lambda: se(design))
    with workers(1):
        return [fastest(call, time.process_time) for call in calls], se(design)
