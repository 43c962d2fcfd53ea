"""Made-up stool profiles with the zeros, skew and correlation of real ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, softmax

GUILDS = 4  # latent factors, through which taxa rise and fall together


@dataclass(frozen=True, eq=False)
class Flora:
    """A zero-inflated log-normal community. Taxa are in falling order of abundance."""

    level: NDArray[np.float64]  # mean log abundance where present
    spread: NDArray[np.float64]  # its SD between people
    prevalence: NDArray[np.float64]
    loadings: NDArray[np.float64]  # guilds x taxa; each column's length is under 1
    difference: NDArray[np.float64]  # of the comparison group, in SDs

    @classmethod
    def draw(cls, taxa: int, rng: np.random.Generator) -> Self:
        rank = np.arange(taxa)
        loadings = rng.normal(size=(GUILDS, taxa))
        return cls(
            level=-1.5 * np.log(rank + 3),
            spread=rng.uniform(1.0, 1.8, taxa),
            prevalence=np.clip(rng.uniform(0.6, 1.1, taxa) / (1 + (rank / 70) ** 2), 0.01, 0.99),
            loadings=loadings / np.linalg.norm(loadings, axis=0) * rng.uniform(0.2, 0.7, taxa),
            difference=rng.normal(0, 0.35, taxa),
        )

    def shares(
        self, position: NDArray, rng: np.random.Generator, household: NDArray[np.intp] | None = None
    ) -> NDArray[np.float64]:
        """One profile for each `position`: 0 in the reference group, 1 in the comparison group.

        Members of a `household` share half the variance of every taxon.
        """
        tendency = self._tendencies(len(position), rng)
        if household is not None:
            tendency = (tendency + self._tendencies(household.max() + 1, rng)[household]) / np.sqrt(
                2
            )
        tendency += np.outer(position, self.difference)
        # Where a taxon tends to be scarce, it also tends to be absent.
        chance = (tendency + rng.normal(size=tendency.shape)) / np.sqrt(2)
        present = chance > ndtri(1 - self.prevalence)
        present[np.arange(len(chance)), chance[:, :5].argmax(axis=1)] = True  # no gut is empty
        return softmax(np.where(present, self.level + self.spread * tendency, -np.inf), axis=1)

    def _tendencies(self, people: int, rng: np.random.Generator) -> NDArray[np.float64]:
        own = np.sqrt(1 - (self.loadings**2).sum(axis=0))
        guilds = rng.normal(size=(people, GUILDS))
        return guilds @ self.loadings + own * rng.normal(size=(people, len(own)))


def sequence(
    shares: NDArray[np.float64], depth: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    """Read counts, at depths that vary around `depth`."""
    # Not multinomial, whose draws differ between releases of NumPy.
    return rng.poisson(depth * rng.lognormal(0, 0.4, (len(shares), 1)) * shares)
