import numpy as np
import pandas as pd
import pytest

from smhd_core import InputError, decompose
from smhd_core.mediation import imputation
from tests.lending.countries import SIZES, TAXA, world


def run(sheet, shares, **settings):
    given = {"comparison": "B", "borrow": True, "covariates": sheet[["age"]]} | settings
    return decompose(shares, sheet["country"], sheet["BMI"], "A", **given)


def holds(estimate, value):
    return estimate.lower < value < estimate.upper


def test_borrowing_narrows_the_interval_and_leaves_the_own_result_alone():
    sheet, shares = world()
    found, two = run(sheet, shares), sheet["country"].isin(["A", "B"])
    alone = run(sheet[two], shares[two], borrow=False, comparison=None)
    assert {k: v for k, v in found.to_dict().items() if k != "borrowed"} == alone.to_dict()
    borrowed, own = found.borrowed, found.calibrated
    assert holds(borrowed.mdm, 2) and holds(borrowed.rdm, 1) and borrowed.mdm.se < own.mdm.se * 0.7
    assert borrowed.mdm.estimate + borrowed.rdm.estimate == pytest.approx(own.odm.estimate)
    assert {part.taxon for part in borrowed.taxa if part.mediator} == set(TAXA[:2])
    assert [each.name for each in borrowed.lenders] == list("CDEFA")
    assert borrowed.likeness.learnt and not borrowed.agreement.disagrees


def test_slopes_are_never_fitted_across_cohorts_or_batches():
    sheet, shares = world()
    batch = shares[TAXA[0]] > shares[TAXA[0]].median()
    offsets = sheet["country"].map({"C": 9, "D": -9}).fillna(0) + 20 * batch * (
        sheet["country"] == "E"
    )
    plain, moved = (
        run(sheet.assign(BMI=sheet["BMI"] + by), shares, batch=batch).borrowed
        for by in (0, offsets)
    )
    assert moved.mdm.estimate == pytest.approx(plain.mdm.estimate)


def test_order_and_units_change_nothing():
    sheet, shares = world()
    shuffled = shares.sample(frac=1, random_state=1).iloc[:, ::-1] * 100
    one, other = run(sheet, shares), run(sheet.assign(BMI=1000 * sheet["BMI"] + 5), shuffled)
    assert other.borrowed.mdm.upper == pytest.approx(1000 * one.borrowed.mdm.upper, 1e-4)


def test_a_wild_lender_is_set_apart():
    found = run(*world(slope=lambda country: -4 if country == "C" else 1)).borrowed
    assert holds(found.mdm, 2) and found.lenders[0].stands_out and found.lenders[0].mdm.upper < 0


def test_a_comparison_group_unlike_all_lenders_is_said_to_disagree():
    found = run(*world(slope=lambda country: -2 if country == "B" else 1)).borrowed
    assert found.agreement.disagrees and holds(found.mdm, -4) and found.mdm.upper < 0


def test_slopes_that_act_only_in_the_lenders_do_not_carry_over():
    found = run(*world(slope=lambda country: country != "B", sizes=SIZES | {"B": 200})).borrowed
    assert holds(found.agreement.carried, 0) and found.agreement.set_apart and holds(found.mdm, 0)
    assert not any(part.mediator for part in found.taxa)


def test_no_mediator_is_borrowed_even_where_the_disagreement_is_not_plain(monkeypatch):
    monkeypatch.setattr("smhd_core.mediation.borrowing.estimation._PLAINLY_APART", 0)
    found = run(*world(slope=lambda country: country != "B", sizes=SIZES | {"B": 200})).borrowed
    assert found.agreement.disagrees and not found.agreement.set_apart
    assert {part.q for part in found.taxa} == {1}


def test_few_lenders_are_not_trusted_to_be_alike():
    likeness = run(*world(sizes={"A": 300, "B": 60, "C": 900})).borrowed.likeness
    assert not likeness.learnt and likeness.granted < 0.7 < likeness.correlation


def test_a_taxon_that_no_lender_has_gets_no_help():
    sheet, shares = world()
    lacking = shares.copy()
    lacking.loc[sheet["country"] != "B", TAXA[0]] = 0
    found = run(sheet, lacking).borrowed
    assert found.unlent_taxa == (TAXA[0],) and found.unlent_shift > 0.8
    assert found.mdm.se > run(sheet, lacking, borrow=False).calibrated.mdm.se / 2


def test_an_event_borrows_a_difference_in_risk():
    sheet, shares = world(sizes=dict.fromkeys("ABCDEF", 600))
    found = run(sheet, shares, event={"at_least": 26})
    # BMI is normal with a variance of 11.5: B's mean is 27.25, and 25.25 with A's microbiome.
    assert holds(found.borrowed.mdm, 0.644 - 0.413) and found.borrowed.mdm.se < 0.04


def test_lenders_with_missing_values_are_left_out():
    sheet, shares = world()
    sheet.loc[sheet.index[-50:], "BMI"] = np.nan
    assert run(sheet, shares).borrowed.lenders[3].people == 150


def with_a_confounder_half_known():
    sheet, shares = world()
    rng = np.random.default_rng(0)
    confounder = np.log(shares[TAXA[0]]) + rng.normal(0, 0.5, len(sheet))
    is_unknown = sheet["country"].isin(["A", "B"]) & (rng.random(len(sheet)) < 0.5)
    return sheet.assign(age=confounder.mask(is_unknown)), shares


def test_imputed_shifts_are_those_of_the_own_result():
    found = run(*with_a_confounder_half_known(), missing="impute")
    own = {part.taxon: part.shift for part in found.calibrated.taxa}
    assert len(found.borrowed.taxa) >= len(TAXA)
    for part in found.borrowed.taxa:
        assert vars(part.shift) == pytest.approx(vars(own[part.taxon]))


@pytest.mark.parametrize("event", [None, {"at_least": 26}])
def test_no_imputation_counts_for_more_than_another(event, monkeypatch):
    def numbers():
        found = run(*with_a_confounder_half_known(), missing="impute", event=event).borrowed
        return [found.mdm.lower, found.mdm.upper, found.rdm.lower, found.rdm.upper]

    in_order, draw = numbers(), imputation.imputations
    monkeypatch.setattr(imputation, "imputations", lambda *given: list(draw(*given))[::-1])
    assert numbers() == pytest.approx(in_order)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"comparison": "Z"}, "no group 'Z'"),
        ({"comparison": "A"}, "needs another"),
        ({"comparison": None}, "Name one as `comparison`"),
        ({"taxa": TAXA[:3]}, "a chosen set of taxa"),
        ({"estimator": "whole"}, "a chosen set of taxa"),
        ({"borrow": ["bank"]}, "True or False"),
        ({"per": 2}, "a numeric exposure"),
        ({"upstream": {"diet": pd.DataFrame({"fat": world()[1][TAXA[5]]})}}, "upstream blocks"),
    ],
)
def test_refusals_name_their_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        run(*world(), **settings)
