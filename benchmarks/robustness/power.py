"""Power as pilot studies predict it, against that of fresh studies from their population."""

import numpy as np

from benchmarks.robustness.studies import population
from smhd_core.mediation.calibrated.inference import fit_paths
from smhd_core.robustness.pilot import Pilot
from smhd_core.robustness.power import Simulation

CELLS = [  # the pilot's subjects a group, the planned size against it, MDM, binary
    (100, 1, 4.5, False),
    (100, 3, 3, False),
    (300, 0.5, 4, False),
    (300, 1, 3, False),
    (200, 1, 0.3, True),
]
FITS, SHARED = 4, 10  # for each pilot


def power(folder, replicates):
    print("size, times, MDM, binary: predicted and fresh power, each with its Monte Carlo error")
    pool = population(folder)
    for size, times, mdm, binary in CELLS:
        rng = np.random.default_rng(3)
        rates = [
            _pilot(pool, size, times, mdm, binary, rng, seed) for seed in range(replicates // FITS)
        ]
        means, errors = np.mean(rates, axis=0), np.std(rates, axis=0) / np.sqrt(len(rates))
        found = ", ".join(f"{a:.0%} ({100 * b:.0f})" for a, b in zip(means, errors, strict=True))
        print(f"{size}, {times}, {mdm}, {binary}: {found}")


def _pilot(pool, size, times, mdm, binary, rng, seed):
    """The fresh studies have the MDM on the taxa that the pilot named."""
    data = pool.study(pool.rows(size, rng), pool.score(0), rng, binary)
    pilot = Pilot.of(fit_paths(data))
    predicted = Simulation(pilot, "auto", FITS * SHARED, seed, times, SHARED).at(mdm)
    score = pool.score(mdm, binary, pilot.mediating[data.features.zero_sum])
    fresh = (
        pool.study(pool.rows(round(times * size), rng), score, rng, binary) for _ in range(FITS)
    )
    found = [fit_paths(each).measures.mdm.lower > 0 for each in fresh]
    return predicted.excludes_zero.estimate, np.mean(found)
