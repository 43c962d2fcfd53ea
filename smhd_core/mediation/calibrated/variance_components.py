"""How much of the outcome each block explains, by restricted maximum likelihood (REML)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import linalg
from scipy.optimize import nnls

from smhd_core.mediation.algebra import TINY, Array
from smhd_core.mediation.calibrated.outcome_model import OutcomeModel
from smhd_core.mediation.calibrated.ridge import standardised, sum_of_squares
from smhd_core.mediation.features import Features

_ON_SHIFTS = 2  # of a block's variance, two parts follow the squared shifts and one is even
_MARGIN = 1.25  # on the estimates, as too small a variance costs coverage and too large only width
_LEAST_START = 0.005  # of the outcome's variance, so that a component at zero can rise again
_DAMPING = 1e-3
_LEAST_NOISE = 1e-3


@dataclass(frozen=True, eq=False)
class VarianceComponents:
    """Prior variances of slopes: a mixture of fixed profiles, in shares that are learnt.

    No profile depends on the outcomes that it is fitted to, so the fit does not chase their noise.
    """

    profiles: Array  # components x columns; each would explain a variance of one
    block: Array  # of each component
    unseen: Array  # the least share that each is granted
    spread: Array  # each taxon's column's variance over both groups; infinite for diversity
    shares: Array  # of the model's scale
    noise: float = 0.8  # likewise

    @classmethod
    def of(cls, features: Features, shift: Array, evidence: Array) -> Self:
        """A profile for each block, and one more that follows outside `evidence` on each column.

        The slopes of the columns that shift most can bias MDM most, so they are penalised least.
        """
        centred = features.values - features.values.mean(axis=0)
        rows = []
        for number, block in enumerate(features.blocks):
            own = features.block == number
            squares = (shift[own] - block.sums_to_zero * shift[own].mean()) ** 2
            by_shift = 1 + _ON_SHIFTS * squares / (squares.mean() + TINY)
            first, last = np.flatnonzero(own)[[0, -1]]  # a block's columns lie side by side
            columns = centred[:, first : last + 1]
            for relative, unseen in (by_shift, block.unseen), (evidence[own], 0):
                variance = sum_of_squares(columns, relative, features.zero_sum[own]) / len(columns)
                if variance > 0:
                    profile = np.zeros(len(own))
                    profile[own] = relative / variance
                    rows.append((profile, number, unseen))
        profiles, blocks, least = map(np.array, zip(*rows, strict=True))
        spread = np.einsum("ij,ij->j", centred, centred) / len(centred) + TINY
        spread[features.of_kind("diversity")[features.part]] = np.inf
        return cls(profiles, blocks, least, spread, np.maximum(2 * least, 0.015))

    @property
    def granted(self) -> Array:
        """Each component's share in the penalty."""
        return np.maximum(_MARGIN * self.shares, self.unseen)

    def prior(self, model: OutcomeModel) -> Array:
        return self.granted @ self.profiles * model.scale / model.row_weight

    def reach(self, model: OutcomeModel) -> Array:
        """How far each column joins in the many small effects that the penalty would hide.

        Debiasing scales those up. It leaves out diversity and the taxa that stand out, which are
        fitted well as they are, and columns as far as the group lacks the others' variety in them.
        """
        own = np.einsum("ij,ij->j", model.features, model.features) / model.df / model.row_weight
        background = (self.granted * (self.unseen > 0)) @ self.profiles
        return np.minimum(own / self.spread, 1) * background / (self.granted @ self.profiles)

    def noise_of(self, model: OutcomeModel) -> float:
        return model.known_noise or self.noise * model.scale

    def scored(self, model: OutcomeModel) -> Self:
        """After one step of Fisher scoring, which keeps every variance at zero or above.

        With V = Σ Vk + σ² I, the information of two components' log variances is
        tr(V⁻¹ Vk V⁻¹ Vl) / 2, and the score is (y' V⁻¹ Vk V⁻¹ y - tr V⁻¹ Vk) / 2.
        """
        features, outcome, df, inflation = model.independent_rows
        start, noise = np.maximum(self.shares, _LEAST_START), inflation * self.noise_of(model)
        parts = start[:, None] * self.profiles * model.scale / model.row_weight
        prior = parts.sum(axis=0)
        columns = standardised(features, prior, model.zero_sum)
        resolution, slopes = _resolution(columns, outcome, noise)
        owners, squares, resolved = parts / (prior + TINY), resolution**2, np.diag(resolution)
        information, score = owners @ squares @ owners.T, owners @ (slopes**2 - resolved)
        if model.known_noise is None:
            across = owners @ (resolved - squares.sum(axis=1))
            alone = df - 2 * resolved.sum() + squares.sum()
            information = np.block([[information, across[:, None]], [across, alone]])
            misfit = np.sum((outcome - columns @ slopes) ** 2) / noise
            score = np.r_[score, misfit - df + resolved.sum()]
        # A little damping holds a component in place where the data say nothing of it.
        values, axes = np.linalg.eigh(information)
        values = np.maximum(values, 0) + _DAMPING
        root = np.sqrt(values)[:, None] * axes.T
        factors = nnls(root, root.sum(axis=1) + axes.T @ score / np.sqrt(values))[0]
        shares = np.minimum(start * factors[: len(start)], 2)
        left = self.noise if model.known_noise else max(self.noise * factors[-1], _LEAST_NOISE)
        return replace(self, shares=shares, noise=max(left, self.noise / 10))


def _resolution(columns: Array, outcome: Array, noise: float) -> tuple[Array, Array]:
    """Z' V⁻¹ Z and Z' V⁻¹ y for V = Z Z' + noise I, through the smaller Gram matrix."""
    samples, width = columns.shape
    if samples < width:
        root = np.linalg.cholesky(columns @ columns.T + noise * np.eye(samples))
        whitened = linalg.solve_triangular(root, np.c_[columns, outcome], lower=True)
        products = whitened.T @ whitened
        return products[:-1, :-1], products[-1, :-1]
    inverse = linalg.inv(columns.T @ columns + noise * np.eye(width))
    return np.eye(width) - noise * inverse, inverse @ (outcome @ columns)
