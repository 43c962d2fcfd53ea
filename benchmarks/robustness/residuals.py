"""How often the tests of the residuals raise an alarm where the model is right."""

import numpy as np

from benchmarks.robustness.studies import linear, population
from smhd_core.robustness.fit import residual_checks

CELLS = [(50, 0, False), (100, 3, False), (300, 0, False), (300, 3, False), (200, 0.2, True)]


def residual_alarms(folder, replicates):
    print("size, MDM, binary: alarms at 1% for a curve, and for unequal spread")
    pool = population(folder)
    for size, mdm, binary in CELLS:
        rng, score, alarms = np.random.default_rng(4), pool.score(mdm, binary), []
        for _ in range(replicates):
            found = residual_checks(linear(pool.study(pool.rows(size, rng), score, rng, binary)))
            alarms.append([found.curvature_p < 0.01, not binary and found.spread_p < 0.01])
        print(f"{size}, {mdm}, {binary}: {np.sum(alarms, axis=0)} of {replicates}")
