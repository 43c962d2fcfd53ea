"""Lineages in the spellings of Greengenes, SILVA, GTDB, NCBI, mothur, MetaPhlAn and Kraken."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

import pandas as pd

from smhd_adapters.reading.ranks import DOMAINS, UNRANKED, infer_ranks, refuse_doubtful_ranks
from smhd_core.study.cohort import RANKS
from smhd_core.taxon_names import ANIMALS_AND_PLANTS, is_local, looks_like_taxon

Lineage = tuple[tuple[str, str], ...]  # (rank, name) from the top; other ranks, such as "t", too

LINEAGE = re.compile(r"#?((consensus[ _]?)?(taxonomy|lineage)|taxon|classification)", re.I)
_BY_PREFIX: dict[str, str] = {
    **{rank[0]: rank for rank in RANKS},
    **{f"d_{depth}": rank for depth, rank in enumerate(RANKS)},
    "d": "kingdom",
    "sk": "kingdom",
}
_BY_NAME = {"domain": "kingdom", "superkingdom": "kingdom"} | {str(rank): rank for rank in RANKS}
_NUMBERED_RANK = re.compile(r"(rank|taxonomy|ta|level|v)[ _]?\d", re.I)  # phyloseq's, biomformat's
_PREFIX = re.compile(r"(sk|[a-z]\d?|d_\d+)(?:__|:)", re.IGNORECASE)
# R turns the separators in a header into dots, and SINTAX writes d:Bacteria,p:Firmicutes.
_SEPARATOR = re.compile(r"[;|]|[.,\s]+(?=(?:[a-z]|D_\d+)__)|,(?=[a-z]:)|\.(?=__)")
_CONFIDENCE = re.compile(r"\(\d+(\.\d+)?\)$")
_PLACEHOLDER = re.compile(
    r"_*|na|nan|n/a|none|others?|spp?\.?|bacterium|organism|incertae[ _]sedis|ambiguous_taxa"
    r"|human[ _]gut|no blast hit|.*metagenome|.*[ _](unclassified|uncultured|noname|spp?\.?)"
    r"|(unclassified|uncultured|unassigned|unidentified|unknown)([ _].*)?"
    r"|(?-i:.*_(ph|cl|or|fa|ge))",
    re.IGNORECASE,
)
_EPITHET = re.compile(r"[a-z][a-z/-]+(_[A-Z]+)?")


def lineages_in(labels: Iterable[str], header: str = "") -> list[Lineage]:
    """The labels as lineages. Plain names, such as a|b, have none, unless `header` is a rank."""
    names, rank = list(labels), rank_of(header)
    tops = {_tokens(name)[:1] for name in names if is_lineage(name)}
    placed = [name if _tokens(name)[:1] in tops else "" for name in names]
    lineages = split_lineages(placed)
    plain = sum(not (label or is_bin(name)) for label, name in zip(placed, names, strict=True))
    if plain <= sum(len(lineage) > 1 for lineage in lineages) / 10:
        return lineages
    words = [re.split("[ _]", name) for name in names]
    if not rank or any(map(is_placeholder, names)) or not all(map(looks_like_taxon, names)):
        return [()] * len(names)
    if all(len(each) == 1 for each in words) and rank != "species":
        return [((rank, name),) for name in names]
    if all(len(each) > 1 and each[0] != "Candidatus" for each in words) and rank == "species":
        return [(("genus", w[0]), (rank, name)) for w, name in zip(words, names, strict=True)]
    return [()] * len(names)


def lineages_in_columns(columns: Mapping[str, Sequence[str]]) -> list[Lineage] | None:
    """From what describes features: lineages, a column for each rank, or each row's rank."""
    lower = {name.lower(): cells for name, cells in columns.items()}
    ranks = next((cells for cells in columns.values() if _mostly(rank_of, cells)), None)
    labels = next((cells for cells in columns.values() if _mostly(is_nested, cells)), None)
    by_rank = [name for name in columns if rank_of(name)]
    if numbered := [
        cells for name, cells in sorted(lower.items()) if _NUMBERED_RANK.fullmatch(name)
    ]:
        labels = labels or [";".join(row) for row in zip(*numbered, strict=True)]
    if labels is None and not by_rank:
        labels = next((cells for name, cells in lower.items() if LINEAGE.fullmatch(name)), None)
    if labels is None and not by_rank:  # a column for each rank, under names of their own
        latin = [cells for cells in columns.values() if _mostly(looks_like_taxon, cells)]
        joined = [";".join(row) for row in zip(*latin, strict=True)]
        labels = joined if _mostly(is_nested, joined) else None
    if ranks and (names := lower.get("name") or labels):
        # A lineage may end at its taxon's parent, or be absent.
        above = zip(labels or names, names, strict=True)
        paths = [
            f"{path.removesuffix(name).rstrip(';')};{name}".lstrip(";") for path, name in above
        ]
        return split_lineages(paths, [rank_of(cell) for cell in ranks])
    if labels is None and not by_rank:
        return None
    # From the top, and a domain before a kingdom, whatever the order of the columns.
    by_rank.sort(key=lambda name: list(_BY_NAME).index(name.lower().lstrip("#")))
    steps = [[_step(rank_of(name), cell) for cell in columns[name]] for name in by_rank]
    if labels is None:
        return [sum(row, ()) for row in zip(*steps, strict=True)]
    return [
        own + tuple(step for step in sum(row, ()) if step[0] not in dict(own))
        for own, *row in zip(split_lineages(labels), *steps, strict=True)
    ]


