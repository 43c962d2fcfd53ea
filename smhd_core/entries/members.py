"""The plain comparisons that one entry stands for."""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

import pandas as pd

from smhd_core.adapter import Adapter
from smhd_core.cohort.groups import find_level, group_labels, group_name
from smhd_core.cohort.inclusion import apply_rules, expand_presets, names_people
from smhd_core.cohort.outcome import outcome_levels
from smhd_core.cohort.subjects import subjects_of
from smhd_core.columns.cells import as_labels, fold, is_missing
from smhd_core.columns.vocabulary import with_one_yes_and_no
from smhd_core.entries.naming import member_names
from smhd_core.errors import FEWEST_PUBLISHED, InputError, listing
from smhd_core.study.families import FEWEST_ELIGIBLE, Family, LeftOut, refuse_too_many
from smhd_core.study.rules import Rule, levels_in
from smhd_core.study.schema import Comparison
from smhd_core.table import Samples


@dataclass(frozen=True, eq=False)
class _Variant:
    """One way to vary an entry: the words for its name, its settings, and its samples."""

    words: tuple[str, ...]
    ids: pd.Index
    changes: dict[str, Any] = field(default_factory=dict)


def members_of(
    entry: Comparison, adapter: Adapter, samples: Samples
) -> tuple[list[Comparison], list[LeftOut]]:
    """From the sample sheet alone. An entry that is already plain is its only member."""
    variants: list[tuple[_Variant, ...]] = []
    left_out: list[LeftOut] = []
    for outcome in entry.outcomes or (entry.outcome,):
        reader = _Levels(entry.model_copy(update={"outcome": outcome}), samples)
        eligible = reader.eligible(adapter)
        own = _Variant((outcome,) if entry.outcomes else (), eligible, {"outcome": outcome})
        cells = [
            (contrast, subgroup)
            for subgroup in reader.subgroups(eligible)
            for contrast in reader.contrasts(subgroup)
        ]
        compared = eligible[:0].append([contrast.ids for contrast, _ in cells]).unique()
        variants += [(own, *cell, event) for cell, event in product(cells, reader.events(compared))]
        refuse_too_many(len(variants))
        left_out += [each for each in reader.left_out if each not in left_out]
    labels = [sum((variant.words for variant in each), ()) for each in variants]
    if labels == [()]:
        return [entry], []
    plain = {"compare": None, "levels": (), "outcomes": (), "min_subjects": None, "by": None}
    changes = [ChainMap(*(variant.changes for variant in each)) for each in variants]
    return [
        entry.model_copy(update={**plain, "family": reader.family, **own_changes, "name": name})
        for name, own_changes in zip(member_names(entry.name, labels), changes, strict=True)
    ], left_out


def with_first_subgroups(members: list[Comparison]) -> Iterator[Comparison]:
    """Each subgroup's member, pointed to the same question in the first subgroup that has it."""
    first: dict[tuple[Any, ...], str] = {}
    firsts = [
        first.setdefault((each.outcome, each.event, each.reference, each.comparison), each.name)
        for each in members
    ]
    for member, versus in zip(members, firsts, strict=True):
        if member.family and versus != member.name:
            changes = {"versus": versus, "differences": len(members) - len(first)}
            member = member.model_copy(update={"family": member.family.model_copy(update=changes)})
        yield member


