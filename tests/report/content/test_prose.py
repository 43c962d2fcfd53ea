import subprocess
import sys
from dataclasses import replace

import pytest

from smhd_core.content.wording import capitalised
from smhd_core.mediation.outcomes import Binary
from smhd_core.overview import methods
from smhd_core.overview.finding import study_cautions
from smhd_core.overview.tables import summary_table
from smhd_core.robustness.result import Rerun
from smhd_core.sections.cohort import methods as cohort_methods
from smhd_core.sections.cohort.prose import simulation_notice
from smhd_core.sections.decomposition import methods as decomposition_methods
from smhd_core.sections.decomposition import prose, published_prose, tables
from smhd_core.sections.robustness.prose import family_verdict, verdict
from tests.report.results import (
    analysed,
    around,
    named,
    texts,
    with_calibrated,
    with_cohort,
    with_gaps,
)


@pytest.mark.parametrize(
    ("odm", "mdm", "phrases"),
    [
        (4, 1, ["higher in the Highland group than in the Coast group", "4.00 kg/m² (95% CI 3.50"]),
        (
            4,
            1,
            ["1.00 kg/m² (95% CI 0.50 to 1.50), or 25% of the gap", "causal, the gap would narrow"],
        ),
        (-4, -1, ["is lower in the Highland", "difference is −4.00 kg/m² (95% CI −4.50 to −3.50)"]),
        (-4, -1, ["−1.00 kg/m² (95% CI −1.50 to −0.50), or 25% of the gap", "would narrow"]),
        (4, -1, ["−1.00 kg/m² (95% CI −1.50 to −0.50), works against", "would widen"]),
        (-4, 1, [", 1.00 kg/m² (95% CI 0.50 to 1.50), works against", "would widen"]),
        (2, 3, ["150%", "more than the whole gap"]),
        (4, 0.4, ["At most 30% of the gap", "is 0.40 kg/m² (95% CI −0.10 to 0.90)"]),
        (-4, -0.4, ["At most 30% of the gap", "is −0.40 kg/m² (95% CI −0.90 to 0.10)"]),
        (2, -0.4, ["At most 1% of the gap", "may instead work against"]),
        (2, 0.4, ["inconclusive: 0.40 kg/m²", "from none of the gap to 40% of it"]),
        (0.1, 1, ["cannot be told from that in", "mean BMI would fall", "No share"]),
        (0.1, -1, ["mean BMI would rise"]),
        (-0.1, -0.2, ["the difference is −0.10", "inconclusive: −0.20"]),
    ],
)
def test_the_headline_follows_the_numbers(odm, mdm, phrases):
    headline = prose.headline(with_gaps(odm, mdm)).replace(".0%", "%")
    assert [phrase for phrase in phrases if phrase not in headline] == []


@pytest.mark.parametrize(("odm", "mdm"), [(0.1, 1), (0.1, 0.1)])
def test_no_share_is_shown_of_a_gap_that_may_be_zero(odm, mdm):
    analysis = with_gaps(odm, mdm)
    assert "%" not in prose.headline(analysis).replace("95% CI", "")
    assert texts(summary_table([analysis]))[0][-1] == "no clear gap"


@pytest.mark.parametrize(("odm", "shown"), [(4, "at most 30%"), (2, "inconclusive")])
def test_the_summary_bounds_a_share_that_may_be_zero(odm, shown):
    assert texts(summary_table([with_gaps(odm, 0.4)]))[0][-1] == shown


def test_a_binary_outcome_is_a_risk_in_percentage_points():
    headline = prose.headline(
        with_cohort(with_gaps(0.2, 0.1, margin=0.05), outcome=Binary("obesity"))
    )
    assert "The risk of obesity is higher" in headline
    assert "is 20.0 percentage points (95% CI 15.0 to 25.0)" in headline


def calling(analysis, how_many):
    parts = analysis.decomposition.calibrated.taxa
    called = (replace(part, mediator=at < how_many) for at, part in enumerate(parts))
    return with_calibrated(analysis, taxa=tuple(called))


def test_mediators_are_named_and_silence_is_no_proof():
    analysis = with_gaps(4, 1)
    first = analysis.decomposition.calibrated.taxa[0].taxon.replace("_", " ")
    assert f"1 is called a mediator at a false discovery rate of 5%: {first}." in prose.mediators(
        calling(analysis, 1)
    )
    assert "for the taxa together" in prose.mediators(calling(analysis, 0))
    assert "does not show that no taxon mediates" in prose.mediators(calling(with_gaps(4, 0.1), 0))
    assert "total stays uncertain" in prose.mediators(calling(with_gaps(4, 0.1), 2))


