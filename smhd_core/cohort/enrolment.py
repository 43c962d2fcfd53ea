"""From candidate samples to eligible participants, with each person counted once."""

from dataclasses import replace

import pandas as pd

from smhd_core.cohort.candidates import Candidates
from smhd_core.cohort.missing import passing_all, with_stand_ins
from smhd_core.cohort.outcome import refuse_constant
from smhd_core.cohort.participants import Participants
from smhd_core.cohort.remarks import Remarks
from smhd_core.cohort.result import Step
from smhd_core.cohort.subjects import clusters_of, preference, refuse_undeclared_subjects
from smhd_core.cohort.survey import weight_requirement, with_survey
from smhd_core.columns.cells import as_labels, as_numbers
from smhd_core.mediation.depth import failed_libraries
from smhd_core.study.cohort import CohortSettings, Repeats
from smhd_core.table import Samples, Table

_MANY_INCOMPLETE = 0.2
_SAMPLE_USED = {
    "first": "their first usable sample was taken",
    "last": "their last usable sample was taken",
    "random": "one was drawn at random",
    "average": "their profiles and a numeric outcome were averaged, and all else was taken from "
    "their first usable sample",
    "all": "all were used, with each subject's samples as a cluster. Group sizes count samples; "
    "matching and balance count subjects, as they were at their first usable sample",
}


def choose_samples(
    candidates: Candidates, settings: CohortSettings, seed: int
) -> tuple[pd.Index, tuple[Step, ...], Remarks]:
    """The samples in use, by subject and then visit, with the flow that leads to them.

    A subject is represented by a sample that meets every requirement, if they have one.
    """
    groups, group, usable = candidates.groups, candidates.group, candidates.usable
    subject = candidates.subject[_best_first(candidates, settings.repeats, seed)]
    is_first = ~subject.duplicated()
    label = group[subject.index]
    in_own_group = label == label.groupby(subject).transform("first")
    in_use = subject.index[in_own_group & subject.index.isin(usable)]

    flow = list(candidates.flow)
    left = group.index
    if candidates.samples.subject is not None and settings.repeats != "all":
        left = subject.index[is_first]
        unit = "One average" if settings.repeats == "average" else "One sample"
        flow.append(groups.count(f"{unit} per subject", group[left]))
    for requirement, passing in {**candidates.requirements, "In their first group": in_use}.items():
        if not (passes := left.isin(passing)).all():
            left = left[passes]
            flow.append(groups.count(requirement, group[left]))
    groups.refuse_empty(tuple(flow))
    refuse_undeclared_subjects(candidates.samples, left, settings)
    remarks = _on_repeats(candidates, settings.repeats) + _on_losses(candidates, left)
    if settings.repeats not in ("all", "average"):
        in_use = in_use[in_use.isin(left)]
    return in_use, tuple(flow), remarks


def participants_of(candidates: Candidates, ids: pd.Index, repeats: Repeats) -> Participants:
    samples, outcome = candidates.samples, candidates.outcome
    subject, measure = candidates.subject[ids], outcome.measure[ids]
    if repeats == "average" and outcome.is_a_quantity:
        measure = measure.groupby(subject).transform("mean")
    depth = _depths(samples, ids)
    if repeats == "average" and depth is not None:
        depth = depth.groupby(subject).transform("sum")
    exposure = None if candidates.exposure is None else candidates.exposure[ids]
    if repeats == "average" and exposure is not None:
        exposure = exposure.groupby(subject).transform("mean")
    known, blocks = candidates.covariates.loc[ids], candidates.upstream
    people = Participants(
        group=candidates.group[ids].astype(str),
        outcome=outcome.values(measure),
        covariates=with_stand_ins(known, candidates.group[ids]),
        subject=subject,
        cluster=clusters_of(samples, subject, repeats),
        batch=None if samples.batch is None else as_labels(samples.column(samples.batch)[ids]),
        depth=depth,
        exposure=exposure,
        upstream=pd.concat(blocks, axis="columns").loc[ids] if blocks else None,
        unrecorded=known.isna() if known.isna().any(axis=None) else None,
        history=None if outcome.history is None else outcome.history.loc[ids],
    )
    people = with_survey(people, samples)
    people = people.subjects() if repeats == "average" else people
    people.require_follow_up()
    refuse_constant(people.outcome, outcome.kind)
    return people


def with_reads(candidates: Candidates, table: Table) -> Candidates:
    """Requiring a profile and, where reads are known, a library that did not fail."""
    totals = pd.Series(table.abundance.sum(axis=1), table.samples.sheet.index)
    ids = totals.index[totals > 0]
    requirements = {**candidates.requirements, "With reads": ids}
    reads = _depths(candidates.samples, ids)
    if reads is not None:
        requirements["With a known depth"] = ids = ids[reads >= 1]
    elif table.is_counts:
        reads = totals
    if reads is not None:
        in_comparison = candidates.groups.in_comparison(candidates.group[ids])
        failed = failed_libraries(reads[ids].to_numpy(float), in_comparison)
        requirements["Not a failed library"] = ids[~failed]
    return replace(candidates, requirements=requirements)


def _depths(samples: Samples, ids: pd.Index) -> pd.Series | None:
    return None if samples.depth is None else as_numbers(samples.column(samples.depth)[ids])


def _best_first(candidates: Candidates, repeats: Repeats, seed: int) -> pd.Index:
    """Samples by subject, then by how far they get in the flow, then by preference."""
    ids = candidates.group.index
    if candidates.subject.is_unique:
        return ids
    keys = pd.DataFrame({"subject": candidates.subject})
    for step, passing in enumerate((candidates.requirements | candidates.imputable).values()):
        keys[step] = ~ids.isin(passing)
    keys["preference"] = preference(candidates.time, repeats, seed)
    return keys.sort_values(list(keys.columns)).index


def _on_repeats(candidates: Candidates, repeats: Repeats) -> Remarks:
    subject = candidates.subject[candidates.usable]
    repeated = subject[subject.duplicated(keep=False)]
    if repeated.empty:
        return Remarks()
    note = (
        f"Of {subject.nunique():,} subjects, {repeated.nunique():,} gave several usable samples: "
        f"{_SAMPLE_USED[repeats]}."
    )
    untimed = (candidates.time[repeated.index].groupby(repeated).count() == 0).sum()
    if untimed and repeats != "random":
        note += f" For {untimed:,} of them no visit times are known, so a hash set the order."
    remarks = Remarks.note(note)
    in_both = (candidates.group[repeated.index].groupby(repeated).nunique() > 1).sum()
    if in_both:
        remarks += Remarks.caution(
            "in both groups",
            f"{in_both:,} of {subject.nunique():,} subjects had samples in both groups, and were "
            "counted in only one. Check that subject IDs are not reused between the groups.",
        )
    return remarks


def _on_losses(candidates: Candidates, left: pd.Index) -> Remarks:
    remarks = Remarks()
    for name in (candidates.groups.reference, candidates.groups.comparison):
        ids = candidates.group.index[candidates.group == name]
        surveyed = passing_all(ids, weight_requirement(candidates.samples, ids).values())
        members = set(candidates.subject[surveyed].to_list())
        lost = len(members.difference(candidates.subject[left].to_list()))
        if lost > _MANY_INCOMPLETE * len(members):
            remarks += Remarks.caution(
                "many incomplete",
                f"Missing values or empty samples cost {name} {lost:,} of its {len(members):,} "
                "subjects. Those who remain may not be typical.",
            )
    return remarks
