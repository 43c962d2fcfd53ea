import pandas as pd
import pytest

from smhd_adapters.reading.lineage import lineages_in, lineages_in_columns, taxonomy_of
from smhd_core.errors import InputError
from smhd_core.study.cohort import RANKS
from tests.adapters.files import TAXA

ABOVE = ["Bacteria", "Bacteroidota", "Bacteroidia", "Bacteroidales", "Bacteroidaceae"]


def parse_lineages(labels, header=""):
    return taxonomy_of(lineages_in(labels, header), pd.Index(labels))


def names(label):
    return parse_lineages([label]).reindex(columns=RANKS, fill_value="").iloc[0].tolist()


def spelt(prefixes, separator, *ends):
    return separator.join(map(str.__add__, prefixes, [*ABOVE, *ends]))


KPC = [f"{letter}__" for letter in "kpcofgs"]


@pytest.mark.parametrize(
    ("label", "genus", "species"),
    [
        (spelt(KPC, "; ", "Bacteroides", "ovatus"), "Bacteroides", "Bacteroides ovatus"),
        (spelt(KPC, "; ", "[Prevotella]", ""), "[Prevotella]", ""),
        (spelt(KPC, "|", "Dorea", "Dorea_longicatena") + "|t__SGB1", "Dorea", "Dorea_longicatena"),
        (spelt(KPC, ".", "Dorea", "Dorea_sp._X1"), "Dorea", "Dorea_sp._X1"),
        (spelt(KPC, "|", "Bacteroidaceae_unclassified", "B_rectale"), "", "B_rectale"),
        (spelt(["d__", *KPC[1:]], ";", "Dorea_A", "Dorea_A sp01"), "Dorea_A", "Dorea_A sp01"),
        (spelt([f"D_{n}__" for n in range(7)], ";", "uncultured", "gut metagenome"), "", ""),
        (spelt(KPC, ";") + ";__;__", "", ""),
        (spelt(KPC, ";") + ";Other;Other", "", ""),
        ("Root;" + ";".join(ABOVE) + ";Dorea;NA", "Dorea", ""),
        ("".join(f'"{name}"(98);' for name in [*ABOVE, "Bacteroidaceae_ge"]), "", ""),
        (spelt([f"{letter}:" for letter in "dpcofg"], ",", "Dorea"), "Dorea", ""),
    ],
)
def test_spellings_of_a_lineage(label, genus, species):
    assert names(label) == [*ABOVE, genus, species]


def test_ranks_go_by_prefix_where_some_are_skipped():
    expected = ["Eukaryota", "Ascomycota", "", "", "", "Candida", ""]
    assert names("d__Eukaryota|k__Fungi|p__Ascomycota|x__clade|g__Candida") == expected


def test_unnamed_species_of_different_genera_stay_apart():
    taxonomy = parse_lineages(["k__B;g__Dorea;s__", "k__B;g__Blautia;s__", "Unassigned"])
    assert taxonomy.to_numpy().tolist() == [["B", "Dorea"], ["B", "Blautia"], ["", ""]]


def test_plain_names_have_no_ranks():
    assert parse_lineages([*TAXA, "Bacteria", "f__Lachnospiraceae"]).columns.empty


def test_rank_columns_are_read_in_any_order():
    row = {
        "Genus": "Dorea",
        "Conf": "0.9",
        "Species": "NA",
        "Kingdom": "Fungi",
        "Domain": "Eukarya",
    }
    assert lineages_in_columns({name: [cell] for name, cell in row.items()}) == [
        (("kingdom", "Eukarya"), ("kingdom", "Fungi"), ("genus", "Dorea"))
    ]


BIFIDO = "Bacteria Actinomycetota Actinomycetes Bifidobacteriales Bifidobacteriaceae Gardnerella"


