"""The Methods' sentences on the checks that were run."""

from smhd_core.analysis import Analysis
from smhd_core.content.wording import series
from smhd_core.robustness.result import Batches, Robustness, SelfCheck

REFERENCES = (
    "Cinelli C, Hazlett C. Making sense of sensitivity: extending omitted variable bias. Journal "
    "of the Royal Statistical Society B 2020.",
    "Park S, Kang S, Lee C, Ma S. Sensitivity analysis for causal decomposition analysis: "
    "assessing robustness toward omitted variable bias. Journal of Causal Inference 2023;11(1). "
    "doi:10.1515/jci-2022-0031",
)


def sentences(analysis: Analysis, found: Robustness) -> list[str]:
    ran = [*found.choices, found.other_direction]
    varied = series(dict.fromkeys(each.choice.lower() for each in ran if each.mdm), len(ran))
    spread = " and for unequal spread" if found.residuals.spread_p is not None else ""
    return [
        f"The analysis was repeated with one choice varied at a time ({varied})." if varied else "",
        "A change was said to alter the conclusion if it moved the 95% interval of MDM to another "
        "of three positions: above, below or across zero.",
        "Each mediator was tested again in each rerun that modelled it." if found.mediators else "",
        "Bias from unmeasured confounding of microbiome and outcome was bounded by partial R² in "
        "the outcome model (Cinelli and Hazlett 2020; Park et al. 2023), for "
        "the combination of features that determines MDM. The robustness value is the least "
        "partial R², equal for that combination and the outcome, that could move MDM to zero.",
        analysis.cohort.outcome.confounding_method,
        _batches(found.batches) if isinstance(found.batches, Batches) else "",
        f"The models were refitted without the {found.influence.people} most influential people.",
        "The groups' overlap was measured along a cross-validated discriminant."
        if found.overlap
        else "",
        f"Residuals were tested for curvature{spread}.",
        _simulation(found.self_check) if isinstance(found.self_check, SelfCheck) else "",
    ]


def _batches(found: Batches) -> str:
    which = "The most influential batches were" if found.not_left_out else "Each batch was"
    return (
        f"{which} left out in turn, with the features and the penalty held fixed. The share of "
        f"Bray–Curtis variation that batch ({found.column}) explains was computed overall and "
        "within groups."
    )


def _simulation(check: SelfCheck) -> str:
    return (
        "Coverage, false alarms and power were estimated from outcomes with a known MDM, simulated "
        f"on the observed profiles and covariates {check.replicates:,} times for each case."
    )
