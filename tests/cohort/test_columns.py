"""Each column has one type, and cells that leave it in doubt stop the run."""

import numpy as np
import pandas as pd
import pytest

from smhd_core.columns.cells import is_categorical
from smhd_core.columns.declaring import declare
from smhd_core.errors import InputError
from tests.cohort.sheets import Source, people, said, with_cells

SHEET = people()
ILL = SHEET.assign(ill=np.where(SHEET.bmi > 25, "yes", "no"))
EVENT = {"outcome": "ill", "event": "yes"}


def read(cohort):
    return {each["name"]: each for each in cohort.to_dict()["columns"]}


@pytest.mark.parametrize("refusal", ["Prefer not to say", "Don't know", "Refused", "not sure"])
def test_those_who_do_not_answer_are_missing_and_not_without_the_event(refusal):
    cohort = Source(with_cells(ILL, "ill", [refusal] * 30)).build(**EVENT)
    assert cohort.analysed.outcome.tolist() == (SHEET.bmi > 25)[30:].tolist()
    assert (read(cohort)["ill"]["type"], read(cohort)["ill"]["missing"]) == ("yes/no", 30)


@pytest.mark.parametrize("words", [("1", "0"), ("Y", "N"), ("TRUE", "FALSE")])
def test_yes_and_no_in_other_spellings_are_the_same_answers(words):
    sheet = with_cells(ILL, "ill", np.where(SHEET.bmi > 25, *words)[:120])
    source = Source(sheet)
    assert source.build(**EVENT).analysed.outcome.tolist() == (SHEET.bmi > 25).tolist()
    assert source.build(outcome="age", adjust="ill").analysed.covariates.ill.nunique() == 2
    well = source.build(include={"column": "ill", "is_not": "yes"})
    assert len(well.analysed.group) == (SHEET.bmi <= 25).sum()


@pytest.mark.parametrize("others", [["ja", "nein"], ["1", "2"], ["yes, type 2"], ["yse"], ["9"]])
def test_levels_of_another_vocabulary_stop_until_they_are_declared(others):
    sheet = with_cells(ILL, "ill", others * 10)
    with pytest.raises(InputError, match=r"'ill'.*`type: category`"):
        Source(sheet).check(**EVENT)
    right = Source(sheet, columns={"ill": {"type": "category"}}).build(**EVENT)
    absent = Source(sheet, columns={"ill": {"missing": others}}).build(**EVENT)
    assert len(right.analysed.group) - len(absent.analysed.group) == 10 * len(others)


@pytest.mark.parametrize(
    ("other", "stops"), [("diabetse", True), ("DIA", True), ("prediabetes", False)]
)
def test_a_level_that_is_nearly_the_event_stops(other, stops):
    source = Source(SHEET.assign(ill=["diabetes", "healthy", other, "healthy"] * 50))
    if stops:
        with pytest.raises(InputError, match=f"both '{other}' and 'diabetes'"):
            source.check(outcome="ill", event="diabetes")
    else:
        assert source.build(outcome="ill", event="diabetes").analysed.outcome.mean() == 0.25


@pytest.mark.parametrize("event", [None, 1])
def test_a_code_in_a_column_of_zeros_and_ones_stops_until_it_is_missing(event):
    sheet = with_cells(SHEET.assign(ill=(SHEET.bmi > 25) * 1), "ill", [8] * 6)
    with pytest.raises(InputError, match=r"far from the rest.*missing: \[8\]"):
        Source(sheet).check(outcome="ill", event=event)
    cohort = Source(sheet, columns={"ill": {"missing": 8}}).build(outcome="ill", event=event)
    assert cohort.outcome.event == "ill = 1" and len(cohort.analysed.group) == 194


def test_an_outcome_of_ones_and_twos_needs_its_event():
    with pytest.raises(InputError, match="as the `event`: '1', '2'"):
        Source(SHEET.assign(ill=1 + (SHEET.bmi < 25))).check(outcome="ill")


@pytest.mark.parametrize(
    ("declared", "left"),
    [({"missing": {"above": 120}}, 188), ({"extremes": "real"}, 200)],
)
def test_far_values_stop_until_they_are_missing_or_real(declared, left):
    sheet = with_cells(SHEET, "age", range(1970, 1982))
    for columns in (None, {"age": {"type": "number"}}, {"band": {"from": "age", "cut": 50}}):
        with pytest.raises(InputError, match=r"1970 to 1981 in 12.*at_least: 1970.*extremes: real"):
            Source(sheet, columns=columns).check(adjust="age")
    assert (
        len(
            Source(sheet, columns={"AGE": declared})
            .build(adjust="age", missing="drop")
            .analysed.group
        )
        == left
    )


