"""Whom an adjusted result describes: people with covariate values that both groups have."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from smhd_core.cohort.groups import Groups
from smhd_core.cohort.participants import Participants
from smhd_core.cohort.remarks import Remarks
from smhd_core.cohort.result import Overlap, Shared
from smhd_core.columns.cells import is_categorical
from smhd_core.errors import FEWEST_PUBLISHED
from smhd_core.mediation.contrast import GroupContrast
from smhd_core.mediation.covariates import encode

_LACKING = 1e-3  # of the weight that a level would have, were all samples to weigh the same
_NARROW = 0.5  # of a group: the effective size below which the first page says who is left


def overlap_of(
    people: Participants, groups: Groups, labels: Mapping[str, str]
) -> tuple[Overlap | None, Remarks]:
    """The overlap weights that the estimators will use, and the population that they stand for.

    `labels` has the covariates' names, each with the words for it.
    """
    in_comparison, known = groups.in_comparison(people.group), people.covariates[list(labels)]
    columns = encode(known, in_comparison).columns
    if not columns.size:
        return None, Remarks()
    design = people.design(groups.comparison)
    contrast = GroupContrast.of(design, columns)
    weights = pd.Series(np.abs(contrast.weights), known.index)
    described = [
        _described(name, label, known[name], weights / 2) for name, label in labels.items()
    ]
    reference, comparison = contrast.effective_sizes
    overlap = Overlap(
        weights=weights,
        effective_n={"reference": reference, "comparison": comparison},
        shared=tuple(row for rows, _ in described for row in rows),
        who="; ".join(words for _, words in described if words),
    )
    sizes, before = np.bincount(in_comparison), GroupContrast.of(design).effective_sizes
    if min(reference / before[0], comparison / before[1]) >= _NARROW or not overlap.who:
        return overlap, Remarks()
    return overlap, Remarks.caution(
        "little overlap",
        "The groups differ much in their covariates, so the result describes only people who "
        f"could be in either ({overlap.who}). They amount to {reference:,.0f} of the "
        f"{sizes[0]:,} samples of {groups.reference}, and {comparison:,.0f} of the {sizes[1]:,} "
        f"of {groups.comparison}.",
    )


def _described(
    name: str, label: str, values: pd.Series, weights: pd.Series
) -> tuple[list[Shared], str]:
    """One covariate in that population, as rows and in words."""
    if not is_categorical(values):
        if values.nunique() > 2:
            low, high = _middle(values, weights)
            span = f"from {low:,g} to {high:,g}" if low < high else f"{low:,g}"
            row = Shared(name, None, float(weights @ values), low, high)
            return [row], f"{label} mostly {span}"
        values = values.map("{:g}".format)
    sizes = values.value_counts()[lambda size: size > 0]
    shares = weights.groupby(values, observed=True).sum()[sizes.index]
    is_shown, is_lacking = sizes >= FEWEST_PUBLISHED, shares < _LACKING * sizes / sizes.sum()
    rows = [Shared(name, str(level), float(share)) for level, share in shares[is_shown].items()]
    if not is_lacking.any():
        return rows, ""
    lacking = [str(level) for level in sizes.index[is_lacking & is_shown]]
    lacking += ["a rare level"] if (is_lacking & ~is_shown).any() else []
    return rows, f"{label} other than {' or '.join(lacking)}"


def _middle(values: pd.Series, weights: pd.Series) -> tuple[float, float]:
    """The 10th and 90th percentiles. Each is a person's value, so they keep only a few digits."""
    ends = np.quantile(values, [0.1, 0.9], weights=weights, method="inverted_cdf")
    size, span = np.abs(ends).max(), np.ptp(ends)
    digits = 2 + int(np.log10(size / span)) if span else 2  # more for years, or temperatures
    low, high = (float(f"{end:.{digits}g}") for end in ends)
    return low, high
