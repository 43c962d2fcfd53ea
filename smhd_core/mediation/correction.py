"""Bonferroni's correction, which holds however comparisons depend on each other."""

from dataclasses import replace
from typing import Any

from scipy.special import stdtr, stdtrit

from smhd_core.mediation.intervals import LEVEL, fieller, risk_difference
from smhd_core.mediation.result import Calibrated, Estimate, RiskDifference, Tests


def correct(result: Calibrated, size: int) -> Calibrated:
    """One of `size` results, judged at the level 0.05 / size.

    Each measure's intervals then all cover at once with a chance of at least 95%, and the taxa
    that are still called have a false discovery rate of at most 5% over all the comparisons.
    The taxa's own intervals are left as they are.
    """
    if size == 1:
        return result
    odm, mdm, rdm, crude = (
        simultaneous(each, size) for each in (result.odm, result.mdm, result.rdm, result.crude)
    )
    q = [min(size * part.q, 1.0) for part in result.taxa]
    return replace(
        result,
        odm=odm,
        mdm=mdm,
        rdm=rdm,
        crude=crude,
        share=fieller(mdm, odm, rdm),
        tests=Tests(min(size * result.tests.omd, 1.0), min(size * result.tests.cmd, 1.0)),
        taxa=tuple(
            replace(part, q=value, mediator=value <= LEVEL)
            for part, value in zip(result.taxa, q, strict=True)
        ),
    )


def simultaneous(gap: Estimate, size: int) -> Estimate:
    """The interval at the level 0.05 / size.

    Examples
    --------
    >>> wider = simultaneous(Estimate(0, 1, -2.228, 2.228, df=10), size=5)
    >>> round(wider.upper, 2)
    3.17
    """
    if size == 1:
        return gap
    if isinstance(gap, RiskDifference):  # a t interval only in log odds
        own, ratio = (simultaneous(each, size) for each in (gap.odds.log_odds, gap.odds.log_ratio))
        wider = replace(gap.odds, log_odds=own, log_ratio=ratio)
        return replace(risk_difference(gap.estimate, wider), se=gap.se)
    widening = float(stdtrit(gap.df, LEVEL / 2 / size) / stdtrit(gap.df, LEVEL / 2))
    lower, upper = (
        gap.estimate + widening * (end - gap.estimate) for end in (gap.lower, gap.upper)
    )
    return replace(gap, lower=lower, upper=upper)


def p_value_of(gap: Estimate) -> float:
    """The two-sided t-test that an uncorrected interval inverts."""
    if isinstance(gap, RiskDifference):
        return p_value_of(gap.odds.log_ratio)
    if gap.se == 0:
        return float(gap.estimate == 0)
    return float(2 * stdtr(gap.df, -abs(gap.estimate) / gap.se))


def corrected_values(result: Calibrated, size: int) -> dict[str, Any]:
    """What the correction changes, for the JSON."""
    whole = correct(result, size).to_dict()
    return {
        "method": "Bonferroni",
        **{key: whole[key] for key in ("odm", "mdm", "rdm", "share")},
        "tests": {"odm": min(size * p_value_of(result.odm), 1.0), **whole["tests"]},
        "taxa": [{key: part[key] for key in ("taxon", "q", "mediator")} for part in whole["taxa"]],
    }
