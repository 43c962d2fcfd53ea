import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smhd_core.cohort.visits import as_times
from smhd_core.columns.cells import (
    as_labels,
    as_numbers,
    as_variable,
    is_categorical,
    parse_numbers,
)
from smhd_core.errors import InputError

NO_ANSWER = ["Unknown", "Unspecified", "no_data", "Not provided", "Missing: Not provided"]
NO_ANSWER += ["not applicable", "NA", " ", None]


def cells(*values):
    return pd.Series(values, [f"S{at}" for at in range(len(values))], object, "x")


def test_case_and_spaces_make_one_level_in_its_commonest_spelling():
    labels = as_labels(cells("Female", "female ", "FEMALE", "Female", "male"))
    assert labels.tolist() == ["Female"] * 4 + ["male"]


def test_a_whole_number_is_one_label_however_it_is_stored():
    assert as_labels(cells(1, 1.0, "1", "1.0", "01")).tolist() == ["1"] * 4 + ["01"]


@pytest.mark.parametrize("word", NO_ANSWER)
def test_a_spelling_of_missing_leaves_numbers_numeric(word):
    np.testing.assert_array_equal(as_variable(cells("1.5", word, " 2")), [1.5, np.nan, 2])
    assert as_variable(cells("yes", word, "no")).isna().tolist() == [False, True, False]


def test_none_is_an_answer_among_words():
    assert as_variable(cells("None", "some")).tolist() == ["None", "some"]


@pytest.mark.parametrize("stray", ["25,3", ">90", "61 kg", "inf"])
@pytest.mark.parametrize("others", [["20", "31", "42"], ["20.5", "31.5", "42.5"]])
def test_a_stray_cell_among_numbers_is_named(stray, others):
    with pytest.raises(InputError, match=f"'x' should hold numbers.*'{stray}' for sample 'S3'"):
        as_variable(cells(*others, stray))


def test_decimal_commas_are_read_unless_they_could_mark_thousands():
    assert as_numbers(cells("25,3", "19", "21,75")).tolist() == [25.3, 19, 21.75]
    with pytest.raises(InputError, match=r"'1,250'.*If its commas mark thousands"):
        as_variable(cells("1,250", "900", "12,000"))


@pytest.mark.parametrize("form", ["<{} kg", "1,{}"])
def test_numbers_dressed_as_text_never_become_hundreds_of_levels(form):
    with pytest.raises(InputError, match="should hold numbers"):
        as_variable(cells(*[form.format(number) for number in range(100, 400)] * 5))
    assert is_categorical(as_variable(cells("20s", "30s", "40s")))


@pytest.mark.parametrize("form", ["{} years old", "{}kg", "{} kg/m²", "${}", "{} %"])
def test_numbers_that_all_carry_one_unit_are_numbers(form):
    texts = [form.format(number) for number in range(20, 40)]
    assert as_variable(cells(*texts, "NA")).tolist()[:-1] == list(range(20, 40))
    for odd in ("18 months", "41"):
        with pytest.raises(InputError, match="should hold numbers"):
            as_variable(cells(*texts, odd))


@pytest.mark.parametrize("form", ["{0}-{1}", "{0} to {1}"])
def test_many_bands_are_levels(form):
    assert is_categorical(as_variable(cells(*[form.format(x, x + 4) for x in range(0, 90, 5)])))


def test_a_short_scale_with_an_open_end_is_categorical():
    assert is_categorical(as_variable(cells(*["0", "1", "2", "3+"] * 5)))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_numbers_survive_being_typed(numbers):
    assert as_numbers(cells(*map(repr, numbers))).tolist() == numbers


@pytest.mark.parametrize(
    "visits",
    [
        ["2", "10", "10.5"],
        ["V2", "v3", "V10"],
        ["Baseline", "week 2", "Week 12", "final"],
        ["pre", "post"],
        ["2023-12-31", "2024-01-02", "2024-01-02 08:00"],
        ["25/01/2024", "02/03/2024", "01/04/2024"],
        ["1/25/2024", "2/3/2024", "10/1/2024"],
        ["01.02.2023", "01.02.2024"],
        ["09-Dec-2023", "01-Feb-2024"],
        [pd.Timestamp("2023-12-31"), pd.Timestamp("2024-01-02")],
    ],
)
def test_visits_are_ordered(visits):
    times = as_times(cells(*visits, "unknown"))
    assert (np.diff(times[:-1]) > 0).all() and np.isnan(times.iloc[-1])


@pytest.mark.parametrize(
    ("visits", "cause"),
    [
        (["01/02/2024", "02/01/2024"], "if the day comes first"),
        (["week 8", "month 1"], "not all numbers"),
        (["spring", "autumn"], "not all numbers"),
    ],
)
def test_visits_of_uncertain_order_are_refused(visits, cause):
    with pytest.raises(InputError, match=cause):
        as_times(cells(*visits))


def test_a_street_is_no_unit():
    numbers, is_text = parse_numbers(pd.Series([f"{house} Mill Lane" for house in range(30)]))
    assert is_text.all() and not numbers.count()
