"""What the columns of an abundance table hold, told from their names and cells."""

import re
from collections.abc import Sequence

from smhd_adapters.reading.cells import TextTable
from smhd_adapters.reading.lineage import LINEAGE, is_lineage, rank_of
from smhd_adapters.reading.numbers import BLANKS, NUMBER
from smhd_adapters.reading.sheet import SAMPLE_ID
from smhd_core.taxon_names import is_feature_id

FEATURE_ID = re.compile(
    r"#? ?([zm]?otu|asv|feature|taxon|taxa|clade|species|genus|pathway|gene ?family)s?"
    r"[ ._-]?(id|name)?"
    r"|# (Pathway|Gene Family) .*",
    re.I,
)
_ANNOTATION = re.compile(
    r"(ncbi[ ._]?)?tax(onomy|on)?[ ._]?(id|lvl|level|rank)|clade_taxid|rank|confidence|length|size"
    r"|additional_species|prevalence|clade|subspecies|species (sub)?group",
    re.I,
)


def label_columns(cells: TextTable) -> list[int]:
    """The columns that describe rows, as IDs, lineages and sample data do."""
    columns = zip(*cells.glance, strict=True)
    return [
        place
        for place, (name, column) in enumerate(zip(cells.header, columns, strict=True))
        if SAMPLE_ID.fullmatch(name) or describes_features(name) or is_text(column)
    ]


def is_taxon(name: str) -> bool:
    """Whether a name can only be a feature's."""
    return (is_feature_id(name) and not name.isdigit()) or is_lineage(name)


def is_annotation(name: str) -> bool:
    """Whether a column says more about features, as their lineages and taxonomy IDs do."""
    return bool(rank_of(name) or LINEAGE.fullmatch(name) or _ANNOTATION.fullmatch(name))


def describes_features(name: str) -> bool:
    return bool(FEATURE_ID.fullmatch(name)) or is_annotation(name)


def is_text(column: Sequence[str]) -> bool:
    written = {cell for cell in column if cell.lower() not in BLANKS}
    return bool(written) and not any(NUMBER.fullmatch(cell) for cell in written)