def test_points_that_may_mark_thousands_stop():
    energy = [f"{round(40 * bmi):,}".replace(",", ".") for bmi in SHEET.bmi]
    with pytest.raises(InputError, match=r"read in two ways.*decimal"):
        Source(SHEET.assign(energy=energy)).check(outcome="energy")
    thirds = [f"{bmi / 3:.3f}".removesuffix(".000") for bmi in SHEET.bmi.round()]
    assert Source(SHEET.assign(bmi=thirds)).build().analysed.outcome.max() < 20


def test_a_few_whole_values_are_levels_unless_declared_a_number():
    sheet = SHEET.assign(origin=np.arange(200) % 3 + 1)
    assert is_categorical(Source(sheet).build(adjust="origin").analysed.covariates.origin)
    cohort = Source(sheet, columns={"origin": {"type": "number"}}).build(adjust="origin")
    assert cohort.analysed.covariates.origin.dtype == float
    assert read(cohort)["origin"]["quartiles"] == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "cells"), [("sex", ["1", "2"] * 20), ("age", ["not detected"] * 150)]
)
def test_numbers_among_words_never_become_levels_unasked(name, cells):
    sheet = with_cells(SHEET, name, cells)
    with pytest.raises(InputError, match=f"'{name}' mixes numbers and text"):
        Source(sheet).check(adjust=name)
    assert Source(sheet, columns={name: {"type": "category"}}).build(adjust=name).adjusted_for


def test_dates_are_years():
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(7 * np.arange(200), "D")
    cohort = Source(SHEET.assign(seen=days.strftime("%d/%m/%Y"))).build(adjust="seen")
    np.testing.assert_allclose(
        cohort.analysed.covariates.seen, 2020 + 7 * np.arange(200) / 365.25, atol=0.01
    )
    assert read(cohort)["seen"]["type"] == "date"


COLUMNS = {
    "site": {"label": "Region", "levels": {"b": "Town", "A": "Unknown"}},
    "band": {"from": "age", "cut": [40, 50]},
    "bmi": {"label": "Body mass", "transform": "log", "missing": ["25.0"]},
}


def test_columns_name_levels_cut_bands_and_transform():
    sheet = with_cells(SHEET, "bmi", ["25.00"])
    source = Source(sheet, columns=COLUMNS)
    cohort = source.build(
        reference="Unknown", adjust="band", include={"column": "bmi", "above": 20}
    )
    kept = SHEET[1:].query("bmi > 20 and bmi != 25")
    assert (cohort.comparison, cohort.outcome.name) == ("Town", "log(Body mass)")
    np.testing.assert_allclose(cohort.analysed.outcome, np.log(kept.bmi))
    assert read(cohort)["band"]["levels"] == ["under 40", "40 to under 50", "50 or more"]
    assert cohort.analysed.covariates.band.cat.codes.tolist() == list(
        np.digitize(kept.age, [40, 50])
    )


def test_declaring_again_from_plain_cells_changes_nothing():
    once = Source(SHEET, columns=COLUMNS).samples
    twice = declare(type(once)(once.sheet.astype(object), columns=once.columns), {})
    assert twice.columns == once.columns
    pd.testing.assert_frame_equal(
        twice.sheet.astype({"age": float, "bmi": float}), once.sheet, check_dtype=False
    )


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"agee": {"label": "Age"}}, "columns > agee: .*Did you mean 'age'"),
        ({"age": {"from": "bmi"}}, "has a column of this name"),
        ({"sex": {"levels": {1: "female"}}}, "holds none of '1'"),
        ({"age": {"cut": [50, 40]}}, "ascending"),
        ({"sex": {"cut": 1}}, "should hold numbers"),
        ({"bmi": {"transform": "log", "extremes": "real"}}, "have no log.*log1p"),
    ],
)
def test_mistakes_in_columns_are_named(columns, message):
    with pytest.raises(InputError, match=message):
        Source(with_cells(SHEET, "bmi", [0]), columns=columns).check()


def test_the_account_of_a_column_names_no_rare_level():
    cohort = Source(with_cells(SHEET, "sex", ["rare", "NA"])).build(adjust="sex")
    assert cohort.columns[-1].in_words() == "category (female; male; 1 not shown), 1 missing"
    assert said(cohort.notes, "'NA' counted as no answer")


@pytest.mark.parametrize(
    "levels",
    [("ja", "nein", "keine Angabe"), ("Sí", "No", "No sabe"), ("positive", "negative", "+")],
)
def test_a_third_level_beside_a_word_and_its_opposite_stops(levels):
    source = Source(people().assign(ill=np.resize(levels, 200)))
    with pytest.raises(InputError, match="not of one vocabulary"):
        source.check(outcome="ill", event=levels[0])


@pytest.mark.parametrize("twin", ["sex", "bmi", "site"])
def test_two_columns_in_use_cannot_share_a_label(twin):
    source = Source(SHEET, columns={"age": {"label": twin}})
    with pytest.raises(InputError, match=f"'age'.* have the same label, '{twin}'"):
        source.build(adjust=["age", "sex"])
    assert len(source.build(adjust=["sex"]).analysed.group) == len(SHEET)