def split_lineages(labels: Sequence[str], last: Sequence[str | None] = ()) -> list[Lineage]:
    """`last` is the rank of each lineage's last name, where a column gives it."""
    given = list(zip(labels, last or [None] * len(labels), strict=True))
    lineages = {each: _split(*each) for each in dict.fromkeys(given)}
    # A lineage that shows no rank itself starts where the others do.
    tops = Counter(lineage[0][0] for lineage in lineages.values() if lineage)
    top = next((rank for rank, _ in tops.most_common() if rank in RANKS), None)
    for each, lineage in lineages.items():
        if top and not last and all(rank == UNRANKED for rank, _ in lineage):
            lineages[each] = _split(*each, top)
    if not last:
        refuse_doubtful_ranks(found for (label, _), found in lineages.items() if "__" not in label)
    return [lineages[each] for each in given]


def is_lineage(label: str) -> bool:
    names = _tokens(label)
    if not names or _PREFIX.match(names[0]) or names[0].lower() in DOMAINS:
        return bool(names)
    return len(names) > 1 and any(name.endswith(("ales", "aceae")) for name in names)


def is_placeholder(name: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(name))


def is_bin(label: str) -> bool:
    """Whether a label stands for what has no name even at the top: Unassigned;__;__."""
    return bool(label) and is_placeholder(label.split(";")[0])


def rank_of(name: str) -> str | None:
    """The rank that a column's name, or a cell, stands for."""
    return _BY_NAME.get(name.lower().lstrip("#"))


def taxonomy_of(lineages: Sequence[Lineage], features: pd.Index) -> pd.DataFrame:
    names = {lineage: _names(lineage) for lineage in set(lineages)}
    rows = [names[lineage] for lineage in lineages]
    taxonomy = pd.DataFrame(rows, index=features, columns=list(RANKS), dtype=object)
    return taxonomy.loc[:, (taxonomy != "").any()]


def _split(label: str, last: str | None, top: str | None = None) -> Lineage:
    names = _tokens(label)
    if label.startswith("D_0__"):  # SILVA's prefixes only count the steps
        names, top = tuple(re.sub(r"^D_\d+__", "", name) for name in names), "kingdom"
    if not any(map(_PREFIX.match, names)):
        steps = zip(infer_ranks(names, top, last), names, strict=True)
        return tuple((rank, name) for rank, name in steps if name.strip("_"))
    rank, lineage = "", []
    for name in names:  # one without a prefix, such as Other, is a rank below the one before
        rank = dict(zip(("", *RANKS), RANKS, strict=False)).get(rank, "t")
        if prefix := _PREFIX.match(name):
            rank, name = _BY_PREFIX.get(prefix[1].lower(), prefix[1]), name[prefix.end() :]
        lineage += [(rank, name.strip(" _"))] if name.strip(" _") else []
    return tuple(lineage)


def is_nested(label: str) -> bool:
    return len(_tokens(label)) > 1 and is_lineage(label)


def _mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    some = [cell for cell in cells[:: 1 + len(cells) // 200] if cell]
    return sum(bool(test(cell)) for cell in some) > len(some) / 3


@lru_cache(2**16)
def _tokens(label: str) -> tuple[str, ...]:
    tokens = [_bare(token) for token in _SEPARATOR.split(label)]
    while tokens and tokens[0].lower() in ("root", "r__root", "cellular organisms"):
        del tokens[0]
    return tuple(tokens)


def _bare(token: str) -> str:
    return _CONFIDENCE.sub("", token.replace('"', "").strip())


@lru_cache(2**16)
def _step(rank: str, cell: str) -> Lineage:
    name = _bare(cell)
    if prefix := _PREFIX.match(name):
        rank, name = _BY_PREFIX.get(prefix[1].lower(), rank), name[prefix.end() :]
    return ((rank, name),) if name not in ("", "NA") else ()


def _names(lineage: Lineage) -> tuple[str, ...]:
    names: dict[str, str] = dict.fromkeys(RANKS, "")
    for rank, name in reversed(lineage):  # so that a domain wins over a kingdom below it
        if rank in names and not is_placeholder(name):
            names[rank] = name
    if lineage and not any(names.values()) and lineage[-1][0] in RANKS[-2:]:
        rank, name = lineage[-1]  # Alistipes_unclassified says something, if it stands alone
        names[rank] = "" if is_local(name) or not re.search("[ _]", name) else name
    # Eukaryota would not tell a host from a yeast.
    hosts = (name for _, name in lineage[:4] if name.lower() in ANIMALS_AND_PLANTS[:4])
    names["kingdom"] = next(hosts, names["kingdom"])
    if _EPITHET.fullmatch(names["species"]) and len(lineage) > 1:
        names["species"] = f"{names['genus']} {names['species']}" if names["genus"] else ""
    return tuple(names.values())
