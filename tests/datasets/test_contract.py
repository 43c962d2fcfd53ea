from dataclasses import replace
from typing import ClassVar

import pytest
from pydantic import Field

from smhd_core.datasets.contract import check_adapter
from smhd_core.datasets.registry import adapter_names, load_adapter
from smhd_core.report.provenance.bundle_files import write_bundle
from smhd_core.study.rules import Rule
from smhd_core.table import Source
from tests.datasets.files import write_clinic

Csv = load_adapter("csv")

FILES = {
    "agp": {"abundance": "agp/qiita_table.biom", "metadata": "agp/qiita_map.txt"},
    "biom": {"abundance": "formats/biom/Aggregated_humanization2.biom"},
    "cmd": {"mirror": "cmd/hub", "metadata": "cmd/sampleMetadata_3.2.3.rda"},
    "csv": {"abundance": "hmp2/HMP2_taxonomy.tsv", "metadata": "hmp2/HMP2_metadata.tsv"},
    "dada2": {
        "abundance": "formats/dada2/dada2_seqtab.rds",
        "taxonomy": "formats/dada2/dada2_taxtab.rds",
    },
    "humann": {"abundance": "formats/humann/example_HUMAnN_MetaCyc_abund.tsv"},
    "kraken": {"abundance": "formats/kraken/bracken_merged_genus.csv"},
    "metaphlan": {"abundance": "formats/metaphlan/mpa3_mia.txt"},
    "mothur": {"abundance": "formats/mothur/mothur_example.shared"},
    "nhanes": {"mirror": "nhanes"},
    "phyloseq": {"abundance": "formats/r/GlobalPatterns.RData"},
    "qiime2": {"abundance": "formats/qiime2/table.qza", "taxonomy": "formats/qiime2/taxonomy.qza"},
    "tse": {"abundance": "formats/r/Tito2024QMP.rda"},
}
SETTINGS = {
    "cmd": {"studies": ["YeZ_2018", "SankaranarayananK_2015"]},
    "simulated": {"subjects": 60, "species": 20},
}


def clinic(folder, kind=Csv):
    abundance, metadata = write_clinic(folder)
    return kind(abundance=abundance, metadata=metadata)


@pytest.mark.parametrize("name", adapter_names())
def test_every_registered_adapter_keeps_the_contract(name, shared, tmp_path):
    settings = {setting: shared / "data" / path for setting, path in FILES.get(name, {}).items()}
    if name == "bundle":
        source = clinic(tmp_path)
        settings["folder"] = tmp_path / "bundle"
        write_bundle(settings["folder"], source.read_table(source.samples()))
    check_adapter(load_adapter(name)(**settings, **SETTINGS.get(name, {})))


def spoiling(spoil):
    class Spoilt(Csv):
        """Alters the table that it read."""

        def read_samples(self):
            return Csv(**self.model_dump()).read_samples()

        def read_table(self, samples):
            return spoil(Csv(**self.model_dump()).read_table(samples))

    return Spoilt


def scaled(table):
    return replace(table, abundance=table.abundance / table.abundance.sum(), is_counts=False)


class Undescribed(Csv):
    """Has a setting without a description."""

    depth: int = Field(1)


class Greedy(Csv):
    """Claims every file."""

    @classmethod
    def recognises(cls, path):
        return True


class Astray(Csv):
    """Has a preset on a column that it lacks."""

    presets: ClassVar = {"adults": (Rule(all=[Rule(column="years", at_least=18)]),)}


@pytest.mark.parametrize(
    ("kind", "promise"),
    [
        (Undescribed, "'depth' needs a description"),
        (Greedy, "must not claim"),
        (Astray, r"needs the columns \['years'\]"),
        (spoiling(lambda t: t.only(t.samples.sheet.index.sort_values())), "in their order"),
        (spoiling(scaled), "must not depend on which others"),
        (spoiling(lambda t: replace(t, abundance=t.abundance / 7)), "whole numbers"),
        (spoiling(lambda t: replace(t, abundance=t.abundance.tocsc())), "csr_array"),
        (spoiling(lambda t: replace(t, notes=("Sample 'S007' was empty.",))), "no sample ID"),
        (spoiling(lambda t: replace(t, sources=(Source("/home/ann/a.csv", ""),))), "local path"),
    ],
)
def test_a_broken_promise_is_named(tmp_path, kind, promise):
    with pytest.raises(AssertionError, match=promise):
        check_adapter(clinic(tmp_path, kind))
