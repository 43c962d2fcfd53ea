"""The filter that decides which taxa enter the models."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from smhd_core.cohort.remarks import Remarks
from smhd_core.errors import InputError, Insufficient, listing, unknown
from smhd_core.mediation.features import common_taxa
from smhd_core.study.cohort import MOST_TAXA, Taxa
from smhd_core.table import Table
from smhd_core.taxon_names import match_names, spelling_key, taxon_key


def filter_taxa(
    community: Table, in_comparison: NDArray[np.bool_], settings: Taxa
) -> tuple[pd.DataFrame, tuple[str, ...], Remarks]:
    """The kept taxa's shares, the most abundant first, and the taxa that had to be passed over.

    MDM rests on the comparison group's slopes, and a taxon that it never carries has none.
    """
    shares, names = community.shares(), community.taxonomy.index
    carried = (shares > 0).astype(np.float64)
    in_either, in_second = carried.sum(axis=0), in_comparison @ carried
    # Rounded, so that the order of summation never breaks a tie.
    mean = np.round(shares.sum(axis=0) / len(in_comparison), 13)
    remarks = Remarks()
    if settings.is_whole:
        passes = np.isin(np.arange(len(names)), common_taxa(shares, in_comparison))
    elif settings.names and settings.from_:
        matched = match_names(settings.names, names, settings.synonyms)
        passes, remarks = names.isin(list(matched.values())), _on_replicated(settings, matched)
    elif settings.names:
        passes = names.isin(find_taxa(settings.names, names, settings.synonyms))
    else:
        is_prevalent = in_either / len(in_comparison) >= settings.prevalence
        passes = is_prevalent & (in_either > 0) & (mean >= settings.min_mean)
    ranked = np.flatnonzero(passes)[names[passes].argsort()]
    ranked = ranked[np.argsort(-mean[ranked], kind="stable")]
    top = None if settings.names else settings.top
    kept = ranked[in_second[ranked] > 0][:top]
    absent = tuple(names[[at for at in ranked[:top] if not in_second[at]]])
    _refuse_unworkable(len(kept), int(np.count_nonzero(in_either)), absent)
    has_reference = not in_comparison.all()  # along an exposure, everyone is modelled
    only_there = tuple(names[kept[has_reference & (in_second[kept] == in_either[kept])]])
    table = pd.DataFrame(shares[:, kept].toarray(), community.samples.sheet.index, names[kept])
    if settings.is_whole:  # the models keep such taxa, and the intervals allow for them
        return table, absent, remarks
    return table, absent, remarks + _on_one_sided(absent, only_there)


def find_taxa(
    asked: tuple[str, ...], names: pd.Index, synonyms: Mapping[str, str] | None = None
) -> list[str]:
    """The taxa that the user typed, perhaps as a lineage or without a namesake's parents."""
    matched = match_names(asked, names, synonyms)
    for name in (name for name in asked if name not in matched):
        last = re.split(r"[|;]", name)[-1]
        key = taxon_key(last, synonyms)
        meant = list(match_names([last], names, synonyms).values()) or [
            each for each in names if taxon_key(each.partition(" (")[0], synonyms) == key
        ]
        if not meant:
            raise unknown("taxon", name, names)
        if len(meant) > 1:
            raise InputError(f"The taxon {name!r} could be any of {listing(meant)}. Name one.")
        matched[name] = meant[0]
    return [matched[name] for name in asked]


def _on_replicated(settings: Taxa, matched: dict[str, str]) -> Remarks:
    """What became of another comparison's taxa."""
    unmatched = [name for name in settings.names if name not in matched]
    tally = f"Of the {len(settings.names):,} names taken from {settings.from_!r}, "
    if not matched:
        raise InputError(
            f"{tally}none matched here.",
            "Check that both tables hold the same kind and rank, or add `taxa.synonyms` for "
            f"{listing(unmatched, most=3)}.",
        )
    renamed = [f"{a} as {b}" for a, b in matched.items() if spelling_key(a) != spelling_key(b)]
    note = f"{tally}{len(matched):,} matched here."
    if renamed:
        note += f" By a synonym: {'; '.join(renamed)}."
    if not unmatched:
        return Remarks.note(note)
    note += f" Not matched: {listing(unmatched, most=MOST_TAXA)}."
    return Remarks.note(note) + Remarks.caution(
        "unmatched taxa",
        f"{tally}{len(unmatched):,} had no sure match here ({listing(unmatched, most=3)}), so "
        "the two models hold different sets.",
    )


def _refuse_unworkable(kept: int, available: int, absent: tuple[str, ...]) -> None:
    if not kept or available < 2:
        why = f" The comparison group never carries {listing(absent)}." if absent else ""
        raise Insufficient(
            f"The filter keeps {kept} of {available:,} taxa, so there is nothing to model.{why}",
            "Loosen `taxa`, or use a lower rank.",
        )
    if kept > MOST_TAXA:
        raise InputError(
            f"The filter keeps {kept:,} taxa, and the limit for the models is {MOST_TAXA:,}.",
            "Set `top`, raise `min_prevalence`, or use a higher rank.",
        )


def _on_one_sided(absent: tuple[str, ...], only_there: tuple[str, ...]) -> Remarks:
    remarks = Remarks()
    if absent:
        remarks += Remarks.caution(
            "absent in comparison",
            f"The comparison group never carries {listing(absent, most=3)}. No effect can be "
            "estimated for what a group lacks, so it counts among all other taxa.",
        )
    if only_there:
        remarks += Remarks.caution(
            "absent in reference",
            f"The reference group never carries {listing(only_there, most=3)}. How much of the "
            "gap falls to what a group lacks depends on the value that stands in for zero.",
        )
    return remarks
