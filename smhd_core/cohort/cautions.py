"""What about a cohort should temper its result."""

import pandas as pd

from smhd_core.cohort.participants import Participants
from smhd_core.cohort.proxies import outcome_proxies
from smhd_core.cohort.remarks import Remarks
from smhd_core.cohort.result import Balance, Matching
from smhd_core.errors import listing

BALANCED = 0.1  # the largest SMD that counts as balance
_MANY_UNMATCHED = 0.2  # of the smaller group
_NEARLY = 0.5  # the share of variance at which one variable nearly is another


def on_proxies(covariates: pd.DataFrame, measure: pd.Series) -> list[str]:
    return [
        f"The covariate {name!r} is nearly the outcome: {reason}. Allowing for it erases much of "
        "the gap."
        for name, reason in sorted(outcome_proxies(covariates, measure, _NEARLY).items())
    ]


def on_balance(matching: Matching, balance: tuple[Balance, ...]) -> Remarks:
    gaps = {"the propensity score": matching.smd_after}
    for row in balance:
        gaps[row.covariate] = max(gaps.get(row.covariate, 0), abs(row.smd_after or 0))
    uneven = sorted((name for name in gaps if gaps[name] > BALANCED), key=lambda name: -gaps[name])
    if not uneven:
        return Remarks()
    return Remarks.caution(
        "imbalance",
        f"After matching, the groups still differ in {listing(uneven, most=3)}. The largest "
        f"standardised mean difference is {gaps[uneven[0]]:.2f}; balance means {BALANCED} or less.",
    )


def on_unmatched(subjects: Participants, pairs: int) -> Remarks:
    sizes = subjects.group.value_counts().sort_index()
    if pairs < (1 - _MANY_UNMATCHED) * sizes.min():
        return Remarks.caution(
            "many unmatched",
            f"Matching found a partner for only {pairs:,} of the {sizes.min():,} subjects in "
            f"{sizes.idxmin()}. The result describes them, not the whole group.",
        )
    if 2 * pairs < sizes.sum() / 2:
        return Remarks.caution(
            "few matched",
            f"Matching kept {2 * pairs:,} of {sizes.sum():,} subjects. Adjusting for the "
            "covariates instead would keep them all, and usually gives narrower intervals.",
        )
    return Remarks()
