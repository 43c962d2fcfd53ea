"""All that the sample sheet alone decides: which samples could enter the comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from smhd_core.cohort.exposure import THIRDS, read_exposure, thirds
from smhd_core.cohort.groups import Groups, group_labels, name_groups
from smhd_core.cohort.inclusion import (
    AppliedRule,
    apply_rules,
    expand_presets,
    remark_on_unanswered,
)
from smhd_core.cohort.losses import first_steps, on_strays, on_unjoined
from smhd_core.cohort.missing import choose_missing, passing_all
from smhd_core.cohort.outcome import OutcomeColumn, read_outcome
from smhd_core.cohort.remarks import Remarks
from smhd_core.cohort.result import Step
from smhd_core.cohort.subjects import refuse_missing_roles, subjects_of
from smhd_core.cohort.survey import refuse_matching, weight_requirement
from smhd_core.cohort.upstream import read_blocks
from smhd_core.cohort.visits import as_times, later_visits, time_of
from smhd_core.columns.cells import spelling
from smhd_core.columns.reading import Reading, read_covariate, reading_of
from smhd_core.columns.vocabulary import refuse_short_forms
from smhd_core.errors import InputError, listing
from smhd_core.study.cohort import CohortSettings, FollowUp, Missing
from smhd_core.study.rules import Rule
from smhd_core.table import Samples


@dataclass(frozen=True, eq=False)
class Candidates:
    """The samples that pass the rules, before a subject's repeated samples are dealt with."""

    samples: Samples  # of the whole source, sorted by ID
    groups: Groups
    flow: tuple[Step, ...]
    group: pd.Series  # this and the next two cover every group
    subject: pd.Series
    time: pd.Series
    outcome: OutcomeColumn  # this and the next cover the two groups
    covariates: pd.DataFrame
    left_out: dict[str, str]  # named covariates, by the group in which nobody answered
    baseline: str | None  # the covariate that holds the outcome at the earlier visit
    requirements: dict[str, pd.Index]  # further steps of the flow, with the samples that pass each
    readings: tuple[Reading, ...]  # of the group, the outcome and the named covariates
    remarks: Remarks
    exposure: pd.Series | None  # in steps of `per`
    upstream: dict[str, pd.DataFrame]
    missing: Missing
    imputable: dict[str, pd.Index]  # the requirements that imputing lifts

    @property
    def usable(self) -> pd.Index:
        """The samples that meet every requirement."""
        return passing_all(self.group.index, self.requirements.values())

    @property
    def readable(self) -> pd.Index:
        """The only samples whose profile is read: those that are usable, imputing or not."""
        return self.under("impute").usable

    def under(self, missing: Missing) -> "Candidates":
        fixed = {step: ids for step, ids in self.requirements.items() if step not in self.imputable}
        requirements = fixed | (self.imputable if missing == "drop" else {})
        return replace(self, missing=missing, requirements=requirements)


def find_candidates(
    samples: Samples,
    settings: CohortSettings,
    presets: Mapping[str, tuple[Rule, ...]],
    covariates: tuple[str, ...],
) -> Candidates:
    samples, subject = _in_order(samples)
    refuse_missing_roles(samples, settings)
    refuse_matching(samples, settings)
    _refuse_shared_labels(samples, [settings.group, settings.outcome, settings.status, *covariates])
    applied = _applied(samples, expand_presets(settings.include, presets, samples))
    left = [samples.sheet.index, *(step.kept.index[step.kept] for step in applied)]
    labels, groups, exposure = _contrasted(samples, settings, left[-1], subject)
    flow, remarks = list(first_steps(samples, groups.count("All samples", labels))), Remarks()
    for step, ids in zip(applied, left[1:], strict=True):
        unknown = int((step.kept & step.unanswered).sum())
        flow.append(groups.count(step.label, labels[ids], unknown))
        remarks += remark_on_unanswered(step, labels, groups)
    if exposure is not None:  # the thirds are those of the samples that pass the rules
        flow[:-1] = [replace(step, reference=None, comparison=None) for step in flow[:-1]]
    groups.refuse_empty(tuple(flow))

    group = labels[left[-1]]
    if exposure is None and samples.declared(settings.group).type is None:
        refuse_short_forms(group)
    ours = group.index[groups.hold(group)]
    visits = subject[subject.isin(subject[ours])]  # with those that the rules exclude
    time = _times(samples, visits if settings.follow_up else subject[ours], settings)
    known, on_covariates = _covariates(samples, covariates, ours)
    readings = [reading_of(samples, name, known[name]) for name in covariates]
    left_out = _unanswered(known, group[ours])
    known = known.drop(columns=list(left_out))
    requirements = {
        f"{samples.label(settings.group)} present": group.dropna().index,
        f"In {groups.reference} or {groups.comparison}": ours,
        **weight_requirement(samples, ours),
    }
    outcome = read_outcome(samples, visits.index if settings.follow_up else ours, settings)
    measured = " and ".join(map(samples.label, filter(None, [settings.outcome, settings.status])))
    requirements[f"{measured} present"] = outcome.measure.dropna().index
    answers = outcome.measure if outcome.history is None else outcome.history["time"]
    remarks += _on_no_answers(samples.column(settings.outcome)[ours], answers[ours])
    remarks += Remarks(outcome.notes)
    baseline = None
    if settings.follow_up:
        baseline = f"earlier {settings.outcome}"
        known[baseline] = outcome.measure[ours]
        later = _later_outcome(samples, visits, time, outcome.measure, settings.follow_up)
        outcome = replace(outcome, measure=later[ours])
        requirements[f"With a later {settings.outcome}"] = later.dropna().index
        remarks += _follow_up_note(settings.outcome, settings.follow_up)
    blocks, on_blocks = read_blocks(samples, settings, ours)
    named = (
        each
        for block in blocks.values()
        for each in block.filter(settings.upstream_entries).items()
    )
    readings += [reading_of(samples, str(name), values) for name, values in named]
    having = {str(name): values.dropna().index for name, values in known.items()}
    fixed = {name: having.pop(name) for name in (*settings.matched_on, baseline) if name in having}
    imputable = {f"{samples.label(name)} present": ids for name, ids in having.items()}
    imputable |= {f"All of {name} present": each.dropna().index for name, each in blocks.items()}
    people = pd.DataFrame({"group": group, "subject": subject})
    people = people.loc[passing_all(ours, requirements.values())]
    missing = choose_missing(settings, people, imputable, fixed)
    requirements |= {f"{samples.label(name)} present": ids for name, ids in fixed.items()}
    contrasted = reading_of(samples, settings.group, group if exposure is None else exposure)
    return Candidates(
        samples=samples,
        groups=groups,
        flow=tuple(flow),
        group=group,
        subject=subject[group.index],
        time=time.reindex(group.index),
        outcome=outcome,
        covariates=known,
        left_out=left_out,
        baseline=baseline,
        requirements=requirements,
        readings=(contrasted, outcome.reading, *readings),
        remarks=on_unjoined(samples)
        + remarks
        + on_strays(group, groups)
        + on_covariates
        + on_blocks,
        exposure=None if exposure is None else exposure / settings.step,
        upstream=blocks,
        missing=missing,
        imputable=imputable,
    ).under(missing)


