"""The published procedure and `decompose` on China–USA, beside the R package and cvxpy."""

import time
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.baseline import r_split_fit_seconds
from benchmarks.timing import Target, fastest, peak_gigabytes
from smhd_core import decompose
from smhd_core.mediation.observations import observe
from smhd_core.mediation.published import published
from smhd_core.mediation.published.fits import outcome_path
from smhd_core.mediation.published.outcome import GROUP_PENALTIES, INTERACTION_PENALTIES
from smhd_core.runtime import workers

SPLITS = 50
PERMUTATIONS = 1000
FEWER = 50  # permutations: enough to compare the time of a fit
THE_PAPERS = {"logs_only": True, "curved": False}  # its model has log shares and straight lines


def measure(_folder, shared):
    columns = china_usa(shared)
    data = observe(**columns, **THE_PAPERS)
    run(data, 0)  # compiles
    cpu, alone = run(data, PERMUTATIONS)
    two = run(data, PERMUTATIONS, jobs=2)[1]
    r_fit, fits = r_split_fit_seconds(), SPLITS * (PERMUTATIONS + 1)
    yield Target(
        "Published procedure, China–USA",
        "The R package, per CPU",
        {"": r_fit * fits / cpu},
        at_least=25_000,
        detail=f"{cpu:.1f} s for {fits:,} split fits; R takes {r_fit:.1f} s for one",
    )
    yield Target("Its peak memory", "", {"": peak_gigabytes()}, at_most=1, unit=" GB")
    yield Target("The same with two workers", "One", {"": alone / two}, at_least=1.8)
    for step, beside, most, changes in [
        ("The same with 5 covariates", "Itself without", 15, {"covariates": True}),
        ("The same with 100 taxa", "Itself with 25", 25, {"taxa": 100}),
    ]:
        changed = observe(**china_usa(shared, **changes), **THE_PAPERS)
        each = run(changed, FEWER)[0] / (SPLITS * (FEWER + 1))
        yield Target(step, beside, {"": each * fits / cpu}, at_most=most, unit="× the time")
    seconds = fastest(lambda: decompose(**columns), time.process_time)
    yield Target(
        "Default `decompose`, 328 pairs × 25 taxa",
        "The R package's 50 splits",
        {"": SPLITS * r_fit / seconds},
        at_least=1000,
        detail=f"{1000 * seconds:.0f} ms",
    )
    yield beside_cvxpy(data)


def china_usa(shared, taxa=None, covariates=False):
    table = pd.read_csv(shared / "reference" / "matched_CHN_USA.csv", index_col=0)
    abundance, known = table.iloc[:, 5:], None
    if taxa or covariates:
        counts = pd.read_csv(shared / "data" / "cmd" / "cohort_counts.csv.gz", index_col=0)
        counts = counts.loc[table.index]
    if taxa:
        shares = counts.div(counts.sum(axis=1), axis=0)
        abundance = shares[shares.mean().nlargest(taxa).index]
    if covariates:  # with continuous ones no two subjects can be pooled, which is the slow case
        known = table[["age", "gender"]].assign(
            age_squared=table["age"] ** 2,
            depth=np.log(counts.sum(axis=1)),
            richness=(counts > 0).sum(axis=1),
        )
    roles = {"group": table["country"], "outcome": table["BMI"], "reference": "CHN"}
    return {"abundance": abundance, "covariates": known, **roles}


def run(data, permutations, jobs=1):
    """The CPU seconds and the elapsed seconds of the whole procedure."""
    with workers(jobs):
        cpu, elapsed = time.process_time(), time.perf_counter()
        result = published(data, splits=SPLITS, permutations=permutations, seed=1)
        cpu, elapsed = time.process_time() - cpu, time.perf_counter() - elapsed
    if result.unconverged:
        raise RuntimeError(result.notes[0])
    return cpu, elapsed


def cvxpy_path(data):
    """The 121 fits and their CPU seconds, from sufficient statistics and compiled beforehand."""
    import cvxpy as cp

    group = data.in_comparison[:, None]
    columns = [np.ones(len(group)), group, data.logs, data.logs * group, data.y]
    root = np.linalg.qr(np.column_stack(columns), mode="r")[2:, 2:]
    slopes, penalties = cp.Variable((2, len(data.taxa))), cp.Parameter(2, nonneg=True, value=[1, 1])
    objective = cp.sum_squares(root[:, -1] - root[:, :-1] @ cp.vec(slopes, order="C"))
    objective += penalties[0] * cp.sum(cp.norm(slopes, axis=0)) + penalties[1] * cp.norm1(slopes[1])
    problem = cp.Problem(cp.Minimize(objective), [cp.sum(slopes, axis=1) == 0])
    problem.solve("CLARABEL")
    path, start = [], time.process_time()
    for pair in product(GROUP_PENALTIES, INTERACTION_PENALTIES):
        penalties.value = list(pair)
        problem.solve("CLARABEL")
        path.append(slopes.value.ravel())
    return np.array(path), time.process_time() - start


def beside_cvxpy(data):
    """Our time includes the mediator model."""
    with workers(1):
        theirs, seconds = cvxpy_path(data)
        ratio = seconds / fastest(lambda: outcome_path(data), time.process_time)
    detail = f"slopes within {np.abs(outcome_path(data).slopes - theirs).max():.0e}"
    return Target("The outcome model's 121 fits", "cvxpy with Clarabel", {"": ratio}, detail=detail)
