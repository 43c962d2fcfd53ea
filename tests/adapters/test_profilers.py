"""The text tables of MetaPhlAn, Kraken, Bracken, HUMAnN and mothur."""

import zipfile

import pytest

from smhd_adapters.csv import Csv
from smhd_adapters.kraken import Kraken
from smhd_adapters.mothur import Mothur
from smhd_core.datasets.registry import detect, load_adapter
from smhd_core.errors import InputError
from smhd_core.microbes import only_microbes
from tests.adapters.files import load, read, values, write


def tabbed(*rows):
    return "".join(row.replace(" & ", "\t") + "\n" for row in rows)


A, B = "k__B|g__G|s__G_a", "k__B|g__G|s__G_b"
STACK = ["k__B & 80 & 100", "k__B|g__G & 80 & 100", f"{A} & 50 & 100", f"{B} & 30 & 0"]
SPECIES = {"x": {A: 50, B: 30}, "y": {A: 100, B: 0}}
REPORT = [
    "10.0 & 10 & 10 & U & 0 & unclassified",
    "90.0 & 90 & 0 & R & 1 & root",
    "90.0 & 90 & 0 & R1 & 131567 &   cellular organisms",
    "90.0 & 90 & 5 & D & 2 &     Bacteria",
    "60.0 & 60 & 0 & D1 & 1783272 &       Terrabacteria group",
    "60.0 & 60 & 20 & G & 189330 &         Dorea",
    "40.0 & 40 & 30 & S & 88431 &           Dorea longicatena",
    "10.0 & 10 & 10 & S1 & 411462 &             Dorea longicatena DSM 13814",
    "25.0 & 25 & 25 & S & 1869227 &       Bacterium X",
]
READS = {
    "d__Bacteria|g__Dorea|s__Dorea longicatena": 40,
    "d__Bacteria|s__Bacterium X": 25,
    "d__Bacteria|g__Dorea|unclassified": 20,
    "d__Bacteria|unclassified": 5,
}


def for_two_samples(row):
    share, clade, own, *rest = row.split(" & ")
    return " & ".join([share, *[clade, own] * 3, *rest])


FORMATS = {
    "MetaPhlAn 2": (
        "metaphlan",
        ["ID & x & y", "#SampleID & Metaphlan2 & Metaphlan2", *STACK],
        SPECIES,
    ),
    "MetaPhlAn 3": (
        "metaphlan",
        ["#mpa_v30", "clade_name & NCBI_tax_id & x & y", "UNKNOWN & -1 & 20 & 0"]
        + [row.replace(" & ", " & 2|3 & ", 1) for row in STACK],
        SPECIES,
    ),
    "MetaPhlAn 4": (
        "metaphlan",
        ["#mpa_vJun23", "clade_name & x & y", "UNCLASSIFIED & 20 & 0", *STACK]
        + [f"{A}|t__SGB{number} & 25 & 50" for number in (1, 2)],
        SPECIES,
    ),
    "one MetaPhlAn profile": (
        "metaphlan",
        [
            "#mpa_v30",
            "#metaphlan a.fq,b.fq,c.fq --input_type fastq",
            "#SampleID & Metaphlan_Analysis",
            "#clade_name & NCBI_tax_id & relative_abundance & additional_species",
            "k__B & 2 & 100.0 & ",
            f"{A} & 2|3 & 100.0 & k__B|s__X,k__B|s__Y",
        ],
        {"one": {A: 100}},
    ),
    "Kraken, MetaPhlAn style": ("kraken", ["#Classification & x & y", *STACK], SPECIES),
    "one such report": ("kraken", ["d__B & 9", "d__B|p__F & 9"], {"one": {"d__B|p__F": 9}}),
    "one Kraken report": ("kraken", REPORT, {"one": READS}),
    "combined Kraken reports": (
        "kraken",
        [
            "#Number of Samples: 2",
            "#S1 & runs/x.kreport",
            "#y & runs/2.kreport",
            "#perc & tot_all & tot_lvl & 1_all & 1_lvl & 2_all & 2_lvl & lvl_type & taxid & name",
            *map(for_two_samples, REPORT),
        ],
        {"x": READS, "y": READS},
    ),
    "Bracken": (
        "kraken",
        [
            "name & taxonomy_id & taxonomy_lvl & x_num & x_frac & y_num & y_frac",
            "Bacillus & 1386 & G & 30 & 0.75 & 5 & 1.0",
            "Bacillus & 55087 & G & 10 & 0.25 & 0 & 0.0",
        ],
        {
            "x": {"g__Bacillus": 30, "g__Bacillus 55087": 10},
            "y": {"g__Bacillus": 5, "g__Bacillus 55087": 0},
        },
    ),
    "HUMAnN": (
        "humann",
        [
            "# Pathway & x_Abundance & y_Abundance",
            "UNMAPPED & 900 & 800",
            "UNINTEGRATED & 70 & 60",
            "UNINTEGRATED|g__G.s__G_a & 7 & 6",
            "PWY-1: a, b & 12 & 3",
            "PWY-1: a, b|g__G.s__G_a & 8 & 1",
            "PWY-1: a, b|unclassified & 2 & 1",
        ],
        {"x": {"PWY-1: a, b": 12}, "y": {"PWY-1: a, b": 3}},
    ),
    "mothur": (
        "mothur",
        ["label & Group & numOtus & Otu1 & Otu2", "0.03 & 007 & 2 & 5 & 6 & "],
        {"007": {"Otu1": 5, "Otu2": 6}},
    ),
}


