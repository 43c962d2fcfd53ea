"""A zip of one-sample profiles, as one table."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from smhd_adapters.reading import limits
from smhd_adapters.reading.cells import TextTable, parse_cells
from smhd_adapters.reading.dialects import plain_table, sample_name
from smhd_adapters.reading.header import Row
from smhd_adapters.reading.signature import QZA
from smhd_core.errors import InputError


def is_collection(path: Path) -> bool:
    """Whether the file is a zip of several files, and no workbook or artifact."""
    start = limits.head(path)
    if not start.startswith(limits.ZIP) or re.match(QZA, start):
        return False
    with limits.open_archive(path) as archive:
        members = limits.members(archive)
    return len(members) > 1 and not {"[Content_Types].xml", "mimetype"} & set(members)


def read_collection(path: Path, encoding: str) -> TextTable:
    """Each sample is named after its file. A feature that a profile does not list is zero."""
    samples: Row = []
    found: dict[str, dict[int, str]] = {}
    with limits.open_archive(path) as archive:
        members = sorted(limits.members(archive))
        for place, member in enumerate(members):
            name = PurePosixPath(member).name
            profile = plain_table(parse_cells(archive.read(member), name, encoding), None)
            if len(profile.header) != 2:
                raise InputError(
                    f"{path.name} holds several files, so each must be the profile of one sample, "
                    f"but {name} is not. To read one table, unpack it and name the table itself."
                )
            samples.append(sample_name(profile))
            for feature, value in profile.rows():
                if place in found.setdefault(feature, {}):
                    raise InputError(f"{name} in {path.name} lists {feature!r} twice.")
                found[feature][place] = value
            limits.refuse_above(limits.MOST_CELLS, len(found) * len(members), "cells", path.name)

    def records() -> Iterator[Row]:
        for feature, values in found.items():
            yield [feature, *(values.get(place, "0") for place in range(len(samples)))]

    corner = profile.header[0] if profile.header[0].startswith("# ") else "taxon"
    return TextTable(path.name, [], [corner, *samples], records)
