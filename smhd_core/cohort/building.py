"""From a source and its settings to a cohort."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from smhd_core.adapter import Adapter
from smhd_core.cache import remember
from smhd_core.cohort import cautions
from smhd_core.cohort.assembly import assemble, completed_match, match_participants
from smhd_core.cohort.batches import on_undeclared_batches
from smhd_core.cohort.candidates import Candidates, find_candidates
from smhd_core.cohort.enrolment import choose_samples, participants_of, with_reads
from smhd_core.cohort.independence import check_independence
from smhd_core.cohort.losses import on_omissions
from smhd_core.cohort.missing import on_imputation
from smhd_core.cohort.participants import Participants
from smhd_core.cohort.remarks import Remarks
from smhd_core.cohort.result import Cohort, Enrolment, Plan, Screened
from smhd_core.cohort.screening import columns_to_screen, screen_covariates
from smhd_core.cohort.subjects import average_profiles
from smhd_core.columns.reading import read_covariate, reading_of
from smhd_core.errors import InputError
from smhd_core.mediation.covariates import encode
from smhd_core.microbes import only_microbes
from smhd_core.study.cohort import CohortSettings, Screen
from smhd_core.table import ROLES, Samples, Table


def check_cohort(adapter: Adapter, samples: Samples, settings: CohortSettings) -> None:
    """Raise an InputError for any mistake that the sample sheet alone reveals."""
    named = settings.covariates
    candidates = find_candidates(samples, settings, adapter.presets, named)
    columns_to_screen(samples, settings, adapter.candidates, named)
    ids, _, _ = choose_samples(candidates, settings, seed=0)
    people = participants_of(candidates, ids, settings.repeats)
    known = people.covariates
    adjusted = [name for name in dict.fromkeys(settings.adjust or ()) if name in known]
    design = people.design(candidates.groups.comparison)
    encode(known[adjusted], design.in_comparison, exposure=design.exposure)
    if not settings.screen and (match := completed_match(settings.match, known, ())):
        remember(match_participants, people, candidates.groups, match, "")


def build_cohort(
    adapter: Adapter, samples: Samples, settings: CohortSettings, *, seed: int
) -> Cohort:
    """Decide who is compared, and on which taxa.

    The steps are inclusion rules, one sample a subject, screening, matching on the propensity
    score [1]_, aggregation to a rank, and the taxon filter.

    Parameters
    ----------
    adapter : Adapter
        Reads the abundances of the samples that pass the rules.
    samples : Samples
        What ``adapter.samples()`` gave.
    settings : CohortSettings
        A comparison of a study, or the part of one that concerns its cohort.
    seed : int
        Used only under ``repeats: random``.

    Returns
    -------
    Cohort

    References
    ----------
    .. [1] Rosenbaum and Rubin (1983), Biometrika 70:41-55.

    Examples
    --------
    >>> from smhd_core.datasets.registry import open_files
    >>> _, adapter = open_files({}, "simulated")
    >>> settings = CohortSettings(
    ...     group="region", reference="Coast", comparison="Valley", outcome="BMI"
    ... )
    >>> cohort = build_cohort(adapter, adapter.samples(), settings, seed=1)
    >>> [step.label for step in cohort.flow[:2]]
    ['All samples', 'In Coast or Valley']
    """
    enrolment = enrol(adapter, samples, settings, settings.covariates, seed)
    plan = Plan(settings.match, settings.adjust, settings.modelled_taxa)
    return assemble(enrolment, plan, remember)  # which spares a later run the import of statsmodels


def enrol(
    adapter: Adapter, samples: Samples, settings: CohortSettings, named: tuple[str, ...], seed: int
) -> Enrolment:
    """The eligible samples, with their profiles and their `named` and screened covariates."""
    candidates = find_candidates(samples, settings, adapter.presets, named)
    if candidates.usable.empty:
        choose_samples(candidates, settings, seed)  # says which step lost them
    table = adapter.read_table(candidates.samples.only(candidates.readable))
    enrolled = partial(_enrolled, table, settings, named, adapter.candidates, seed)
    enrolment = enrolled(candidates)
    other = candidates.under("drop" if candidates.missing == "impute" else "impute")
    if not other.usable.equals(candidates.usable):
        with suppress(InputError):  # the robustness check then says that it cannot be made
            enrolment = replace(enrolment, otherwise=enrolled(other))
    return enrolment


def _enrolled(
    table: Table,
    settings: CohortSettings,
    named: tuple[str, ...],
    offered: tuple[str, ...],
    seed: int,
    candidates: Candidates,
) -> Enrolment:
    samples = candidates.samples
    if len(table.samples.sheet) > len(usable := candidates.usable):
        table = table.only(usable[usable.isin(table.samples.sheet.index)])
    table = only_microbes(table, settings.taxa.exclude)
    surveyed = None
    if samples.is_survey:
        everyone = choose_samples(candidates, settings, seed)[0]
        surveyed = participants_of(candidates, everyone, settings.repeats)
    candidates = with_reads(candidates, table)
    ids, flow, remarks = choose_samples(candidates, settings, seed)
    people = participants_of(candidates, ids, settings.repeats)
    is_averaged = settings.repeats == "average"
    table = average_profiles(table, candidates.subject[ids]) if is_averaged else table.only(ids)

    remarks = candidates.remarks + remarks + _on_named_covariates(candidates, people, named)
    declared = people.cluster
    people, doubts, suspects = _doubts(candidates, table, people, settings)
    remarks += on_imputation(people)
    remarks += doubts + on_omissions(table)
    screening: tuple[Screened, ...] = ()
    readings = candidates.readings
    if settings.screen is not None:
        upstream = (str(name) for block in candidates.upstream.values() for name in block)
        columns = columns_to_screen(samples, settings, offered, (*named, *upstream))
        people, screening = _screened(candidates, people, columns, settings.screen)
        remarks += _on_screening(screening)
        readings += tuple(
            reading_of(
                samples, name, read_covariate(samples, name, people.subjects().group.index, False)
            )
            for name in (each.covariate for each in screening if each.kept)
        )
    kind = candidates.outcome.kind
    return Enrolment(
        reference=candidates.groups.reference,
        comparison=candidates.groups.comparison,
        people=people,
        outcome=kind if settings.exposure is None else kind.along_a_gradient(),
        table=table,
        flow=flow,
        matched_on=settings.matched_on,
        baseline=candidates.baseline,
        screening=screening,
        remarks=remarks,
        readings=readings,
        suspects=suspects,
        has_copies=people.cluster is not declared,
        middle=candidates.groups.middle,
        per=settings.step,
        seed=seed,
        surveyed=surveyed,
    )


def _doubts(
    candidates: Candidates, table: Table, people: Participants, settings: CohortSettings
) -> tuple[Participants, Remarks, tuple[str, ...]]:
    """Look for people and batches that the study does not declare, and cluster any copies."""
    samples = candidates.samples
    taken = (settings.group, settings.outcome, *(getattr(samples, role) for role in ROLES))
    remarks, suspects = on_undeclared_batches(samples, people, candidates.groups, taken)
    if settings.repeats == "independent":
        return people, remarks, suspects
    people, on_people, columns = check_independence(samples, table, people, settings.outcome)
    return people, remarks + on_people, suspects + columns


def _on_named_covariates(
    candidates: Candidates, people: Participants, named: tuple[str, ...]
) -> Remarks:
    known = people.subjects().recorded.filter(named)
    faults = [
        (
            "unanswered covariate",
            f"The covariate {name!r} is missing for everyone in {group}, so it was left out, and "
            "the result does not allow for it.",
        )
        for name, group in candidates.left_out.items()
    ]
    proxies = cautions.on_proxies(known, candidates.outcome.measure[known.index])
    faults += [("proxy of the outcome", words) for words in proxies]
    if not faults:
        return Remarks()
    outcome = candidates.outcome.kind
    outcome = outcome if people.exposure is None else outcome.along_a_gradient()
    gap = outcome.signed(people.crude_gap(outcome, candidates.groups.comparison).estimate)
    crude = f"Without matching or adjustment, the gap is {gap}."
    return sum((Remarks.caution(kind, f"{words} {crude}") for kind, words in faults), Remarks())


def _screened(
    candidates: Candidates, people: Participants, columns: tuple[str, ...], settings: Screen
) -> tuple[Participants, tuple[Screened, ...]]:
    samples, subjects = candidates.samples, people.subjects()
    ids = subjects.group.index
    passed, screening = screen_covariates(
        Samples(samples.sheet.loc[ids, list(columns)], columns=samples.columns),
        subjects.outcome,
        candidates.groups.in_comparison(subjects.group),
        settings,
        candidates.outcome.measure[ids],
    )
    passed = passed.loc[people.first_visits()].set_axis(people.group.index)
    return replace(people, covariates=people.covariates.join(passed)), screening


def _on_screening(screening: tuple[Screened, ...]) -> Remarks:
    passed = sum(each.kept for each in screening)
    return Remarks.note(
        f"Of {len(screening):,} candidate covariates, {passed:,} passed screening. Their sparse "
        "levels were pooled, and a skipped question became a level of its own or the typical "
        "answer. Screening finds what goes with the outcome: it cannot tell a confounder from a "
        "consequence."
    )
