"""What is no microbe is left out and counted, whichever adapter read the table."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from smhd_core.errors import InputError
from smhd_core.microbes import only_microbes
from smhd_core.table import Samples, Table

GENERA = "Blautia Dorea Dialister Gemmiger Flavonifractor Roseburia Alistipes Veillonella UCG-002"


def counts(seed=0, samples=40):
    draws = np.random.default_rng(seed).lognormal(5, 1.5, (samples, 9)).round()
    return pd.DataFrame(draws, [f"s{row}" for row in range(samples)], GENERA.split())


def table_of(frame, **ranks):
    samples = Samples(pd.DataFrame(index=frame.index))
    taxonomy = pd.DataFrame(ranks, index=frame.columns)
    return Table(samples, sparse.csr_array(frame.to_numpy(float)), taxonomy)


COUNTS = counts()
RANDOM = np.random.default_rng(1)
STRAYS = {
    "Reads before trimming": ("totals", COUNTS.sum(axis=1) * RANDOM.integers(2, 9, 40)),
    "Summa": ("totals", COUNTS.sum(axis=1)),
    "parity": ("sample data", RANDOM.integers(0, 5, 40)),
    "Smoker": ("sample data", RANDOM.integers(0, 2, 40)),
    "Height": ("sample data", RANDOM.integers(150, 195, 40)),
    "HbA1c": ("sample data", RANDOM.normal(5.5, 0.5, 40).round(1)),
    "crp": ("sample data", RANDOM.lognormal(0, 1.5, 40).round(2)),
    "Ferritin": ("sample data", RANDOM.lognormal(4, 1, 40).round()),
    "pack_years": ("sample data", COUNTS.Dorea * (COUNTS.Blautia > 400)),
    "Stadium": ("sample data", np.arange(40) % 3 + 1),
    "Not_assigned": ("unclassified", COUNTS.Dorea),
    "Zea mays": ("host, animal or plant reads", COUNTS.Dorea),
    "Unassigned;__;__": ("unclassified", COUNTS.Dorea),
    "Homo_sapiens": ("host, animal or plant reads", COUNTS.Dorea),
    "Mus musculus": ("host, animal or plant reads", COUNTS.Dorea),
    "Chloroplast": ("chloroplasts", COUNTS.Dorea),
    "f__mitochondria": ("mitochondria", COUNTS.Dorea),
}


@pytest.mark.parametrize("name", STRAYS)
def test_a_stray_among_counts_is_left_out_under_its_reason(name):
    reason, values = STRAYS[name]
    table = only_microbes(table_of(COUNTS.assign(**{name: values})))
    assert table.to_frame().equals(COUNTS)
    assert [(each.reason, each.examples[0][:8]) for each in table.omissions] == [(reason, name[:8])]


@pytest.mark.parametrize("name", ["parity", "HbA1c", "crp"])
def test_shares_that_add_up_without_a_feature_do_not_include_it(name):
    shares = 100 * COUNTS.div(COUNTS.sum(axis=1), axis=0)
    assert (
        only_microbes(table_of(shares.assign(**{name: STRAYS[name][1]}))).to_frame().equals(shares)
    )


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Diabetes", RANDOM.integers(0, 2, 40)),
        ("Calories", RANDOM.normal(2000, 300, 40).round()),
        ("Triglycerides", RANDOM.lognormal(0, 1, 40).round(2)),
        ("Calprotectin", RANDOM.lognormal(4, 1.5, 40).round()),
    ],
)
def test_one_word_stands_out_among_species_but_a_genus_stays(name, values):
    species = COUNTS.add_suffix(" hominis").assign(Bacteroides=counts(1).Dorea)
    assert only_microbes(table_of(species.assign(**{name: values}))).to_frame().equals(species)


@given(st.integers(0, 1000), st.integers(8, 60), st.sampled_from([1, 0.5, 1e-4]))
def test_a_table_of_taxa_is_left_as_it_is(seed, samples, scale):
    frame = counts(seed, samples).assign(Lactobacillus=1e6 + 7 * np.arange(samples)) * scale
    assert not only_microbes(table_of(frame)).omissions


def test_a_rare_taxon_may_be_whole_among_estimated_reads_or_halves_among_counts():
    rare = RANDOM.integers(0, 3, 40)
    assert not only_microbes(table_of((COUNTS * 1.37).assign(Rothia=rare))).omissions
    assert not only_microbes(table_of(COUNTS.assign(Rothia=rare.clip(0, 0.5)))).omissions


@pytest.mark.parametrize(
    "name",
    ["Leuconostoc", "Microchaete", "Ca. Arthromitus", "crAssphage", "Mus musculus polyomavirus"],
)
def test_a_rare_taxon_with_an_odd_name_stays(name):
    assert not only_microbes(table_of(COUNTS.assign(**{name: np.arange(40) // 25 * 3}))).omissions


@pytest.mark.parametrize("name", ["a|b", "$x$", "Mystery bug", "<b>Dorea</b>", "拟杆菌属", "TM7-3"])
def test_a_common_taxon_stays_under_a_name_that_no_variable_has(name):
    assert not only_microbes(table_of(COUNTS.rename(columns={"Dorea": name}))).omissions


@pytest.mark.parametrize("name", ["DOREA", "dorea", "DOREA LONGICATENA", "dorea_longicatena"])
def test_a_taxon_stays_in_any_letter_case(name):
    assert not only_microbes(table_of(COUNTS.rename(columns={"Dorea": name}))).omissions


def test_a_dominant_steady_taxon_stays_and_so_does_any_part_of_a_whole():
    species = COUNTS.add_suffix(" hominis").assign(Lactobacillus=50_000 + COUNTS.Dorea)
    assert not only_microbes(table_of(species)).omissions
    named = COUNTS.rename(columns={"Dorea": "focal"})
    assert not only_microbes(table_of(named.div(named.sum(axis=1), axis=0))).omissions


def test_any_rank_can_show_what_a_feature_is():
    frame = pd.DataFrame([[10, 20, 30, 15, 25]], ["s"], [f"ASV{n}" for n in range(5)])
    ranks = {
        "phylum": ["Cyanobacteria/Chloroplast", "Cyanobacteria", "Chordata", "", "Bacillota"],
        "order": ["Nostocales", "Chloroplast", "Rodentia", "", ""],
    }
    table = only_microbes(table_of(frame, **ranks))
    assert list(table.taxonomy.index) == ["ASV0", "ASV4"]
    assert [each.share for each in table.omissions] == [0.15, 0.2, 0.3]
    fewer = only_microbes(table_of(frame, **ranks), ["p__bacillota"])
    assert list(fewer.taxonomy.index) == ["ASV0"]
    assert (
        "no 'Archaea' to exclude" in only_microbes(table_of(frame, **ranks), ["Archaea"]).notes[0]
    )
    with pytest.raises(InputError, match="Did you mean 'Bacillota'"):
        only_microbes(table_of(frame, **ranks), ["Bacilota"])


def test_two_spellings_are_one_taxon_in_any_order():
    names = ["Dorea_longicatena", "dorea longicatena", "Dorea.longicatena", "OTU a", "otu A"]
    frame = pd.DataFrame([[1, 2, 4, 8, 16]], ["s"], names)
    for given_order in (frame, frame.iloc[:, ::-1]):
        found = only_microbes(table_of(given_order)).to_frame().loc["s"].to_dict()
        assert found == {"Dorea.longicatena": 7, "OTU a": 8, "otu A": 16}


@pytest.mark.parametrize("name", ["Prevotella copri", "Segatella_copri"])
@pytest.mark.parametrize("held", [["Segatella copri"], ["Segatella copri", "Prevotella copri"]])
def test_a_taxon_is_excluded_under_its_old_name_and_its_new(name, held):
    table = only_microbes(table_of(COUNTS.assign(**dict.fromkeys(held, COUNTS.Dorea))), [name])
    assert list(table.taxonomy.index) == GENERA.split() and not table.notes
