"""Whether two cohorts hold the same people, also where they came in through different files."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from smhd_core.cohort.result import Cohort

_TELLING_VALUES = 10  # a profile with so many different shares is never met twice by chance
_FEWEST_VALUES = 4  # from here up, it counts where the outcome agrees too
_BEYOND_CHANCE = 1e-6
_NEARLY_ALL = 0.8  # Cohen's kappa


@dataclass(frozen=True, eq=False)
class People:
    """The analysed people of one comparison."""

    dataset: str
    cohort: Cohort

    def shared_with(self, other: "People") -> int:
        """IDs count within one source. Between sources, profiles or outcomes must bear them out."""
        if self._origin & other._origin:
            subjects, samples = (a & b for a, b in zip(self._ids, other._ids, strict=True))
            return len(subjects or samples)
        return max(self.twice_listed(other), namesakes_who_agree(self._outcomes, other._outcomes))

    def twice_listed(self, other: "People") -> int:
        """Those whose very profile is in both, as when two studies of one source reuse samples."""
        return len({self._profiles[key] for key in self._profiles.keys() & other._profiles})

    @cached_property
    def _origin(self) -> set[str]:
        return {self.dataset, *(source.sha256 for source in self.cohort.table.samples.sources)}

    @cached_property
    def _ids(self) -> tuple[set[str], set[str]]:
        """Of subjects, and of their first samples: only one entry may name a subject column."""
        subject = self.cohort.analysed.subjects().subject
        return set(subject.to_list()), set(subject.index.to_list())

    @cached_property
    def _outcomes(self) -> pd.Series:
        people = self.cohort.analysed.subjects()
        return people.outcome.set_axis(people.subject.to_numpy())

    @cached_property
    def _profiles(self) -> dict[tuple[int, float | None], str]:
        """Subjects by their sorted shares, which survive new IDs and new names for the taxa."""
        people = self.cohort.analysed
        shares = self.cohort.table.only(people.subject.index).shares()
        rows = np.split(shares.data.round(9), shares.indptr[1:-1])
        profiles = {}
        for row, subject, outcome in zip(rows, people.subject, people.outcome, strict=True):
            values = np.unique(row[row > 0])
            if len(values) >= _FEWEST_VALUES:
                witness = None if len(values) >= _TELLING_VALUES else outcome
                profiles[hash(values.tobytes()), witness] = subject
        return profiles


def namesakes_who_agree(ours: pd.Series, theirs: pd.Series) -> int:
    """Any two cohorts may number their people from 1, but then their outcomes do not agree."""
    ours, theirs = ours.align(theirs, join="inner")
    agreeing = int((ours == theirs).sum())
    if not agreeing:
        return 0
    chance = (ours.value_counts(normalize=True) * theirs.value_counts(normalize=True)).sum()
    is_nearly_all = agreeing / len(ours) - chance > _NEARLY_ALL * (1 - chance)
    return agreeing * bool(
        is_nearly_all and bdtrc(agreeing - 1, len(ours), chance) < _BEYOND_CHANCE
    )
