"""The samples of the chosen studies, and their profiles, from cMD's files."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from smhd_adapters.cmd import metadata as releases
from smhd_adapters.cmd.criteria import UNITS
from smhd_adapters.cmd.hub import Hub, is_superseded
from smhd_adapters.merging import merge
from smhd_adapters.reading.limits import readable
from smhd_adapters.reading.profiles import Profiles, make_profiles
from smhd_adapters.reading.r import read_r
from smhd_core.cache import remember
from smhd_core.errors import InputError, listing, unknown
from smhd_core.progress import track
from smhd_core.table import Samples, Source, Table

CITATION = (
    "Pasolli E et al. (2017). Accessible, curated metagenomic data through ExperimentHub. "
    "Nature Methods 14:1023–1024."
)
# A subject_id or family that two studies share is one person or family: MetaHIT's recur.
_ROLES = {"subject": "subject_id", "time": "days_from_first_collection", "cluster": "family"}
_SITES = {
    "stool": "gut",
    "oralcavity": "oral",
    "nasalcavity": "nasal",
    "vagina": "vaginal",
    "skin": "skin",
    "milk": "milk",
}


def read_samples(path: Path, checksum: str, studies: tuple[str, ...], description: str) -> Samples:
    sheet = _of_chosen_studies(remember(_metadata, path, checksum), studies)
    samples = Samples(
        sheet,
        batch="study_name",
        sources=(Source(releases.FILE_NAME, checksum),),
        units=UNITS,
        description=description,
        citation=CITATION,
    )
    roles: dict[str, Any] = {role: name for role, name in _ROLES.items() if name in sheet}
    return replace(samples, **roles)


def read_table(samples: Samples, mirror: Path | str, data: str) -> Table:
    kind: Literal["taxa", "pathways"] = "pathways" if data == "pathway_abundance" else "taxa"
    studies = sorted(samples.sheet["study_name"].unique())
    if not studies:
        return Table(samples, sparse.csr_array((0, 0)), pd.DataFrame(), kind)
    hub = Hub(mirror, data, lambda path: _profiles(path, kind))
    files, sources, parts, unprofiled = {}, [], [], 0
    for study in track(studies, "Studies of curatedMetagenomicData", len(studies)):
        files[study] = path = hub.newest(study)
        sources.append(Source.of(path))
        profiles = remember(_profiles, path, kind, sources[-1].sha256)
        wanted = samples.sheet["sample_id"][samples.sheet["study_name"] == study]
        parts.append(_wanted(profiles, wanted))
        unprofiled += int((~wanted.isin(profiles.ids)).sum())
    sites = set(samples.sheet.get("body_site", ()))
    if not samples.body_site and len(sites) == 1:
        samples = replace(samples, body_site=_SITES.get(sites.pop(), ""))
    table = merge(parts).table(samples, tuple(sources))
    return replace(table, is_counts=False, notes=_notes(kind, files, unprofiled))


def _of_chosen_studies(sheet: pd.DataFrame, studies: tuple[str, ...]) -> pd.DataFrame:
    if studies == ("all",):
        return sheet
    known = sorted(sheet["study_name"].unique())
    for study in studies:
        if study not in known:
            raise unknown("study", study, known)
    return sheet[sheet["study_name"].isin(studies)]


def _notes(kind: str, files: dict[str, Path], unprofiled: int) -> tuple[str, ...]:
    notes = [
        "Profiles are MetaPhlAn 3's species, in percent."
        if kind == "taxa"
        else "Profiles are HUMAnN 3's pathway totals, without unmapped and unintegrated reads."
    ]
    if unprofiled:
        notes.append(f"Samples that the metadata list without a profile: {unprofiled:,}.")
    if old := [study for study, path in files.items() if is_superseded(path, study)]:
        notes.append(f"The mirror lacks the newest files of {listing(old, most=30)}.")
    return tuple(notes)


def _metadata(path: Path, _checksum: str) -> pd.DataFrame:
    """The checksum keys the cache, here and below."""
    return releases.read_metadata(path)


def _profiles(path: Path, kind: str, _checksum: str = "") -> Profiles:
    """One study's matrix: its species, or its pathways' totals."""
    objects = read_r(path)
    if len(objects) != 1:
        raise InputError(f"{path.name} should hold one matrix, not {listing(objects)}.")
    with readable(path.name, "a matrix of abundances"):
        values, features, ids = next(iter(objects.values())).matrix()
        matrix = sparse.csr_array(values, dtype=np.float64)
    if kind == "pathways":
        return make_profiles(ids, features, matrix.T, name=path.name, pathways=True)
    species = [row for row, name in enumerate(features) if _is_species(name)]
    names = [features[row] for row in species]
    return make_profiles(ids, names, matrix[species].T, name=path.name)


def _is_species(lineage: str) -> bool:
    return lineage.rpartition("|")[2].startswith("s__")


def _wanted(profiles: Profiles, wanted: pd.Series) -> Profiles:
    """The profiles of the `wanted` sample IDs, under their keys. One that is absent is empty."""
    rows = profiles.ids.get_indexer(wanted)
    found = np.flatnonzero(rows >= 0)
    shape = (len(wanted), len(profiles.ids))
    picking = sparse.csr_array((np.ones(len(found)), (found, rows[found])), shape)
    return replace(profiles, ids=wanted.index, abundance=picking @ profiles.abundance, sheet=None)
