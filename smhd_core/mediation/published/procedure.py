"""Means over splits, their intervals, and the permutation tests."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from smhd_core.errors import InputError
from smhd_core.mediation.observations import Observations
from smhd_core.mediation.result import Estimate, Published, Tests
from smhd_core.randomness import permutation_p
from smhd_core.runtime import workers


def identifies(data: Observations) -> bool:
    """Whether half of each group has more subjects than the refit has coefficients for it."""
    return _smaller_group(data) >= _subjects_needed(data)


def published(data: Observations, *, splits: int, permutations: int, seed: int) -> Published:
    """The paper's estimates over `splits` half splits, and its tests unless `permutations` is 0."""
    data = data.paper
    if not identifies(data):
        raise _too_few_subjects(data)
    # Imported late, as numba is slow to load.
    from smhd_core.mediation.published.sample import sample_of
    from smhd_core.mediation.published.splitting import split_observed, split_shuffled

    sample, tests = sample_of(data), None
    with workers(None):
        observed = split_observed(sample, splits, seed)
        used, unconverged = len(observed.rdm), observed.unconverged
        if used < 2:
            raise _no_fit(splits - used, splits)
        if permutations:
            shuffled = split_shuffled(sample, splits, permutations, seed)
            tests = _tests(observed.taxa.mean(axis=0), shuffled.taxa)
            unconverged += shuffled.unconverged
    mdm = observed.taxa.sum(axis=1)
    return Published(
        odm=_over_splits(mdm + observed.rdm),
        mdm=_over_splits(mdm),
        rdm=_over_splits(observed.rdm),
        taxa=dict(zip(data.taxa, map(_over_splits, observed.taxa.T), strict=True)),
        splits=used,
        tests=tests,
        permutations=permutations,
        unconverged=unconverged,
        notes=tuple(_notes(splits, used, unconverged, observed.incomplete)),
    )


def _over_splits(values: NDArray[np.float64]) -> Estimate:
    mean, se = float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values)))
    return Estimate(mean, se, mean - 1.96 * se, mean + 1.96 * se)


def _tests(observed: NDArray[np.float64], shuffled: NDArray[np.float64]) -> Tests:
    """OMD = |MDM| and CMD = Σ MDMj², from the mean MDMj of the data and of each shuffle."""
    return Tests(
        omd=permutation_p(abs(observed.sum()), np.abs(shuffled.sum(axis=1))),
        cmd=permutation_p((observed**2).sum(), (shuffled**2).sum(axis=1)),
    )


def _notes(splits: int, used: int, unconverged: int, incomplete: int) -> Iterator[str]:
    if unconverged:
        yield (
            f"The published procedure left out the fits that did not converge ({unconverged:,}). "
            f"Its estimates rest on {used:,} of {splits:,} splits."
        )
    if incomplete:
        yield (
            f"In {incomplete:,} of the published procedure's {splits:,} splits, a half was fitted "
            "without a covariate or category that was constant there or set one subject apart."
        )


def _too_few_subjects(data: Observations) -> InputError:
    return InputError(
        "The published procedure refits on half of each group, so it needs "
        f"{_subjects_needed(data):,} subjects a group: twice the number of taxa "
        f"({len(data.taxa):,}) and covariate columns ({data.covariates.shape[1]}), plus 2. "
        f"The smaller group has {_smaller_group(data):,}. Keep fewer taxa, or use "
        "`inference: calibrated`."
    )


def _no_fit(failed: int, splits: int) -> InputError:
    return InputError(
        f"The published procedure did not converge in {failed:,} of {splits:,} splits. Its "
        "Dirichlet model has no best fit where the subjects of a group, or of a covariate's "
        "category, all have the same shares. Keep more taxa, merge rare categories, or use "
        "`inference: calibrated`."
    )


def _subjects_needed(data: Observations) -> int:
    return 2 * (len(data.taxa) + data.covariates.shape[1] + 1)


def _smaller_group(data: Observations) -> int:
    return int(min(data.in_comparison.sum(), (~data.in_comparison).sum()))
