"""The tables and sentences that sum a comparison up."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_ind

from smhd_core.cohort.result import Screened
from smhd_core.mediation.calibrated import crude_gap
from smhd_core.mediation.design import Design
from smhd_core.mediation.outcomes import Binary, Continuous
from smhd_core.overview.finding import finding
from smhd_core.overview.tables import summary_table
from smhd_core.sections.cohort import methods as cohort_methods
from smhd_core.sections.cohort.characteristics import characteristics_table
from smhd_core.sections.cohort.prose import design
from smhd_core.sections.decomposition import prose, published_prose, tables
from tests.report.results import analysed, around, texts, with_calibrated, with_cohort, with_gaps


def ends(gap):
    return gap.estimate, gap.lower, gap.upper


def test_a_matched_comparisons_crude_gap_has_the_interval_of_all_the_eligible():
    people = replace(analysed().cohort.eligible, cluster=None)
    analysis = with_cohort(analysed(), eligible=people)
    assert len(people.outcome) > len(analysis.cohort.analysed.outcome)
    sides = (people.outcome[people.group == group] for group in ("Highland", "Coast"))
    welch = ttest_ind(*sides, equal_var=False).confidence_interval()
    for table, row, column in (
        (summary_table([analysis]), 0, 2),
        (tables.measures_table(analysis), 0, 1),
    ):
        numbers = table.rows[row][column].numbers
        assert (numbers["lower"], numbers["upper"]) == pytest.approx(tuple(welch), abs=0.005)


def test_the_crude_gaps_interval_is_among_the_results_that_are_verified():
    stored, shown = analysed().to_dict()["crude_gap_interval"], tables.measures_table(analysed())
    assert stored["lower"] == shown.rows[0][1].numbers["lower"]


def test_without_matching_the_crude_gap_is_the_estimators_own():
    analysis = analysed(match=None)
    assert ends(analysis.crude) == pytest.approx(ends(analysis.decomposition.calibrated.crude))


@pytest.mark.parametrize("kind", [Continuous("y"), Binary("y")])
def test_copies_of_a_person_do_not_narrow_the_crude_gaps_interval(kind):
    outcome, group = np.tile([0.0, 0, 1, 0, 1, 1, 0, 1], 15), np.tile([False] * 4 + [True] * 4, 15)
    once = crude_gap(kind, outcome, Design(group))
    clustered = Design(np.tile(group, 3), np.tile(np.arange(120), 3))
    thrice = crude_gap(kind, np.tile(outcome, 3), clustered)
    assert once.estimate == pytest.approx(0.5, abs=1e-3)
    assert ends(thrice) == pytest.approx(ends(once), abs=0.01)


def test_only_the_detailed_table_gives_an_inconclusive_share_and_with_its_interval():
    analysis = with_gaps(4, 0.4)
    detailed = tables.measures_table(analysis)
    assert texts(detailed)[-1][1] == "10 (−10 to 30)"
    assert "read the share's limits" in detailed.note
    assert texts(summary_table([analysis]))[0][-1] == "at most 30%"
    assert texts(tables.measures_table(with_gaps(0.1, 1)))[-1][1] == "no clear gap"


def test_a_standard_error_keeps_its_estimates_places():
    rows = texts(tables.measures_table(with_calibrated(analysed(), mdm=around(4.3, 14))))
    assert ["Through these taxa (MDM)", "4.3 (−9.7 to 18.3)", "7.0"] in rows


def test_the_summary_names_a_comparison_as_its_figure_does():
    assert texts(summary_table([analysed()]))[0][0] == "gap: Highland − Coast"


def test_a_long_table_of_taxa_is_folded_and_its_mediators_stay_in_view():
    first, *rest = (replace(p, mediator=False) for p in analysed().decomposition.calibrated.taxa)
    short, long = (
        with_calibrated(analysed(), taxa=(replace(first, mediator=True), *rest * n)) for n in (1, 3)
    )
    assert not tables.taxa_table(short).is_folded
    assert tables.mediators_table(short) is None
    assert tables.taxa_table(long).is_folded
    assert [row[-1] for row in texts(tables.mediators_table(long))] == ["yes"]
    assert "part of MDM (kg/m²)" in tables.taxa_table(long).caption


def test_a_finding_points_to_its_cautions():
    cautious, plain = (with_cohort(with_gaps(4, 1), cautions=c) for c in (("A.", "B."), ()))
    assert finding(cautious, named=True).text.endswith("its 2 cautions below.")
    assert finding(plain, named=False).text == prose.headline(plain)


def test_every_matched_covariate_that_the_models_lack_is_named():
    caution = prose.cautions(with_cohort(analysed(), adjusted_for=("sex",), cautions=()))[0]
    assert "not in the models (age)" in caution
    assert "mediation that is not there" in caution


def test_only_the_published_splits_leave_matched_covariates_out():
    analysis = analysed(inference="published")
    assert "as in the paper, with no covariates" in published_prose.published_in_brief(analysis)
    assert "matched on and adjusted for" in design(analysis)


def test_a_permutation_p_value_at_its_floor_says_so():
    analysis = analysed(inference="published")
    both = analysis.decomposition

    def words(p):
        split = replace(both.published, tests=replace(both.published.tests, omd=p, cmd=1))
        return published_prose.published_result(
            replace(analysis, decomposition=replace(both, published=split))
        )

    assert "With 3 permutations, the least p is 1/4." in words(0.25)
    assert "the least p" not in words(0.5)


def test_the_methods_count_only_the_candidates_that_were_tested():
    screened = (Screened("age", 0.01, True, ""), Screened("diet", None, False, "missing"))
    analysis = with_cohort(analysed(), screening=screened)
    settings = analysis.settings.model_validate(
        {**analysis.settings.model_dump(by_alias=True, exclude_unset=True), "screen": True}
    )
    assert "1 testable ones among 2" in cohort_methods.screening(
        replace(analysis, settings=settings)
    )


@pytest.mark.parametrize(("events", "shown"), [(20, "20 ("), (3, "withheld"), (-2, "withheld")])
def test_an_event_is_one_row_of_the_participants(events, shown):
    people = analysed().cohort.analysed
    outcome = 0 * people.outcome
    outcome[people.group.index[people.group == "Coast"][:events]] = 1
    analysis = with_cohort(
        analysed(), analysed=replace(people, outcome=outcome), outcome=Binary("pet = Yes")
    )
    (row,) = (r for r in texts(characteristics_table(analysis)) if "pet" in r[0])
    assert row[0] == "pet = Yes"
    assert row[1].startswith(shown)
