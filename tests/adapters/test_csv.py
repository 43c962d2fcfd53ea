import os
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest

from smhd_adapters.csv import Csv
from smhd_core.errors import InputError
from tests.adapters.files import COUNTS, SHEET, load, read, values, write

SAMPLES = SHEET.to_csv(index=False)
SHARES = COUNTS.div(COUNTS.sum(axis=1), axis=0)


@pytest.mark.parametrize(
    ("given", "is_counts"),
    [(COUNTS, True), (SHARES, False), (100 * SHARES, False), (COUNTS * 1e9, False)],
)
def test_counts_percent_and_fractions_give_the_same_shares(tmp_path, given, is_counts):
    table = read(tmp_path, given.to_csv(), SAMPLES)
    assert np.allclose(table.shares().toarray(), SHARES)
    assert (table.is_counts, table.kind) == (is_counts, "taxa")


def test_whole_percentages_are_not_counts(tmp_path):
    assert not read(tmp_path, (100 * SHARES).round().to_csv(), SAMPLES).is_counts


def test_a_sample_without_reads_is_passed_on_to_be_counted(tmp_path):
    emptied = COUNTS.mul([1, 0, 1, 1], axis=0)
    assert values(read(tmp_path, emptied.to_csv(), SAMPLES)) == emptied.to_dict("index")


def test_some_samples_come_in_the_order_asked_for(tmp_path):
    adapter = Csv(abundance=write(tmp_path, "taxa.csv", SHARES.to_csv()))
    ids = pd.Index(["S-4", "007"])
    assert np.allclose(adapter.read_table(adapter.samples().only(ids)).to_frame(), SHARES.loc[ids])


@pytest.mark.parametrize(
    ("content", "clue"),
    [
        (",a,b\nk__B;g__C,1,2\nk__B;g__D,3,5\n", "the features' names"),
        ("OTU ID,a,b\n1,1,2\n2,3,5\n", "the header"),
        (",a,b\n1,0.25,0.6\n2,0.75,0.4\n", "the totals"),
        (",a,b\nDorea,1,2\nBlautia,3,5\n", "the form of the names"),
    ],
)
def test_without_a_sheet_the_evidence_orients_the_table(tmp_path, content, clue):
    table = read(tmp_path, content)
    assert list(table.samples.sheet.index) == ["a", "b"]
    assert table.notes[0] == f"Samples were read from the table's columns, going by {clue}."


def test_where_nothing_orients_the_table_the_user_does(tmp_path):
    content = ",1,2\n1,5,7\n2,3,11\n"
    for sheet in (None, "id,age\n1,30\n2,40\n"):
        with pytest.raises(InputError, match="samples_in"):
            read(tmp_path, content, sheet)
    assert values(read(tmp_path, content, samples_in="rows"))["1"] == {"1": 5, "2": 7}


@pytest.mark.parametrize("turn", [lambda table: table, pd.DataFrame.transpose])
def test_totals_and_footnotes_are_not_data(tmp_path, turn):
    totalled = COUNTS.assign(Total=COUNTS.sum(axis=1))
    totalled.loc["Grand total"] = totalled.sum()
    table = read(tmp_path, turn(totalled).to_csv() + "Source: our lab\n", SAMPLES)
    assert values(table) == COUNTS.to_dict("index")
    assert not table.samples.losses


def test_a_row_of_totals_without_a_name_is_refused(tmp_path):
    with pytest.raises(InputError, match="without a name"):
        read(tmp_path, "taxon,a,b\nDorea,1,2\nBlautia,3,4\n,4,6\n")


def test_a_feature_twice_is_named(tmp_path):
    with pytest.raises(InputError, match=r"recur in taxa\.csv: 'Dorea'"):
        read(tmp_path, "taxon,a,b\nDorea,1,2\nBlautia,3,4\nDorea,1,2\n")


@pytest.mark.parametrize("ids", [["OTU,", "1,", "2,"], ["", "", ""]])
def test_a_column_for_each_rank(tmp_path, ids):
    rows = ["Kingdom,Genus,Species,a,b", "Bacteria,Dorea,formicigenerans,1,2", "Bacteria,NA,NA,3,4"]
    table = read(tmp_path, "\n".join(map(str.__add__, ids, rows)))
    assert table.taxonomy.species.tolist() == ["Dorea formicigenerans", ""]
    assert table.abundance.toarray().tolist() == [[1, 3], [2, 4]]


