import json

import numpy as np
import pytest

from smhd_core.cohort.observing import observations
from smhd_core.errors import InputError
from smhd_core.mediation.outcomes import Continuous
from smhd_core.study.cohort import CohortSettings
from smhd_core.study.rules import Rule
from tests.cohort.sheets import Source, people, reads, said, settings, with_cells

SHEET = people()
ADULTS = {"adults": (Rule(column="age", above=40), Rule(column="sex", is_not="other"))}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"reference": None}, "Name the `reference` group.*'A', 'B'"),
        ({"reference": "AA"}, "no level of 'site' named 'AA'. Did you mean 'A'"),
        ({"comparison": "a"}, "needs another to be compared with"),
        ({"group": "sit"}, "Did you mean 'site'"),
        ({"outcome": "bmii"}, "Did you mean 'bmi'"),
        ({"adjust": ["aeg"]}, "no column 'aeg'"),
        ({"match": {"exact": "sexx"}}, "Did you mean 'sex'"),
        ({"screen": ["sexx"]}, "Did you mean 'sex'"),
        ({"include": "adult"}, "no preset 'adult'. Did you mean 'adults'"),
        ({"include": [{"column": "sex", "is_not": "mael"}]}, "Did you mean 'male'"),
        ({"include": [{"column": "site", "is": "A"}]}, "'B' is empty after the step 'site is A'"),
        ({"include": [{"colum": "site"}]}, "item 1: There is no setting 'colum'"),
        ({"adjust": ["BMI"]}, "is the outcome, so it cannot also be a covariate"),
        ({"match": {}}, "`match` needs"),
        ({"repeats": "all"}, "needs a `subject` column"),
        ({"event": {}}, "Give a level"),
        ({"event": {"at_least": 300}}, "“bmi ≥ 300” holds for no sample"),
        ({"taxa": {"names": ["a", "b"], "top": 5}}, "`names` fixes the taxa"),
    ],
)
def test_the_sheet_alone_reveals_a_mistake(given, message):
    source = Source(SHEET, presets=ADULTS)
    with pytest.raises(InputError, match=message):
        source.check(**given)
    assert not source.read


@pytest.mark.parametrize("labels", [("NA", "EU"), ("None", "Some"), ("NO", "SE"), (0, 1.0)])
def test_labels_that_look_like_something_else_are_groups(labels):
    sheet = SHEET.assign(site=[labels[site == "B"] for site in SHEET.site])
    for reference, size in zip(labels, (120, 80), strict=True):
        assert Source(sheet).build(reference=reference).to_dict()["eligible"]["reference"] == size


def test_a_third_group_must_be_chosen_from_unless_it_is_excluded_or_unknown():
    source = Source(with_cells(SHEET, "site", ["C", "Unknown", "a "]))
    with pytest.raises(InputError, match=r"Name the `comparison` group.*'B', 'C'"):
        source.check()
    cohort = source.build(include={"column": "site", "is_not": "c"})
    assert cohort.to_dict()["eligible"] == {"reference": 120, "comparison": 78}
    assert source.read == list(SHEET.index[2:])


def test_each_rule_is_counted_and_a_preset_may_stand_among_them():
    women = {"all": [{"column": "sex", "is": "FEMALE"}, {"column": "bmi", "at_most": 28}]}
    flow = Source(SHEET, presets=ADULTS).build(include=["adults", women]).flow
    left = SHEET.query("age > 40 and sex == 'female' and bmi <= 28")
    assert [step.total for step in flow] == [200, *[(SHEET.age > 40).sum()] * 2, len(left)]
    assert (flow[-1].reference, flow[-1].comparison) == tuple(left.site.value_counts()[["A", "B"]])
    assert flow[-1].label == "sex is FEMALE; bmi ≤ 28"


def test_a_rule_on_a_mostly_missing_column_excludes_only_what_was_reported():
    source = Source(with_cells(SHEET.assign(smoker=None), "smoker", ["yes"] * 5 + ["no"] * 45))
    cohort = source.build(include=[{"column": "smoker", "is_not": "yes"}])
    assert (cohort.flow[1].total, cohort.flow[1].unknown) == (195, 150)
    assert said(cohort.notes, "excluded if reported: the answer is unknown for 150")
    strict = source.build(include=[{"column": "smoker", "is": "no"}])
    assert strict.flow[1].total == 45 and said(strict.cautions, "dropped 150")


