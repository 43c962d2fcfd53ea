"""The methods' sentences on the checks that were run, each true of one comparison."""

from smhd_core.analysis import Analysis
from smhd_core.robustness.result import Batches, SelfCheck
from smhd_core.sections.decomposition.prose import series


def reruns(analysis: Analysis) -> str:
    if analysis.robustness is None:
        return "No sensitivity analysis was made."
    ran = [*analysis.robustness.choices, analysis.robustness.other_direction]
    varied = dict.fromkeys(each.choice.lower() for each in ran if each.mdm)
    return (
        f"The analysis was repeated with one choice varied at a time ({series(varied, len(ran))})."
    ) * bool(varied)


def conclusion(analysis: Analysis) -> str:
    return (
        "A change was said to alter the conclusion if it moved the 95% interval of MDM to another "
        "of three positions: above, below or across zero."
    ) * (analysis.robustness is not None)


def confounding(analysis: Analysis) -> str:
    if analysis.robustness is None:
        return ""
    weighted = " The logistic model was taken as a weighted linear one, near its fit."
    return (
        "Bias from unmeasured confounding of microbiome and outcome was bounded by partial R² in "
        "the comparison group's outcome model (Cinelli and Hazlett 2020; Park et al. 2023), for "
        "the log-contrast that determines MDM. The robustness value is the least partial R², "
        "equal for that log-contrast and the outcome, that could move MDM to zero."
    ) + weighted * (analysis.cohort.event is not None)


def batches(analysis: Analysis) -> str:
    found = analysis.robustness and analysis.robustness.batches
    if not isinstance(found, Batches):
        return ""
    which = "The most influential batches were" if found.not_left_out else "Each batch was"
    return (
        f"{which} left out in turn, and the share of Bray–Curtis variation that batch "
        f"({found.column}) explains was computed overall and within groups."
    )


def models(analysis: Analysis) -> str:
    found = analysis.robustness
    if found is None:
        return ""
    spread = " and for unequal spread" * (found.residuals.spread_p is not None)
    return (
        f"The models were refitted without the {found.influence.people} most influential people, "
        "and the groups' overlap was measured along a cross-validated discriminant. Residuals "
        f"were tested for curvature{spread}."
    )


def simulation(analysis: Analysis) -> str:
    check = analysis.robustness and analysis.robustness.self_check
    if not isinstance(check, SelfCheck):
        return ""
    return (
        "Coverage, false alarms and power were estimated from outcomes with a known MDM, simulated "
        f"on the observed profiles and covariates {check.replicates:,} times for each case."
    )
