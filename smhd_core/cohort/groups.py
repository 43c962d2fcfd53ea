"""The two groups that are compared."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.cohort.result import Step
from smhd_core.columns.cells import MOST_CODES, as_labels, fold
from smhd_core.errors import InputError, Insufficient, counted, listing, unknown
from smhd_core.study.cohort import CohortSettings
from smhd_core.study.rules import levels_in

FEWEST_SUBJECTS = 2


@dataclass(frozen=True)
class Groups:
    reference: str
    comparison: str
    middle: str | None = None  # where they are the thirds of a numeric exposure

    @property
    def levels(self) -> list[str]:
        return list(filter(None, [self.reference, self.middle, self.comparison]))

    def hold(self, labels: pd.Series) -> NDArray[np.bool_]:
        return labels.isin(self.levels).to_numpy()

    def in_comparison(self, labels: pd.Series) -> NDArray[np.bool_]:
        return labels.isin([self.comparison]).to_numpy()

    def count(self, label: str, labels: pd.Series, unknown: int = 0) -> Step:
        """The step of the flow that leaves samples with these group labels."""
        reference = int(labels.isin([self.reference]).sum())
        return Step(label, len(labels), reference, int(self.in_comparison(labels).sum()), unknown)

    def refuse_empty(self, flow: tuple[Step, ...]) -> None:
        """Name the step at which a group runs out."""
        for step in flow:
            sizes = {self.reference: step.reference, self.comparison: step.comparison}
            for group, size in sizes.items():
                if size is not None and size < FEWEST_SUBJECTS:
                    state = f"has {counted(size, 'sample')}" if size else "is empty"
                    raise Insufficient(
                        f"The group {group!r} {state} after the step {step.label!r}.",
                        "Loosen that step, or compare other groups.",
                    )


def group_labels(cells: pd.Series, named: Iterable[Any]) -> pd.Series:
    """Each sample's group, with any `named` list of levels as one.

    `NA` may be North America, and what the user names is a label.
    """
    sets = list(dict.fromkeys(filter(None, map(levels_in, named))))
    labels = as_labels(cells, literal=["NA", *levels_in(sets)])
    if all(len(levels) == 1 for levels in sets):
        return labels
    merged: dict[str, str] = {}
    for levels in sets:
        for level in (find_level(name, labels) for name in levels):
            name = group_name(levels) if len(levels) > 1 else level
            if merged.setdefault(level, name) != name:
                raise InputError(f"The level {level!r} cannot be in two groups.")
    return as_labels(labels.astype(object).replace(merged), literal=labels.cat.categories)


def group_name(named: Any) -> str:
    return "/".join(levels_in(named))


def name_groups(labels: pd.Series, included: pd.Index, settings: CohortSettings) -> Groups:
    """The two groups, in the sheet's spelling. One left unnamed is the only other one included."""
    levels = labels.cat.categories
    is_open = settings.reference is None or settings.comparison is None
    if is_open and len(levels) > MOST_CODES and pd.to_numeric(levels, "coerce").notna().all():
        raise InputError(
            f"The group {settings.group!r} is a number with {len(levels):,} different values.",
            "To follow the outcome along it, name it as the `exposure`, with `per`. To compare "
            "bands of it, make them with `cut`, under the dataset's `columns`.",
        )
    if settings.reference is None:
        raise InputError(
            "Name the `reference` group, which the other is measured from. The levels of "
            f"{settings.group!r} are {listing(levels, most=20)}."
        )
    reference = find_level(group_name(settings.reference), labels)
    if settings.comparison is not None:
        others = [find_level(group_name(settings.comparison), labels)]
    else:
        others = sorted(set(labels[included].dropna()) - {reference}) or levels.drop(reference)
    if len(others) > 1:
        raise InputError(
            f"Name the `comparison` group. Beside {reference!r}, the levels of {settings.group!r} "
            f"are {listing(others, most=20)}."
        )
    if not len(others) or others[0] == reference:
        raise InputError(
            f"The group {reference!r} needs another to be compared with. The levels of "
            f"{settings.group!r} are {listing(levels, most=20)}."
        )
    return Groups(reference, others[0])


def find_level(name: str, labels: pd.Series) -> str:
    """The level that `name` stands for, whatever its case and spaces."""
    levels = {fold(level): level for level in labels.cat.categories}
    if fold(name) not in levels:
        raise unknown(f"level of {str(labels.name)!r} named", name, levels.values())
    return levels[fold(name)]
