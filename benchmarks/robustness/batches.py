"""How often a batch stands out, with and without a planted effect."""

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.robustness.studies import NOISE, population, slope_for, study_of
from smhd_core.cohort import build_cohort
from smhd_core.mediation.calibrated.linear import LinearFit
from smhd_core.robustness.batches import batches
from smhd_core.robustness.specification import Specification
from smhd_core.study.cohort import CohortSettings
from smhd_core.table import Samples, Table


class Source:
    """A simulated study, where an adapter stands."""

    presets, candidates = {}, ()

    def __init__(self, abundance):
        self.abundance = abundance

    def read_table(self, samples):
        shares = self.abundance.loc[samples.sheet.index]
        return Table(samples, sparse.csr_array(shares), pd.DataFrame(index=shares.columns))


def batch_study(pool, size, count, rng, effect=0.0, match=None, event=None):
    """Batch 0 holds only the comparison group. Its laboratory bends profiles and outcome."""
    study = study_of(pool, size, slope_for(pool, 1), rng)
    compared = (study.group == "comparison").to_numpy()
    batch = 2 * rng.choice(count // 2, 2 * size, p=rng.dirichlet([5] * (count // 2))) + ~compared
    hit = effect * (batch == 0)
    abundance = study.abundance * np.exp(np.outer(hit, pool.shift))
    age = rng.normal(45 + 3 * compared, 10).round()
    sheet = {
        "group": study.group,
        "y": study.outcome - study.outcome.mean() + NOISE * hit,
        "age": age,
        "batch": batch,
    }
    sheet = pd.DataFrame(sheet).astype({"batch": str}).rename(index=str)
    every = {"top": len(pool.shift), "min_prevalence": 0}
    settings = CohortSettings(
        taxa=every, group="group", reference="reference", outcome="y", match=match, event=event
    )
    source, samples = Source(abundance.rename(index=str)), Samples(sheet, batch="batch")
    return Specification(build_cohort(source, samples, settings, seed=1), None, "auto")


def batch_alarms(folder, replicates=200):
    print("size x taxa, batches, design, effect: any stands out, the planted one")
    designs = {
        "plain": {},
        "matched": {"match": {"covariates": "age"}},
        "binary": {"event": {"at_least": 0}},
    }
    cells = [(60, 25, 8, "plain", 0), (30, 25, 4, "plain", 0), (98, 25, 4, "plain", 0)]
    cells += [(328, 25, 8, design, effect) for effect in (0, 1) for design in designs]
    cells += [(98, 200, 4, "plain", 0), (328, 200, 8, "plain", 1)]
    for size, taxa, count, design, effect in cells:
        rng, alarms, runs = np.random.default_rng(2), [], replicates // (4 if effect else 1)
        for _ in range(runs):
            pool = population(taxa, folder)
            base = batch_study(pool, size, count, rng, effect, **designs[design])
            fit = LinearFit.of(base.data, base.measures.estimator.name)
            out = [each.rerun.label for each in batches(base, fit, 1).left_out if each.stands_out]
            alarms.append((bool(out), "0" in out))
        print(f"{size}x{taxa}, {count}, {design}, {effect}: {np.sum(alarms, axis=0)} of {runs}")
