"""Many splits, of the data as observed and as shuffled, spread over the workers."""

from functools import partial
from typing import NamedTuple

import numpy as np

from smhd_core.compiling import prepare
from smhd_core.mediation.published.algebra import Floats
from smhd_core.mediation.published.fits import Refit, fit_split
from smhd_core.mediation.published.sample import Sample, halve
from smhd_core.randomness import generator
from smhd_core.runtime import spread, while_wanted

_TASK_WORK = 30_000_000  # tens of milliseconds: any less is not worth another worker
_KEPT_TASKS = 8  # times that: worth a file in the cache, or a journey to a cluster


class _Split(NamedTuple):
    refit: Refit | None  # None where it cannot be used
    unconverged: int
    complete: bool


class Splits(NamedTuple):
    """The measures of each split that could be used."""

    taxa: Floats  # splits x taxa: MDMj
    rdm: Floats
    unconverged: int  # fits, at grid points or in refits
    incomplete: int  # splits in which a half could not estimate a covariate


class Shuffles(NamedTuple):
    taxa: Floats  # shuffles x taxa: mean MDMj; infinite if no split could be used
    unconverged: int


def split_observed(sample: Sample, splits: int, seed: int) -> Splits:
    _prepare(sample)  # here, where the wait can be shown
    task, batch = partial(_observed, sample, seed), max(1, _TASK_WORK // _work(sample))
    return _measures(sample, spread(task, range(splits), "Splits", batch=batch, threads=True))


def split_shuffled(sample: Sample, splits: int, permutations: int, seed: int) -> Shuffles:
    task = partial(_shuffled, sample, splits, seed)
    batch = max(1, _KEPT_TASKS * _TASK_WORK // (splits * _work(sample)))
    answers = spread(
        task, range(permutations), "Permutations", batch=batch, threads=True, resume=True
    )
    taxa, unconverged = zip(*answers, strict=True)
    return Shuffles(np.array(taxa), sum(unconverged))


def _observed(sample: Sample, seed: int, index: int) -> _Split:
    return _split(sample, generator(seed, "split", index))


def _shuffled(sample: Sample, splits: int, seed: int, index: int) -> tuple[Floats, int]:
    """One shuffle of R and, independently, of Y; then its splits. X stays with the microbiome."""
    rng = generator(seed, "shuffle", index)
    group, outcome = rng.permutation(sample.group), rng.permutation(sample.outcome)
    sample = sample._replace(group=group, outcome=outcome)
    done = _measures(sample, [_split(sample, rng) for _ in while_wanted(range(splits))])
    mean = done.taxa.mean(axis=0) if len(done.taxa) else np.full(done.taxa.shape[1], np.inf)
    return mean, done.unconverged


def _split(sample: Sample, rng: np.random.Generator) -> _Split:
    _prepare(sample)
    first, second = halve(sample.group, rng.permutation(len(sample.group)))
    fit = fit_split(sample, first, second, False)
    return _Split(fit.refit if fit.usable else None, fit.unconverged, fit.complete)


def _measures(sample: Sample, splits: list[_Split]) -> Splits:
    refits = [split.refit for split in splits if split.refit is not None]
    return Splits(
        taxa=np.reshape([refit.taxa for refit in refits], (-1, sample.logs.shape[1])),
        rdm=np.array([refit.rdm for refit in refits]),
        unconverged=sum(split.unconverged for split in splits),
        incomplete=sum(not split.complete for split in splits),
    )


def _prepare(sample: Sample) -> None:
    prepare("the solvers", fit_split, sample, sample.group, sample.group, False)


def _work(sample: Sample) -> int:
    """Of one split, in about nanoseconds."""
    return 100_000 + sample.logs.size * (sample.logs.shape[1] + 50 * sample.patterns.shape[1])
