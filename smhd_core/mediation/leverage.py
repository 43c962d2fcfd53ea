"""Residuals that show the whole noise, though a fit has taken part of it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smhd_core.mediation.algebra import TINY, Array, Codes, Rows

_FITTED_EXACTLY = 1e-6  # of 1 - leverage
_ROUNDING = 1e-18


class _Clusters(NamedTuple):
    """All of one size, with the spectrum of each one's own block of the hat matrix."""

    members: Codes  # clusters x size
    values: Array
    axes: Array


@dataclass(frozen=True, eq=False)
class Leverage:
    """What Bell and McCaffrey's (2002) CR2 needs of a hat matrix H. Without clusters it is HC2.

    Examples
    --------
    >>> of_a_mean = Leverage.of(np.full((4, 1), 0.5), None)
    >>> of_a_mean.corrected(np.ones((4, 1)))[:, 0] ** -2  # (n - 1) / n
    array([0.75, 0.75, 0.75, 0.75])
    """

    diagonal: Array
    clusters: tuple[_Clusters, ...]

    @classmethod
    def of(cls, basis: Array, cluster: Codes | None) -> Self:
        """For H = basis basis'."""
        diagonal = np.einsum("ij,ij->i", basis, basis)
        sized = _clusters_by_size(cluster, diagonal > _ROUNDING)
        return cls(diagonal, tuple(_Clusters(each, *_spectra(basis[each])) for each in sized))

    @property
    def shows_noise(self) -> Rows:
        """False for a sample that is fitted exactly."""
        return 1 - self.diagonal > _FITTED_EXACTLY

    @property
    def coupling(self) -> Array:
        """coupling[i] * coupling[j] approximates H[i, j]², for the degrees of freedom."""
        of_cluster = self.diagonal.copy()
        for members, values, _ in self.clusters:
            of_cluster[members] = np.average(values, 1, np.abs(values) + TINY, keepdims=True)
        return of_cluster / np.sqrt(self.diagonal @ np.abs(1 - of_cluster) + TINY)

    def corrected(self, residuals: Array) -> Array:
        """(I - H)^(-1/2) e within each cluster, for each column e."""
        corrected = residuals * _enlargement(self.diagonal)[:, None]
        for members, values, axes in self.clusters:
            own = residuals[members]
            own += (axes * (_enlargement(values) - 1)[:, None]) @ (axes.mT @ own)
            corrected[members] = own
        return corrected


def _enlargement(leverage: Array) -> Array:
    return np.maximum(1 - leverage, _FITTED_EXACTLY) ** -0.5


def _spectra(bases: Array) -> tuple[Array, Array]:
    if bases.shape[1] < bases.shape[2]:
        return np.linalg.eigh(bases @ bases.mT)
    axes, singular, _ = np.linalg.svd(bases, full_matrices=False)
    return singular**2, axes


def _clusters_by_size(cluster: Codes | None, rows: Rows) -> list[Codes]:
    """For each size above one, those of `rows` in the clusters of that size: clusters x size."""
    if cluster is None:
        return []
    order = np.flatnonzero(rows)[np.argsort(cluster[rows], kind="stable")]
    sizes = np.bincount(cluster[rows])[cluster[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes[sizes > 1])]