def test_a_taxonomy_in_a_file_of_its_own(tmp_path):
    counts = "OTU,a,b\no1,1,2\no2,3,4\no3,5,6\n"
    headless = write(tmp_path, "ranks.txt", "o2\tk__B; g__Dorea\t0.9\no1\tk__B; g__Blautia\t1\n")
    table = read(tmp_path, counts, taxonomy=headless)
    assert table.taxonomy.genus.tolist() == ["Blautia", "Dorea", ""]
    assert "not in the taxonomy" in table.notes[-1]
    for content, message in [
        ("id,Taxon\nx1,k__B\n", "no lineage for 3 of the table's 3"),
        ("id,Taxon\no1,k__B\no1,k__A\n", "'o1' two different lineages"),
        ("id,size\no1,4\n", "neither a column of lineages"),
    ]:
        with pytest.raises(InputError, match=message):
            read(tmp_path, counts, taxonomy=write(tmp_path, "ranks.csv", content))


def combined(names, abundances, after=""):
    taxa = abundances.set_axis(names, axis=1).reset_index(drop=True)
    sheet = SHEET.assign(smoker=[0, 1, 0, 0], change=[-1.5, 2, 0, 3], age=[34, 45, 51, 29])
    parts = [sheet, taxa, *([pd.Series([5, 6, 7, 8], name=after)] if after else [])]
    return pd.concat(parts, axis=1).to_csv(index=False)


@pytest.mark.parametrize("after", ["", "weight"])
@pytest.mark.parametrize(
    ("names", "abundances"),
    [
        ([*(f"k__B;g__{letter}" for letter in "ABCD"), "k__B;__"], COUNTS),
        ([f"ASV_{number}" for number in range(5)], COUNTS),
        (["Bacteroides_ovatus", "TM7-3", "Veillonellum", "Blautia obeum", "Prevotella"], COUNTS),
        (COUNTS.columns, SHARES),
        (COUNTS.columns, (100 * SHARES).round(2)),
    ],
)
def test_one_sheet_of_sample_data_and_taxa(tmp_path, names, abundances, after):
    table = read(tmp_path, combined(names, abundances, after))
    assert list(table.taxonomy.index) == list(names)
    assert np.allclose(table.to_frame(), abundances)
    assert list(table.samples.sheet.index) == list(COUNTS.index)
    assert ("genus" in table.taxonomy) == names[0].startswith("k__")
    assert table.samples.sheet.change.tolist() == ["-1.5", "2.0", "0.0", "3.0"]


@pytest.mark.parametrize(
    "names",
    [COUNTS.columns, ["Bacteroides", "Dorea", "Blautia", "Prevotella", "Mycoplasma"]],
)
def test_a_combined_sheet_that_leaves_doubt_asks(tmp_path, names):
    content = combined(names, COUNTS, after="weight")
    with pytest.raises(InputError, match="first_taxon"):
        read(tmp_path, content)
    table = read(tmp_path, content, first_taxon=names[0], last_taxon=names[-1])
    assert np.array_equal(table.to_frame(), COUNTS)


def test_a_combined_sheet_may_be_named_twice(tmp_path):
    path = write(tmp_path, "both.csv", combined(COUNTS.columns, SHARES))
    assert np.allclose(load(Csv(abundance=path, metadata=path)).to_frame(), SHARES)


def test_a_file_is_parsed_once_and_never_served_stale(tmp_path, monkeypatch):
    parses, parse = [], Csv.read_profiles
    monkeypatch.setattr(Csv, "read_profiles", lambda *given: parses.append(1) or parse(*given))
    path = write(tmp_path, "taxa.csv", "taxon,a\nDorea,3\nBlautia,4\n")
    assert [load(Csv(abundance=path)).abundance.sum() for _ in range(2)] == [7, 7]
    assert len(parses) == 1
    before = path.stat()
    path.write_text("taxon,a\nDorea,5\nBlautia,4\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    table = load(Csv(abundance=path))
    assert table.abundance.sum() == 9
    assert [(source.name, source.sha256) for source in table.samples.sources] == [
        ("taxa.csv", sha256(path.read_bytes()).hexdigest())
    ]


def test_a_stack_with_each_rows_rank_in_a_column(tmp_path):
    rows = "2,Bacteria,kingdom,90\n81,Dorea,genus,80\n88,Dorea a,species,20\n89,Dorea b,species,9\n"
    table = read(tmp_path, f"taxid,name,rank,s1\n{rows}")
    assert values(table) == {"s1": {"88": 20, "89": 9}}
    assert table.taxonomy.species.tolist() == ["Dorea a", "Dorea b"]


def test_a_long_table_is_named_as_such(tmp_path):
    with pytest.raises(InputError, match="long table"):
        read(tmp_path, "sample,taxon,count\ns1,Dorea,3\ns1,Blautia,4\ns2,Dorea,5\ns2,Blautia,1\n")
