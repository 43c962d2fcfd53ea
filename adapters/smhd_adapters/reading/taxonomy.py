"""Taxonomy files, which QIIME 2, mothur, DADA2 and SINTAX keep apart from the abundances."""

import re
from dataclasses import replace

from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.lineage import Lineage, lineages_in_columns, taxonomy_of
from smhd_adapters.reading.profiles import Profiles
from smhd_core.errors import InputError, listing

# From the first rank below 0.8, the cutoff that SINTAX's manual advises.
_UNSURE = re.compile(r"(^|,)[a-z]:[^,]*\(0\.[0-7]\d*\).*")


def with_taxonomy(profiles: Profiles, cells: TextTable) -> Profiles:
    features = profiles.taxonomy.index
    lineages = _read(cells, set(features))
    absent = [feature for feature in features if feature not in lineages]
    if len(absent) > len(features) / 2:
        raise InputError(
            f"{cells.name} has no lineage for {len(absent):,} of the table's {len(features):,} "
            f"features, such as {absent[0][:60]!r}. It lists "
            f"{listing((n[:60] for n in lineages), most=2)}. "
            "Give the taxonomy that was made for this table."
        )
    taxonomy = taxonomy_of([lineages.get(feature, ()) for feature in features], features)
    if taxonomy.columns.empty:
        raise InputError(
            f"Nothing in {cells.name} shows the ranks of its names. Give them prefixes, such as "
            "f__ and g__, or a column for each rank."
        )
    notes = [f"{len(absent):,} features are not in the taxonomy, and count as unclassified."]
    return replace(profiles, taxonomy=taxonomy, notes=(*profiles.notes, *(notes if absent else [])))


def _read(cells: TextTable, features: set[str]) -> dict[str, Lineage]:
    """Lineages by feature, from whichever column holds the features' names."""
    rows = [[cell.strip() for cell in row] for row in cells.rows(ragged=True)]
    header = cells.header
    if _feature(header[0]) in features or re.search(";|,[a-z]:", "".join(header)):  # no header
        header, rows = [f"{n}" if n != 1 else "Taxon" for n in range(len(header))], [header, *rows]
    columns = dict(zip(header, zip(*rows, strict=True), strict=False))
    ids = max(zip(*rows, strict=True), key=lambda ids: len(features.intersection(ids)), default=())
    if set(columns.get("2", ())) & {"+", "-"}:  # SINTAX: a strand, then what passed its cutoff
        columns = {"Taxon": columns.get("3") or tuple(_UNSURE.sub("", row[1]) for row in rows)}
    lineages = lineages_in_columns(columns)
    if lineages is None:
        raise InputError(
            f"{cells.name} has neither a column of lineages named 'Taxon' or 'Taxonomy' nor a "
            f"column for each rank. Its header is {listing(header)}."
        )
    by_feature: dict[str, Lineage] = {}
    for feature, lineage in zip(ids, lineages, strict=True):
        if (
            by_feature.setdefault(feature if feature in features else _feature(feature), lineage)
            != lineage
        ):
            raise InputError(f"{cells.name} gives {feature!r} two different lineages.")
    return by_feature


def _feature(label: str) -> str:
    return label.partition(";size=")[0]
