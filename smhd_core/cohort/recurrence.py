"""Columns that mark one person's samples, or relatives', judged from profiles and traits.

Two samples' *likeness* is 1 less their squared distance over that of unrelated samples. Averaged
within a column's levels, it is the column's intraclass correlation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from smhd_core.cohort.participants import Participants
from smhd_core.cohort.remarks import Remarks
from smhd_core.columns.cells import as_labels, parse_numbers
from smhd_core.errors import InputError, Mend
from smhd_core.randomness import fixed_hashes
from smhd_core.table import Samples, Table

Sketch = NDArray[np.float32]
Codes = NDArray[np.intp]

_DIMENSIONS = 128
_MOST_PAIRS, _PAIRS_A_LEVEL = 300, 3
_BEYOND_CHANCE = 5  # standard errors
# In public cohorts, likeness is up to 0.2 for twins and 0.3 to 0.8 for one person's visits.
_RELATED, _RECURRING, _HIGH, _UNMISTAKABLE = 0.2, 0.3, 0.5, 0.6
_TELLING = 0.1  # strangers share a telling trait less often, unless there are very few of them
_LARGEST_HOUSEHOLD, _SMALLEST_CLINIC = 6, 15
_SEX, _AGE = re.compile(r"(?i)(host.?)?(sex|gender)"), re.compile(r"(?i)(host.?)?age(.?y\w*)?")
INDEPENDENT = Mend("Every sample is from another person", "repeats", "independent")
IF_INDEPENDENT = (
    "If every sample really is from another person, set `repeats: independent` on the comparison."
)


@dataclass(frozen=True)
class Recurrence:
    """A column within whose levels profiles agree beyond chance."""

    column: str
    levels: int
    likeness: float
    is_person: bool  # or else, perhaps, relatives or housemates
    merit: float  # as the subject's column: an ID has more than an age, and a measurement none


def undeclared_recurrence(
    samples: Samples, profiles: Sketch, people: Participants, outcome: str
) -> Recurrence | None:
    """What marks people or relatives, unless the dataset declares it."""
    if samples.subject is not None:
        return None
    sheet, group = samples.sheet.loc[people.group.index], pd.factorize(people.group)[0]
    found = find_recurrence(sheet, profiles, group, samples.spelling_of(outcome))
    return found if found and (found.is_person or samples.cluster is None) else None


def recurring_people(found: Recurrence, samples: int) -> InputError:
    error = InputError(
        f"People seem to recur: samples that share a value of {found.column!r} have profiles and "
        f"traits as alike as one person's, and it has {found.levels:,} values for {samples:,} "
        "samples."
    )
    if not found.merit:
        return error.mendable(
            f"Add a column that names each sample's person, as `subject`. {IF_INDEPENDENT}",
            INDEPENDENT,
        )
    return error.mendable(
        f"Set `subject: {found.column}` on the dataset, or name a better column, so that "
        f"each person counts once. {IF_INDEPENDENT}",
        Mend(f"Count each {found.column!r} once", "subject", found.column),
        Mend("Choose a better column", "subject"),
        INDEPENDENT,
    )


def on_relatives(found: Recurrence) -> Remarks:
    return Remarks.caution(
        "relatives",
        f"Samples that share a value of {found.column!r} have similar profiles, yet count "
        "as independent, so the intervals may be too narrow. Name it as the dataset's "
        "`subject` if it marks a person, or as its `cluster` if a household.",
    )


def sketch(table: Table) -> Sketch:
    """Fourth roots of the shares, so that rare taxa count, folded into a few dimensions.

    Features are added up with random signs, which keeps squared distances in expectation.
    """
    hashes = fixed_hashes(table.taxonomy.index)
    slot = np.argsort(np.argsort(hashes)) % _DIMENSIONS
    signs = np.where(hashes % 2, 1, -1).astype(np.float32)
    folding = sparse.csr_array((signs, (np.arange(len(slot)), slot)))
    roots = table.abundance.astype(np.float32)
    totals = np.maximum(roots.sum(axis=1), 1e-30)
    roots.data = np.sqrt(np.sqrt(roots.data))
    profiles = (roots @ folding).toarray() / np.sqrt(np.sqrt(totals))[:, None]
    return profiles - profiles.mean(axis=0)


def find_recurrence(
    sheet: pd.DataFrame, profiles: Sketch, group: Codes, outcome: str | None = None
) -> Recurrence | None:
    """The column that best marks one person's samples or, failing that, relatives'."""
    codes = {str(name): pd.factorize(cells)[0] for name, cells in sheet.items()}
    found = []
    for name, level in codes.items():
        first, second = _pairs(level)
        if (
            not len(first)
            or (likeness := _likeness(profiles, level, group, first, second)) < _RELATED
        ):
            continue
        sizes = np.bincount(level[level >= 0])
        size = np.median(sizes[sizes > 1])
        traits = set(_fixed_traits(codes, first, second, max(_TELLING, 1.5 / len(sizes))))
        # Twins share their age and their home, but not the exact value of a measurement.
        others = traits - {name}
        has_traits = bool(others) and (size > 2 or outcome in traits or len(others) > 3)
        unaided = _UNMISTAKABLE if size <= 2 else _HIGH if size < _SMALLEST_CLINIC else 1
        is_person = likeness > (_RECURRING if has_traits else unaided)
        is_person = is_person and not _differ_in_sex_or_age(sheet, first, second)
        numbers, is_text = parse_numbers(sheet[name].iloc[first])
        if name == outcome or ((numbers.abs() < 1e3) & (numbers % 1 > 0)).any():
            if is_person:  # a measurement names nobody, but it shows that people recur
                found.append(Recurrence(name, len(sizes), likeness, True, 0.0))
        elif is_person or size <= _LARGEST_HOUSEHOLD:
            merit = likeness * np.sum(sizes > 1) * (2 if is_text.any() else 1)  # as IDs are
            found.append(Recurrence(name, len(sizes), likeness, bool(is_person), float(merit)))
    return max(found, key=lambda each: (each.is_person, each.merit, each.column), default=None)


def _pairs(level: Codes) -> tuple[Codes, Codes]:
    """Samples that share a level: a few pairs from each, so that no large level dominates."""
    order = np.argsort(level, kind="stable")
    order = order[level[order] >= 0]
    sizes = np.bincount(level[order])
    if (sizes > 1).sum() < 4:
        return order[:0], order[:0]
    place = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    half = np.repeat(sizes // 2, sizes)
    starts = np.flatnonzero(place < np.minimum(half, _PAIRS_A_LEVEL))
    starts = starts[:: -(-len(starts) // _MOST_PAIRS)]
    return order[starts], order[starts + half[starts]]


def _likeness(profiles: Sketch, level: Codes, group: Codes, first: Codes, second: Codes) -> float:
    """Against the same samples paired across levels, within a group. Zero if within chance."""
    distances = squared_distances(profiles[first], profiles[second])
    alike = group[first, None] == group[first]
    unrelated = distances[alike & (level[first, None] != level[first])]
    if len(unrelated) < 10 or unrelated.mean() <= 0:
        return 0.0
    shortfall = unrelated.mean() - distances.diagonal().mean()
    is_clear = shortfall > _BEYOND_CHANCE * unrelated.std() / np.sqrt(len(first))
    return float(shortfall / unrelated.mean()) * bool(is_clear)


def squared_distances(one: Sketch, other: Sketch) -> Sketch:
    distances = (-2 * one) @ other.T
    distances += np.einsum("ij,ij->i", other, other)
    distances += np.einsum("ij,ij->i", one, one)[:, None]
    return distances


def _fixed_traits(
    codes: dict[str, Codes], first: Codes, second: Codes, chance: float
) -> Iterator[str]:
    """The columns that nearly all the pairs agree in, and strangers with less than `chance`."""
    for name, trait in codes.items():
        known = (trait[first] >= 0) & (trait[second] >= 0)
        one, other = trait[first[known]], trait[second[known]]
        is_fixed = known.mean() > 0.5 and np.mean(one == other) >= 0.8
        if is_fixed and np.sum((np.bincount(one) / len(one)) ** 2) < chance:
            yield name


def _differ_in_sex_or_age(sheet: pd.DataFrame, first: Codes, second: Codes) -> bool:
    """As the members of a household or a clinic do, however alike their profiles."""
    for name, cells in sheet.items():
        if _SEX.fullmatch(str(name)):
            values, tolerance = as_labels(cells).cat.codes.replace(-1, np.nan).to_numpy(), 0
        elif _AGE.fullmatch(str(name)):
            values, tolerance = parse_numbers(cells)[0].to_numpy(), 5
        else:
            continue
        if np.mean(abs(values[first] - values[second]) > tolerance) > 0.15:
            return True
    return False
