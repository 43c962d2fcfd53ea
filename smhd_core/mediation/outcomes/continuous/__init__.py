"""A measured outcome. Gaps are differences in its mean, from a linear model."""

from dataclasses import dataclass

from smhd_core.mediation.outcomes.base import Outcome


@dataclass(frozen=True)
class Continuous(Outcome):
    summary = "mean"
    has_residuals = True
    model = (
        "Where slopes are fitted, the outcome is linear in the microbiome's features and the "
        "covariates' terms. The noise need not be normal or equal."
    )
    unpenalised = "the whole sample is fitted without a penalty"
    product = "their product"
    weaker_confounder = "One that is weaker on both counts could not."

    @property
    def quantity(self) -> str:
        return self.name

    @property
    def average(self) -> str:
        return f"mean {self.name}"

    @property
    def slope(self) -> Outcome:
        return self

    @property
    def slope_unit(self) -> str:
        return self.unit or self.name

    def signed(self, gap: float) -> str:
        return f"{gap:+.3g}"

    def no_variation(self, value: float) -> str:
        return f"The outcome {self.term!r} never varies, so there is no gap."

    def fitting(self, estimator: str) -> str:
        if estimator == "whole":
            return (
                "The outcome model was fitted by least squares, with no penalty and no splitting."
            )
        return (
            "The slopes were estimated under a ridge penalty and then debiased, and the intervals "
            "were widened to allow for the bias that remains."
        )
