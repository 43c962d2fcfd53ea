"""The bias of planted confounders, against the formula's."""

import numpy as np

from benchmarks.robustness.studies import NOISE, linear, population
from benchmarks.simulation.studies import confounder
from smhd_core.robustness.confounding import bias, bias_scale, corrected
from smhd_core.robustness.overlap import solve_covariance

CELLS = [  # subjects a group, what the confounder follows, both R², whether the outcome is binary
    (100, "pattern", 0.1, False),
    (300, "pattern", 0.05, False),
    (300, "pattern", 0.2, False),
    (300, "two taxa", 0.2, False),
    (300, "pattern", 0.1, True),
]


def confounding(folder, replicates):
    print("size, follows, R², binary: bias seen (Monte Carlo error), formula, ratio")
    pool = population(folder)
    for size, follows, strength, binary in CELLS:
        rng, score = np.random.default_rng(1), _score(pool, follows)
        seen, predicted = np.transpose(
            [_study(pool, size, score, strength, binary, rng) for _ in range(replicates)]
        )
        error, ratio = seen.std() / np.sqrt(replicates), predicted.mean() / seen.mean()
        print(
            f"{size}, {follows}, {strength}, {binary}: {seen.mean():.3f} ({error:.3f}), "
            f"{predicted.mean():.3f}, {ratio:.2f}"
        )


def _score(pool, follows):
    """With SD 1 in the comparison group. The pattern is the population's discriminant."""
    logs, group = pool.data.logs, pool.data.in_comparison
    if follows == "pattern":
        centred = logs - logs.mean(axis=1, keepdims=True)
        own = centred[group] - centred[group].mean(axis=0)
        score = centred @ solve_covariance(own, pool.shift - pool.shift.mean())
    else:
        score = logs[:, pool.shift.argmax()] - logs[:, pool.shift.argmin()]
    return score / score[group].std()


def _study(pool, size, score, strength, binary, rng):
    """No taxon acts, so all of MDM is bias."""
    hidden, effect = confounder(score, strength, strength, rng)
    # Where the risk is near a half, Pearson's residuals have an SD of 2 in log odds.
    data = pool.study(pool.rows(size, rng), (2 if binary else NOISE) * effect * hidden, rng, binary)
    fit = linear(data)
    mdm = fit.fit.measures.mdm
    left = corrected(mdm, float(bias(bias_scale(fit), strength, strength)), fit.risk)
    return mdm.estimate, abs(mdm.estimate - left.estimate)
