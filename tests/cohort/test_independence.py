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


def with_copies(copies, resequenced=True, **roles):
    sheet, counts = related(1, 0, sets=150)
    again = counts[:copies].apply(np.random.default_rng(0).poisson if resequenced else np.copy)
    sheet, counts = (
        pd.concat([whole, part.rename("{}b".format)])
        for whole, part in ((sheet, sheet[:copies]), (counts, again))
    )
    return Source(sheet.assign(tag=sheet.index, clinic=np.arange(len(sheet)) % 7), counts, **roles)


@pytest.mark.parametrize(("copies", "resequenced"), [(3, False), (150, False), (40, True)])
def test_samples_listed_twice_or_many_sequenced_twice_stop_the_run(copies, resequenced):
    with pytest.raises(InputError, match=r"'S0000b'.*`subject.*`repeats: independent`"):
        with_copies(copies, resequenced).build()


def test_people_who_recur_without_any_id_show_in_their_measurements():
    sheet, counts = related(3, 0.5)
    with pytest.raises(InputError, match=r"value of 'bmi'.*Add a column that names"):
        Source(sheet.drop(columns="tag"), counts).build()


@pytest.mark.parametrize("roles", [{}, {"subject": "tag"}])
def test_a_minority_of_near_copies_are_clustered_with_their_originals(roles):
    cohort = with_copies(15, **roles).build()
    cluster = cohort.analysed.cluster
    assert cluster.groupby(cluster.index.str.removesuffix("b")).nunique().eq(1).all()
    assert (len(cluster), cluster.nunique()) == (165, 150) and cohort.enrolment.has_copies
    (caution,) = cohort.cautions
    assert caution.startswith("30 samples of 165") and "S00" not in caution


def test_with_a_subject_column_copies_are_clustered_up_to_half_of_the_samples():
    assert with_copies(40, False, subject="tag").build().analysed.cluster.nunique() == 150
    with pytest.raises(InputError, match="give them the same 'tag'"):
        with_copies(60, subject="tag").build()


def test_copies_do_not_chain_declared_clusters_together():
    cluster = with_copies(15, cluster="clinic").build().analysed.cluster
    assert cluster.nunique() == 7 and cluster["S0003"] == cluster["S0003b"]


@pytest.mark.parametrize("taxa", [8, 12, 60])
def test_strangers_are_no_copies_however_few_the_taxa(taxa):
    sheet, counts = related(1, 0, sets=400)
    assert Source(sheet, counts.iloc[:, :taxa]).build().analysed.cluster is None