@pytest.mark.parametrize("form", FORMATS)
def test_a_format_identifies_itself_and_reads_alike_as_csv(tmp_path, form):
    name, rows, expected = FORMATS[form]
    path = write(tmp_path, "one.txt", tabbed(*rows))
    assert detect(path) == name
    for adapter in (load_adapter(name), Csv):
        table = load(adapter(abundance=path))
        assert values(table) == expected
        assert table.kind == ("pathways" if name == "humann" else "taxa")
        assert not (table.is_counts and name == "humann")


@pytest.mark.parametrize("form", ["MetaPhlAn 3", "one Kraken report"])
def test_unclassified_reads_are_a_share_of_the_sample_and_not_of_every_rank(tmp_path, form):
    path = write(tmp_path, "one.txt", tabbed(*FORMATS[form][1]))
    [omission] = load(Csv(abundance=path)).omissions
    assert (omission.reason, omission.share) == ("unclassified", 0.1)  # 10%, or 20% and none


@pytest.mark.parametrize("prefixes", [["k__", "p__", "c__", "o__", "f__", "g__", "s__"], [""] * 7])
def test_a_bacterium_named_after_its_host_is_a_microbe(tmp_path, prefixes):
    above = ["Bacteria", "Firmicutes", "Bacilli", "Lactobacillales", "Streptococcaceae"]
    lineages = [
        ";".join(map(str.__add__, prefixes, [*above, "Streptococcus", epithet]))
        for epithet in ("canis", "mitis")
    ]
    table = read(tmp_path, tabbed("#OTU ID & x & y", *(f"{each} & 5 & 7" for each in lineages)))
    kept = only_microbes(table).taxonomy["species"]
    assert list(kept) == ["Streptococcus canis", "Streptococcus mitis"]


@pytest.mark.parametrize("last", ["s__mitochondria", "s__chloroplast", "s__human", "g__Canis"])
def test_what_only_a_lineages_last_step_gives_away_is_left_out(tmp_path, last):
    rows = (f"{lineage} & 5 & 7" for lineage in (A, B, f"k__B|f__F|{last}"))
    table = only_microbes(read(tmp_path, tabbed("#OTU ID & x & y", *rows)))
    assert list(table.taxonomy.index) == [A, B]


def test_humann_units_stay_where_the_sheet_has_them(tmp_path):
    table = read(tmp_path, tabbed(*FORMATS["HUMAnN"][1]), "id,age\ny_Abundance,30\n")
    assert values(table) == {"y_Abundance": {"PWY-1: a, b": 3}}


def test_strata_are_dropped_under_any_header(tmp_path):
    table = read(tmp_path, "id,K1,K1|g__G.s__G_a,K2\nx,5,4,2\ny,7,7,1\n", "id,age\nx,3\ny,4\n")
    assert values(table) == {"x": {"K1": 5, "K2": 2}, "y": {"K1": 7, "K2": 1}}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["taxlevel & rankID & taxon & daughterlevels & x", "0 & 0 & Root & 1 & 9"], "from mothur"),
        (["% & reads & taxReads & taxName", "100 & 9 & 0 & root"], "KrakenUniq"),
        (["# Pathway & x_Coverage", "PWY-1 & 0.9"], "pathway coverage"),
        (["# Pathway & x", "PWY-1|g__G.s__G_a & 9"], "community's totals"),
        ([" & ".join(map(str.strip, row.split("&"))) for row in REPORT], "lost the indentation"),
    ],
)
def test_tables_that_hold_no_abundances(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, tabbed(*rows))


@pytest.mark.parametrize("second_header", [[], ["label & Group & numOtus & Otu1 & Otu2"]])
def test_mothur_labels_are_never_added_up(tmp_path, second_header):
    shared = tabbed(
        "label & Group & numOtus & Otu1 & Otu2 & Otu3",
        *["0.03 & x & 3 & 1 & 2 & 3", "0.03 & y & 3 & 4 & 5 & 6"],
        *second_header,
        *["0.10 & x & 2 & 3 & 3", "0.10 & y & 2 & 9 & 6"],
    )
    with pytest.raises(InputError, match=r"several labels: '0\.03', '0\.10'"):
        read(tmp_path, shared)
    for label in ("0.10", 0.1):  # YAML reads 0.10 as a number
        table = read(tmp_path, shared, adapter=Mothur, label=label)
        assert values(table) == {"x": {"Otu1": 3, "Otu2": 3}, "y": {"Otu1": 9, "Otu2": 6}}


def test_a_zip_of_reports_is_one_table(tmp_path):
    path = tmp_path / "reports.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("runs/x.kreport", tabbed(*REPORT))
        archive.writestr("runs/y.kreport", tabbed(*REPORT[:-1]))
    table = load(Kraken(abundance=path))
    fewer = {**READS, "d__Bacteria|s__Bacterium X": 0, "d__Bacteria|unclassified": 30}
    assert values(table) == {"x": READS, "y": fewer}
    assert [source.name for source in table.samples.sources] == ["reports.zip"]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("merged.txt", tabbed("ID & x & y", *STACK))
    with pytest.raises(InputError, match=r"merged\.txt is not"):
        load(Kraken(abundance=path))


def test_bracken_that_has_been_through_r(tmp_path):
    content = '"","name","taxonomy_id","taxonomy_lvl","x_num","x_frac"\n"1","A b",7,"S",6,1\n'
    assert values(read(tmp_path, content)) == {"x": {"s__A b": 6}}
