from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from smhd_core.cohort import build_cohort
from smhd_core.cohort.aggregation import aggregate, choose_rank, without_unseen
from smhd_core.cohort.observing import observations, paper_observations
from smhd_core.cohort.taxa import find_taxa
from smhd_core.errors import InputError
from smhd_core.study.cohort import MOST_TAXA, CohortSettings
from smhd_core.study.loading import validate
from tests.cohort.sheets import Source, people, reads, said, table

SHEET = people(50)


def totals(lineages, rank):
    """Feature number k holds 2^k reads, so a total tells which features were summed."""
    counts = pd.DataFrame([2 ** np.arange(len(lineages))]).rename(columns=str)
    summed = aggregate(table(counts, lineages), rank)
    return dict(zip(summed.taxonomy.index, summed.abundance.toarray()[0], strict=True))


def test_only_equal_lineages_are_summed():
    lineages = ["F;Aa;Aa_one", "F;Aa;Aa_one", "F;Aa;", "F;Bb;", "F;;", ";;", "F;Bb;two", "G;Bb;two"]
    assert totals(lineages, "species") == {
        "Aa_one": 3,
        "unclassified Aa": 4,
        "unclassified Bb": 8,
        "unclassified F": 16,
        "unclassified": 32,
        "Bb two (F; Bb)": 64,
        "Bb two (G; Bb)": 128,
    }
    assert totals(lineages, "genus") == {
        "Aa": 7,
        "Bb (F)": 72,
        "Bb (G)": 128,
        "unclassified F": 16,
        "unclassified": 32,
    }


def test_a_stacks_remainders_stay_last_until_a_rank_names_them():
    counts = pd.DataFrame({"a": [1], "b": [2], "c": [4], "d": [0]})
    stacked = replace(table(counts, ["F;zz;zz_a", "F;G;", "F;;", "H;;"]), remainders=3)
    species, genera = (without_unseen(aggregate(stacked, rank)) for rank in ("species", "genus"))
    assert (species.taxonomy.index[0], species.remainders) == ("zz_a", 2)
    assert (list(genera.taxonomy.index), genera.remainders) == (["G", "zz", "unclassified F"], 1)


def test_two_spellings_of_one_bin_are_one_taxon():
    assert totals(["F;;", "F;unclassified F;"], "genus") == {"unclassified F": 3}


@pytest.mark.parametrize(
    ("lineages", "rank"),
    [
        (["F;G;G_s", "F;G;"], "species"),
        (["F;G;", "F;G;G_s"], "genus"),
        (["F;;", "H;;"], "family"),
        (None, None),
    ],
)
def test_the_default_rank_follows_the_abundance(lineages, rank):
    assert choose_rank(table(pd.DataFrame({"a": [3], "b": [1]}), lineages), None) == rank


def test_a_rank_that_the_table_lacks():
    with pytest.raises(InputError, match=r"names no species\. Its ranks are 'family', 'genus'"):
        choose_rank(table(pd.DataFrame({"a": [3]}), ["F;G;"]), "species")
    assert said(Source(SHEET).build(taxa={"rank": "genus"}).cautions, "used as it is")


@pytest.mark.parametrize(
    ("taxa", "kept"),
    [
        ({}, 42),
        ({"rank": "species"}, 42),
        ({"top": 25}, 25),
        ({"min_prevalence": 0.1}, 41),
        ({"min_prevalence": 0.08}, 42),
        ({"min_mean": 0.001}, 40),
        ({"min_prevalence": 0.5, "top": 30}, 30),
        ({"names": [f"Taxon {at}" for at in range(28)]}, 28),
    ],
)
def test_every_common_taxon_is_kept_unless_some_are_chosen(taxa, kept):
    counts = reads(SHEET, 40).assign(taxon_40=[1] * 5 + [0] * 45, taxon_41=[900] * 4 + [0] * 46)
    selection = Source(SHEET, counts).build(taxa=taxa).taxa
    assert (selection.shares.shape[1], selection.available) == (kept, 42)


