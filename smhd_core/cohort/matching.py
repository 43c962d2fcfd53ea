"""Propensity-score matching of subjects."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.cohort.balance import smaller_group
from smhd_core.cohort.groups import FEWEST_SUBJECTS
from smhd_core.cohort.pairing import pair_up
from smhd_core.cohort.propensity import propensity
from smhd_core.cohort.remarks import Remarks
from smhd_core.errors import Insufficient, counted, listing
from smhd_core.randomness import fixed_hashes
from smhd_core.study.cohort import Match

_FEWEST_PAIRS = 10  # the models need so many in a group, and one for each covariate column


def match_subjects(
    covariates: pd.DataFrame, in_comparison: NDArray[np.bool_], match: Match, salt: str = ""
) -> tuple[pd.Series, pd.Series, Remarks]:
    """The pair of each subject who found a partner, and everyone's propensity score.

    `covariates` has one row for each subject. Ties are broken by a hash of its index and `salt`.
    """
    ties = fixed_hashes(covariates.index.tolist(), salt)
    is_focal = smaller_group(in_comparison)
    score, is_penalised = propensity(covariates[list(match.covariates)], is_focal)
    stratum = np.zeros(len(score), np.intp)
    if match.exact:
        stratum = covariates.groupby(list(match.exact), observed=True).ngroup().to_numpy()
    caliper = np.inf if match.caliper is None else match.caliper * score.std(ddof=1)
    pair = pair_up(score, is_focal, stratum, ties, caliper)

    sides = np.bincount(stratum, is_focal) * np.bincount(stratum, ~is_focal)
    stranded = sides[stratum] == 0
    if pair.max() + 1 < FEWEST_SUBJECTS:
        raise _too_few_pairs(pair.max() + 1, match, bool(stranded.all()))
    remarks = Remarks()
    if stranded.any():
        remarks += Remarks.note(
            f"No partner was possible for {stranded.sum():,} of the {len(score):,} subjects: "
            f"nobody in the other group has the same {' and '.join(match.exact)}."
        )
    if is_penalised:
        remarks += Remarks.note(
            "The propensity score was fitted with a ridge penalty, since its covariates are many "
            "for the smaller group, or tell some subjects' group for certain."
        )
    ids = covariates.index
    return pd.Series(pair, ids)[pair >= 0], pd.Series(score, ids), remarks


def refuse_few_pairs(pairs: int, group: pd.Series, match: Match, columns: int) -> None:
    """Name matching as the cause where the groups would have been large enough without it."""
    sizes, needed = group.value_counts().sort_index(), _FEWEST_PAIRS + columns
    if pairs >= needed or sizes.min() < needed:
        return
    limits = (
        [f"within the caliper of {match.caliper:g}"] if match.caliper and match.covariates else []
    )
    limits += [f"with the same {' and '.join(match.exact)}"] if match.exact else []
    raise Insufficient(
        f"Matching left {counted(pairs, 'pair')} of the {sizes.min():,} subjects in "
        f"{sizes.idxmin()}, and the models need {needed}. The rest had no partner "
        f"{' and '.join(limits)}.",
        "Widen the caliper, match on less, or use `adjust` in place of `match`.",
    )


def _too_few_pairs(pairs: int, match: Match, no_shared_stratum: bool) -> Insufficient:
    found = f"Matching found {counted(pairs, 'pair')}"
    if no_shared_stratum:
        return Insufficient(
            f"{found}: the groups never agree in {listing(match.exact)}.",
            "Leave it out of `exact`.",
        )
    names = listing(dict.fromkeys(match.covariates + match.exact))
    return Insufficient(
        f"{found}: the groups hardly overlap in {names}.",
        "Widen the caliper, match on fewer covariates, or use `adjust` in place of `match`.",
    )
