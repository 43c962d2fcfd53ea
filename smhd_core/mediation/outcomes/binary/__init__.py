"""An event that happened or did not. Gaps are differences in its risk, from a logistic model."""

from dataclasses import dataclass
from typing import Any, Literal

from smhd_core.mediation.outcomes.base import Outcome
from smhd_core.mediation.outcomes.continuous import Continuous


@dataclass(frozen=True)
class Binary(Outcome):
    """`term` is the event in words."""

    unit: str | None = "percentage points"

    factor = 100
    summary = "proportion"
    has_residuals = False
    model = (
        "The log odds of the event are linear in the microbiome's features and the covariates' "
        "terms, which move those features alike in both groups."
    )
    unpenalised = "the fit ends with a step that has no penalty"
    product = "their product as a difference in risk, plus what a difference in spread adds"
    no_extremes = "A binary outcome has no extremes."
    on_model_scale = " in log odds"
    confounding_method = "The logistic model was taken as a weighted linear one, near its fit."
    weaker_confounder = (
        "For a binary outcome this is approximate, and a slightly weaker one might do as much."
    )

    @property
    def event(self) -> str:
        return self.term

    @property
    def mention(self) -> str:
        return f"“{self.name}”"

    @property
    def quantity(self) -> str:
        return f"risk of {self.name}"

    @property
    def average(self) -> str:
        return f"the risk of {self.name}"

    @property
    def slope(self) -> Outcome:
        return Continuous(f"the log odds of {self.name}")

    @property
    def slope_unit(self) -> str:
        return "log odds"

    @property
    def beyond_the_paper(self) -> str:
        return "a binary outcome"

    def along_a_gradient(self) -> Outcome:
        return LinearRisk(self.term, self.unit, self.later)

    def impossible_gap(self, gap: float) -> str | None:
        if abs(gap) < 1:
            return None
        return (
            "For a binary outcome the MDM is a difference in risk, between −1 and 1. "
            "Give 0.05 for 5 percentage points."
        )

    def signed(self, gap: float) -> str:
        return f"{self.factor * gap:+.1f} {self.unit}"

    def no_variation(self, value: float) -> str:
        who = "every" if value else "no"
        return f"The event “{self.term}” holds for {who} sample, so there is no gap."

    def fitting(self, estimator: str) -> str:
        step = (
            "an unpenalised Newton step."
            if estimator == "whole"
            else "a debiasing step, and the intervals were widened for the bias that remains."
        )
        return (
            "The logistic model was fitted in the comparison group under a ridge penalty, which "
            f"keeps it finite where events are few, followed by {step}"
        )


@dataclass(frozen=True)
class LinearRisk(Binary):
    """An event along a gradient. A slope has no two risks to take odds of, so it is linear."""

    model = (
        "The risk of the event is linear in the microbiome's features, so a slope is an average "
        "over people whose risks differ. The noise need not be normal or equal."
    )
    unpenalised = Continuous.unpenalised
    product = Continuous.product
    on_model_scale = ""
    confounding_method = ""
    weaker_confounder = Continuous.weaker_confounder

    def module(self, name: Literal["estimation", "diagnostics", "simulation"]) -> Any:
        return Continuous(self.term).module(name)

    @property
    def slope(self) -> Outcome:
        return self

    @property
    def slope_unit(self) -> str:
        return str(self.unit)

    def fitting(self, estimator: str) -> str:
        return Continuous(self.term).fitting(estimator)
