import json
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import Phase, given, reject, settings
from hypothesis import strategies as st

from smhd_core.analysis import analyse
from smhd_core.errors import InputError
from smhd_core.mediation.calibrated.inference import fit_paths
from smhd_core.report.provenance.differences import differences
from smhd_core.robustness.choices import choices, other_direction
from smhd_core.robustness.result import Skipped
from smhd_core.robustness.specification import rerun, retested
from smhd_core.study.loading import validate
from smhd_core.study.schema import Study
from tests.robustness.studies import checked, specified, survey

ASKED = {"match": {"covariates": "age"}, "taxa": {"top": 4}}


@cache
def matched():
    return checked(specified(*survey(), **ASKED))


def by_name(reruns):
    return {(each.choice, each.label): each for each in reruns}


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (("Taxa modelled", "all of them"), {"taxa": {}}),
        (("Rank", "genus"), {"taxa": {"top": 4, "rank": "genus"}}),
        (("Caliper", "0.1 SD"), {"match": {"covariates": "age", "caliper": 0.1}}),
        (("Matching", "adjusting instead"), {"match": None, "adjust": "age"}),
    ],
)
def test_a_variant_is_what_that_setting_gives(name, change):
    expected = specified(*survey(), **(ASKED | change)).fit.measures.mdm
    found = by_name(matched().choices)[name].mdm
    assert (found.estimate, found.se) == pytest.approx((expected.estimate, expected.se))


def test_zeros_ties_and_extremes_each_move_the_estimate():
    base = specified(*survey(), match={"covariates": "age"})
    found = by_name(choices(base))
    larger = replace(base, pseudocount=base.data.depth.limit / 20).fit.measures.mdm
    assert found["Zero replacement", "10 times smaller"].mdm.se == pytest.approx(larger.se)
    assert found["Zero replacement", "10 times larger"].skipped == "It would exceed 1% of a sample."
    for name in ("Ties in matching", "order 2"), ("Extreme outcomes", "outer 5% capped"):
        assert found[name].mdm.estimate != base.fit.measures.mdm.estimate


def test_a_result_that_rests_on_a_few_outcomes_is_said_to_change():
    sheet, counts = survey(mdm=3)
    sheet.iloc[-3:, sheet.columns.get_loc("bmi")] = [300, 400, 500]
    base = specified(sheet, counts)
    found = checked(base)
    without = by_name(found.choices)["Extreme outcomes", "outliers left out"]
    assert not base.fit.measures.mdm.excludes_zero
    assert without.mdm.lower > 0
    assert without.changes_conclusion
    assert found.influence.share > 0.8
    assert found.influence.without.changes_conclusion
    assert found.residuals.skewness > 3


def test_the_other_direction_is_the_swapped_study_with_its_sign_turned():
    sheet, counts = survey()
    swapped = specified(sheet, counts, reference="B").fit.measures.mdm
    found = other_direction(specified(sheet, counts))
    assert (found.mdm.lower, found.mdm.upper) == pytest.approx((-swapped.upper, -swapped.lower))
    assert found.mdm.lower > 0


def test_what_cannot_be_run_is_skipped_with_its_reason():
    sheet, counts = survey(size=12)
    found = checked(specified(sheet, counts.iloc[:, :2] + 1, roles={}))
    assert {each.choice: each.skipped for each in found.choices if each.skipped} == {
        "Zero replacement": "The modelled shares hold no zeros.",
        "Taxa modelled": "The table holds no more than 25 taxa.",
        "Rank": "The table names no other rank.",
        "Caliper": "Nobody was matched.",
        "Matching": "Nobody was matched.",
        "Ties in matching": "Nobody was matched.",
    }
    assert "too few for a trustworthy interval" in found.influence.without.skipped
    assert found.batches == Skipped("No column is named as the dataset's “batch”.")


def whole_table(**changes):
    dataset = {"adapter": "simulated", "subjects": 900, "species": 60}
    entry = {"name": "a", "dataset": "d", "group": "region", "outcome": "BMI", **changes}
    entry |= {"reference": "Coast", "comparison": "Highland"}
    return analyse(validate(Study, {"datasets": {"d": dataset}, "comparisons": [entry]}), "a", 1)


