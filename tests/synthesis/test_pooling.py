import numpy as np
import pandas as pd
import pytest

from smhd_core import InputError, analyse_study, pool_analyses
from smhd_core.synthesis.meta_analysis import pool
from tests.entries.clinics import cohort, files, study

ONE = {"name": "one", "comparison": "Highland", "pool": "all"}
TWO = ONE | {"name": "two", "dataset": "other"}


def pooled(folder, sheet, counts, first=None, **second):
    datasets = files(folder, "clinic", *cohort()) | files(folder, "other", sheet, counts)
    analyses = analyse_study(study(datasets, ONE | (first or {}), TWO | second), jobs=1)
    return pool_analyses(analyses.values())["all"]


def test_cohorts_that_only_number_their_people_alike_are_pooled(tmp_path):
    sheet, counts = cohort(seed=4)
    found = pooled(tmp_path, sheet, counts.rename(columns=str.upper), {"taxa": {"top": 20}})
    first, second = (each.decomposition.calibrated for each in found.members)
    assert found.mdm == pool([first.mdm, second.mdm])
    parts = {part.taxon.upper(): part.mdm for part in first.taxa if part.kind == "taxon"}
    expected = {part.taxon: pool([parts[part.taxon], part.mdm]) for part in second.taxa[:4]}
    assert {each.taxon.upper(): each.mdm for each in found.taxa} == expected
    assert len(found.tested_once) == len(parts) - 4


def test_two_body_sites_are_not_pooled(tmp_path):
    datasets = files(tmp_path, "clinic", *cohort()) | files(tmp_path, "other", *cohort(seed=4))
    datasets["clinic"]["body_site"], datasets["other"]["body_site"] = "gut", "oral"
    with pytest.raises(InputError, match="body sites are 'gut', 'oral'"):
        pool_analyses(analyse_study(study(datasets, ONE, TWO), jobs=1).values())


def test_the_same_people_are_refused_under_new_ids_and_names(tmp_path):
    sheet, counts = cohort(seed=4)
    old_sheet, old_counts = cohort()
    sheet.iloc[:3], counts.iloc[:3] = old_sheet.iloc[:3], old_counts.iloc[:3]
    sheet.iloc[:3, 0] = "Coast"
    shared = old_sheet["region"].iloc[:3].ne("Valley").sum()
    renamed = (each.rename(index=str.lower) for each in (sheet, counts.iloc[:, ::-1]))
    with pytest.raises(InputError, match=f"Pool 'all': 'one' and 'two' share {shared} of their"):
        pooled(tmp_path, *renamed)


@pytest.mark.parametrize("event", [None, {"above": 25}])
def test_the_same_people_are_refused_when_sequenced_again(tmp_path, event):
    sheet, counts = cohort()
    counts += np.random.default_rng(0).integers(1, 99, counts.shape)
    with pytest.raises(InputError, match="count those people twice"):
        pooled(tmp_path, sheet.assign(note="again"), counts, {"event": event}, event=event)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"dataset": "clinic", "comparison": "Valley"}, "count those people twice"),
        ({"outcome": "age"}, "The outcome is 'BMI' in 'one' but 'age' in 'two'"),
        ({"unit": "lb/in²"}, "The unit is 'not given' in 'one' but 'lb/in²'"),
        ({"reference": "Highland", "comparison": "Coast"}, "Give both one direction"),
        ({"taxa": {}}, "'a chosen set' in 'one' but 'the whole microbiome' in 'two'"),
        ({"pool": None}, "pooling needs two cohorts"),
    ],
)
def test_unlike_cohorts_are_refused(tmp_path, second, message):
    with pytest.raises(InputError, match=message):
        pooled(tmp_path, *cohort(seed=4), **second)


def test_samples_that_one_source_lists_twice_are_refused(tmp_path):
    sheet, counts = cohort()
    twice = (pd.concat([each, each.rename(index=str.lower)]) for each in (sheet, counts))
    sheet, counts = twice
    sheet["study"] = np.where(sheet.index.str.islower(), "later", "earlier")
    entry = ONE | {"by": "study"}
    analyses = analyse_study(study(files(tmp_path, "clinic", sheet, counts), entry), jobs=1)
    with pytest.raises(InputError, match="count those people twice"):
        pool_analyses(analyses.values())


def test_an_outcome_is_not_pooled_with_its_logarithm(tmp_path):
    datasets = files(tmp_path, "clinic", *cohort()) | files(tmp_path, "other", *cohort(seed=4))
    datasets["other"]["columns"] = {"BMI": {"transform": "log"}}
    analyses = analyse_study(study(datasets, ONE, TWO), jobs=1)
    with pytest.raises(InputError, match="transform is 'none' in 'one' but 'log' in 'two'"):
        pool_analyses(analyses.values())
