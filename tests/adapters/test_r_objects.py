"""DADA2's matrices, phyloseq objects and TreeSummarizedExperiments."""

import bz2
import gzip
import lzma

import pandas as pd
import pytest
import rdata
from scipy import sparse

from smhd_adapters.dada2 import Dada2
from smhd_adapters.phyloseq import Phyloseq
from smhd_adapters.reading.r import read_r
from smhd_adapters.tse import TreeSummarizedExperiment
from smhd_core.datasets.registry import detect
from smhd_core.errors import InputError
from tests.adapters import r_files as r
from tests.adapters.files import COUNTS, IDS, SHEET, TAXA, load, read, values, write

EXPECTED = COUNTS.to_dict("index")
RANKED = pd.DataFrame(
    {"Genus": ["Dorea", "Blautia", None, "Dorea", None], "Species": ["longicatena", *[None] * 4]},
    index=TAXA,
    dtype=object,
)
SPECIES = ["Dorea longicatena", "", "", "", ""]
SAMPLE_DATA = {
    "site": r.integers([2, 1, None, 2], levels=r.texts(["NA", "Zürich"])),
    "age": r.integers([34, None, 51, 29]),
    "visit": r.sequence(4),
}


def check(table):
    assert values(table) == EXPECTED
    assert table.taxonomy.species.tolist() == SPECIES
    sheet = table.samples.sheet
    assert sheet.site.fillna("?").tolist() == ["Zürich", "NA", "?", "Zürich"]
    assert sheet.age.fillna(-1).tolist() == [34, -1, 51, 29]
    assert sheet.visit.tolist() == [1, 2, 3, 4]


def phyloseq(taxa_are_rows):
    counts = COUNTS.T if taxa_are_rows else COUNTS
    return r.s4(
        "phyloseq",
        refseq=r.dna(bytes([1, 2, 4, 8, 1])),
        otu_table=r.matrix(counts, taxa_are_rows=r.logical(taxa_are_rows)),
        tax_table=r.matrix(RANKED[::-1], r.texts),
        sam_data=r.named_list(SAMPLE_DATA, **{"row.names": r.texts(IDS)}),
    )


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, bytes])
@pytest.mark.parametrize("taxa_are_rows", [True, False])
def test_phyloseq(tmp_path, compress, taxa_are_rows):
    path = write(tmp_path, "gut.rds", r.rds(phyloseq(taxa_are_rows), compress))
    assert detect(path) == "phyloseq"
    check(load(Phyloseq(abundance=path)))


def test_one_of_several_objects_must_be_named(tmp_path):
    workspace = r.rdata(raw=phyloseq(True), filtered=phyloseq(False), seed=r.reals([1]))
    with pytest.raises(InputError, match=r"'raw', 'filtered'.*`object`"):
        read(tmp_path, workspace, adapter=Phyloseq)
    check(read(tmp_path, workspace, adapter=Phyloseq, object="raw"))


def sparse_assay():
    cells = sparse.csc_array(COUNTS.T.to_numpy())
    parts = {
        "i": r.integers(cells.indices),
        "p": r.integers(cells.indptr),
        "x": r.reals(cells.data),
    }
    return r.s4("dgCMatrix", Dim=r.integers(cells.shape), Dimnames=r.listed([r.NULL] * 2), **parts)


def experiment(assays, ranged=True, old=False):
    ranks = r.named_list({rank: r.texts(RANKED[rank]) for rank in RANKED})
    rows = {"elementMetadata": r.s4("DFrame", listData=ranks)}
    names = {"NAMES": r.texts(TAXA)}
    ranges = r.s4("CompressedGRangesList", partitioning=r.s4("PartitioningByEnd", **names), **rows)
    data = r.s4("SimpleList", listData=r.named_list(assays))
    holder = {".xData": r.environment({".->data": data})} if old else {"data": data}
    return r.s4(
        "TreeSummarizedExperiment",
        assays=r.s4("SimpleAssays", **holder),
        colData=r.s4("DFrame", rownames=r.texts(IDS), listData=r.named_list(SAMPLE_DATA)),
        **({"rowRanges": ranges} if ranged else rows | names),
    )


