"""Tables of LEfSe, mOTUs, sylph, Emu, taxpasta and others, and sheets of statistical programs."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from smhd_adapters.csv import Csv
from smhd_core.cohort.aggregation import aggregate
from smhd_core.datasets.registry import detect, load_adapter
from smhd_core.errors import InputError
from smhd_core.microbes import only_microbes
from tests.adapters.cohorts import write_zip
from tests.adapters.files import load, read, values, write

IDS = [f"s{number}" for number in range(10)]
SPECIES = ["Dorea longicatena", "Blautia obeum", "Roseburia hominis", "Coprococcus comes"]
COUNTS = pd.DataFrame(np.random.default_rng(3).lognormal(6, 1, (4, 10)).round(), SPECIES, IDS)
SHARES = COUNTS / COUNTS.sum()
SHEET = pd.DataFrame({"diet": ["vegan", "mixed"] * 5, "waist": np.arange(10) + 80.5}, IDS)
ABOVE = ["Bacteria", "Bacillota", "Clostridia", "Lachnospirales", "Lachnospiraceae"]
STEPS = [[*ABOVE, name.split()[0], name] for name in SPECIES]
PREFIXED = ["|".join(map("{}__{}".format, "kpcofgs", steps)) for steps in STEPS]


def tsv(frame, corner):
    return frame.to_csv(sep="\t", index_label=corner)


def described(frame, **columns):
    return pd.concat([pd.DataFrame(columns, frame.index), frame], axis="columns")


def taxpasta(**columns):
    table = described(COUNTS, name=SPECIES, **columns).set_axis([11, 12, 13, 14])
    table.loc[0, IDS] = 9000
    return tsv(table, "taxonomy_id")


def stacked(frame):
    parents = {"|".join(PREFIXED[0].split("|")[: depth + 1]): frame.sum() for depth in range(5)}
    genera = frame.set_axis([name.rpartition("|")[0] for name in PREFIXED])
    return pd.concat([pd.DataFrame(parents).T, genera, frame.set_axis(PREFIXED)])


def with_rounding(stack):
    depth = stack.index.str.count(r"\|")
    return stack.add(6 - depth.to_numpy(), axis=0)


RANK_COLUMNS = ["superkingdom", "phylum", "class", "order", "family", "genus", "species"]
BY_RANK = pd.DataFrame(STEPS, SPECIES, RANK_COLUMNS).iloc[:, ::-1]
TABLES = {
    "LEfSe": pd.concat([SHEET.T[:1], pd.DataFrame([IDS], ["id"], IDS), SHEET.T[1:], COUNTS]).to_csv(
        sep="\t", header=False
    ),
    "MetaPhlAn below sample rows": tsv(pd.concat([SHEET.T, stacked(100 * SHARES)]), "sampleID"),
    "MicrobiomeAnalyst": tsv(pd.concat([SHEET.T[:1].set_axis(["#CLASS"]), COUNTS]), "#NAME"),
    "mOTUs": "# git tag version 3\n# call: motus merge\n"
    + tsv(described(COUNTS, consensus_taxonomy=PREFIXED).rename(index="m_{}".format), "#mOTU"),
    "Emu": pd.concat([BY_RANK, COUNTS], axis="columns").to_csv(sep="\t", index=False),
    "taxpasta": taxpasta(),
    "taxpasta with ranks": taxpasta(rank="species"),
    "taxpasta with clades": taxpasta(
        rank="species", lineage=[";".join([s[0], "Terrabacteria group", *s[1:-1]]) for s in STEPS]
    ),
    "QIIME 2's bar plot": COUNTS.set_axis(PREFIXED)
    .T.assign(sample_name=list("aabbccddee"))
    .to_csv(index_label="index"),
    "Bracken's rounded stack": tsv(with_rounding(stacked(COUNTS)), "#Classification"),
    "an unmapped row": tsv(pd.concat([COUNTS[:1].set_axis(["UNMAPPED"]), COUNTS]), "taxon"),
}


def species_of(table):
    table = only_microbes(table)
    table = aggregate(table, "species" if "species" in table.taxonomy else None)
    assert table.kind == "taxa"
    assert sorted(table.taxonomy.index) == sorted(SPECIES)
    frame = table.to_frame().T.loc[SPECIES, IDS]
    return frame / frame.sum()


@pytest.mark.parametrize("form", TABLES)
def test_each_table_gives_the_same_species(tmp_path, form):
    path = write(tmp_path, "table.txt", TABLES[form])
    assert np.allclose(species_of(load(load_adapter(detect(path))(abundance=path))), SHARES)


def test_rows_above_the_taxa_are_the_sample_sheet(tmp_path):
    assert read(tmp_path, TABLES["LEfSe"]).samples.sheet.equals(SHEET.astype(str).astype(object))


def sylph(sample):
    profile = stacked(100 * SHARES)[[sample]].assign(sequence_abundance=1, ANI="NA")
    profile = profile.rename(columns={sample: "relative_abundance"})
    return f"#SampleID\t{sample}.fq\tTaxonomies_used:GTDB\n{tsv(profile, 'clade_name')}"


def emu(sample):
    return tsv(described(BY_RANK, abundance=SHARES[sample]).set_axis([5, 6, 7, 8]), "tax_id")


@pytest.mark.parametrize("profile", [sylph, emu])
def test_a_zip_of_profiles(tmp_path, profile):
    path = write_zip(tmp_path / "all.zip", {f"{sample}.tsv": profile(sample) for sample in IDS})
    assert np.allclose(species_of(load(Csv(abundance=path))), SHARES)


def test_empty_cells_are_zero_where_the_shares_add_up_without_them(tmp_path):
    table = read(tmp_path, "taxon,a,b\nDorea,0.4,\nBlautia,0.6,0.3\nAlistipes,,0.7\n")
    assert values(table)["b"] == {"Dorea": 0, "Blautia": 0.3, "Alistipes": 0.7}


@pytest.mark.parametrize("cutoff", ["\td:Bacteria,f:Lachnospiraceae", ""])
def test_sintax_keeps_its_first_line_and_its_cutoff(tmp_path, cutoff):
    lines = [
        f"z{n};size=9\td:Bacteria(1.00),f:Lachnospiraceae(0.95),g:Dorea({sure})\t+{cutoff}{genus}\n"
        for n, sure, genus in [(1, "0.99", ",g:Dorea" * bool(cutoff)), (2, "0.31", "")]
    ]
    taxonomy = write(tmp_path, "otus.sintax", "".join(lines))
    table = read(tmp_path, "OTU,a,b\nz1,1,2\nz2,3,4\n", taxonomy=taxonomy)
    assert table.taxonomy.genus.tolist() == ["Dorea", ""]


def test_a_species_column_adds_to_the_lineages_beside_it(tmp_path):
    taxonomy = write(tmp_path, "t.csv", "id,Taxonomy,Species\nz1,k__B;g__Dorea,Dorea longicatena\n")
    table = read(tmp_path, "OTU,a,b\nz1,1,2\n", taxonomy=taxonomy)
    assert table.taxonomy.iloc[0].tolist() == ["B", "Dorea", "Dorea longicatena"]


def test_ranks_that_nothing_shows_are_asked_for(tmp_path):
    taxonomy = write(tmp_path, "t.csv", "id,Taxon\nz1,Clostridia;Dorea\n")
    with pytest.raises(InputError, match=r"Nothing in t\.csv shows the ranks"):
        read(tmp_path, "OTU,a,b\nz1,1,2\n", taxonomy=taxonomy)


TYPED = pd.DataFrame({"id": [7.0, 8.0], "site": [1.0, 2.0], "bmi": np.float32([27.4, np.nan])})
LABELS = {"variable_value_labels": {"site": {1: "Rural", 2: "Urban"}}}


@pytest.mark.parametrize(
    ("save", "sites"),
    [
        (lambda path: pyreadstat.write_dta(TYPED, path, **LABELS), ["Rural", "Urban"]),
        (lambda path: pyreadstat.write_sav(TYPED, path, **LABELS), ["Rural", "Urban"]),
        (lambda path: pyreadstat.write_xport(TYPED, path), ["1", "2"]),
        (lambda path: TYPED.set_index("id").to_parquet(path), ["1", "2"]),
    ],
    ids=["Stata", "SPSS", "SAS", "Parquet"],
)
def test_sheets_of_statistical_programs(tmp_path, save, sites):
    save(path := tmp_path / "sheet")
    sheet = read(tmp_path, "taxon,7,8\nDorea,1,2\n", path.read_bytes()).samples.sheet
    assert (sheet.site.tolist(), sheet.bmi.fillna("").tolist()) == (sites, ["27.4", ""])
    with pytest.raises(InputError, match=r"cannot be read as an? (Stata|SPSS|SAS|Parquet)"):
        read(tmp_path, "taxon,7,8\nDorea,1,2\n", path.read_bytes()[:100])


def test_several_sheets_are_joined_by_id(tmp_path):
    sheets = [
        write(tmp_path, "people.csv", "id,age,note\na,30,x\nb,40,y\nz,50,\n"),
        write(tmp_path, "diet.csv", "fibre,Sample,age,note\n12,b,40.0,w\n9,c,60,\n"),
    ]
    table = load(
        Csv(abundance=write(tmp_path, "t.csv", "taxon,a,b,c\nDorea,1,2,3\n"), metadata=sheets)
    )
    assert table.samples.sheet.fillna("").to_dict("list") == {
        "id": ["a", "b", "c"],
        "age": ["30", "40", "60"],
        "note": ["x", "y", ""],
        "fibre": ["", "12", "9"],
        "note (diet.csv)": ["", "w", ""],
    }
    assert [(loss.count, loss.examples) for loss in table.samples.losses] == [(1, ("z",))]
    assert len(table.samples.sources) == 3


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b,Rural, north,31,\nc,Urban,32,\n", "line 3, the row that starts with 'b' has 5 cells"),
        ("b,31,\nc,Urban,32,\n", "line 3, the row that starts with 'b' has 3 cells"),
        ('b,"Rural,31,\nc,Urban",32,\n', "Line 3 .*a quotation runs on to line 4"),
    ],
)
def test_a_row_that_would_shift_or_swallow_others_stops_with_its_line(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(
            tmp_path, "taxon,a,b\nDorea,1,2\n", f"id,site,age,note\na,Urban,30,\n{rows}d,Rural,9,\n"
        )


def test_a_pdf_is_no_matter_of_encoding(tmp_path):
    with pytest.raises(InputError, match="looks like a PDF"):
        read(tmp_path, b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
