"""How often a batch stands out, with and without a planted effect."""

from dataclasses import replace

import numpy as np

from benchmarks.robustness.studies import NOISE, population
from smhd_core.mediation.calibrated.inference import fit_paths
from smhd_core.robustness.batches import FALSE_ALARMS, moved_measures

BATCHES = 4
CELLS = [(60, 0, False), (150, 0, False), (150, 0, True), (150, 1.5, False)]


def batch_alarms(folder, replicates):
    print("size, effect in SDs, binary: studies in which any stands out, and the planted one")
    pool = population(folder)
    for size, effect, binary in CELLS:
        rng, score = np.random.default_rng(2), pool.score(0.1 if binary else 1, binary)
        alarms = []
        for _ in range(replicates):
            data = pool.study(pool.rows(size, rng), score, rng, binary)
            batch = rng.integers(BATCHES, size=2 * size)
            hit = (batch == 0) & data.in_comparison  # its scales weigh heavy
            every = fit_paths(replace(data, batch=batch, y=data.y + effect * NOISE * hit))
            rests = (fit_paths(every.data.only(batch != at), like=every) for at in range(BATCHES))
            moved = [moved_measures(every, rest, FALSE_ALARMS / 2 / BATCHES) for rest in rests]
            alarms.append([any(moved), bool(moved[0])])
        print(f"{size}, {effect}, {binary}: {np.sum(alarms, axis=0)} of {replicates}")
