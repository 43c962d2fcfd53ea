import numpy as np
import pandas as pd
import pytest

from smhd_core.errors import InputError
from tests.cohort.sheets import Source, related, said


@pytest.mark.parametrize(
    ("size", "likeness", "shared"),
    [(6, 0.45, ("age", "sex")), (2, 0.45, ("age", "sex", "bmi")), (2, 0.75, ("age", "sex"))],
)
def test_people_who_recur_stop_the_run_whatever_their_column_is_called(size, likeness, shared):
    sheet, counts = related(size, likeness, shared=shared)
    with pytest.raises(InputError, match=f"40 values for {40 * size} samples. Set `subject: tag`"):
        Source(sheet, counts).build()
    assert len(Source(sheet, counts, subject="tag").build().analysed.group) == 40
    assert len(Source(sheet, counts).build(repeats="independent").analysed.group) == 40 * size


@pytest.mark.parametrize(
    ("size", "likeness", "shared"),
    [(2, 0.45, ("age", "sex")), (4, 0.65, ()), (2, 0.7, ())],
    ids=["twins", "households", "couples"],
)
def test_relatives_are_no_one_person_and_are_pointed_to_cluster(size, likeness, shared):
    sheet, counts = related(size, likeness, shared=shared)
    sheet["postcode"] = "P" + sheet.tag
    assert said(Source(sheet, counts).build().cautions, "as its `cluster` if a household")
    assert not said(Source(sheet, counts, cluster="tag").build().cautions, "similar profiles")


def test_a_few_people_with_many_samples_each_stop_the_run():
    with pytest.raises(InputError, match="8 values for 160 samples"):
        Source(*related(20, 0.8, sets=8, shared=("age", "sex"))).build()


def test_clinics_and_strangers_are_left_alone():
    for sheet, counts in related(25, 0.5, sets=12, shared=()), related(3, 0):
        assert not said(
            Source(sheet.drop(columns=["age", "sex"]), counts).build().cautions, "profil"
        )


@pytest.mark.parametrize("resequenced", [False, True])
@pytest.mark.parametrize("copies", [15, 150])
def test_samples_that_are_listed_or_sequenced_twice_stop_the_run(copies, resequenced):
    sheet, counts = related(1, 0, sets=150)
    sheet = sheet.drop(columns="tag")
    again = (
        counts[:copies].apply(np.random.default_rng(0).poisson) if resequenced else counts[:copies]
    )
    doubled = (
        pd.concat([whole, part.rename("{}b".format)])
        for whole, part in ((sheet, sheet[:copies]), (counts, again))
    )
    with pytest.raises(InputError, match=r"`subject.*`repeats: independent`"):
        Source(*doubled).build()


def test_a_few_copies_under_other_traits_are_a_caution_that_names_nobody():
    sheet, counts = related(1, 0, sets=150)
    counts.iloc[:5] = counts.iloc[5:10].to_numpy()
    (caution,) = Source(sheet, counts).build().cautions
    assert caution.startswith("About 10 samples of 150") and "S00" not in caution
