"""Tools' text tables, reshaped into plain ones: a name, then a number for each sample."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import PurePath

import pandas as pd

from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.header import Row, filled
from smhd_adapters.reading.lineage import is_lineage, lineages_in_columns
from smhd_adapters.reading.numbers import NUMBER
from smhd_core.errors import InputError, Mend, listing, unknown

_BRACKEN = ("name", "taxonomy_id", "taxonomy_lvl")
_DOMAINS = ("Archaea", "Bacteria", "Eukaryota", "Viruses")
_HUMANN_UNIT = re.compile(r"_Abundance(-RPKs|-CPM|-RELAB)*$")
_KRAKEN_RANK = re.compile(r"[URDKPCOFGS]\d*|-")


def plain_table(
    cells: TextTable, sheet: pd.DataFrame | None, label: str | None = None
) -> TextTable:
    header = [name.lower().lstrip("#") for name in cells.header]
    if header[:2] == ["label", "group"]:
        return _mothur(cells, label)
    if "numotus" in header or "daughterlevels" in header:
        raise InputError(
            f"{cells.name} is from mothur, but is not a .shared file as mothur writes it, which "
            "starts with the columns label, Group and numOtus. Give that file."
        )
    if set(_BRACKEN) <= set(header):
        return _bracken(cells, [header.index(name) for name in _BRACKEN])
    if header[:2] == ["perc", "tot_all"]:
        return _combined_reports(cells)
    if "taxreads" in header:
        raise InputError(
            f"{cells.name} is a KrakenUniq report, which is not supported. Give Kraken 2 or "
            "Bracken reports, or a table of taxa by samples."
        )
    if _is_kraken_report(cells.header):
        return _kraken_report(cells)
    if "relative_abundance" in header and header[0] == "clade_name":
        return _select(
            cells, {0: "clade_name", header.index("relative_abundance"): sample_name(cells)}
        )
    if header[:2] == ["tax_id", "abundance"]:
        return _emu(cells)
    if len(header) == 2 and is_lineage(header[0]) and NUMBER.fullmatch(header[1]):
        return _without_header(cells, ["clade_name", sample_name(cells)])
    return _without_humann_units(cells, sheet)


def _without_humann_units(cells: TextTable, sheet: pd.DataFrame | None) -> TextTable:
    """HUMAnN adds the unit to each sample's name. It stays only if the sample sheet has it too."""
    corner, *samples = cells.header
    if any(name.endswith("_Coverage") for name in samples) and corner.startswith("# Pathway"):
        raise InputError(
            f"{cells.name} holds HUMAnN's pathway coverage, which is no abundance. "
            "Give the pathabundance table."
        )
    if not all(map(_HUMANN_UNIT.search, samples)):
        return cells
    if sheet is not None and sheet.isin(samples).any(axis=None):
        return cells
    return replace(cells, header=[corner, *(_HUMANN_UNIT.sub("", name) for name in samples)])


def _select(cells: TextTable, names: dict[int, str]) -> TextTable:
    def records() -> Iterator[Row]:
        return ([row[place] for place in names] for row in cells.rows())

    return replace(cells, header=list(names.values()), records=records)


def _without_header(cells: TextTable, header: Row) -> TextTable:
    return replace(cells, header=header, records=lambda: chain([cells.header], cells.records()))


def sample_name(cells: TextTable) -> str:
    """A file of one sample is named after it."""
    return PurePath(cells.name.removesuffix(".gz")).stem


def _mothur(cells: TextTable, label: str | None) -> TextTable:
    """A shared file repeats its samples for each label, each label with its own OTUs."""
    labels = list(dict.fromkeys(row[0].strip() for row in cells.records()))
    labels = [name for name in labels if name != cells.header[0]]
    label = next((name for name in labels if name.rstrip("0") == label), label)  # YAML's 0.10
    if label is not None and label not in labels:
        raise unknown(f"label in {cells.name} named", label, labels)
    if label is None and len(labels) > 1:
        raise InputError(f"{cells.name} holds OTUs at several labels: {listing(labels)}.").mendable(
            "Choose one with `adapter: mothur` and `label`.", Mend("Name the label", "label")
        )
    header, width = cells.header, len(cells.header)
    for row in cells.records():
        if row[0] == cells.header[0]:
            header = row
        elif label in (None, row[0].strip()):
            width = filled(row)
            break
    # Without a header of its own, a label's OTUs are numbered on from the first label's.
    digits = sum(map(str.isdigit, header[-1]))
    otus = [name for name in header[3:width] if name.strip()]
    otus += [f"Otu{number:0{digits}}" for number in range(len(otus) + 1, width - 2)]

    def records() -> Iterator[Row]:
        wanted = (row for row in cells.records() if row[0].strip() == (label or labels[0]))
        return ((row[1:2] or [""]) + row[3:] for row in wanted)

    return replace(cells, header=["sample", *otus], records=records)


