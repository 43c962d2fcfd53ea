"""Figures across comparisons, and what they count."""

from dataclasses import replace

from smhd_core.overview.consensus import caveats, dependent_pairs, findings, shared_subjects
from smhd_core.overview.gallery import study_plots
from smhd_core.overview.overlap_figures import overlap
from smhd_core.overview.taxon_figures import directions, joint_forest, taxa_among
from smhd_core.overview.tree_figures import taxonomy_tree
from smhd_core.table import Source
from smhd_core.taxon_names import taxon_key
from tests.figures.drawn import marks, words
from tests.figures.studies import (
    calling,
    demo,
    in_units,
    taxa_of,
    with_cohort,
    with_settings,
    with_taxa,
)
from tests.report.results import with_calibrated


def trio():
    return [
        calling(demo(), "a", called=[0, 1, 2], tested=range(10)),
        calling(in_units(demo(), -1), "b", called=[0, 1], tested=range(2, -1, -1)),
        calling(demo(), "c", called=[0, 12], tested=[0, 5, 6, 12]),
    ]


def numerals(plot):
    return [line for line in words(plot) if line[0].isdigit() and "share" not in line]


def test_venn_diagrams_count_tests_and_calls():
    #         a    b    c    ab   ac   bc   abc
    tested = ["5", "0", "1", "2", "2", "0", "1"]
    called = ["1 (1)", "0", "1 (1)", "1 (1)", "0", "0", "1"]
    assert numerals(overlap(trio())) == tested + called


def test_upset_counts_every_taxon_once_with_calls_first():
    plot = overlap([*trio(), calling(demo(), "d", tested=[0])])
    assert numerals(plot) == ["3 of 10", "2 of 3", "2 of 4", "0 of 1", *"111152"]


def test_every_comparison_has_rows_in_the_joint_forest(monkeypatch):
    monkeypatch.setattr("smhd_core.overview.taxon_figures._MOST_TAXA", 2)
    monkeypatch.setattr("smhd_core.overview.taxon_figures._OF_EACH", 1)
    both = [calling(demo(), "a", tested=range(9)), calling(demo(), "b", tested=[9])]
    both = [
        with_calibrated(a, taxa=[p for p in a.corrected.taxa if p.kind == "taxon"]) for a in both
    ]
    assert words(joint_forest(both)).count("not tested") == 2
    assert all(axes.lines[1:] for axes in joint_forest(both).figure.axes)


def test_the_joint_forest_says_when_it_leaves_comparisons_out(monkeypatch):
    monkeypatch.setattr("smhd_core.overview.taxon_figures._MOST_FORESTS", 2)
    ending = "number of tests. Of 3 comparisons, the 2 with the most evidence are shown."
    assert joint_forest(trio()).caption.endswith(ending)


def test_one_vast_interval_does_not_squeeze_the_joint_forest():
    first, *others = trio()
    part, *rest = first.decomposition.calibrated.taxa
    vast = replace(part, mdm=replace(part.mdm, lower=-1e3, upper=1e3))
    plot = joint_forest([with_calibrated(first, taxa=(vast, *rest)), *others])
    assert max(map(abs, plot.figure.axes[0].get_xlim())) < 10


def test_the_joint_forest_tells_untested_from_uncalled():
    plot = joint_forest(trio())
    assert words(plot).count("not tested") == 3 * 11 - (10 + 3 + 4)
    for axes, analysis in zip(plot.figure.axes, trio(), strict=True):
        estimates = [
            part.mdm.estimate
            for part in analysis.decomposition.calibrated.taxa
            if part.kind != "other"
        ]
        assert sorted(x for x, _ in marks(axes)) == sorted(estimates)


def test_signs_are_compared_only_where_a_taxon_was_tested():
    plot = directions(trio())
    assert numerals(plot) == ["2 of 3", "1 of 2", "1 of 2", "2 of 2", "2 of 2"]
    assert "for 2 of the 5 taxa" in plot.caption
    assert directions([trio()[1], calling(demo(), "apart", tested=[9])]) is None


def test_the_tree_sets_calls_against_tests():
    shown = words(taxonomy_tree(trio()))
    names = [part.taxon.replace("_", " ") for part in taxa_of(demo())]
    rows = [name for name in shown if name in names]
    tallies = dict(zip(rows, numerals(taxonomy_tree(trio())), strict=True))
    assert [tallies[names[j]] for j in (0, 2, 5, 12)] == ["3 of 3", "1 of 2", "0 of 2", "1 of 1"]


def test_without_a_call_every_figure_is_still_drawn():
    plots = study_plots([calling(demo(), name) for name in "ab"])
    assert len(plots) == 5
    assert all("none is called" in plots[name].alt for name in ("joint-forest", "overlap", "tree"))


def test_comparisons_that_share_subjects_are_no_replication():
    people = demo().cohort.analysed
    subject = people.subject.where(people.group == "Coast", "another " + people.subject)
    other = calling(with_cohort(demo(), analysed=replace(people, subject=subject)), "other")
    shared = (people.group == "Coast").sum()
    assert dependent_pairs([demo(), other]) == [("coast-highland", "other", shared)]
    plots = study_plots([demo(), other])
    for name in ("joint-forest", "directions", "overlap", "tree"):
        for text in (plots[name].alt, " ".join(words(plots[name]))):
            assert f"share {shared} subjects, so their agreement is not replication" in text


def test_the_same_people_are_found_in_another_dataset():
    table = demo().cohort.table
    samples = replace(table.samples, sources=(Source("sheet.csv", "abc"),))
    filed = with_cohort(demo(), table=replace(table, samples=samples))
    everyone = len(demo().cohort.analysed.subject)
    assert shared_subjects(filed, with_settings(demo(), dataset="another")) == everyone
    assert shared_subjects(filed, with_settings(filed, dataset="another")) == everyone


def test_names_match_across_spellings_but_serial_numbers_only_within_a_dataset():
    def elsewhere(analysis):
        return with_settings(analysis, name="other", dataset="another")

    def taxa(analyses):
        return taxa_among(findings(analyses))

    n = len(taxa_of(demo()))
    respelled = with_taxa(demo(), lambda name: "s__" + name.replace("_", " ").upper())
    assert len(taxa([demo(), elsewhere(respelled)])) == n
    numbered = with_taxa(
        demo(), lambda name: f"Otu{demo().cohort.taxa.shares.columns.get_loc(name)}"
    )
    assert len(taxa([numbered, calling(numbered, "other")])) == n
    assert len(taxa([numbered, elsewhere(numbered)])) == 2 * n


def test_brackets_set_a_genus_apart_but_not_a_species():
    assert taxon_key("[Ruminococcus] gnavus") == taxon_key("Ruminococcus_gnavus")
    assert taxon_key("[Ruminococcus]") != taxon_key("Ruminococcus")


def test_different_ranks_are_pointed_out():
    genera = calling(with_cohort(demo(), taxa=replace(demo().cohort.taxa, rank="genus")), "other")
    assert "different ranks (genus, species)" in caveats([demo(), genera])
    assert "ranks" not in caveats(trio())