def test_a_rule_can_remove_a_stray_cell():
    source = Source(with_cells(SHEET, "age", [">90"]))
    rule = {"column": "age", "is_not": ">90", "above": 0}
    assert source.build(include=[rule], adjust="age").flow[-1].total == 199


@pytest.mark.parametrize("column", ["sample_id", "person"])
def test_nothing_published_names_a_person(column):
    source = Source(SHEET.assign(person=SHEET.index), subject="person")
    cohort = source.build(include=[{"column": column, "is_not": "S0007"}], match={"exact": "sex"})
    assert cohort.flow[1].total == 199
    assert "S0" not in json.dumps(
        [cohort.to_dict(), cohort.notes, cohort.cautions], allow_nan=False
    )


def test_missing_values_and_empty_samples_are_counted():
    sheet = with_cells(with_cells(SHEET, "bmi", [None]), "age", [1, "Unknown", "Unknown"])
    counts = reads(sheet)
    counts.iloc[3] = 0
    cohort = Source(sheet, counts).build(adjust="age")
    steps = [(step.label, step.total) for step in cohort.flow[1:]]
    assert steps == [("bmi present", 199), ("age present", 197), ("With reads", 196)]
    assert said(cohort.notes, "'Unknown' counted as no answer") and not cohort.cautions


def test_many_lost_to_missing_values_is_a_caution():
    cohort = Source(with_cells(SHEET, "age", [None] * 100)).build(adjust="age", missing="drop")
    assert said(cohort.cautions, "cost B 40 of its 80 subjects")


@pytest.mark.parametrize(
    ("cells", "event", "words"),
    [
        (SHEET.bmi, {"at_least": 27}, "bmi ≥ 27"),
        (np.where(SHEET.bmi >= 27, "High", "low"), "high", "bmi = High"),
        (np.where(SHEET.bmi >= 27, "1", "0"), None, "bmi = 1"),
        (np.where(SHEET.bmi >= 27, 2, 1), 2, "bmi = 2"),
    ],
)
def test_binary_outcomes(cells, event, words):
    cohort = Source(with_cells(SHEET.assign(bmi=cells), "bmi", ["no_data"])).build(event=event)
    assert cohort.outcome.event == words
    assert cohort.analysed.outcome.tolist() == (SHEET.bmi >= 27)[1:].astype(float).tolist()


def test_a_count_stays_a_number_when_matching_leaves_only_zeros_and_ones():
    sheet = SHEET.assign(falls=np.arange(200) % 2.0)
    sheet.loc["S0002", ["age", "falls"]] = 5, 3  # too young for a partner
    cohort = Source(sheet).build(outcome="falls", match={"covariates": "age"})
    assert set(cohort.analysed.outcome) == {0, 1}
    assert observations(cohort, None).outcome == cohort.outcome == Continuous("falls")


def test_a_text_outcome_lists_its_levels_and_a_stray_cell_is_named():
    with pytest.raises(InputError, match="as the `event`: 'female', 'male'"):
        Source(SHEET).check(outcome="sex")
    with pytest.raises(InputError, match="'25,3' for sample 'S0000'"):
        Source(with_cells(SHEET, "bmi", ["25,3"])).check()


@pytest.mark.parametrize(
    ("given", "design"),
    [
        ({"repeats": "last", "screen": "true", "match": {}, "include": "adults"}, None),
        ({"event": {"above": 3}, "taxa": {"min_mean": 0.01}}, "a binary outcome"),
        ({"repeats": "all", "taxa": {"names": ["a", "b"]}}, "several samples from a subject"),
        ({"follow_up": {}, "include": [{"column": "x", "is": 1}]}, "an outcome from a later visit"),
    ],
)
def test_settings_survive_a_round_trip_and_know_their_design(given, design):
    asked = settings(**given)
    assert CohortSettings.model_validate(asked.model_dump(mode="json")) == asked
    assert asked.beyond_the_paper == design
