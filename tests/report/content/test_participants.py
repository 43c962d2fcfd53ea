from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smhd_core import InputError, analyse_study
from smhd_core.cohort.result import Step
from smhd_core.sections.cohort.characteristics import characteristics_table, hidden
from smhd_core.sections.cohort.tables import flow_table
from tests.cohort.sheets import people, reads
from tests.entries.clinics import files, study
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
    assert rows["pregnant: 0"][0] == rows["dose, median (quartiles)"][0] == "withheld"


def test_means_are_those_of_the_people_analysed():
    people = analysed().cohort.analysed
    row = next(r for r in characteristics_table(analysed()).rows if r[0].text == "age (years)")
    ages = people.covariates["age"][people.group == "Highland"]
    assert row[2].numbers == {"mean": ages.mean(), "SD": ages.std()}


@pytest.mark.parametrize("column", ["age", "sex"])
def test_a_few_missing_values_do_not_follow_from_those_of_both_groups(column):
    analysis = analysed()
    people = analysis.cohort.analysed
    coast, highland = (own.index for _, own in people.group.groupby(people.group, observed=True))
    gaps = people.covariates[[column]].copy()
    gaps.loc[[*coast[:2], *highland[:9]]] = np.nan
    lacking = with_cohort(analysis, analysed=replace(people, covariates=gaps, batch=None))
    rows = {row[0]: row[1:] for row in texts(characteristics_table(lacking))}
    assert next(rows[name] for name in rows if "not recorded" in name) == ["withheld"] * 2


def table_one(folder, sheet, **settings):
    entry = {"group": "site", "reference": "A", "outcome": "bmi", **settings}
    found = analyse_study(study(files(folder, "clinic", sheet, reads(sheet)), entry), jobs=1)
    table = characteristics_table(*found.values())
    return table.columns, {row[0].text: row[1:] for row in table.rows}


def test_any_column_is_described_by_its_median_if_skewed_and_with_its_missing(tmp_path):
    sheet = people(size=200)
    sheet["crp"] = np.random.default_rng(0).lognormal(size=200).round(2)
    sheet.loc[sheet.index[:50], "crp"] = np.nan
    _, rows = table_one(tmp_path, sheet, table1={"columns": ["crp", "age"]})
    assert rows["People"][1].text == "80"  # nobody is lost for lacking it
    in_b = sheet[sheet.site == "B"]
    quartiles = dict(zip(("Q1", "median", "Q3"), in_b.crp.quantile([0.25, 0.5, 0.75]), strict=True))
    assert rows["crp, median (quartiles)"][1].numbers == pytest.approx(quartiles, rel=0.005)
    assert [cell.text for cell in rows["crp: not recorded"]] == ["30 (25%)", "20 (25%)"]
    assert rows["age"][1].numbers["mean"] == pytest.approx(in_b.age.mean())
    with pytest.raises(InputError, match=r"table1: There is no column 'cpr'"):
        table_one(tmp_path, sheet, table1={"columns": "cpr"})


@pytest.mark.parametrize(("least", "shown"), [(5, "8 (10%)"), (11, "withheld")])
def test_authors_set_the_threshold_for_small_counts(tmp_path, least, shown):
    sheet = people(size=200).assign(smoker=["yes"] * 20 + ["no"] * 180)
    _, rows = table_one(tmp_path, sheet, table1={"columns": "smoker", "min_count": least})
    assert [cell.text for cell in rows["smoker: yes"]] == ["12 (10%)", shown]


def test_a_family_has_one_table_of_all_its_groups(tmp_path):
    sheet = people(size=150).assign(site=["North", "South", "West"] * 50)
    columns, rows = table_one(tmp_path, sheet, reference="North", compare="each", adjust="age")
    assert columns == ("Characteristic", "North", "South", "West")
    assert [cell.text for cell in rows["People"]] == ["50"] * 3
    means = [cell.numbers["mean"] for cell in rows["age"]]
    assert means == pytest.approx(sheet.groupby("site").age.mean().tolist())
