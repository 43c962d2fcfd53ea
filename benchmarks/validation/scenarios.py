"""What is planted. Which taxa act is drawn anew for each study."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import null_space
from scipy.special import log_softmax

from benchmarks.simulation.studies import Effects, Population
from benchmarks.validation.scoring import Truth

CANDIDATES = 8  # of the taxa that rise most, and of those that fall most
BLOOMING = 5


@dataclass(frozen=True, eq=False)
class Planted:
    population: Population
    effects: Effects
    mediates: np.ndarray

    def truth(self, taxa, odm=None, parts=None):
        """By default, that of a numeric outcome."""
        population, effects = self.population, self.effects
        if odm is None:
            means = np.array(
                [population.reference.mean(axis=0), population.comparison.mean(axis=0)]
            )
            odm = np.diff(effects.mean_outcome(means, np.array([False, True]))).item()
            parts = effects.slope_comparison * population.shift
        mediators = frozenset(np.asarray(taxa)[self.mediates])
        return Truth(odm, np.sum(parts), mediators, dict(zip(taxa, parts, strict=True)))


def four_slopes(shift, mdm, rng):
    """Slopes of one size, on two taxa that rise and two that fall, which give `mdm`."""
    order, slope = np.argsort(shift), np.zeros(len(shift))
    slope[rng.choice(order[:CANDIDATES], 2, replace=False)] = -1
    slope[rng.choice(order[-CANDIDATES:], 2, replace=False)] = 1
    return slope * mdm / (slope @ shift)


def neither_path(population, slope, rng):
    return slopes_only(population, 0 * slope, rng)


def shifts_only(population, slope, rng):
    return four_mediators(population, 0 * slope, rng)


def slopes_only(population, slope, rng):
    alike = Population(population.comparison, population.comparison)
    return Planted(alike, Effects(slope, slope), np.zeros(len(slope), bool))


def bloom_elsewhere(population, slope, rng):
    blooms = np.zeros(len(slope))
    blooms[rng.choice(np.flatnonzero(slope == 0), BLOOMING, replace=False)] = 2
    bloomed = Population(population.comparison, log_softmax(population.comparison + blooms, axis=1))
    return Planted(bloomed, Effects(slope, slope), np.zeros(len(slope), bool))


def reference_slopes_only(population, slope, rng):
    return Planted(population, Effects(slope, 0 * slope), np.zeros(len(slope), bool))


def parts_that_cancel(population, slope, rng):
    acts, balanced = slope != 0, np.zeros(len(slope))
    directions = null_space(np.stack([np.ones(acts.sum()), population.shift[acts]]))
    balanced[acts] = directions.sum(axis=1)
    balanced *= np.linalg.norm(slope) / np.linalg.norm(balanced)
    return four_mediators(population, balanced, rng)


def four_mediators(population, slope, rng):
    return Planted(population, Effects(slope, slope), slope != 0)


def comparison_slopes_only(population, slope, rng):
    return Planted(population, Effects(0 * slope, slope), slope != 0)


def every_taxon_a_little(population, slope, rng):
    shift = population.shift
    dense = shift / shift.std() + rng.normal(size=len(shift))
    dense -= dense.mean()
    return four_mediators(population, dense * (slope @ shift) / (dense @ shift), rng)


def plant(scenario, population, mdm, rng):
    """`mdm` sizes the slopes: it is what four mediators would carry, given the real shifts."""
    return scenario(population, four_slopes(population.shift, mdm, rng), rng)


def name(scenario):
    return scenario.__name__.replace("_", " ").capitalize()
