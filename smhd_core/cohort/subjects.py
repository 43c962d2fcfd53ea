"""Who gave each sample, and which of a subject's samples are used."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_core.cohort.recurrence import IF_INDEPENDENT, INDEPENDENT
from smhd_core.columns.cells import as_labels, fold
from smhd_core.errors import InputError, Mend
from smhd_core.randomness import fixed_hashes
from smhd_core.study.cohort import CohortSettings, Repeats
from smhd_core.table import Samples, Table

_NAMES_A_SUBJECT = re.compile(
    r"(host|study)?(subj(ect)?|participant|patient|person|individual|donor|volunteer|proband"
    r"|animal|mouse|infant)s?(id|identifier|no|nr|num|number|code|name|label)?"
    r"|(p|pt|pat|part|sub|ind|indiv|host|child|record)id|ptno|mrn|id|eid|usubjid"
    r"|anonymi[sz]edname"
)
_MOST_VISITS = 12


def subjects_of(samples: Samples) -> pd.Series:
    """A label for each sample's person. A sample without one is a person of its own."""
    own = pd.Series("sample " + samples.sheet.index, samples.sheet.index)
    if samples.subject is None:
        return own
    return as_labels(samples.column(samples.subject)).astype(own.dtype).fillna(own)


def clusters_of(samples: Samples, subject: pd.Series, repeats: Repeats) -> pd.Series | None:
    """Households, where any is known, or else the subjects whose samples are all used."""
    if samples.cluster is not None:
        household = as_labels(samples.column(samples.cluster)[subject.index]).astype(subject.dtype)
        household = household.groupby(subject).transform("first")
        if household[~subject.duplicated()].dropna().duplicated().any():
            return household.fillna("subject " + subject)
    return subject if repeats == "all" and subject.duplicated().any() else None


def preference(times: pd.Series, repeats: Repeats, seed: int) -> pd.Series:
    """Ranks by which a subject's samples are preferred. Unknown times come last."""
    ties = fixed_hashes(times.index, f"seed {seed} " if repeats == "random" else "")
    direction = {"last": -1, "random": np.nan}.get(repeats, 1)
    order = np.lexsort([ties, direction * times.to_numpy()])
    return pd.Series(np.argsort(order), times.index)


def average_profiles(table: Table, subject: pd.Series) -> Table:
    """Each subject's mean shares, under the ID of their first sample."""
    person, people = pd.factorize(subject)
    weights = 1 / np.bincount(person)[person]
    means = sparse.csr_array(
        (weights, (person, np.arange(len(person)))), shape=(len(people), len(person))
    )
    return replace(
        table,
        samples=table.samples.only(subject.index[~subject.duplicated()]),
        abundance=means @ table.only(subject.index).shares(),
        is_counts=False,
    )


def names_a_subject(cells: pd.Series) -> bool:
    """By the column's name. A "study ID" is a person's in a clinic, and a study's in a review."""
    name = re.sub(r"[\W_]", "", str(cells.name).casefold())
    if name in ("studyid", "studyno", "studynumber"):
        return cells.nunique() > cells.count() / _MOST_VISITS
    return bool(_NAMES_A_SUBJECT.fullmatch(name))


def refuse_undeclared_subjects(samples: Samples, ids: pd.Index, settings: CohortSettings) -> None:
    """Counting a person several times gives false certainty, so a likely ID may not recur."""
    if samples.subject is not None or settings.repeats == "independent":
        return
    has_a_role = set(map(fold, (settings.group, settings.outcome, samples.cluster, samples.batch)))
    for cells in filter(names_a_subject, (cells for _, cells in samples.sheet.items())):
        name, people = cells.name, as_labels(cells[ids]).dropna()
        if fold(name) not in has_a_role and 3 < people.nunique() < len(people):
            raise InputError(
                f"The column {name!r} looks like a subject ID, and names {people.nunique():,} "
                f"people for {len(people):,} samples."
            ).mendable(
                f"Set `subject: {name}` on the dataset, so that each person counts once. "
                + IF_INDEPENDENT,
                Mend(f"Count each {name!r} once", "subject", name),
                INDEPENDENT,
            )


def refuse_missing_roles(samples: Samples, settings: CohortSettings) -> None:
    if settings.repeats == "independent" and samples.subject is not None:
        raise InputError(
            f"`repeats: independent` contradicts the dataset's `subject: {samples.subject}`."
        ).mendable(
            "Use `repeats: all` to keep every sample, with subjects as clusters.",
            Mend("Keep every sample, with subjects as clusters", "repeats", "all"),
        )
    needs = {"first": (), "independent": (), "last": ("subject", "time")}
    asked = {f"repeats: {settings.repeats}": needs.get(settings.repeats, ("subject",))}
    if settings.follow_up:
        asked["follow_up"] = ("subject", "time")
    for setting, roles in asked.items():
        for role in roles:
            if getattr(samples, role) is None:
                raise InputError(f"`{setting}` needs a `{role}` column.").mendable(
                    "Name it on the dataset.", Mend(f"Choose the {role} column", role)
                )
