"""Taxonomy files, which QIIME 2, mothur and DADA2 keep apart from the abundances."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.columns import LINEAGE
from smhd_adapters.reading.lineage import (
    Lineage,
    is_lineage,
    lineages_by_rank,
    rank_of,
    split_lineage,
    taxonomy_of,
)
from smhd_adapters.reading.profiles import Profiles
from smhd_core.errors import InputError, listing


def lineages_in_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], name: str
) -> list[Lineage]:
    """From a column of lineages, or from a column for each rank."""
    if any(map(rank_of, header)):
        return lineages_by_rank(header, rows)
    for place, column in enumerate(header):
        if LINEAGE.fullmatch(column) or is_lineage(column):
            return [split_lineage(row[place]) for row in rows]
    raise InputError(
        f"{name} has neither a column of lineages named 'Taxon' or 'Taxonomy' nor a column for "
        f"each rank. Its header is {listing(header)}."
    )


def read_taxonomy(cells: TextTable, features: Sequence[str]) -> dict[str, Lineage]:
    """Lineages by feature, from whichever column holds the features' names."""
    rows = cells.text(range(len(cells.header)))
    if any(";" in name for name in cells.header):  # QIIME 1 and mothur write some without a header
        rows.insert(0, cells.header)
    lineages, wanted = lineages_in_table(cells.header, rows, cells.name), set(features)
    ids = max(zip(*rows, strict=True), key=lambda ids: len(wanted.intersection(ids)), default=())
    by_feature: dict[str, Lineage] = {}
    for feature, lineage in zip(ids, lineages, strict=True):
        if by_feature.setdefault(feature, lineage) != lineage:
            raise InputError(f"{cells.name} gives {feature!r} two different lineages.")
    return by_feature


def with_taxonomy(profiles: Profiles, lineages: Mapping[str, Lineage], name: str) -> Profiles:
    features = profiles.taxonomy.index
    absent = [feature for feature in features if feature not in lineages]
    if len(absent) > len(features) / 2:
        raise InputError(
            f"{name} has no lineage for {len(absent):,} of the table's {len(features):,} features, "
            f"such as {absent[0][:60]!r}. It lists {listing((n[:60] for n in lineages), most=2)}. "
            "Give the taxonomy that was made for this table."
        )
    taxonomy = taxonomy_of([lineages.get(feature, ()) for feature in features], features)
    notes = [f"{len(absent):,} features are not in the taxonomy, and count as unclassified."]
    return replace(profiles, taxonomy=taxonomy, notes=(*profiles.notes, *notes * bool(absent)))