def test_the_most_abundant_are_kept_with_their_share_of_each_group():
    counts = reads(SHEET)
    shares = counts.div(counts.sum(axis=1), axis="index")
    expected = shares[shares.mean().nlargest(3).index]
    for scaled in (counts, 100 * shares):
        taxa = Source(SHEET, scaled).build(taxa={"top": 3}).taxa
        pd.testing.assert_frame_equal(taxa.shares, expected, check_index_type=False)
        kept = expected.sum(axis=1).groupby(SHEET.site).mean()
        assert [taxa.kept_reference, taxa.kept_comparison] == pytest.approx(kept.tolist())


def test_ties_in_abundance_go_by_name():
    counts = pd.DataFrame(dict.fromkeys("cab", np.arange(1, 51)), SHEET.index)
    assert list(Source(SHEET, counts).build(taxa={"top": 2}).taxa.shares) == ["a", "b"]


def test_a_taxon_that_one_group_lacks():
    in_a = SHEET.site == "A"
    counts = reads(SHEET).assign(taxon_6=500 * in_a, taxon_7=500 * ~in_a)
    cohort = Source(SHEET, counts).build(taxa={"top": 3})
    assert cohort.taxa.shares.shape[1] == 3 and "taxon_7" in cohort.taxa.shares
    assert cohort.to_dict()["taxon_filter"]["absent_in_comparison"] == ["taxon_6"]
    assert said(cohort.cautions, "comparison group never carries 'taxon_6'")
    assert said(cohort.cautions, "reference group never carries 'taxon_7'")


def test_a_sample_without_any_chosen_taxon_stays_but_for_the_published_procedure():
    counts = reads(SHEET).assign(odd=0)
    counts.iloc[0] = [0] * 6 + [counts.iloc[0].sum()]
    match = {"covariates": "age", "caliper": None}
    cohort = Source(SHEET, counts).build(match=match, taxa={"top": 3})
    assert [step.total for step in cohort.flow] == [50, 40] and cohort.matching.pairs == 20
    assert cohort.community.samples.sheet.index.equals(cohort.taxa.shares.index)
    assert observations(cohort).parts == (*sorted(cohort.taxa.shares), "All other taxa")
    paper = paper_observations(cohort, None, adjusted=False)
    assert len(paper.y) == 38 and "2 of 40 samples" in paper.notes[0]


def test_features_can_stay_as_they_are_beside_their_lineages():
    assert choose_rank(table(pd.DataFrame({"a": [3]}), ["F;G;"]), "feature") is None
    assert totals(["F;G;", "F;G;"], None) == {"0": 1, "1": 2}


def test_failed_libraries_leave_in_the_flow():
    counts = reads(SHEET) * 100
    counts.iloc[:3] = 1
    flow = Source(SHEET, counts).build().flow
    assert [(step.label, step.total) for step in flow[-1:]] == [("Not a failed library", 47)]


def test_names_are_found_as_people_type_them():
    names = pd.Index(["Bacteroides_ovatus", "[Ruminococcus]_gnavus", "a|b", "Cc (F)", "Cc (G)"])
    asked = ("bacteroides ovatus", "g__Blautia|s__Ruminococcus_gnavus", "a|b", "cc (g)")
    assert find_taxa(asked, names) == list(names.drop("Cc (F)"))
    with pytest.raises(InputError, match="Did you mean 'Bacteroides_ovatus'"):
        find_taxa(("Bacteroides ovatis",), names)
    with pytest.raises(InputError, match="could be any of"):
        find_taxa(("Cc",), names)


def test_too_few_and_too_many_taxa():
    with pytest.raises(InputError, match="keeps 0 of 6 taxa"):
        Source(SHEET).build(taxa={"min_mean": 0.9})
    with pytest.raises(InputError, match="the limit for the models is 5,000"):
        Source(SHEET, reads(SHEET, MOST_TAXA + 1)).build(taxa={"min_prevalence": 0})


def test_along_an_exposure_no_group_is_said_to_lack_a_taxon():
    source, asked = Source(people()), {"exposure": "age", "outcome": "bmi", "taxa": {"top": 3}}
    cohort = build_cohort(source, source.samples, validate(CohortSettings, asked), seed=1)
    assert cohort.taxa.shares.shape[1] == 3 and not said(cohort.cautions, "never carries")