def _bracken(cells: TextTable, labels: list[int]) -> TextTable:
    """Bracken gives each sample twice, as reads and as a fraction. The reads are kept."""
    samples = {
        place: sample_name(cells) if name.lower() == "new_est_reads" else name[:-4]
        for place, name in enumerate(cells.header)
        if name.lower() == "new_est_reads" or name.lower().endswith("_num")
    } or {place: name for place, name in enumerate(cells.header) if name and place not in labels}
    named = _select(cells, dict.fromkeys(labels, "") | samples)

    def records() -> Iterator[Row]:
        seen = set()
        for name, taxid, rank, *reads in named.rows():
            label = f"{rank.strip().lower()}__{name.strip()}"
            yield [f"{label} {taxid}" if label in seen else label, *reads]  # NCBI has homonyms
            seen.add(label)

    return replace(cells, header=["taxon", *samples.values()], records=records)


def _emu(cells: TextTable) -> TextTable:
    """One sample's profile, with a column for each rank."""
    columns = dict(zip(cells.header, zip(*cells.rows(ragged=True), strict=True), strict=False))
    shares: dict[str, float] = defaultdict(float)
    for lineage, share in zip(
        lineages_in_columns(columns) or (), columns["abundance"], strict=False
    ):
        label = "|".join(f"{rank[0]}__{name}" for rank, name in lineage)
        shares[label or "unclassified"] += float(share) if NUMBER.fullmatch(share) else math.nan
    rows = [[label, str(share)] for label, share in shares.items()]
    return replace(cells, header=["taxon", sample_name(cells)], records=lambda: iter(rows))


def _is_kraken_report(row: Row) -> bool:
    return (
        len(row) in (6, 8)
        and all(NUMBER.fullmatch(cell) for cell in (*row[:-3], row[-2]))
        and bool(_KRAKEN_RANK.fullmatch(row[-3]))
    )


def _kraken_report(cells: TextTable) -> TextTable:
    return _report(_without_header(cells, cells.header), {1: sample_name(cells)})


def _combined_reports(cells: TextTable) -> TextTable:
    """KrakenTools' combine_kreports numbers its columns, and names the samples in comments."""
    places = [place for place, name in enumerate(cells.header) if name.endswith("_all")][1:]
    listed = [row for row in cells.preamble if row[0].startswith("#") and len(row) == 2]
    names = [
        PurePath(file).stem if alias == f"#S{number}" else alias[1:]
        for number, (alias, file) in enumerate(listed, start=1)
    ]
    if len(names) != len(places):
        names = [cells.header[place].removesuffix("_all") for place in places]
    samples = dict(zip(places, names, strict=True))
    return _report(cells, samples)


def _report(cells: TextTable, samples: dict[int, str]) -> TextTable:
    """A report lists its tree depth first, indenting each name, with the reads of each clade."""

    def records() -> Iterator[Row]:
        path: list[tuple[int, str]] = []
        seen = set()
        for row in cells.rows():
            rank, taxid, name = row[-3].strip(), row[-2].strip(), row[-1]
            if rank == "U":
                yield ["unclassified", *(row[place] for place in samples)]
            depth = len(name) - len(name.lstrip())
            step = f"{rank.lower()}__{name.strip()}" if rank in tuple("DKPCOFGS") else ""
            if rank.startswith("R") and name.strip() in _DOMAINS:
                step = f"d__{name.strip()}"  # some databases give domains no rank of their own
            path = [*(above for above in path if above[0] < depth), (depth, step)]
            if step:
                lineage = "|".join(step for _, step in path if step)
                lineage += f" {taxid}" if lineage in seen else ""
                seen.add(lineage)
                yield [lineage, *(row[place] for place in samples)]

    if not any(row[-1].startswith(" ") for row in cells.rows()):
        raise InputError(
            f"{cells.name} is a Kraken report that has lost the indentation of its names, "
            "which holds the lineages. Give the file as Kraken wrote it."
        )
    return replace(cells, header=["taxon", *samples.values()], records=records)
