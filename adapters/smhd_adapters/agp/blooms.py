"""Bacteria that grow while a stool sample is in the post (Amir et al. 2017)."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from smhd_adapters.agp.runs import SEQUENCE
from smhd_adapters.download import download
from smhd_adapters.reading.profiles import Profiles
from smhd_core.errors import InputError
from smhd_core.microbes import count_omissions
from smhd_core.source import Source

NAME = "newbloom.all.fna"
URL = (
    "https://github.com/knightlab-analyses/bloom-analyses/raw/"
    f"cf4188655a6448a7d9041523af1419419617f03c/data/{NAME}"
)
SHA256 = "16a8584a62f197713785d93bb6bac50152308aafd081357b784c04b844bb67c2"
_ADVICE = f"Put a copy of {NAME} beside the table, or set `remove_blooms: false`."


def without_blooms(profiles: Profiles, beside: Path) -> tuple[Profiles, tuple[Source, ...]]:
    """Reads are trimmed to some length, so one that starts as a bloom does is that bloom."""
    names = profiles.taxonomy.index
    if not SEQUENCE.fullmatch(names[0]):
        note = (
            "The table's features are no sequences, so bacteria that grow in the post could not be "
            "removed here. The release of 2016 had them removed before its OTUs were picked."
        )
        return profiles.noting(note), ()
    path = beside.with_name(NAME)
    if not path.is_file():
        path = download(URL, SHA256, advice=_ADVICE, most_bytes=2**20)
    records = path.read_bytes().upper().split(b">")[1:]
    if not (blooms := [b"".join(record.splitlines()[1:]) for record in records]):
        raise InputError(f"{NAME} holds no sequences.", "Copy it again, or delete it.")
    reads = (name.upper().encode() for name in names)
    found = [any(read[: len(bloom)] == bloom[: len(read)] for bloom in blooms) for read in reads]
    reasons = {"bacteria that grow in the post": np.array(found)}
    kept, omissions = count_omissions(profiles.abundance, names, reasons)
    return replace(
        profiles,
        abundance=profiles.abundance[:, kept],
        taxonomy=profiles.taxonomy.iloc[kept],
        omissions=profiles.omissions + omissions,
    ), (Source.of(path),)