def test_the_papers_taxa_are_a_row_and_mediators_are_tested_again_where_they_are_modelled():
    analysis, top = whole_table(), whole_table(taxa={"top": 25}, robustness=False)
    row = by_name(analysis.robustness.choices)["Taxa modelled", "the 25 most abundant taxa alone"]
    assert row.mdm == top.decomposition.calibrated.mdm
    called, there = (
        {part.taxon: part.mediator for part in each.decomposition.calibrated.taxa}
        for each in (analysis, top)
    )
    again = {each.taxon: each for each in analysis.robustness.mediators}
    assert set(again) == {name for name in called if called[name]} != set()
    assert row.calls == {name: there[name] for name in again if name in there}
    assert not by_name(analysis.robustness.choices)["Rank", "genus"].calls.keys() & again.keys()


def test_a_rerun_that_finds_no_slopes_loses_every_mediator():
    base = specified(*survey())
    noise = replace(base.data, y=np.random.default_rng(0).normal(size=len(base.ids)))
    same, null = (retested(base, "", "", partial(fit_paths, each)) for each in (base.data, noise))
    assert base.mediators
    assert same.calls == dict.fromkeys(base.mediators, True)
    assert null.calls == dict.fromkeys(base.mediators, False)


def test_pathways_are_not_called_taxa():
    base = specified(*survey())
    cohort = replace(base.cohort, table=replace(base.cohort.table, kind="pathways"))
    assert "Pathways modelled" in {each.choice for each in choices(replace(base, cohort=cohort))}


def test_a_reason_holds_no_examples_from_the_data():
    def refused():
        raise InputError("The covariate 'home' is text with 99 values.", "Merge 'H01' and 'H02'.")

    assert rerun(None, "", "", refused).skipped == "The covariate 'home' is text with 99 values."


def test_units_and_row_order_change_nothing():
    sheet, counts = survey()
    order = np.random.default_rng(0).permutation(sheet.index)
    sheet = sheet.assign(bmi=1e6 * sheet.bmi + 7, age=sheet.age * 12).loc[order]
    other = checked(specified(sheet, counts, **ASKED)).to_dict()

    def in_old_units(tree, key=""):
        if isinstance(tree, dict):
            return {name: in_old_units(value, name) for name, value in tree.items()}
        if isinstance(tree, list):
            return list(map(in_old_units, tree))
        return tree / 1e6 if key in ("estimate", "se", "lower", "upper", "scale") else tree

    assert not list(differences(matched().to_dict(), in_old_units(other), rounding=True))


def test_what_is_published_is_json_without_ids():
    published = json.dumps(matched().to_dict(), allow_nan=False)
    assert "S0" not in published
    assert json.loads(published) == matched().to_dict()


def test_a_binary_outcome_gets_every_check_that_applies():
    sheet, counts = survey()
    found = checked(specified(sheet, counts, event={"at_least": sheet.bmi.median()}))
    assert 0 < found.confounding.interval_value < found.confounding.robustness_value
    assert found.residuals.spread_p is None
    reruns = by_name(found.choices)
    assert reruns["Extreme outcomes", ""].skipped == "A binary outcome has no extremes."
    assert 0 < reruns["Rank", "genus"].mdm.estimate < 1
    assert all(each.rerun.mdm for each in found.batches.left_out)


@pytest.mark.slow
@settings(max_examples=15, deadline=None, derandomize=True, phases=[Phase.generate])
@given(
    seed=st.integers(0, 10**6),
    size=st.integers(11, 40),
    taxa=st.integers(2, 8),
    depth=st.sampled_from([1, 0.05]),
    batches=st.sampled_from([2, 6, 30]),
    outcome=st.sampled_from(["as it is", "mostly one value", "binary", "exact"]),
    design=st.sampled_from([{}, {"adjust": "age"}, {"match": {"covariates": "age"}}]),
    role=st.sampled_from(["cluster", "subject", None]),
)
def test_no_check_fails_an_analysis(seed, size, taxa, depth, batches, outcome, design, role):
    sheet, counts = survey(size, seed=seed, batches=batches)
    counts = (depth * counts.iloc[:, :taxa]).round()
    sheet["home"] = sheet.site + np.random.default_rng(seed).integers(
        3 * size, size=2 * size
    ).astype(str)
    sheet["bmi"] = {
        "as it is": sheet.bmi,
        "mostly one value": sheet.bmi.clip(sheet.bmi.quantile(0.85)),
        "binary": 1.0 * (sheet.bmi > sheet.bmi.median()),
        "exact": np.log((counts.iloc[:, 0] + 1) / (counts.iloc[:, 1] + 1)),
    }[outcome]
    roles = {"batch": "lab"} | ({role: "home"} if role else {})
    repeats = "all" if role == "subject" else "first"
    try:
        base = specified(sheet, counts + (outcome == "exact"), roles, repeats=repeats, **design)
        assert base.fit
    except InputError:
        reject()
    json.dumps(checked(base).to_dict(), allow_nan=False)
