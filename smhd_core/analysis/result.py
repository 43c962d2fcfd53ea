"""What was found about one comparison."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from smhd_core.cohort.result import Cohort
from smhd_core.community.result import Community, Contrast
from smhd_core.mediation.calibrated import crude_gap
from smhd_core.mediation.correction import correct, corrected_values
from smhd_core.mediation.design import Design
from smhd_core.mediation.result import Calibrated, Decomposition, Estimate
from smhd_core.robustness.result import Robustness
from smhd_core.study.schema import Comparison

RESULT_FORMAT = 1


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything found about one comparison. Only `to_dict` is free of people's own values."""

    settings: Comparison
    seed: int
    cohort: Cohort
    outcome: Contrast
    community: Community
    decomposition: Decomposition
    robustness: Robustness | None = None  # None where it is turned off

    @property
    def corrected(self) -> Calibrated:
        """The calibrated result, allowing for the other comparisons of its family, if any."""
        return correct(self.decomposition.calibrated, self.settings.family_size)

    @property
    def crude(self) -> Estimate:
        """The gap among all who were eligible, before any matching or adjustment."""
        people = self.cohort.unselected
        cluster = None if people.cluster is None else pd.factorize(people.cluster)[0]
        design = Design((people.group == self.cohort.comparison).to_numpy(bool), cluster)
        return crude_gap(self.cohort.outcome, people.outcome.to_numpy(float), design)

    def to_dict(self) -> dict[str, Any]:
        cohort, decomposition = self.cohort.to_dict(), self.decomposition.to_dict()
        crude = self.crude
        return {
            "format": RESULT_FORMAT,
            "simulated": self.cohort.table.samples.simulated,
            **decomposition,
            **cohort,
            "crude_gap_interval": {"se": crude.se, "lower": crude.lower, "upper": crude.upper},
            "outcome": {"name": self.settings.outcome, **asdict(self.outcome)},
            "community": self.community.to_dict(),
            "robustness": self.robustness and self.robustness.to_dict(),
            "cautions": list(self.cohort.cautions),
            "notes": [*self.cohort.notes, *self.decomposition.notes],
            **self._as_a_member(),
        }

    def _as_a_member(self) -> dict[str, Any]:
        if (family := self.settings.family) is None:
            return {}
        corrected = corrected_values(self.decomposition.calibrated, self.settings.family_size)
        return {"family": family.model_dump(), "corrected": corrected}
