"""Results against the truth, and the rates over many studies."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from smhd_core.randomness import generator

LEVEL = 0.05
SEED = 1


@dataclass(frozen=True)
class Truth:
    odm: float
    mdm: float
    mediators: frozenset | None  # None where no short list of taxa is true
    parts: dict = field(default_factory=dict)  # MDMj, where it is defined


def holds(interval, truth):
    return interval.lower <= truth <= interval.upper


def score(result, truth):
    """One study, under the calibrated inference."""
    called = {taxon.taxon for taxon in result.taxa if taxon.mediator}
    parts = {
        taxon.taxon: holds(taxon.mdm, truth.parts[taxon.taxon])
        for taxon in result.taxa
        if taxon.taxon in truth.parts
    }
    of_mediators = [parts[name] for name in (truth.mediators or set()) & parts.keys()]
    return {
        **_overall(result, result.tests, called, truth),
        "mediator_parts": np.mean(of_mediators) if of_mediators else np.nan,
        **{f"part {name}": held for name, held in parts.items()},
    }


def score_published(result, tests, truth):
    """Its identified taxa are scored as if they were called mediators."""
    called = {name for name, part in result.taxa.items() if part.excludes_zero}
    return _overall(result, tests, called, truth)


def _overall(result, tests, called, truth):
    known = truth.mediators is not None
    return {
        "truth": truth.mdm,
        "mediators": len(truth.mediators) if known else np.nan,
        "bias": result.mdm.estimate - truth.mdm,
        "mdm": holds(result.mdm, truth.mdm),
        "odm": holds(result.odm, truth.odm),
        "rdm": holds(result.rdm, truth.odm - truth.mdm),
        "width": result.mdm.upper - result.mdm.lower,
        "omd": tests.omd <= LEVEL,
        "cmd": tests.cmd <= LEVEL,
        "fdr": len(called - truth.mediators) / max(len(called), 1) if known else np.nan,
        "found": len(called & truth.mediators) / len(truth.mediators)
        if truth.mediators
        else np.nan,
    }


def streams(label, replicates):
    """Each study's own random numbers, so that a row does not depend on the others."""
    return (generator(SEED, label, number) for number in range(replicates))


def rates(scores):
    means = pd.DataFrame(scores).astype(float).mean()
    parts = means.filter(regex="^part ")
    return {**means.drop(parts.index), "worst_part": parts.min()}
