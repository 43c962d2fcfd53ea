"""The population that a study's profiles suggest, and further samples from it.

Drawing the profiles again with replacement would repeat a third of them and count the shift's
noise twice. So they are used as they are, and only the shift's error is drawn anew.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from smhd_core.mediation.algebra import TINY, Array, Codes
from smhd_core.mediation.estimates import Estimates
from smhd_core.mediation.features import Features
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.outcomes.planting import clustered_noise, likeness
from smhd_core.robustness.overlap import solve_covariance

_LEAST_REAL = 0.01  # of the squared shift: without any, no MDM could be planted
_FOLDS = 10


@dataclass(frozen=True, eq=False)
class PilotProfiles:
    """A profile is a row of features: of every block, each scaled to a mean variance of one."""

    data: Observations
    shifts: Estimates  # as they were observed
    own: Array  # each sample's profile, less what its group and covariates predict
    root: Array  # of their covariance in the comparison group's population
    likeness: float  # their correlation within its clusters
    shift: Array  # the population's
    real_shift: float  # its squared length, as a share of the observed one's

    @classmethod
    def of(cls, data: Observations) -> Self:
        data = data.with_values(_standardised(data.features))
        group, values, logs = data.in_comparison, data.features.values, data.features.zero_sum
        shifts, own = data.contrast.gap(values), data.design.residualise(values, data.covariates)
        cluster = pd.factorize(data.design.clusters[group])[0]
        root, alike = _held_out_root(own[group], cluster), likeness(own[group], cluster)
        # Small shifts are mostly noise. Shrinking all alike would flatten the few that are real.
        apart = shifts.value - logs * np.median(shifts.value[logs])
        shape = apart**3 / (apart**2 + shifts.variance + TINY)
        shape[logs] -= shape[logs].mean()
        # E δ̂'Σ⁻¹δ̂ = δ'Σ⁻¹δ + tr(Σ⁻¹ var δ̂), and that length decides MDM's standard error.
        vectors = np.vstack([shape, shifts.value, _errors(shifts, data, root)])
        shaped, seen, *noise = np.sum(solve_covariance(own[group], vectors) * vectors, axis=1)
        real = float(max(1 - sum(noise) / (seen + TINY), _LEAST_REAL))
        shift = shape * np.sqrt(real * seen / (shaped + TINY))
        return cls(data, shifts, own, root, alike, shift, real)

    def draw(self, size: float, rng: np.random.Generator) -> Observations:
        """A study `size` times as large, whose observed shift is the true one plus its error.

        Its profiles are measured from the comparison group's mean at the covariates of both.
        """
        data = self._subjects(size, rng)
        group, values = data.in_comparison, data.features.values
        shifts = data.contrast.gap(values)
        errors = _errors(shifts, data, self.root)
        observed = self.shift + rng.normal(size=len(errors)) @ errors
        values = values - data.contrast.weights[group] @ values[group]
        values[~group] += shifts.value - observed
        return data.with_values(values)

    def _subjects(self, size: float, rng: np.random.Generator) -> Observations:
        """Whole copies of the study and a random part of one, with pairs or clusters kept whole."""
        data, (whole, part) = self.data, divmod(size, 1)
        copies = [np.arange(len(data.y))] * int(whole) + [_some_units(data, part, rng)]
        rows = np.concatenate(copies)
        copy = np.repeat(np.arange(len(copies)), list(map(len, copies)))
        order = np.argsort(data.in_comparison[rows], kind="stable")
        rows, copy = rows[order], copy[order]

        def apart(codes: Codes | None) -> Codes | None:
            if codes is None:
                return None
            return np.unique(codes[rows] + copy * len(codes), return_inverse=True)[1]

        drawn = data.take(rows, apart(data.design.cluster), apart(data.design.pair))
        # Copies of the profiles would keep the sample's blind spots in a study of any size.
        if np.any(further := (copy > 0) & drawn.in_comparison):
            new = self._new_profiles(pd.factorize(drawn.design.clusters[further])[0], rng)
            drawn.features.values[further] += new - self.own[rows[further]]
        return drawn

    def _new_profiles(self, cluster: Codes, rng: np.random.Generator) -> Array:
        width = len(self.root)
        scores = clustered_noise(cluster, self.likeness, lambda n: rng.normal(size=(n, width)))
        return scores @ self.root


def _standardised(features: Features) -> Array:
    """The estimators see the same data in these, as they learn each block's scale."""
    values = features.values.copy()
    values[:, features.zero_sum] -= features.logs.mean(axis=1, keepdims=True)
    variance = np.bincount(features.block, values.var(axis=0)) / np.bincount(features.block)
    return values / np.sqrt(variance + TINY)[features.block]


def _some_units(data: Observations, share: float, rng: np.random.Generator) -> Codes:
    """The rows of that share of each group's units."""
    unit = data.design.clusters if data.design.pair is None else data.design.pair
    names, first = np.unique(unit, return_index=True)
    sides = names[data.in_comparison[first]], names[~data.in_comparison[first]]
    kept = [rng.permutation(side)[: round(share * len(side))] for side in sides]
    return np.flatnonzero(np.isin(unit, np.concatenate(kept)))


def _errors(shifts: Estimates, data: Observations, root: Array) -> Array:
    """Independent parts of the shifts' error, scaled to the variance that the analysis finds.

    The comparison group's come from its population. Made of its own samples, they would lie just
    where its slopes are best known, and hide the bias of a penalised fit.
    """
    group, influence = data.in_comparison[:, None], shifts.influence
    design = data.design
    reference, comparison = (design.by_cluster(influence * side) for side in (~group, group))
    parts = np.vstack([reference, _scaled(root, np.sum(comparison**2))])
    return _scaled(parts, design.variance(influence).sum())


def _scaled(parts: Array, squares: float) -> Array:
    return parts * np.sqrt(squares / (np.sum(parts**2) + TINY))


def _held_out_root(profiles: Array, cluster: Codes) -> Array:
    """A sample understates the variance along its own minor axes; held-out samples do not."""
    fold, held_out = cluster % _FOLDS, np.zeros(profiles.shape[1])
    for held in (fold == number for number in np.unique(fold)):
        # Centred on all, the held-out samples would sum to a point in the span of the others.
        centred = profiles - profiles[~held].mean(axis=0)
        squares, axes = np.linalg.eigh(centred[~held].T @ centred[~held])
        along, is_flat = np.sum((centred[held] @ axes) ** 2, axis=0), squares < 1e-9 * squares[-1]
        # Where the others do not vary, no axis is better than another.
        held_out += np.where(is_flat, along @ is_flat / max(is_flat.sum(), 1), along)
    axes = np.linalg.eigh(profiles.T @ profiles)[1]
    # The symmetric root does not depend on the signs that the solver gives the axes.
    return axes * np.sqrt(held_out / len(profiles)) @ axes.T