@pytest.mark.parametrize("counts", [r.matrix(COUNTS.T), sparse_assay()], ids=["dense", "sparse"])
@pytest.mark.parametrize("form", [{}, {"ranged": False}, {"old": True}])
def test_an_experiment_gives_its_counts(tmp_path, counts, form):
    assays = {"clr": r.matrix(COUNTS.T - 9), "counts": counts}
    path = write(tmp_path, "gut.rda", r.rdata(gut=experiment(assays, **form)))
    assert detect(path) == "tse"
    check(load(TreeSummarizedExperiment(abundance=path)))


def test_assays_of_other_names_are_chosen_by_the_user(tmp_path):
    content = r.rds(experiment({"clr": r.matrix(COUNTS.T - 9), "reads": r.matrix(COUNTS.T)}))
    with pytest.raises(InputError, match=r"'clr', 'reads'.*`assay`"):
        read(tmp_path, content, adapter=TreeSummarizedExperiment)
    with pytest.raises(InputError, match="CLR"):
        read(tmp_path, content, adapter=TreeSummarizedExperiment, assay="clr")
    check(read(tmp_path, content, adapter=TreeSummarizedExperiment, assay="reads"))


@pytest.mark.parametrize("counts", [COUNTS, COUNTS.T])
def test_dada2_matrices_in_one_workspace(tmp_path, counts):
    workspace = r.rdata(
        seqtab=r.matrix(counts.astype(int), r.integers), taxa=r.matrix(RANKED, r.texts)
    )
    path, sheet = write(tmp_path, "run.RData", workspace), write(tmp_path, "s.csv", SHEET.to_csv())
    table = load(Dada2(abundance=path, taxonomy=path, metadata=sheet))
    assert detect(path) == "dada2"
    assert values(table) == EXPECTED
    assert table.taxonomy.species.tolist() == SPECIES


@pytest.mark.parametrize("file_format", ["xdr", "ascii"])
def test_a_data_frame_from_another_writer(tmp_path, file_format):
    counts = COUNTS.set_axis(pd.Index(IDS, dtype=object))
    rdata.write_rds(tmp_path / "taxa.rds", counts, file_format=file_format)
    assert values(load(Dada2(abundance=tmp_path / "taxa.rds", samples_in="rows"))) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"taxon,a\nDorea,1\n", "not a file that R's saveRDS"),
        (r.rds(r.reals([1])), "holds no phyloseq object"),
        (r.rds(phyloseq(True)[:200]), "cannot be read as an R file"),
        (r.rds(r.s4("phyloseq", otu_table=r.reals([1]))), "not a matrix"),
    ],
    ids=["text", "number", "cut short", "no matrix"],
)
def test_what_is_no_phyloseq_object(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, adapter=Phyloseq)


@pytest.mark.parametrize("latin1_at", [None, 0, 70, 199])
def test_a_long_vector_of_text_reads_like_a_short_one(tmp_path, latin1_at):
    cells = ["Zoë", None, "", " a ", "\t" * 9, "x" * 2313, "b", None] * 25
    meant = ["Zoë", "", "", "a", "", "x" * 2313, "b", ""] * 25
    if latin1_at is not None:
        cells[latin1_at], meant[latin1_at] = "old", "éld"
    content = r.named_list({"first": r.texts(cells, names=r.texts(cells)), "next": r.reals([2])})
    in_latin1 = content.replace(b"\x80\x09\0\0\0\3old", b"\x40\x09\0\0\0\3\xe9ld")
    (tmp_path / "a.rds").write_bytes(r.rds(in_latin1))
    first, following = read_r(tmp_path / "a.rds")["a"].items().values()
    assert first.texts() == first.texts_of("names") == meant
    assert following.texts() == ["2"]
