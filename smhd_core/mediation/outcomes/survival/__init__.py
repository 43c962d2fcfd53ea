"""The time to an event, which may be censored. Gaps are differences in its risk by a horizon.

Each person's pseudo-value stands in for the event, so the binary outcome's model fits it.
"""

from dataclasses import dataclass

from smhd_core.mediation.outcomes.binary import Binary


@dataclass(frozen=True)
class Survival(Binary):
    """`term` is the event with its horizon: "death by 96 months"."""

    model = (
        "The log odds of the event by the horizon are linear in the microbiome's features and the "
        "covariates. Censoring may depend on the group and the covariates, but says nothing more "
        "of a person's risk."
    )
    no_extremes = "A risk by a horizon has no extremes."
    weaker_confounder = (
        "For a risk this is approximate, and a slightly weaker one might do as much."
    )

    @property
    def beyond_the_paper(self) -> str:
        return "a time to an event"

    def no_variation(self, value: float) -> str:
        return (
            f"{'Everyone' if value else 'Nobody'} has the event “{self.term}”, so there is no gap."
        )
