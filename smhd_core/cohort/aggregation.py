"""Features summed to one taxonomic rank."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_core.errors import InputError, listing
from smhd_core.table import Table

UNCLASSIFIED = "unclassified"


def choose_rank(table: Table, asked: str | None) -> str | None:
    """Species if most abundance has a species name, else the next rank up that has any names."""
    is_named = table.taxonomy != ""
    ranks = [rank for rank in table.taxonomy.columns if is_named[rank].any()]
    if not ranks or asked == "feature":
        return None
    if asked is not None and asked not in ranks:
        raise InputError(f"The table names no {asked}.", f"Its ranks are {listing(ranks)}.")
    if asked is None and ranks[-1] == "species" and len(ranks) > 1:
        abundance = table.shares().sum(axis=0)
        if abundance[is_named["species"].to_numpy()].sum() < abundance.sum() / 2:
            return ranks[-2]
    return asked or ranks[-1]


def aggregate(table: Table, rank: str | None) -> Table:
    """One feature for each lineage down to `rank`, sorted by name, with remainders last.

    Only equal lineages are summed, so unnamed or namesake taxa of different parents stay apart.
    """
    taxonomy = table.taxonomy
    names = taxonomy.index
    if rank is not None:
        taxonomy = taxonomy.loc[:, :rank]
        lineage = taxonomy.groupby(list(taxonomy.columns), sort=False).ngroup().to_numpy()
        distinct = taxonomy.iloc[np.unique(lineage, return_index=True)[1]]
        names = pd.Index(_names(distinct.to_numpy().tolist(), rank))[lineage]
    is_remainder = np.arange(len(names)) >= len(names) - table.remainders
    if rank is not None:
        is_remainder &= (taxonomy[rank] == "").to_numpy()
    remainders = names[is_remainder].difference(names[~is_remainder]).sort_values()
    taxa = names.difference(remainders).sort_values().append(remainders)
    taxon = taxa.get_indexer(names)
    members = sparse.csr_array((np.ones(len(taxon)), (np.arange(len(taxon)), taxon)))
    abundance = table.abundance @ members
    abundance.sort_indices()
    taxonomy = taxonomy.iloc[np.unique(taxon, return_index=True)[1]].set_axis(taxa)
    return replace(table, abundance=abundance, taxonomy=taxonomy, remainders=len(remainders))


def without_unseen(table: Table) -> Table:
    seen = np.flatnonzero(table.abundance.sum(axis=0))
    remainders = int((seen >= len(table.taxonomy) - table.remainders).sum())
    abundance, taxonomy = table.abundance[:, seen], table.taxonomy.iloc[seen]
    return replace(table, abundance=abundance, taxonomy=taxonomy, remainders=remainders)


def _names(lineages: list[list[str]], rank: str) -> list[str]:
    """The source's own names, with as many parents in brackets as tell namesakes apart."""
    plain = [_name(lineage, rank) for lineage in lineages]
    names = list(plain)
    for depth in range(2, len(lineages[0]) + 1):
        parents = defaultdict(set)
        for name, lineage in zip(names, lineages, strict=True):
            parents[name].add(tuple(lineage[:-1]))
        for at, lineage in enumerate(lineages):
            if len(parents[names[at]]) > 1:
                path = "; ".join(parent or "unnamed" for parent in lineage[-depth:-1])
                names[at] = f"{plain[at]} ({path})"
    return names


def _name(lineage: list[str], rank: str) -> str:
    *parents, name = lineage
    parent = next(filter(None, reversed(parents)), "")
    if not name:
        return f"{UNCLASSIFIED} {parent}".strip()
    is_epithet = rank == "species" and name[0].islower() and parents and parents[-1]
    return f"{parent} {name}" if is_epithet and parent not in name else name
