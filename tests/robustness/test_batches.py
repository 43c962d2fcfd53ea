import json
from dataclasses import asdict

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from smhd_core.robustness.batches import MOST_LEFT_OUT, SMALL, UNKNOWN, batches
from smhd_core.robustness.result import Skipped
from tests.robustness.studies import fitted, population, specified, survey


def found_in(sheet, counts, **settings):
    base = specified(sheet, counts, **settings)
    return batches(base, fitted(base), seed=1)


def standing_out(found):
    return {each.rerun.label: each.stands_out for each in found.left_out if each.stands_out}


def with_effect(sheet, counts, hit):
    """The laboratory exaggerates the groups' difference in profile, and its scales weigh heavy."""
    bent = counts * np.exp(np.outer(hit, population().shift))
    return sheet.assign(bmi=sheet.bmi + 12 * hit), bent


def test_a_planted_effect_stands_out():
    sheet, counts = survey(size=200, mdm=0.5, batches=6)
    found = found_in(*with_effect(sheet, counts, (sheet.lab == "lab 2") & (sheet.site == "B")))
    assert standing_out(found) == {"lab 2": ("odm",)}  # slopes within batches spare MDM


def test_a_batch_with_slopes_of_its_own_moves_mdm():
    sheet, counts = survey(size=200, mdm=0, batches=4)
    score = np.log(counts + 1) @ (population().shift - population().shift.mean())
    hit = (sheet.lab == "lab 2") & (sheet.site == "B")
    sheet["bmi"] += 3 * hit * (score - score[hit].mean())
    assert standing_out(found_in(sheet, counts))["lab 2"] == ("mdm",)


def test_a_laboratory_that_favours_one_taxon_explains_more_than_chance():
    sheet, counts = survey()
    clean = found_in(sheet, counts).variation
    counts.loc[sheet.lab == "lab 1", counts.columns[3]] *= 10
    bent = found_in(sheet, counts).variation
    assert clean.batch_within_groups == pytest.approx(clean.by_chance, rel=0.6)
    assert bent.batch_within_groups > 4 * bent.by_chance


def test_clean_data_raise_no_warning():
    assert not any(standing_out(found_in(*survey(seed=seed))) for seed in range(8))


def test_among_hundreds_the_planted_one_is_among_the_few_left_out():
    sheet, counts = survey(size=900, mdm=0.5, batches=200)
    hit = (sheet.site == "B") & (np.arange(len(sheet)) % 25 == 0)
    found = found_in(*with_effect(sheet.assign(lab=sheet.lab.mask(hit, "odd")), counts, hit))
    assert len(found.left_out) == MOST_LEFT_OUT
    assert found.not_left_out > 150
    assert list(standing_out(found)) == ["odd"]
    assert found.adjusted.skipped == "201 batches are too many to compare the groups within."


def test_leaving_out_is_the_study_without_that_batch():
    sheet, counts = survey()
    rest = specified(sheet[sheet.lab != "lab 0"], counts + 1).fit.measures
    first = found_in(sheet, counts + 1).left_out[0]
    assert (first.rerun.label, first.odm.estimate) == ("lab 0", pytest.approx(rest.odm.estimate))
    # The penalty is that of the whole study.
    assert first.rerun.mdm.estimate == pytest.approx(rest.mdm.estimate, abs=0.2 * rest.mdm.se)


def test_small_batches_are_never_named_and_small_cells_are_withheld():
    sheet, counts = survey()
    sheet.iloc[:6, -1] = ["Smith household"] * 3 + ["Jones household"] * 3
    sheet.iloc[115:122, -1] = np.nan
    found = found_in(sheet, counts)
    assert "household" not in json.dumps(asdict(found))
    assert {SMALL, UNKNOWN} < {each.rerun.label for each in found.left_out}
    # Any other batch's counts, or the samples left without it, would give the small ones away.
    assert {(e.reference, e.comparison, e.rerun.samples) for e in found.left_out} == {(None,) * 3}
    counted = found_in(*survey()).left_out
    assert sum(each.reference + each.comparison for each in counted) == len(sheet)


def test_groups_that_share_no_batch():
    sheet, counts = survey()
    found = found_in(sheet.assign(lab=sheet.lab.mask(sheet.site == "A", "home")), counts)
    assert (found.shared, found.variation.group_within_batches) == (0, 0)
    assert found.adjusted.skipped == "No batch holds both groups."
    assert found.left_out[0].rerun.skipped == "It holds all of A."


def test_the_share_explained_is_permanovas():
    sheet, counts = survey()
    squares = squareform(pdist(counts.div(counts.sum(axis=1), axis=0), "braycurtis")) ** 2
    rows = sheet.groupby("lab").indices.values()
    within = sum(squares[np.ix_(each, each)].sum() / len(each) for each in rows)
    expected = 1 - within / (squares.sum() / len(sheet))
    assert found_in(sheet, counts).variation.batch == pytest.approx(expected)


def test_a_column_that_makes_no_batches_is_skipped():
    sheet, counts = survey()
    assert found_in(sheet.assign(lab="x"), counts) == Skipped(
        "All analysed samples come from one batch."
    )
