"""Cohorts resampled from real people, with their own zeros, ages, relatives and visits."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.simulation.studies import Effects, Population
from smhd_core.mediation.outcomes.planting import clustered_noise
from smhd_core.simulation.outcomes import skewed_noise
from smhd_core.table import Samples, Table


@dataclass(frozen=True, eq=False)
class Census:
    """Real samples of two groups, taken to be a whole population."""

    table: Table  # as the source gave it
    logs: pd.DataFrame  # the log shares that simulated outcomes depend on
    in_comparison: NDArray[np.bool_]
    subject: NDArray[np.intp]
    unit: NDArray[np.intp]  # what is drawn whole: a family, or else a subject

    @cached_property
    def population(self) -> Population:
        logs = self.logs.to_numpy()
        return Population(logs[~self.in_comparison], logs[self.in_comparison])

    def resample(
        self, sizes: tuple[int, int], rng: np.random.Generator, alike: bool = False
    ) -> Self:
        """`sizes` units for the two groups, with replacement. Each copy is a new unit.

        With `alike`, both are drawn from the comparison group.
        """
        sides = self.in_comparison if alike else ~self.in_comparison, self.in_comparison
        pools = (np.unique(self.unit[side]) for side in sides)
        drawn = np.concatenate(list(map(rng.choice, pools, sizes)))
        unit, rows = np.nonzero(drawn[:, None] == self.unit)
        subject = pd.factorize(unit * len(self.subject) + self.subject[rows])[0]
        ids = [f"S{number}" for number in range(len(rows))]
        samples = Samples(self.table.samples.sheet.iloc[rows].set_axis(ids), simulated=True)
        return replace(
            self,
            table=replace(self.table, samples=samples, abundance=self.table.abundance[rows]),
            logs=self.logs.iloc[rows].set_axis(ids),
            in_comparison=unit >= sizes[0],
            subject=subject,
            unit=unit,
        )

    def noise(self, effects: Effects, likeness: float, rng: np.random.Generator) -> NDArray:
        """The outcome's noise, of whose variance a unit's samples share `likeness`."""
        spread = np.where(self.in_comparison, effects.noise[1], effects.noise[0])
        return spread * clustered_noise(self.unit, likeness, partial(skewed_noise, rng=rng))
