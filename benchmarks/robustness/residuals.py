"""How often the tests of the residuals raise an alarm where the model is right."""

import numpy as np

from benchmarks.robustness.studies import observed, population, slope_for, study_of
from smhd_core.mediation.calibrated import measures
from smhd_core.mediation.calibrated.linear import LinearFit
from smhd_core.mediation.outcomes.binary.diagnostics import LogisticFit
from smhd_core.robustness.fit import residual_checks

SHAPES = (30, 25, 1), (328, 25, 1), (100, 25, 3), (98, 200, 1), (328, 200, 1)
OUTCOMES = (None, 0), (None, 3), ((0.33, 0.47), 0), ((0.33, 0.47), 0.2), ((0.2, 0.2), 0.1)


def residual_alarms(folder, replicates=400):
    print("size x taxa, clusters of, risks, MDM: alarms at 1% for a curve, and for unequal spread")
    for size, taxa, members in SHAPES:
        for risks, mdm in OUTCOMES[: 5 if size > 50 else 2]:
            pool, rng, alarms = population(taxa, folder), np.random.default_rng(4), []
            slope = slope_for(pool, mdm, risks and risks[1]) if mdm else np.zeros(taxa)
            for _ in range(replicates):
                study = study_of(pool, size, slope, rng, risks, cluster_size=members)
                data = observed(study, cluster=study.cluster if members > 1 else None)
                fit = (LogisticFit if risks else LinearFit).of(data, measures(data).estimator.name)
                found = residual_checks(fit)
                alarms.append([found.curvature_p < 0.01, not risks and found.spread_p < 0.01])
            print(f"{size}x{taxa}, {members}, {risks}, {mdm}: {np.mean(alarms, axis=0)}")
