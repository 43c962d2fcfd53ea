"""The stool samples that are in both the survey and the runs."""

from dataclasses import replace
from pathlib import Path
from zipfile import is_zipfile

import pandas as pd

from smhd_adapters.agp import survey
from smhd_adapters.agp.blooms import without_blooms
from smhd_adapters.agp.criteria import UNITS
from smhd_adapters.agp.runs import deepest, read_runs, refuse_large_file, under_survey_ids
from smhd_adapters.reading import limits
from smhd_adapters.reading.biom import read_biom
from smhd_adapters.reading.profiles import Profiles
from smhd_adapters.reading.sheet import find_id_column, join
from smhd_core.cache import remember
from smhd_core.errors import InputError
from smhd_core.table import Loss, Samples, Source

CITATION = (
    "McDonald D et al. (2018). American Gut: an open platform for citizen science microbiome "
    "research. mSystems 3:e00031-18."
)


def check_survey(path: Path, encoding: str) -> None:
    content = limits.unpacked(path)
    if not (content.startswith(limits.ZIP) or content.endswith((b"\n", b"\r"))):
        raise InputError("It ends in the middle of a line.")
    survey.read_survey(path, encoding)


def check_runs(path: Path) -> None:
    """A zip ends in its directory, so one that opens is whole."""
    if not is_zipfile(path):
        read_biom(path)


def read(
    abundance: Path, metadata: Path, pipeline: str | None, encoding: str, remove_blooms: bool
) -> tuple[Samples, Profiles]:
    for path in (abundance, metadata):
        refuse_large_file(path)
    sources = (Source.of(abundance), Source.of(metadata))
    samples, profiles = remember(_read, abundance, metadata, pipeline, encoding, sources)
    if remove_blooms:
        profiles, listed = without_blooms(profiles, abundance)
        samples = replace(samples, sources=sources + listed)
    if profiles.is_counts:
        reads = pd.Series(profiles.abundance.sum(axis=1), profiles.ids)
        samples = replace(samples, sheet=samples.sheet.assign(reads=reads))
    return samples, profiles


def _read(
    abundance: Path,
    metadata: Path,
    pipeline: str | None,
    encoding: str,
    sources: tuple[Source, ...],
) -> tuple[Samples, Profiles]:
    sheet, runs = survey.read_survey(metadata, encoding), read_runs(abundance, pipeline)
    listed = pd.Index(sheet[find_id_column(sheet, runs.ids)])
    profiles = deepest(under_survey_ids(runs, listed))
    sheet, losses = join(sheet, profiles.ids)
    sheet = survey.cleaned(sheet)
    is_stool = survey.is_stool(sheet)
    if not is_stool.any():
        raise InputError(
            f"No sample that is in both {abundance.name} and {metadata.name} is stool."
        )
    if len(others := sheet.index[~is_stool]):
        losses += (Loss("not of stool", len(others), tuple(others[:5])),)
    sheet = sheet[is_stool]
    sheet = sheet.assign(**survey.derived(sheet))
    samples = Samples(
        sheet,
        subject=survey.SUBJECT,
        time=survey.TIME if survey.TIME in sheet else None,
        sources=sources,
        losses=(*profiles.losses, *losses),
        units=UNITS,
        citation=CITATION,
        body_site="gut",
    )
    return samples, profiles