def _refuse_shared_labels(samples: Samples, names: list[str | None]) -> None:
    """Steps of the flow, like rows of the report's tables, are told apart by their labels."""
    labelled: dict[str, str] = {}
    for name in map(samples.spelling_of, filter(None, names)):
        if (first := labelled.setdefault(label := samples.label(name), name)) != name:
            raise InputError(
                f"The columns {listing([first, name])} have the same label, {label!r}.",
                "Give one of them another `label`, under the dataset's `columns`.",
            )


def _contrasted(
    samples: Samples, settings: CohortSettings, included: pd.Index, subject: pd.Series
) -> tuple[pd.Series, Groups, pd.Series | None]:
    """Each sample's label, the groups, and any exposure of which they are the thirds."""
    if settings.exposure is not None:
        exposure = read_exposure(samples, settings.exposure, included)
        return thirds(exposure, subject).reindex(subject.index), THIRDS, exposure
    labels = group_labels(samples.column(settings.group), (settings.reference, settings.comparison))
    return labels, name_groups(labels, included, settings), None


# These two are the same for every member of a family, and take half of each one's time. They know
# a sheet by the identity of its `Samples`, so one that may have been edited needs a new object.
@lru_cache(4)
def _in_order(samples: Samples) -> tuple[Samples, pd.Series]:
    samples = samples.only(samples.sheet.index.sort_values())
    return samples, subjects_of(samples)


@lru_cache(4)
def _applied(samples: Samples, rules: tuple[Rule, ...]) -> tuple[AppliedRule, ...]:
    return tuple(apply_rules(samples, rules))


def _times(samples: Samples, subject: pd.Series, settings: CohortSettings) -> pd.Series:
    """Visits are ordered only where their order matters."""
    repeated = subject.index[subject.duplicated(keep=False)]
    if samples.time is None or (settings.repeats == "random" and not settings.follow_up):
        return pd.Series(np.nan, subject.index)
    return as_times(samples.column(samples.time)[repeated]).reindex(subject.index)


def _covariates(
    samples: Samples, names: tuple[str, ...], ids: pd.Index
) -> tuple[pd.DataFrame, Remarks]:
    known, remarks = pd.DataFrame(index=ids), Remarks()
    for name in names:
        known[name] = values = read_covariate(samples, name, ids)
        remarks += _on_no_answers(samples.column(name)[ids], values)
    return known, remarks


def _on_no_answers(cells: pd.Series, values: pd.Series) -> Remarks:
    spellings = sorted(set(map(spelling, cells[values.isna()].dropna().unique())) - {""})
    if not spellings:
        return Remarks()
    return Remarks.note(f"In {cells.name!r}, {listing(spellings)} counted as no answer.")


def _unanswered(known: pd.DataFrame, group: pd.Series) -> dict[str, str]:
    answers = known.groupby(group, observed=True).count()
    return {
        str(name): " and ".join(counts.index[counts == 0])
        for name, counts in answers.items()
        if not counts.all()
    }


def _later_outcome(
    samples: Samples, subject: pd.Series, time: pd.Series, measure: pd.Series, plan: FollowUp
) -> pd.Series:
    """The outcome at the later visit, for each sample that can be the earlier one."""
    cells = samples.column(str(samples.time))[time.dropna().index]
    offered, which = measure.notna(), plan.outcome_at
    if which not in ("next", "last"):
        offered, which = offered & (time == time_of(which, cells, time.dropna())), "next"
    later = measure.reindex(later_visits(subject, time, offered, which)).set_axis(subject.index)
    if plan.microbiome_at is not None:
        later = later.where(time == time_of(plan.microbiome_at, cells, time.dropna()))
    return later


def _follow_up_note(outcome: str, plan: FollowUp) -> Remarks:
    is_named = plan.outcome_at not in ("next", "last")
    visit = f"the visit {plan.outcome_at!r}" if is_named else f"their {plan.outcome_at} visit"
    return Remarks.note(
        f"Each subject's microbiome was paired with {outcome} at {visit}, adjusting for {outcome} "
        f"when the sample was taken. So the gap is that in later {outcome} between people who "
        "started alike, not the whole gap between the groups. What the microbiome had already "
        "done by the earlier visit is left out."
    )
