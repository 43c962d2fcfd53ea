"""The analysis again under other defensible choices, one at a time.

The variants are the 25 most abundant taxa alone, or the whole microbiome for a chosen set; the two
neighbouring ranks; a zero replacement 10 times smaller and larger; half and twice the caliper;
adjusting in place of matching; two other orders of ties; outcomes capped at each group's tails, or
left out beyond Tukey's fences; and complete cases in place of imputed ones, or the reverse.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from smhd_core.cohort.assembly import assemble, rebuild, select_taxa
from smhd_core.cohort.groups import Groups
from smhd_core.errors import InputError
from smhd_core.mediation.calibrated.fit import Fit
from smhd_core.mediation.calibrated.inference import fit_paths
from smhd_core.mediation.features import default_pseudocount
from smhd_core.progress import track
from smhd_core.robustness.result import Rerun
from smhd_core.robustness.specification import Specification, rerun, retested
from smhd_core.runtime import while_wanted
from smhd_core.study.cohort import PAPER_TAXA, Match, Taxa

Variant = tuple[str, Callable[[], Fit]]  # its label, and how to fit it

MISSING_VALUES = "Missing values"
_LARGEST_ZERO = 0.01
_TIE_ORDERS = 4  # are tried
_TIE_RERUNS = 2  # of those that pick other subjects
_TAIL = 0.025
_FENCE = 1.5  # Tukey's, in interquartile ranges beyond a quartile


def choices(base: Specification) -> tuple[Rerun, ...]:
    kinds = {
        f"{base.cohort.table.kind.capitalize()} modelled": _sets,
        "Rank": _ranks,
        "Zero replacement": _zeros,
        "Caliper": _calipers,
        "Matching": _adjusting,
        "Ties in matching": _ties,
        "Extreme outcomes": _extremes,
    }
    if base.data.imputations or base.cohort.enrolment.otherwise:
        kinds[MISSING_VALUES] = _missing
    found: list[Rerun] = []
    for choice, variants in track(kinds.items(), "Other choices", len(kinds)):
        try:
            found += [retested(base, choice, *variant) for variant in while_wanted(variants(base))]
        except InputError as error:
            found.append(Rerun(choice, "", skipped=error.cause))
    return tuple(found)


def other_direction(base: Specification) -> Rerun:
    """The same subjects and taxa, with the reference group's slopes."""
    cohort = base.cohort
    if cohort.per:
        return Rerun("Other direction", "", skipped="Along an exposure, the slopes are everyone's.")
    swapped = replace(cohort, reference=cohort.comparison, comparison=cohort.reference)
    label = "with the reference group's slopes"
    return rerun(base, "Other direction", label, partial(base.varied, cohort=swapped))


def _sets(base: Specification) -> Iterator[Variant]:
    """The paper's taxa in place of the whole microbiome, or that in place of a chosen set."""
    cohort, rank = base.cohort, base.cohort.plan.taxa.rank
    if not cohort.taxa.is_whole:
        yield "all of them", partial(_with_taxa, replace(base, estimator="auto"), Taxa(rank=rank))
    elif cohort.taxa.available > (top := PAPER_TAXA.top or 0):
        label = f"the {top} most abundant {cohort.table.kind} alone"
        yield label, partial(_with_taxa, base, Taxa(rank=rank, top=top))
    else:
        raise InputError(f"The table holds no more than {top} {cohort.table.kind}.")


def _ranks(base: Specification) -> Iterator[Variant]:
    rank, taxonomy = base.cohort.taxa.rank, base.cohort.enrolment.table.taxonomy
    named = [each for each in taxonomy.columns if taxonomy[each].nunique() > 1 or each == rank]
    at = named.index(rank) if rank else len(named)  # features lie below every rank
    others = [*named[at + 1 : at + 2], *reversed(named[:at])][:2]
    if not others:
        raise InputError("The table names no other rank.")
    asked = Taxa() if base.cohort.taxa.is_whole else base.cohort.plan.taxa
    if asked.names:
        raise InputError("The names that were chosen belong to one rank.")
    for other in others:
        yield other, partial(_with_taxa, base, asked.model_copy(update={"rank": other}))


