"""Bioconductor's TreeSummarizedExperiment, and the SummarizedExperiment that it extends."""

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

# As mia, curatedMetagenomicData and MetaPhlAn's importer name untransformed abundances.
_USUAL_ASSAYS = ("counts", "relabundance", "relative_abundance", "metaphlan")


class TreeSummarizedExperiment(FileAdapter):
    """An experiment in an .rds or .RData file, with its rowData and colData."""

    description = "a TreeSummarizedExperiment"
    format = "tse"

    object: str | None = Field(None, description="The object's name, in an .RData with several.")
    assay: str | None = Field(
        None,
        description="The assay to read. By default the only one, or the first of "
        f"{', '.join(_USUAL_ASSAYS)}.",
    )

    def read_profiles(self, sheet: pd.DataFrame | None) -> Profiles:
        name = self.abundance.name
        with limits.readable(name, "a SummarizedExperiment"):
            objects = reading.r.read_r(self.abundance).items()
            found = {key: value for key, value in objects if "assays" in value.attributes}
            experiment = reading.r.choose(
                found, self.object, "SummarizedExperiment", "object", name
            )
            assays = _assays(experiment.attributes["assays"])
            assay = self.assay or next((key for key in _USUAL_ASSAYS if key in assays), None)
            values, features, ids = reading.r.choose(assays, assay, "assay", "assay", name).matrix()
            # The experiment's own names override those that an assay was stored with.
            col_data = experiment.attributes["colData"]
            ids = col_data.texts_of("rownames") or ids or _numbered("sample", values.shape[1])
            names, lineages = _row_data(experiment)
            features = names or features or _numbered("feature", values.shape[0])
            profiles = reading.profiles.make_profiles(ids, features, values.T, lineages, name=name)
            own = col_data.frame()
        notes = [f"The assay {assay!r} was read, of {len(assays)}."] if len(assays) > 1 else []
        sample_data = None if own.columns.empty else own.set_axis(ids)
        return profiles.with_sample_data(sample_data).noting(*notes)


def _assays(slot: RValue) -> dict[str, RValue]:
    """Before Bioconductor 3.10 the list of assays lay in the environment of a reference class."""
    if "data" in slot.attributes:
        return slot.attributes["data"].attributes["listData"].items()
    fields = slot.attributes.get(".xData", slot).items()
    return (fields.get(".->data") or fields["data"]).attributes["listData"].items()


def _row_data(experiment: RValue) -> tuple[list[str], list[Lineage] | None]:
    """The features' names and lineages, which a ranged experiment keeps with its ranges."""
    owner = experiment.attributes.get("rowRanges", experiment)
    named = owner.attributes.get("partitioning") or owner.attributes.get("ranges") or owner
    if "elementMetadata" not in owner.attributes:
        return named.texts_of("NAMES"), None
    rows = owner.attributes["elementMetadata"].frame()
    return named.texts_of("NAMES"), reading.r.lineages_of(dict(rows.items()))


def _numbered(kind: str, count: int) -> list[str]:
    return [f"{kind} {number + 1}" for number in range(count)]