@pytest.mark.parametrize(
    "label",
    [
        "cellular organisms;{0};Terrabacteria group;{1};{2};{3};{4};{5};{5} vaginalis",
        "{0};Bacillati;{1};{2};{3};{4};{5};{5} vaginalis;{5} vaginalis ATCC 14019",
        "{0};{1};{2};Actinobacteridae;{3};Bifidobacterineae;{4};{5};vaginalis",
        "D_0__{0};D_1__Bacillati;D_2__{1};D_3__{2};D_4__{3};D_5__{4};D_6__{5};D_7__{5} vaginalis",
        "{0};Supergroup;{1};{2};{3};{4};{5};{5} vaginalis",
        "{0};{1};{2};{3};{4};{5}/Scardovia group;{5};{5} vaginalis complex;{5} vaginalis",
    ],
)
def test_clades_and_further_ranks_move_no_name(label):
    assert names(label.format(*BIFIDO.split())) == [*BIFIDO.split(), "Gardnerella vaginalis"]


@pytest.mark.parametrize(
    "label",
    [
        "Bacteria;Firmicutes;Clostridia;Clostridia UCG-014;Clostridia UCG-014;Clostridia UCG-014",
        "Bacteria;Bacteroidota;Bacteroidia;Bacteroidales;Muribaculaceae;Muribaculaceae",
        "Bacteria;Firmicutes;Clostridia;Oscillospirales;Oscillospiraceae;NK4A214 group",
        "Bacteria;Firmicutes;Clostridia;Lachnospirales;Lachnospiraceae;[Eubacterium] hallii group",
        "Bacteria;Firmicutes;Clostridia;Clostridia;Hungateiclostridiaceae;Fastidiosipila",
        "Bacteria;Firmicutes;Clostridia;Peptostreptococcales-Tissierellales;Family XI;Ezakiella",
    ],
)
def test_silvas_odd_names_keep_their_places(label):
    assert names(label) == [*label.split(";"), ""]


def test_a_lineage_without_endings_starts_where_the_others_do():
    labels = ["Bacillota;Bacilli;Bacillales;Gemellaceae;Gemella", "Firmicutes;Clostridia"]
    assert lineages_in_columns({"Taxon": labels})[1] == (
        ("phylum", "Firmicutes"),
        ("class", "Clostridia"),
    )


def test_a_skipped_rank_is_not_filled_with_a_higher_name():
    found = names("Bacteria;Firmicutes;Lachnospiraceae;Blautia")
    assert found == ["Bacteria", "", "", "", "Lachnospiraceae", "Blautia", ""]


def test_numbered_rank_columns_prove_nothing():
    columns = {f"Rank{n}": [name] for n, name in enumerate(BIFIDO.split()[1:], start=1)}
    assert dict(lineages_in_columns(columns)[0])["genus"] == "Gardnerella"


def test_a_header_gives_the_rank_of_plain_names():
    assert parse_lineages(["Dorea", "Blautia"], "Genus").genus.tolist() == ["Dorea", "Blautia"]
    assert parse_lineages(["Dorea longicatena"], "species").genus.tolist() == ["Dorea"]
    assert parse_lineages(["Dorea", "Blautia"], "species").columns.empty


GENERA = ["Bacteroides", "Phocaeicola", "Alistipes", "Prevotella"]


@pytest.mark.parametrize(
    ("above", "rank"), [(ABOVE[:4], "family"), ([*ABOVE, "environmental samples"], "species")]
)
def test_genera_are_not_counted_into_another_rank(above, rank):
    with pytest.raises(InputError, match=f"'Alistipes' would be a {rank}"):
        lineages_in([";".join([*above, genus]) for genus in GENERA])


def test_columns_of_ranks_are_known_by_their_cells_under_any_header():
    rows = [[f"ASV{n}", *ABOVE, genus, "0.98"] for n, genus in enumerate(GENERA)]
    header = ["ID", "Reich", "Stamm", "Klasse", "Ordnung", "Familie", "Gattung", "Konfidenz"]
    lineages = lineages_in_columns(dict(zip(header, zip(*rows, strict=True), strict=True)))
    assert [lineage[-1] for lineage in lineages] == [("genus", genus) for genus in GENERA]
