"""One profile for each sample, from a BIOM table or from Qiita's zip of many."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

import numpy as np
import pandas as pd

from smhd_adapters.merging import merge
from smhd_adapters.reading import limits
from smhd_adapters.reading.biom import outline, parse_biom, read_biom
from smhd_adapters.reading.profiles import Profiles
from smhd_core.errors import InputError, unknown
from smhd_core.progress import track
from smhd_core.table import Loss

MOST_ARCHIVE_BYTES = 32 * 2**30
# Closed-reference OTUs, as in the paper; then Deblur's 16S sequences; then all of Deblur's.
_AMPLICON_TABLES = ("otu_table.biom", "reference-hit.biom", "all.biom")
_WITH_RUN = re.compile(r"^(?:10317\.)?(\d{9}[A-Za-z]?)\.\d+$")
SEQUENCE = re.compile(r"[ACGTN]{50,}", re.IGNORECASE)


@dataclass(frozen=True)
class _Member:
    """What is remembered of a table while the others in the archive are looked at."""

    info: ZipInfo
    pipeline: str
    has_lineages: bool
    has_sequences: bool
    ids: list[str]


def refuse_large_file(path: Path) -> None:
    most = MOST_ARCHIVE_BYTES if limits.head(path).startswith(limits.ZIP) else limits.MOST_BYTES
    limits.refuse_above(most, path.stat().st_size, "bytes", path.name)


def read_runs(path: Path, pipeline: str | None) -> Profiles:
    """Every sequencing run of one pipeline. A sample's ID may recur."""
    if not limits.head(path).startswith(limits.ZIP):
        return read_biom(path)
    with limits.open_archive(path, most_bytes=MOST_ARCHIVE_BYTES) as archive:
        tables = _tables(archive, path.name, pipeline)
        found = [_member(archive, info) for info in track(tables, "Qiita's tables", len(tables))]
        members = [member for member in found if member]
        chosen = _of_one_pipeline(members, pipeline, path.name)
        runs = merge([parse_biom(archive.read(each.info), each.info.filename) for each in chosen])
    notes = [f"Of the archive's tables, those of one pipeline were read: {chosen[0].pipeline}."]
    if len(members) < len(found):
        notes.append(f"Empty or unreadable tables passed over: {len(found) - len(members):,}.")
    others = sorted(_samples(members) - _samples(chosen))
    losses = (Loss("only in tables of other pipelines", len(others), tuple(others[:5])),)
    return replace(runs, notes=tuple(notes), losses=losses if others else ())


def under_survey_ids(runs: Profiles, listed: pd.Index) -> Profiles:
    """Early tables write a barcode and a run's number where the survey has study and barcode."""
    ids = runs.ids.where(
        runs.ids.isin(listed), runs.ids.str.replace(_WITH_RUN, r"10317.\1", regex=True)
    )
    if ids.equals(runs.ids):
        return runs
    note = (
        "The table names its samples by barcode and run. They were joined to the survey by "
        "barcode, after the study's number, 10317."
    )
    return replace(runs, ids=pd.Index(ids, dtype=object)).noting(note)


def deepest(runs: Profiles) -> Profiles:
    """Each sample's run with the most reads. A sum would count reprocessed reads twice."""
    if runs.ids.is_unique:
        return runs
    # Equally deep runs are told apart by their content, so that the order of rows has no say.
    names = runs.taxonomy.index.argsort().argsort()
    order = np.lexsort((runs.abundance @ names, -runs.abundance.sum(axis=1)))
    kept = np.sort(order[~runs.ids[order].duplicated()])
    repeated = runs.ids[runs.ids.duplicated()].nunique()
    note = f"Samples with several runs, of which the deepest was kept: {repeated:,}."
    return replace(runs, ids=runs.ids[kept], abundance=runs.abundance[kept]).noting(note)


def _tables(archive: ZipFile, name: str, pipeline: str | None) -> list[ZipInfo]:
    tables = [
        info
        for info in sorted(archive.infolist(), key=lambda info: info.filename)
        if info.filename.endswith(".biom") and not info.filename.startswith("__MACOSX/")
    ]
    amplicons = [info for info in tables if _kind(info) in _AMPLICON_TABLES]
    tables = amplicons if amplicons and pipeline is None else tables
    for info in tables:
        limits.refuse_above(limits.MOST_BYTES, info.file_size, "bytes in one table", name)
    return tables


def _kind(info: ZipInfo) -> str:
    return re.sub(r"^\d+_", "", PurePosixPath(info.filename).name)


def _member(archive: ZipFile, info: ZipInfo) -> _Member | None:
    try:
        ids, feature, has_lineages = outline(archive.read(info), info.filename)
    except InputError:  # Qiita keeps the empty table of a run that failed
        return None
    # Qiita has a numbered folder for each run. Other folders, such as 100nt, name a pipeline.
    parts = PurePosixPath(info.filename).parent.parts
    folder = "/".join(p for p in parts if not p.isdigit() and p not in ("BIOM", "processed_data"))
    length = f"{len(feature)}nt" if SEQUENCE.fullmatch(feature) else ""
    pipeline = " ".join(filter(None, (_kind(info), length, folder)))
    return _Member(info, pipeline, has_lineages, bool(length), ids)


def _of_one_pipeline(members: list[_Member], named: str | None, archive: str) -> list[_Member]:
    """Pipelines differ in their features, so mixing them would make samples differ too."""
    pipelines = defaultdict(list)
    for member in members:
        pipelines[member.pipeline].append(member)
    if not pipelines:
        raise InputError(f"{archive} holds no readable BIOM table.")
    if named is not None and named not in pipelines:
        raise unknown(f"pipeline in {archive} named", named, sorted(pipelines))
    return pipelines[named] if named else min(pipelines.values(), key=_preference)


def _preference(members: list[_Member]) -> tuple[bool, bool, int, int, str]:
    """Blooms can be removed only from tables of sequences."""
    kind = _kind(members[0].info)
    place = _AMPLICON_TABLES.index(kind) if kind in _AMPLICON_TABLES else 0
    lacks_lineages = not any(member.has_lineages for member in members)
    return (
        lacks_lineages,
        not members[0].has_sequences,
        -len(_samples(members)),
        place,
        members[0].pipeline,
    )


def _samples(members: list[_Member]) -> set[str]:
    return {name for member in members for name in member.ids}
