"""What was found about one comparison."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from smhd_core.analysis.population import contrast_of_means
from smhd_core.cohort.result import Cohort
from smhd_core.community.result import Community, Contrast
from smhd_core.errors import InputError, listing
from smhd_core.mediation.correction import correct, corrected_values
from smhd_core.mediation.result import Calibrated, Decomposition, Estimate
from smhd_core.robustness.result import Robustness
from smhd_core.study.schema import Comparison

RESULT_FORMAT = 1

_NOT_YET: Any = None


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything found about one comparison. Only `to_dict` is free of people's own values.

    A notebook starts one with its cohort, and adds each later step's result by `replace`.
    """

    settings: Comparison
    seed: int
    cohort: Cohort
    community: Community = _NOT_YET
    decomposition: Decomposition = _NOT_YET
    robustness: Robustness | None = None  # None where it is turned off
    sections: Mapping[str, Any] = field(default_factory=dict)  # further sections' numbers, by name

    @property
    def outcome(self) -> Contrast:
        """The analysed groups' mean outcomes, with a t-test."""
        return contrast_of_means(self.cohort.analysed.response(self.cohort.comparison), self.cohort)

    @cached_property
    def corrected(self) -> Calibrated:
        """The calibrated result, allowing for the other comparisons of its family, if any."""
        return correct(self.decomposition.calibrated, self.settings.family_size)

    @property
    def crude(self) -> Estimate:
        """The gap among all who were eligible, before any matching or adjustment."""
        return self.cohort.crude

    def to_dict(self) -> dict[str, Any]:
        """The numbers of results.json, which are fit to publish."""
        cohort, decomposition = self.cohort.to_dict(), self.decomposition.to_dict()
        crude = self.crude
        numbers = {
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
        if taken := numbers.keys() & self.sections.keys():
            raise InputError(
                f"A section cannot be named {listing(taken)}: the results have that key."
            )
        return numbers | {
            name: dict(result) if isinstance(result, Mapping) else result.to_dict()
            for name, result in self.sections.items()
        }

    def to_json(self) -> str:
        """The text of results.json."""
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def _as_a_member(self) -> dict[str, Any]:
        if (family := self.settings.family) is None:
            return {}
        corrected = corrected_values(self.decomposition.calibrated, self.settings.family_size)
        return {"family": family.model_dump(), "corrected": corrected}
