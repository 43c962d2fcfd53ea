"""The groups' plain means: those of the samples or, in a survey, of its population."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.cohort.balance import weighted_sd
from smhd_core.cohort.result import Cohort
from smhd_core.community.contrast import welch
from smhd_core.community.result import Contrast, ContrastOfThirds
from smhd_core.mediation.contrast import GroupContrast
from smhd_core.mediation.design import Design
from smhd_core.mediation.intervals import p_values


def groups_and_clusters(cohort: Cohort) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Whether each analysed sample is in the comparison group, and its household or subject."""
    people = cohort.analysed
    cluster = people.subject if people.cluster is None else people.cluster
    return (people.group == cohort.comparison).to_numpy(), pd.factorize(cluster)[0]


def contrast_of_means(values: pd.Series, cohort: Cohort) -> Contrast:
    """Welch's t-test or, in a survey, the design-based one. Missing values are left out."""
    known = values.reindex(cohort.analysed.group.index).notna().to_numpy()
    people, middle = cohort.analysed.only(known), cohort.in_the_middle[known]
    y = values[people.group.index].to_numpy(float)
    in_comparison, cluster = (each[known] for each in groups_and_clusters(cohort))
    if not people.is_survey:
        return welch(y, in_comparison, cluster, middle)
    design, t, p = people.design(cohort.comparison), None, None
    sides = [(people.group == level).to_numpy(bool) for level in cohort.levels]
    means = [float(design.mean(y, rows)) for rows in sides]
    sds = [weighted_sd(y[rows], design.weights[rows]) for rows in sides]
    if max(sds) > 1e-12 * np.abs(y).max():
        outer = design.within(~middle)
        groups = Design(
            in_comparison[~middle], outer.cluster, None, None, outer.weight, outer.strata
        )
        gap = GroupContrast.of(groups).gap(y[~middle, None])
        t, p = gap.t.item(), p_values(gap).item()
    ends = means[0], means[-1], sds[0], sds[-1], t, p
    return ContrastOfThirds(*ends, means[1], sds[1]) if middle.any() else Contrast(*ends)
