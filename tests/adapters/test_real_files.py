"""Files that the field's tools wrote, against what pandas, biom and rdata make of them."""

import zipfile

import biom
import numpy as np
import pandas as pd
import pytest
import rdata

from smhd_core.datasets.registry import detect, load_adapter
from tests.adapters.files import load


@pytest.fixture
def data(shared):
    return shared / "data"


def read(adapter, abundance, **files):
    assert detect(abundance) == adapter
    table = load(load_adapter(adapter)(abundance=abundance, **files))
    assert not table.samples.losses
    assert len(table.samples.sources) == 1 + len(files)
    return table


def tsv(path, **options):
    return pd.read_csv(path, sep="\t", index_col=0, **options)


def assert_same(found, expected):
    assert sorted(found.index) == sorted(expected.index)
    assert sorted(found.columns) == sorted(expected.columns)
    assert np.allclose(found.loc[expected.index, expected.columns], expected, rtol=1e-12, atol=0)


def of_biom(path):
    table = biom.load_table(str(path))
    return pd.DataFrame(table.matrix_data.T.toarray(), table.ids(), table.ids("observation"))


def test_plain_tables(data):
    counts, shares = data / "cmd/cohort_counts.csv.gz", data / "hmp2/HMP2_taxonomy.tsv"
    table = read("csv", counts, metadata=data / "cmd/cohort_samples.csv")
    assert_same(table.to_frame(), pd.read_csv(counts, index_col=0))
    assert table.is_counts
    table = read("csv", shares, metadata=data / "hmp2/HMP2_metadata.tsv")
    assert_same(table.to_frame(), pd.read_csv(shares, sep="\t"))
    assert table.samples.sheet.loc["CSM5FZ3N_P", "participant_id"] == "C3001"


@pytest.mark.parametrize("name", ["mpa3_mia.txt", "mpa4_vJun23_river.txt"])
def test_metaphlan(data, name):
    path = data / "formats/metaphlan" / name
    rows = tsv(path, skiprows=1).drop(columns="NCBI_tax_id", errors="ignore")
    assert_same(read("metaphlan", path).to_frame(), rows.filter(regex=r"\|s__[^|]*$", axis=0).T)


def test_kraken(data):
    path = data / "formats/kraken/example_kraken2_merge.txt"
    table, rows = read("kraken", path), tsv(path)
    found = table.to_frame()
    assert_same(found.iloc[:, : -table.remainders], rows.filter(like="|s__", axis=0).T)
    assert found.sum(axis=1).equals(rows.loc[["d__Archaea", "d__Bacteria"]].sum())
    genera = rows.filter(regex=r"\|g__[^|]*$", axis=0)
    genera = genera.groupby(genera.index.str.rpartition("g__").get_level_values(2)).sum()
    assert_same(found.T.groupby(table.taxonomy.genus).sum().drop(""), genera)


def test_bracken(data):
    path = data / "formats/kraken/bracken_merged_genus.csv"
    reads = tsv(path).filter(like="_num").rename(columns=lambda name: name.removesuffix("_num"))
    table = read("kraken", path)
    assert_same(table.to_frame().set_axis(table.taxonomy.genus, axis=1), reads.T)


@pytest.mark.parametrize("name", ["humann_output.tsv", "example_HUMAnN_MetaCyc_abund.tsv"])
def test_humann(data, name):
    path = data / "formats/humann" / name
    totals = tsv(path).filter(regex=r"^(?!UNMAPPED|UNINTEGRATED)[^|]*$", axis=0)
    assert_same(read("humann", path).to_frame(), totals.T)


def test_mothur(data):
    shared, taxonomy, design = (
        data / f"formats/mothur/mothur_example.{end}"
        for end in ("shared", "cons.taxonomy", "design")
    )
    table = read("mothur", shared, taxonomy=taxonomy, metadata=design)
    assert_same(table.to_frame(), tsv(shared).set_index("Group").drop(columns="numOtus"))
    assert table.taxonomy.genus["Otu002"] == "Faecalibacterium"


def test_biom(data):
    path = data / "formats/biom/Aggregated_humanization2.biom"
    table = read("biom", path, metadata=path.with_name("Mapping_file_ADHD_aggregated.csv"))
    assert_same(table.to_frame(), of_biom(path))
    assert table.taxonomy.loc["1726470", ["kingdom", "genus"]].tolist() == [
        "Bacteria",
        "Bacteroides",
    ]


def test_qiime2(data, tmp_path):
    folder = data / "formats/qiime2"
    files = {"taxonomy": folder / "taxonomy.qza", "metadata": folder / "sample-metadata.tsv"}
    table = read("qiime2", folder / "table.qza", **files)
    with zipfile.ZipFile(folder / "table.qza") as archive:
        archive.extractall(tmp_path)
    assert_same(table.to_frame(), of_biom(next(tmp_path.rglob("feature-table.biom"))))
    assert table.taxonomy.genus["fe30ff0f71a38a39cf1717ec2be3a2fc"] == "Neisseria"


def test_dada2(data):
    folder = data / "formats/dada2"
    table = read("dada2", folder / "seqtab_nochim.csv", taxonomy=folder / "ASVs_assignedtax.csv")
    assert_same(table.to_frame(), pd.read_csv(folder / "seqtab_nochim.csv", index_col=0))
    assert "Cutibacterium acnes" in set(table.taxonomy.species)
    files = {"taxonomy": folder / "dada2_taxtab.rds", "metadata": folder / "dada2_samdata.txt"}
    table = read("dada2", folder / "dada2_seqtab.rds", **files)
    assert_same(table.to_frame(), rdata.read_rds(folder / "dada2_seqtab.rds").to_pandas())
    assert table.taxonomy.family.iloc[0] == "Muribaculaceae"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.slow
def test_phyloseq(data):
    path = data / "formats/r/GlobalPatterns.RData"
    table, converted = read("phyloseq", path), rdata.read_rda(path)["GlobalPatterns"]
    assert_same(table.to_frame(), converted.otu_table.to_pandas().T)
    assert table.samples.sheet.SampleType.tolist() == list(converted.sam_data["SampleType"])
    assert table.taxonomy.phylum["549322"] == "Crenarchaeota"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_tree_summarized_experiment(data):
    path = data / "formats/r/Tito2024QMP.rda"
    table, converted = read("tse", path), rdata.read_rda(path)["Tito2024QMP"]
    assert_same(table.to_frame(), converted.assays.data.listData["counts"].to_pandas().T)
    assert table.samples.sheet.diagnosis.tolist() == list(converted.colData.listData["diagnosis"])
    assert not table.is_counts  # cells per gram
