"""Inclusion rules, applied one after another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from smhd_core.cohort.groups import Groups, find_level
from smhd_core.cohort.remarks import Remarks
from smhd_core.cohort.subjects import subjects_of
from smhd_core.columns.cells import as_labels, as_numbers, fold, is_among, is_missing
from smhd_core.columns.vocabulary import with_synonyms
from smhd_core.errors import FEWEST_PUBLISHED, InputError, unknown
from smhd_core.study.rules import Bounds, Rule
from smhd_core.table import Samples

_YES_OR_NO = {"yes", "no", "true", "false", "1", "0"}


@dataclass(frozen=True, eq=False)
class AppliedRule:
    """What one rule made of the samples that reached it."""

    label: str
    kept: pd.Series
    unanswered: pd.Series


def expand_presets(
    include: tuple[str | Rule, ...], presets: Mapping[str, tuple[Rule, ...]], samples: Samples
) -> tuple[Rule, ...]:
    """The rules in order. The user's own must name values that occur; a preset's need not."""
    rules: list[Rule] = []
    for step in include:
        if isinstance(step, Rule):
            _refuse_misspelt_values(step, samples)
            rules.append(step)
        elif step in presets:
            rules.extend(presets[step])
        elif presets:
            raise unknown("preset", step, presets)
        else:
            raise InputError(
                f"There is no preset {step!r}: this adapter has none. Write `include` as a list "
                "of rules, such as `- {column: age, at_least: 18}`."
            )
    return tuple(rules)


def apply_rules(samples: Samples, rules: tuple[Rule, ...]) -> Iterator[AppliedRule]:
    """A rule reads only the samples that are left, so an earlier one can remove a bad cell."""
    left = samples.sheet.index
    for rule in rules:
        kept, unanswered = _judge(rule, samples, left)
        yield AppliedRule(rule.label or _words(rule, samples), kept, unanswered)
        left = left[kept]


def describe_bounds(name: str, bounds: Bounds) -> str:
    limits = (f"{sign} {limit:,.12g}" for sign, limit in bounds.limits.items())
    return f"{name} {' and '.join(limits)}"


def names_people(column: str, samples: Samples) -> bool:
    """Whether a column's values could point to a person, and so may not be published."""
    cells = _cells(samples, column)
    has_the_role = fold(column) in map(fold, (samples.subject, samples.cluster))
    return has_the_role or cells.nunique() > max(5, len(cells) / 5)


def private_values(column: str, values: Sequence[str], samples: Samples) -> set[str]:
    """Those of a rule's values that could point to a person: IDs, and answers that few gave."""
    if names_people(column, samples):
        return set(values)
    cells, subject = _cells(samples, column), subjects_of(samples)
    words = (value for value in values if fold(value) not in _YES_OR_NO)
    return {v for v in words if 0 < subject[is_among(cells, [v])].nunique() < FEWEST_PUBLISHED}


def remark_on_unanswered(step: AppliedRule, labels: pd.Series, groups: Groups) -> Remarks:
    """Say so where most of the two groups' samples did not answer a rule's question."""
    asked = groups.hold(labels[step.kept.index])
    unanswered = step.unanswered & asked
    if 2 * unanswered.sum() <= asked.sum():
        return Remarks()
    if kept := (unanswered & step.kept).sum():
        return Remarks.note(
            f"Under “{step.label}”, a sample was excluded if reported: the answer is unknown "
            f"for {kept:,} of the two groups' {asked.sum():,} samples, and they were kept."
        )
    return Remarks.caution(
        "unanswered rule",
        f"The rule “{step.label}” dropped {unanswered.sum():,} of the two groups' "
        f"{asked.sum():,} samples for giving no answer.",
    )


def _judge(rule: Rule, samples: Samples, left: pd.Index) -> tuple[pd.Series, pd.Series]:
    """Which samples pass, and which gave no answer to a condition."""
    kept, unanswered = pd.Series(True, left), pd.Series(False, left)
    for part in rule.all:
        passes, silent = _judge(part, samples, left[kept])
        kept = passes.reindex(left, fill_value=False)
        unanswered |= silent.reindex(left, fill_value=False)
    for name in rule.present:
        kept &= ~is_missing(samples.column(name)[left])
    if rule.column is not None:
        cells = _cells(samples, rule.column)[left]
        wanted, unwanted = (
            is_among(cells, with_synonyms(each)) for each in (rule.is_, rule.is_not)
        )
        unanswered = is_missing(cells) & ~wanted & ~unwanted
        kept = wanted & ~unwanted if rule.is_ else ~unwanted
        if rule.limits:
            numbers = as_numbers(cells.where(kept))
            unanswered |= kept & numbers.isna()
            kept = rule.hold(numbers)
        kept = kept.mask(unanswered, rule.keeps_missing)
    return kept, unanswered


def _cells(samples: Samples, column: str) -> pd.Series:
    ids = samples.sheet.index
    is_id = column in (ids.name, "sample_id") and column not in samples.sheet
    return ids.to_series(name=column) if is_id else samples.column(column)


def _refuse_misspelt_values(rule: Rule, samples: Samples) -> None:
    for part in rule.all:
        _refuse_misspelt_values(part, samples)
    if rule.column is not None and (rule.is_ or rule.is_not):
        labels = as_labels(_cells(samples, rule.column), literal=(*rule.is_, *rule.is_not))
        nobody_said_yes = labels.nunique() < 2 and is_among(labels.dropna(), ["no"]).all()
        for value in rule.is_ if nobody_said_yes else (*rule.is_, *rule.is_not):
            find_level(value, labels)


def _words(rule: Rule, samples: Samples) -> str:
    if rule.column is None:
        parts = "; ".join(part.label or _words(part, samples) for part in rule.all)
        return parts or f"{', '.join(rule.present)} present"
    conditions = [describe_bounds(rule.column, rule)] if rule.limits else []
    for verb, values in (("is", rule.is_), ("is not", rule.is_not)):
        if values:
            private = private_values(rule.column, values, samples)
            named = [value for value in values if value not in private]
            shown = " or ".join(named + ([f"among {len(private):,} listed"] if private else []))
            conditions.append(f"{rule.column} {verb} {shown}")
    return " and ".join(conditions)