def _zeros(base: Specification) -> Iterator[Variant]:
    shares, depth = base.cohort.taxa.shares, base.data.depth
    if shares.all(axis=None):
        raise InputError("The modelled shares hold no zeros.")
    zero = base.pseudocount or (depth.limit / 2 if depth else _papers_zero(shares.to_numpy()))

    def replaced(factor: float) -> Fit:
        if factor > 1 and factor * zero > _LARGEST_ZERO:
            raise InputError(f"It would exceed {_LARGEST_ZERO:.0%} of a sample.")
        return base.varied(pseudocount=factor * zero)

    yield "10 times smaller", partial(replaced, 0.1)
    yield "10 times larger", partial(replaced, 10)


def _papers_zero(shares: np.ndarray) -> float:
    return default_pseudocount(np.c_[shares, np.maximum(1 - shares.sum(axis=1), 0).round(12)])


def _calipers(base: Specification) -> Iterator[Variant]:
    match = _match(base)
    if base.cohort.matching is not None and not base.cohort.matching.covariates:
        raise InputError("The matching is exact, so it has no caliper.")
    for caliper in (0.1, 0.2) if match.caliper is None else (match.caliper / 2, match.caliper * 2):
        other = match.model_copy(update={"caliper": caliper})
        yield f"{caliper:g} SD", partial(_with_plan, base, match=other)


def _adjusting(base: Specification) -> Iterator[Variant]:
    _match(base)
    named = (*base.cohort.enrolment.matched_on, *(base.cohort.plan.adjust or ()))
    yield "adjusting instead", partial(_with_plan, base, match=None, adjust=named)


def _ties(base: Specification) -> Iterator[Variant]:
    _match(base)
    others = (rebuild(base.cohort, salt=f"order {order}") for order in range(_TIE_ORDERS))
    differing = (each for each in others if set(each.analysed.group.index) != set(base.ids))
    if not (cohorts := list(islice(differing, _TIE_RERUNS))):
        raise InputError(f"Each of {_TIE_ORDERS} other orders picks the same subjects.")
    for order, cohort in enumerate(cohorts, start=2):
        yield f"order {order}", partial(base.varied, cohort=cohort)


def _extremes(base: Specification) -> Iterator[Variant]:
    """Each group is judged by its own quantiles, or the gap itself would count as extreme."""
    data, y = base.data, pd.Series(base.data.y)
    if data.outcome.no_extremes:
        raise InputError(data.outcome.no_extremes)

    def quantile(level: float) -> pd.Series:
        return y.groupby(data.in_comparison).transform("quantile", level)

    # Extremes change how much the taxa seem to explain, so the penalty is learnt again.
    capped = replace(data, y=y.clip(quantile(_TAIL), quantile(1 - _TAIL)).to_numpy())
    yield f"outer {2 * _TAIL:.0%} capped", partial(fit_paths, capped, base.estimator)
    low, high = quantile(0.25), quantile(0.75)
    # The slack keeps a value that lies on a fence inside it in any unit.
    reach = _FENCE * (high - low) + 1e-9 * y.std()
    inside = data.only(y.between(low - reach, high + reach).to_numpy())
    yield "outliers left out", partial(fit_paths, inside, base.estimator)


def _missing(base: Specification) -> Iterator[Variant]:
    other = base.cohort.enrolment.otherwise
    if other is None:
        raise InputError("Too few people have every value.")
    label = "complete cases only" if base.cohort.eligible.incomplete.any() else "imputed"
    yield label, lambda: base.varied(cohort=assemble(other, base.cohort.plan))


def _match(base: Specification) -> Match:
    if base.cohort.matching is None or base.cohort.plan.match is None:
        raise InputError("Nobody was matched.")
    return base.cohort.plan.match


def _with_plan(base: Specification, **changes: Any) -> Fit:
    return base.varied(cohort=rebuild(base.cohort, **changes))


def _with_taxa(base: Specification, settings: Taxa) -> Fit:
    cohort = base.cohort
    groups = Groups(cohort.reference, cohort.comparison)
    community, taxa, _ = select_taxa(cohort.enrolment.table, cohort.analysed, groups, settings)
    return base.varied(cohort=replace(cohort, community=community, taxa=taxa))
