import numpy as np
import pandas as pd
import pytest

from smhd_core.errors import InputError
from tests.cohort.sheets import Source, people, reads, said

ROLES = {"subject": "person", "time": "visit"}


@pytest.fixture
def visits():
    """Forty people at three visits, gaining one unit of BMI each time."""
    first = people(40)
    return pd.concat(
        first.assign(person=first.index, visit=visit, bmi=first.bmi + gain).rename(
            lambda name, visit=visit: f"{name}-{visit}"
        )
        for gain, visit in enumerate(["V2", "V9", "V10"])
    )


def used(cohort):
    return list(cohort.analysed.group.index)


@pytest.mark.parametrize(("repeats", "visit"), [("first", "V2"), ("last", "V10")])
def test_one_visit_is_taken(visits, repeats, visit):
    cohort = Source(visits, **ROLES).build(repeats=repeats)
    assert used(cohort) == list(visits.index[visits.visit == visit])
    assert cohort.analysed.cluster is None


def test_only_a_random_choice_depends_on_the_seed_and_none_on_row_order(visits):
    source, backwards = (Source(each, subject="person") for each in (visits, visits[::-1]))
    assert used(source.build(1)) == used(backwards.build(2))
    drawn = used(source.build(1, repeats="random"))
    assert drawn == used(backwards.build(1, repeats="random"))
    assert drawn != used(source.build(2, repeats="random"))


def test_the_note_counts_subjects_whose_visits_have_no_times(visits):
    visits.loc[visits.person < "S0003", "visit"] = None
    assert said(Source(visits, **ROLES).build().notes, "For 3 of them no visit times are known")


def test_nobody_is_lost_to_an_unusable_first_visit(visits):
    visits.loc["S0000-V2", "bmi"] = np.nan
    counts = reads(visits)
    counts.loc[["S0001-V2", "S0001-V9"]] = 0
    cohort = Source(visits, counts, **ROLES).build()
    assert used(cohort)[:3] == ["S0000-V9", "S0001-V10", "S0002-V2"] and len(used(cohort)) == 40


def test_samples_without_a_subject_are_different_people(visits):
    visits.loc[visits.person == "S0000", "person"] = "Unknown"
    assert len(used(Source(visits, **ROLES).build())) == 42


def test_averaging_weighs_samples_alike_whatever_their_depth(visits):
    counts = reads(visits).mul(np.arange(121, 241), axis="index")
    cohort = Source(visits, counts, **ROLES).build(repeats="average")
    expected = counts.div(counts.sum(axis=1), axis="index").groupby(visits.person).mean()
    np.testing.assert_allclose(cohort.taxa.shares[expected.columns], expected)
    np.testing.assert_allclose(cohort.analysed.outcome, people(40).bmi + 1)
    assert not cohort.community.is_counts


def test_all_samples_keep_subjects_whole_in_matching(visits):
    source, match = Source(visits, **ROLES), {"covariates": "age", "caliper": None}
    cohort = source.build(repeats="all", match=match)
    analysed = cohort.analysed
    assert analysed.cluster.equals(analysed.subject)
    assert set(analysed.pair.value_counts()) == {6}
    assert analysed.subjects().pair.equals(source.build(match=match).analysed.pair)
    result = cohort.to_dict()
    assert result["eligible"] == {"reference": 72, "comparison": 48}
    assert result["matching"]["pairs"] == result["subjects"]["reference"] == 16


def test_a_household_holds_its_members_samples_and_others_stand_alone(visits):
    visits.loc[["S0000-V2", "S0001-V9"], "home"] = "F1"
    cluster = Source(visits, cluster="home", **ROLES).build(repeats="all").analysed.cluster
    assert sorted(cluster.value_counts()) == [3] * 38 + [6]


@pytest.mark.parametrize(("repeats", "samples"), [("first", 1), ("average", 1), ("all", 2)])
def test_a_subject_in_both_groups_counts_in_the_first(visits, repeats, samples):
    visits.loc["S0000-V10", "site"] = "A"
    cohort = Source(visits, **ROLES).build(repeats=repeats)
    assert cohort.analysed.group[cohort.analysed.subject == "S0000"].tolist() == ["B"] * samples
    assert cohort.flow[-1].total == len(used(cohort))
    assert said(cohort.cautions, "1 of 40 subjects had samples in both groups")


@pytest.mark.parametrize("name", ["person", "host_subject_id", "Patient ID", "PID"])
def test_an_undeclared_subject_stops_the_run(visits, name):
    source = Source(visits.rename(columns={"person": name}))
    with pytest.raises(InputError, match=f"40 people for 120 samples. Set `subject: {name}`"):
        source.check()
    assert len(used(source.build(repeats="independent"))) == 120
    assert len(used(source.build(include={"column": "visit", "is": "V9"}))) == 40


def test_a_yes_or_no_column_is_no_subject():
    assert len(used(Source(people().assign(patient=["yes", "no"] * 100)).build())) == 200


def test_a_declared_subject_cannot_be_waved_away(visits):
    with pytest.raises(InputError, match="contradicts"):
        Source(visits, **ROLES).check(repeats="independent")


@pytest.mark.parametrize(
    ("given", "earlier", "gain"),
    [
        ({"follow_up": {}}, {"V2"}, 2),
        ({"follow_up": {"outcome_at": "next"}}, {"V2"}, 1),
        ({"follow_up": {"outcome_at": "v9"}}, {"V2"}, 1),
        ({"follow_up": {"microbiome_at": "V9"}}, {"V9"}, 1),
        ({"follow_up": {"outcome_at": "next"}, "repeats": "all"}, {"V2", "V9"}, 1),
        ({"follow_up": {}, "include": {"column": "visit", "is": "V2"}}, {"V2"}, 2),
    ],
)
def test_a_later_outcome_is_adjusted_for_the_earlier(visits, given, earlier, gain):
    cohort = Source(visits, **ROLES).build(adjust=[], **given)
    ids = used(cohort)
    assert set(visits.visit[ids]) == earlier and cohort.adjusted_for == ("earlier bmi",)
    np.testing.assert_allclose(cohort.analysed.covariates["earlier bmi"], visits.bmi[ids])
    np.testing.assert_allclose(cohort.analysed.outcome, visits.bmi[ids] + gain)
    assert said(cohort.notes, "people who started alike") and not cohort.cautions


def test_follow_up_skips_visits_without_an_outcome_and_counts_who_has_none(visits):
    visits.loc[["S0000-V10", "S0001-V9", "S0001-V10"], "bmi"] = np.nan
    cohort = Source(visits, **ROLES).build(follow_up={})
    assert cohort.analysed.outcome["S0000-V2"] == visits.bmi["S0000-V9"]
    assert (cohort.flow[-1].label, cohort.flow[-1].total) == ("With a later bmi", 39)


def test_follow_up_without_later_visits_names_the_step(visits):
    with pytest.raises(InputError, match="empty after the step 'With a later bmi'"):
        Source(visits[visits.visit == "V2"], **ROLES).check(follow_up={})


def test_hmp2_first_visits(shared):
    sheet = pd.read_csv(shared / "data/hmp2/HMP2_metadata.tsv", sep="\t")
    source = Source(sheet, subject="participant_id", time="week_num")
    cohort = source.build(group="diagnosis", reference="nonIBD", comparison="CD", outcome="reads")
    earliest = sheet[sheet.diagnosis != "UC"].groupby("participant_id").week_num.min()
    assert sheet.week_num[used(cohort)].tolist() == earliest.tolist()
