from dataclasses import replace

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from smhd_core.cohort.result import Step
from smhd_core.sections.cohort.tables import characteristics_table, flow_table, hidden
from tests.report.results import analysed, texts, with_cohort

FEW = range(1, 5)


@given(st.lists(st.integers(0, 12), min_size=2, max_size=6).filter(lambda c: sum(c) >= 10))
def test_no_small_count_shows_or_follows_from_the_total(counts):
    places = hidden(counts)
    assert all(count not in FEW for at, count in enumerate(counts) if at not in places)
    assert sum(counts[at] for at in places) not in FEW
    assert len(places) != 1
    assert bool(places) == any(count in FEW for count in counts)


def test_the_flow_is_exact_but_for_a_cell_of_a_few():
    flow = (Step("All", 4868, 570, 350), Step("Adults", 4866, 570, 3))
    table = flow_table(replace(analysed().cohort, flow=flow))
    assert texts(table) == [["All", "4,868", "570", "350"], ["Adults", "4,866", "570", "<5"]]
    assert table.to_csv().splitlines()[-1].startswith(b"Adults,4866,570,<5,")


def described(**columns):
    """Each column is given for the first few people of Coast, and its last value fills the rest."""
    analysis = analysed()
    people = analysis.cohort.analysed
    order = people.group.sort_values(kind="stable").index
    covariates = pd.DataFrame(
        {name: [*x, *x[-1:] * (len(order) - len(x))] for name, x in columns.items()}, order
    )
    people = replace(people, covariates=covariates.loc[people.group.index], batch=None)
    table = characteristics_table(with_cohort(analysis, analysed=people))
    return {row[0]: row[1:] for row in texts(table)}


def test_a_rare_level_is_neither_named_nor_counted():
    rows = described(job=["astronaut"] * 2 + ["nurse"] * 6 + ["clerk"])
    assert "astronaut" not in repr(rows)
    assert rows["job: other levels"] == ["withheld", "0 (0%)"]
    assert rows["job: nurse"][0] == "withheld"


def test_a_mean_does_not_give_a_few_people_away():
    rows = described(pregnant=[1.0, 0.0], dose=[17.5, 3.0, 0.0])
    assert rows["pregnant: 0"][0] == rows["dose"][0] == "withheld"


def test_means_are_those_of_the_people_analysed():
    people = analysed().cohort.analysed
    row = next(r for r in characteristics_table(analysed()).rows if r[0].text == "age (years)")
    ages = people.covariates["age"][people.group == "Highland"]
    assert row[2].numbers == {"mean": ages.mean(), "SD": ages.std()}
