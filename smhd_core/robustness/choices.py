"""The analysis again under other defensible choices, one at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from smhd_core.cohort.assembly import rebuild, select_taxa
from smhd_core.cohort.groups import Groups
from smhd_core.errors import InputError
from smhd_core.progress import track
from smhd_core.robustness.result import Rerun
from smhd_core.robustness.specification import Specification, rerun
from smhd_core.study.cohort import Match, Taxa

Variant = tuple[str, Callable[[], Specification]]  # its label, and how to make it

_LARGEST_ZERO = 0.01
_MOST_QUADRUPLED = 25  # taxa
_TIE_ORDERS = 4
_TAIL = 0.025
_FENCE = 1.5  # Tukey's, in interquartile ranges beyond a quartile


def choices(base: Specification) -> tuple[Rerun, ...]:
    kinds = {
        "Zero replacement": _zeros,
        f"Number of {base.cohort.table.kind}": _numbers,
        "Rank": _ranks,
        "Caliper": _calipers,
        "Matching": _adjusting,
        "Ties in matching": _ties,
        "Extreme outcomes": _extremes,
    }
    found: list[Rerun] = []
    for choice, variants in track(kinds.items(), "Other choices", len(kinds)):
        try:
            found += [rerun(base, choice, *variant) for variant in variants(base)]
        except InputError as error:
            found.append(Rerun(choice, "", skipped=str(error)))
    return tuple(found)


def other_direction(base: Specification) -> Rerun:
    """The same subjects and taxa, with the reference group's slopes."""
    cohort = base.cohort
    swapped = replace(cohort, reference=cohort.comparison, comparison=cohort.reference)
    label = f"{cohort.reference} given the microbiome of {cohort.comparison}"
    return rerun(base, "Other direction", label, partial(replace, base, cohort=swapped))


def _zeros(base: Specification) -> Iterator[Variant]:
    if base.cohort.taxa.shares.all(axis=None):
        raise InputError("The modelled shares hold no zeros.")

    def replaced(factor: float) -> Specification:
        if factor > 1 and factor * base.zero > _LARGEST_ZERO:
            raise InputError(f"It would exceed {_LARGEST_ZERO:.0%} of a sample.")
        return replace(base, pseudocount=factor * base.zero)

    for label, factor in (
        ("10 times smaller", 0.1),
        ("10 times larger", 10),
        ("100 times larger", 100),
    ):
        yield label, partial(replaced, factor)


def _numbers(base: Specification) -> Iterator[Variant]:
    kept, asked = base.cohort.taxa.shares.shape[1], base.cohort.plan.taxa
    wanted = [kept // 2, 2 * kept, *[4 * kept] * (kept <= _MOST_QUADRUPLED)]
    seen = {kept}
    for top in (top for top in wanted if top >= 2):
        settings = asked.model_copy(update={"top": top, "names": ()})
        try:
            variant = _with_taxa(base, settings)
        except InputError:  # past the limit on taxa, or too few are common enough
            continue
        if (number := variant.cohort.taxa.shares.shape[1]) not in seen:
            seen.add(number)
            yield f"the {number:,} most abundant", partial(replace, variant)
    if len(seen) == 1:
        raise InputError("No other number passes the filter.")


def _ranks(base: Specification) -> Iterator[Variant]:
    rank, taxonomy = base.cohort.taxa.rank, base.cohort.enrolment.table.taxonomy
    named = [each for each in taxonomy.columns if taxonomy[each].nunique() > 1 or each == rank]
    if rank is None or len(named) < 2:
        raise InputError("The table names no other rank.")
    asked, at = base.cohort.plan.taxa, named.index(rank)
    settings = Taxa(top=max(len(asked.names), 2)) if asked.names else asked
    for other in [*named[at + 1 : at + 2], *reversed(named[:at])][:2]:
        yield other, partial(_with_taxa, base, settings.model_copy(update={"rank": other}))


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
    others = (_with_plan(base, salt=f"order {order}") for order in range(_TIE_ORDERS))
    differing = [each for each in others if set(each.ids) != set(base.ids)]
    if not differing:
        raise InputError(f"Each of {_TIE_ORDERS} other orders picks the same subjects.")
    for order, variant in enumerate(differing, start=2):
        yield f"order {order}", partial(replace, variant)


def _extremes(base: Specification) -> Iterator[Variant]:
    """Each group is judged by its own quantiles, or the gap itself would count as extreme."""
    cohort, people = base.cohort, base.cohort.analysed
    if cohort.outcome.no_extremes:
        raise InputError(cohort.outcome.no_extremes)

    def quantile(level: float) -> pd.Series:
        return people.outcome.groupby(people.group, observed=True).transform("quantile", level)

    capped = replace(people, outcome=people.outcome.clip(quantile(_TAIL), quantile(1 - _TAIL)))
    yield (
        f"outer {2 * _TAIL:.0%} capped",
        partial(replace, base, cohort=replace(cohort, analysed=capped)),
    )
    low, high = quantile(0.25), quantile(0.75)
    # The slack keeps a value that lies on a fence inside it in any unit.
    reach = _FENCE * (high - low) + 1e-9 * people.outcome.std()
    yield (
        "outliers left out",
        partial(base.without, ~people.outcome.between(low - reach, high + reach)),
    )


def _match(base: Specification) -> Match:
    if base.cohort.matching is None or base.cohort.plan.match is None:
        raise InputError("Nobody was matched.")
    return base.cohort.plan.match


def _with_plan(base: Specification, **changes: Any) -> Specification:
    return replace(base, cohort=rebuild(base.cohort, **changes))


def _with_taxa(base: Specification, settings: Taxa) -> Specification:
    cohort = base.cohort
    groups = Groups(cohort.reference, cohort.comparison)
    people, _, taxa, _ = select_taxa(cohort.enrolment.table, cohort.analysed, groups, settings)
    return replace(base, cohort=replace(cohort, analysed=people, taxa=taxa))
