"""phyloseq objects."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from smhd_adapters import reading
from smhd_adapters.reading import limits
from smhd_adapters.reading.files import FileAdapter

if TYPE_CHECKING:
    import pandas as pd

    from smhd_adapters.reading.lineage import Lineage
    from smhd_adapters.reading.profiles import Profiles
    from smhd_adapters.reading.r import RValue


class Phyloseq(FileAdapter):
    """A phyloseq object in an .rds or .RData file, with its taxonomy and sample data."""

    description = "a phyloseq object"
    format = "phyloseq"

    object: str | None = Field(None, description="The object's name, in an .RData with several.")

    def read_profiles(self, sheet: pd.DataFrame | None) -> Profiles:
        name = self.abundance.name
        with limits.readable(name, "a phyloseq object"):
            objects = reading.r.read_r(self.abundance).items()
            found = {key: value for key, value in objects if "otu_table" in value.attributes}
            chosen = reading.r.choose(found, self.object, "phyloseq object", "object", name)
            slots = chosen.attributes
            values, ids, features = slots["otu_table"].matrix()
            if slots["otu_table"].texts_of("taxa_are_rows") == ["TRUE"]:
                values, ids, features = values.T, features, ids
            lineages = _lineages(slots["tax_table"], features) if "tax_table" in slots else None
            profiles = reading.profiles.make_profiles(ids, features, values, lineages, name=name)
            own = slots["sam_data"].frame() if "sam_data" in slots else None
        return profiles.with_sample_data(own)


def _lineages(tax_table: RValue, features: list[str]) -> list[Lineage] | None:
    names, taxa, ranks = tax_table.matrix()
    lineages = reading.r.lineages_of(dict(zip(ranks, names.T, strict=True)))
    by_taxon = dict(zip(taxa, lineages or (), strict=False))
    return lineages and [by_taxon.get(feature, ()) for feature in features]
