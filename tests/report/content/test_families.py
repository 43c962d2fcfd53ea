"""The first page's words on families and pools."""

import pickle
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from smhd_core.analysis import run_study
from smhd_core.cohort.remarks import Caution
from smhd_core.mediation.outcomes import Continuous
from smhd_core.overview import families, methods
from smhd_core.overview.tables import summary_table
from smhd_core.report.pages import write_pages
from smhd_core.report.provenance.recording import describe
from smhd_core.report.rendering.outline import Outline
from smhd_core.sections.decomposition import prose
from smhd_core.study.families import Family
from tests.entries.clinics import cohort, files, study, with_islands
from tests.report.results import named, texts, with_calibrated, with_cohort, with_gaps

HOSTILE = "<script>{include}`$x$`|"


def member(label, mdm, size=12, q=1.0, cautions=()):
    """Its intervals reach 0.5 to each side, and about 0.75 once corrected for 12."""
    analysis = with_gaps(3, mdm)
    people = analysis.cohort.eligible
    renamed = replace(people, group=people.group.astype(str).replace("Highland", label))
    analysis = with_cohort(analysis, comparison=label, eligible=renamed, cautions=cautions)
    first, *rest = analysis.decomposition.calibrated.taxa
    others = (replace(part, q=1.0, mediator=False) for part in rest)
    analysis = with_calibrated(analysis, taxa=(replace(first, q=q, mediator=q <= 0.05), *others))
    changes = {"name": f"gap-{label}", "family": Family(name="gap", size=size)}
    return replace(analysis, settings=analysis.settings.model_copy(update=changes))


def test_the_words_follow_the_corrected_result():
    members = [member("A", 0.6), member("B", 2), member("C", -0.3)]
    assert "the gap would narrow" in prose.headline(member("A", 0.6, size=1))
    assert "is inconclusive" in prose.headline(members[0])
    assert "allow for the 12 comparisons" in prose.headline(members[0])
    words = families.conclusion(members)
    assert "the 12 comparisons that were attempted" in words
    assert words.startswith(
        "The part of the gap that runs through these taxa can be told from zero in 1"
    )
    assert "Against the Coast group, mean BMI is higher in the A, B and C groups." in words
    assert "is clear in the B group; it is at most a third of the gap in the C group; it" in words
    assert "In 1 more, the part's interval excludes zero only before that correction" in words
    shares = [row[-2] for row in texts(families.family_table(members, {}, "table"))]
    assert [share == "inconclusive" for share in shares] == [True, False, False]


def test_each_outcome_of_a_family_has_its_own_sentence_with_the_groups():
    first, second = member("A", 2, size=2), named(member("A", 0, size=2), "sugar")
    second = with_cohort(second, outcome=Continuous("HbA1c", "%"))
    words, higher = families.conclusion([first, second]), "is higher in the A group than in the"
    assert f"Mean BMI {higher} Coast group, and that part is clear." in words
    assert f"Mean HbA1c {higher} Coast group, and that part is at most a third" in words
    assert "the difference is 3.00 percentage points" in prose.headline(second)
    summary = summary_table([first, second])
    assert texts(summary)[1][0] == "sugar: A − Coast" and "A − Coast" in summary.caption
    assert "less reference group" in summary_table([first, member("B", 1)]).caption


def test_calls_are_given_within_a_comparison_and_over_the_family():
    members = [member("A", 2, q=0.001), member("B", 2, q=0.04), member("C", 2)]
    words = families.mediators(members)
    assert "Mediators are called in 2 of 3 (A − Coast and B − Coast)" in words
    assert words.endswith(" in A − Coast.")
    assert "this leaves none" in prose.mediators(members[1])


def test_a_caution_that_many_share_is_said_once():
    members = [
        member(label, 0, cautions=(Caution("few matched", f"Matching kept only {n}% of {label}."),))
        for n, label in enumerate("ABCDE")
    ]
    assert families.shared_cautions(members) == (
        "In all 5, as in A − Coast: Matching kept only 0% of A.",
    )


def test_cautions_that_begin_alike_stay_apart_and_keep_their_kind_in_the_cache():
    cautions = [Caution(kind, f"The covariate 'age' is said to be {kind}.") for kind in "xy"]
    members = [member(c.kind, 0, cautions=(pickle.loads(pickle.dumps(c)),)) for c in cautions]
    assert families.shared_cautions(members) == tuple(f"In {c.kind} − Coast: {c}" for c in cautions)


def test_the_methods_describe_a_large_family_once():
    words = methods.questions([member(label, 0) for label in "ABCDE"])
    assert words.count("was compared") == 1
    assert "each of A, B, C, D and E and the reference group, Coast" in words


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    sheet, counts = cohort()
    sheet = with_islands(sheet).replace({"Valley": HOSTILE, "Rock": f"{HOSTILE}2", "male": HOSTILE})
    entries = [
        {"compare": "each", "adjust": "age"},
        {"name": "sexes", "comparison": "Highland", "by": "sex", "pool": HOSTILE},
    ]
    plain, analyses = run_study(study(files(folder, "clinic", sheet, counts), *entries), jobs=1)
    manifest = describe(plain, analyses)
    write_pages(plain, list(analyses.values()), manifest, Outline.of(plain), folder, folder)
    return {path.stem: path.read_text("utf-8") for path in folder.glob("*.md")}


def test_the_first_page_shows_families_what_was_left_out_and_pools(pages):
    text = BeautifulSoup(pages["index"], "html.parser").get_text()
    for words in (
        "allows for the 3 comparisons that were attempted",
        "gap-Isle: The group 'Isle' has 10 subjects",
        "does not show that the subgroups differ",
        "Pooled: ",
        f"{HOSTILE} − Coast",
    ):
        assert words in text
    assert "Hartung–Knapp" in pages["methods"]
    assert "pooled.json" in pages["across"]


def test_hostile_labels_stay_text(pages):
    assert not any("<script>" in page for page in pages.values())
    markdown = (line for page in pages.values() for line in page.splitlines() if line[:1] != "<")
    assert not any("{include}" in line for line in markdown)