def test_pathways_are_not_called_taxa():
    analysis = calling(analysed(), 0)
    analysis = with_cohort(analysis, table=replace(analysis.cohort.table, kind="pathways"))
    words = [prose.mediators(analysis), cohort_methods.selection_result(analysis)]
    words += [repr(tables.taxa_table(analysis)), repr(tables.tests_table(analysis).rows)]
    for text in words:
        assert "pathway" in text
        assert "taxon" not in text.lower()


def test_the_published_result_is_labelled_and_stands_beside_the_calibrated():
    analysis = analysed(inference="published")
    words = published_prose.published_result(analysis)
    for phrase in ("split-to-split", "no confidence interval", "complete null", "calibrated MDM"):
        assert phrase in words
    assert prose.headline(analysis) == prose.headline(
        replace(analysis, decomposition=replace(analysis.decomposition, published=None))
    )
    assert "mediator" not in repr(tables.split_table(analysis))
    assert not any("not in the models" in caution for caution in prose.cautions(analysis))
    assert not any("not in the models" in caution for caution in prose.cautions(analysed()))


def test_cautions_pass_on_the_cohorts_and_notice_a_reversed_gap():
    assert analysed().cohort.crude_gap > 0
    assert prose.cautions(with_cohort(with_gaps(4, 1), cautions=("Few.",))) == ("Few.",)
    assert "opposite directions" in prose.cautions(with_gaps(-4, 1))[-1]


def test_shared_subjects_and_simulated_data_are_declared():
    one, other = analysed(), named(analysed(), "again")
    assert study_cautions([one]) == ()
    assert "(gap with again)" in study_cautions([one, other])[-1]
    table = other.cohort.table
    real = with_cohort(other, table=replace(table, samples=replace(table.samples, simulated=False)))
    assert simulation_notice([one, other]).startswith("Simulated data:")
    assert simulation_notice([one, real]).startswith("Simulated data in gap:")
    assert simulation_notice([real]) == ""


def test_the_crude_gap_is_that_before_matching():
    analysis = analysed()
    people = analysis.cohort.eligible
    means = people.outcome.groupby(people.group).mean()
    table = summary_table([analysis])
    crude = table.rows[0][table.columns.index("Crude gap")].numbers[""]
    assert crude == pytest.approx(means["Highland"] - means["Coast"])


def test_the_methods_say_each_setting_once_and_name_those_that_differ():
    matched, plain = analysed(), named(analysed(match=None, pseudocount=0.001), "plain")
    assert "caliper of 0.25 SD of the score, and exactly on sex" in cohort_methods.matching(matched)
    assert "a share of 0.001" in decomposition_methods.blocks(plain)
    both = [matched, named(matched, "again"), plain]
    assert methods.said_of(both, cohort_methods.adjustment) == (
        "For gap and again: The covariates were age and sex. "
        "For plain: The models had no covariates."
    )
    assert methods.said_of(both, cohort_methods.selection) == cohort_methods.selection(matched)
    assert "the 6 most abundant taxa among those seen in at least 10%" in cohort_methods.selection(
        plain
    )


def test_a_sentence_on_all_comparisons_is_not_read_as_the_last_ones():
    both = [analysed(), named(analysed(match=None), "plain")]
    words = methods.said_of(both, cohort_methods.adjustment, cohort_methods.selection)
    assert "For plain: The models had no covariates. For all comparisons: Abundances" in words


@pytest.mark.parametrize(("phrase", "opening"), [("death by 5", "Death by 5"), ("eGFR", "eGFR")])
def test_a_label_opens_a_sentence_without_losing_its_own_case(phrase, opening):
    assert capitalised(phrase) == opening


@pytest.mark.parametrize(
    ("odm", "rerun", "is_told"), [(4, 1, True), (-4, -1, True), (4, -1, False)]
)
def test_a_bound_on_the_share_is_said_to_give_way_under_other_choices(odm, rerun, is_told):
    checked = analysed(robustness=True).robustness
    choices = (Rerun("Rank", "genus", 100, around(rerun, 1.2)),)
    analysis = replace(with_gaps(odm, 0), robustness=replace(checked, choices=choices))
    assert "At most 20% of the gap" in prose.headline(analysis)
    words = verdict(analysis), family_verdict([analysis], {"gap": "gap"})
    assert ["may exceed a third of the gap" in each for each in words] == [is_told] * 2


def test_words_and_tables_need_no_plotting_library():
    code = (
        "import sys; from smhd_core.sections.decomposition import prose, tables; "
        "import smhd_core.report.rendering.markup; "
        "sys.exit(bool({'matplotlib', 'IPython'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