class _Levels:
    """Reads an entry's levels off the sample sheet, and notes those that are too rare."""

    def __init__(self, entry: Comparison, samples: Samples) -> None:
        self.entry, self.samples = entry, samples
        self.family = entry.family or Family(name=entry.name)
        self.left_out: list[LeftOut] = []
        named = [*filter(None, (entry.reference, entry.comparison)), *entry.levels]
        self._named = list(map(group_name, named))
        self._merged = {fold(group_name(e)): levels_in(e) for e in named if len(levels_in(e)) > 1}
        self._group = group_labels(samples.column(entry.group), named)

    def eligible(self, adapter: Adapter) -> pd.Index:
        """The samples that pass the rules, have an outcome and are in a group that is asked for."""
        entry, samples = self.entry, self.samples
        ids = samples.sheet.index
        for step in apply_rules(samples, expand_presets(entry.include, adapter.presets, samples)):
            ids = ids[step.kept]
        group = self._group[ids[~is_missing(samples.column(entry.outcome)[ids])]].dropna()
        named = [find_level(level, self._group) for level in self._named]
        return group.index[group.isin(named)] if entry.levels or entry.comparison else group.index

    def subgroups(self, ids: pd.Index) -> Iterator[_Variant]:
        by = self.entry.by
        if by is None:
            yield _Variant((), ids)
            return
        if names_people(by, self.samples):
            raise InputError(
                f"`by` needs a column with a few levels, and {by!r} has too many, or names people. "
                "Put its values into bands with `cut`, under the dataset's `columns`."
            )
        spelt = as_labels(self.samples.column(by))
        labels = with_one_yes_and_no(spelt)
        for level in self._common(labels[ids], FEWEST_ELIGIBLE, f"{by} = "):
            rule = Rule.model_validate({"column": by, "is": sorted(set(spelt[labels == level]))})
            changes = {
                "include": (*self.entry.include, rule),
                "family": self.family.model_copy(
                    update={"subgroup": f"{self.samples.label(by)} = {level}"}
                ),
                **_without_covariate(self.entry, by),
            }
            yield _Variant((level,), ids[labels[ids] == level], changes)

    def contrasts(self, subgroup: _Variant) -> Iterator[_Variant]:
        """Of a pair, the reference is the one listed first, or else the first in the alphabet."""
        entry, labels = self.entry, self._group[subgroup.ids]
        if entry.compare is None:
            yield _Variant((), subgroup.ids)
            return
        named = list(dict.fromkeys(find_level(level, labels) for level in self._named))
        among = f" among {entry.by} = {subgroup.words[0]}" if subgroup.words else ""
        common = self._common(labels, entry.min_subjects or FEWEST_ELIGIBLE, "", among, named)
        if entry.compare == "pairs":
            pairs = list(combinations(common, 2))
        else:
            pairs = [
                (named[0], level) for level in common if level != named[0] and named[0] in common
            ]
        for reference, level in pairs:
            words = (level, "vs", reference) if entry.compare == "pairs" else (level,)
            ids = labels.index[labels.isin([reference, level])]
            merged = self._merged.get(fold(level))
            groups = {
                "reference": self._merged.get(fold(reference), reference),
                "comparison": (merged,) if merged else level,
            }
            yield _Variant(words, ids, groups)

    def events(self, ids: pd.Index) -> list[_Variant]:
        """Two levels would mirror each other, so of those the user names one."""
        cells = self.samples.column(self.entry.outcome)[ids]
        column = self.samples.declared(self.entry.outcome)
        if self.entry.event is not None or len(found := outcome_levels(cells, column)) <= 2:
            return [_Variant((), ids)]
        labels = as_labels(cells).cat.set_categories(found)
        levels = self._common(labels, FEWEST_ELIGIBLE, f"{self.entry.outcome} = ")
        return [_Variant((level,), ids, {"event": level}) for level in levels]

    def _common(
        self,
        labels: pd.Series,
        least: int,
        before: str,
        after: str = "",
        named: list[str] | None = None,
    ) -> list[str]:
        """The levels with enough subjects, the named ones first."""
        named = named or []
        sizes = subjects_of(self.samples)[labels.index].groupby(labels, observed=True).nunique()
        levels = list(dict.fromkeys([*named, *sizes.index]))
        rare = [level for level in levels if sizes.get(level, 0) < least]
        shown = [level for level in rare if level in named or sizes[level] >= FEWEST_PUBLISHED]
        whats = [f"{before}{level}{after}" for level in shown]
        if hidden := len(rare) - len(shown):
            whats.append(
                f"{hidden:,} very rare level{'s' if hidden > 1 else ''} of {labels.name}{after}"
            )
        reason = f"Fewer than {least:,} subjects are eligible."
        self.left_out += [LeftOut(family=self.family.name, what=x, reason=reason) for x in whats]
        return [level for level in levels if level not in rare]


def no_member(left_out: list[LeftOut]) -> InputError:
    if not left_out:
        return InputError("No two groups have eligible subjects to compare. Loosen `include`.")
    reason = left_out[-1].reason
    alike = listing(each.what for each in left_out if each.reason == reason)
    return InputError(f"None of its comparisons can be analysed. For {alike}: {reason}")


def _without_covariate(entry: Comparison, column: str) -> dict[str, Any]:
    """Within a subgroup its own column is constant, so nothing is matched or adjusted on it."""

    def others(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if fold(name) != fold(column))

    match = entry.match
    if match is not None:
        covariates, exact = others(match.covariates), others(match.exact)
        match = match.model_copy(update={"covariates": covariates, "exact": exact})
        match = match if covariates or exact or entry.screen else None
    return {"match": match, "adjust": entry.adjust and others(entry.adjust)}
