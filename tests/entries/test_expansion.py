import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smhd_core import InputError, analyse, analyse_study
from smhd_core.analysis import run_study
from smhd_core.entries.expansion import expand_study
from smhd_core.entries.naming import member_names
from smhd_core.sections.cohort.prose import design
from smhd_core.sections.decomposition import published_prose
from tests.entries.clinics import cohort, files, study

DATASETS = {"clinic": {"adapter": "simulated"}}


def names(datasets, entry):
    return [each.name for each in expand_study(study(datasets, entry)).comparisons]


def own_numbers(analysis):
    of_the_family = ("family", "corrected", "subgroups")
    return {k: v for k, v in analysis.to_dict().items() if k not in of_the_family}


@pytest.mark.parametrize(
    ("entry", "member", "by_hand"),
    [
        ({"comparison": ["valley", "Highland"]}, "gap-Valley", {"comparison": "Valley"}),
        (
            {"compare": "pairs", "reference": None, "min_subjects": 20},
            "gap-Valley-vs-Highland",
            {"reference": "Highland", "comparison": "Valley"},
        ),
        (
            {"comparison": "Valley", "by": "sex", "match": {"covariates": "age", "exact": "SEX"}},
            "gap-male",
            {
                "comparison": "Valley",
                "include": [{"column": "sex", "is": "male"}],
                "match": {"covariates": "age"},
            },
        ),
        (
            {"comparison": [["Valley", "Isle"], "Highland"], "outcome": ["BMI", "age"]},
            "gap-age-Highland",
            {"comparison": "Highland", "outcome": "age"},
        ),
        (
            {"comparison": "Highland", "outcome": "class"},
            "gap-23-26",
            {"comparison": "Highland", "outcome": "class", "event": "23-26"},
        ),
    ],
)
def test_a_member_equals_the_comparison_written_by_hand(clinic, entry, member, by_hand):
    family = study(clinic, entry)
    found = analyse_study(family, jobs=1)[member]
    assert own_numbers(found) == analyse(study(clinic, by_hand), "gap", jobs=1).to_dict()
    assert analyse(family, member, jobs=1).to_dict() == found.to_dict()
    json.dumps(found.to_dict(), allow_nan=False)


def test_the_gaps_of_an_outcomes_levels_add_to_zero(clinic):
    levels = analyse_study(study(clinic, {"comparison": "Valley", "outcome": "class"}), jobs=1)
    gaps = [each.decomposition.calibrated.odm.estimate for each in levels.values()]
    assert len(gaps) == 3
    assert sum(gaps) == pytest.approx(0, abs=0.01)
    assert max(gaps) > 0.1


def test_pairs_take_the_order_that_is_listed_or_else_the_alphabets(clinic):
    pairs = {"compare": "pairs", "reference": None, "min_subjects": 20}
    assert names(clinic, pairs) == [
        "gap-Highland-vs-Coast",
        "gap-Valley-vs-Coast",
        "gap-Valley-vs-Highland",
    ]
    assert names(clinic, pairs | {"levels": ["Valley", "Coast"]}) == ["gap-Coast-vs-Valley"]
    assert names(clinic, pairs | {"reference": "Valley"})[0] == "gap-Coast-vs-Valley"


def test_small_members_are_listed_and_sink_no_other(clinic):
    plain, analyses = run_study(study(clinic, {"compare": "each", "adjust": "age"}), jobs=1)
    assert list(analyses) == [e.name for e in plain.comparisons] == ["gap-Highland", "gap-Valley"]
    reasons = {each.what: each.reason for each in plain.left_out}
    assert list(reasons) == ["Rock", "1 very rare level of region", "gap-Isle"]
    assert reasons["Rock"] == "Fewer than 10 subjects are eligible."
    assert "'Isle' has 10 subjects, too few" in reasons["gap-Isle"]
    assert analyses["gap-Valley"].to_dict()["family"]["size"] == 3
    assert expand_study(plain) == plain


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"comparison": "Isle", "adjust": "age"}, "'gap': The group 'Isle' has 10 subjects"),
        ({"comparison": ["Isle"], "adjust": "age"}, "None of its comparisons .* has 10 subjects"),
        ({"compare": "each", "min_subjects": 500}, "None of its .* Fewer than 500 subjects"),
        ({"comparison": ["Valley", "Higland"]}, "Did you mean 'Highland'"),
        ({"compare": "each", "adjust": "agee"}, "Did you mean 'age'"),
        ({"comparison": "Valley", "by": "age"}, "`by` needs a column with a few levels"),
        ({"comparison": "Valley", "outcome": "sex"}, "Name one of its levels as the `event`"),
    ],
)
def test_mistakes_still_fail_loudly(clinic, entry, message):
    with pytest.raises(InputError, match=message):
        analyse_study(study(clinic, entry), jobs=1)


def test_a_bad_cell_in_one_member_is_no_reason_to_leave_it_out(tmp_path):
    sheet, counts = cohort()
    sheet["BMI"] = sheet["BMI"].astype(str)
    sheet.loc[sheet.index[sheet["region"] == "Valley"][0], "BMI"] = "2x.5"
    with pytest.raises(InputError, match="should hold numbers"):
        expand_study(study(files(tmp_path, "clinic", sheet, counts), {"compare": "each"}))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"compare": "each", "reference": None}, "Name the `reference`"),
        ({"compare": "pairs", "comparison": "Valley"}, "leave out `comparison`"),
        ({"min_subjects": 60}, "need `compare: each`"),
        ({"comparison": []}, "List one or more groups"),
        ({"by": "Region"}, "cannot also make subgroups"),
        ({"taxa": {"from": "other", "top": 5}}, "`from` fixes the taxa"),
        ({"inference": "published", "event": {"above": 25}}, "does not cover a binary outcome"),
        ({"inference": "published", "repeats": "all"}, "does not cover several samples"),
        ({"inference": "published", "follow_up": {}}, "does not cover an outcome from a later"),
    ],
)
def test_the_study_file_alone_reveals(entry, message):
    with pytest.raises(InputError, match=message):
        study(DATASETS, entry)


def test_published_is_refused_for_outcomes_that_prove_binary(tmp_path):
    sheet, counts = cohort()
    datasets = files(tmp_path, "clinic", sheet.assign(heavy=(sheet["BMI"] > 25) * 1), counts)
    for outcome in ("heavy", "class"):
        entry = {"comparison": "Valley", "outcome": outcome, "inference": "published"}
        with pytest.raises(InputError, match="`inference: published` does not cover a binary"):
            expand_study(study(datasets, entry))
    entry |= {"outcome": "heavy"}
    with pytest.raises(InputError, match=r"a binary outcome \(heavy = 1\)"):
        analyse(study(datasets, entry), "gap", jobs=1)


def test_a_family_runs_under_published(clinic):
    entry = {"comparison": ["Valley", "Highland"], "inference": "published", "permutations": 3}
    results = [each.to_dict() for each in analyse_study(study(clinic, entry), jobs=1).values()]
    for result in results:
        assert result["corrected"]["mdm"]["upper"] > result["calibrated"]["mdm"]["upper"]
    assert [result["inference"] for result in results] == ["published"] * 2


def test_repeated_samples_are_counted_apart_from_people_and_never_split(tmp_path):
    sheet, counts = cohort()
    sheet["person"] = sheet["region"] + (sheet.groupby("region").cumcount() // 2).astype(str)
    datasets = files(tmp_path, "clinic", sheet, counts, subject="person")
    found = analyse(study(datasets, {"comparison": "Valley", "repeats": "all"}), "gap", jobs=1)
    valley = sheet[sheet["region"] == "Valley"]
    assert f"{len(valley)} samples of {valley['person'].nunique()} people" in design(found)
    assert found.decomposition.published is None
    assert published_prose.published_result(found) == ""


def test_the_number_of_comparisons_has_a_limit(tmp_path):
    sheet, counts = cohort(size=260)
    sheet["region"] = [f"town {row % 26}" for row in range(260)]
    entry = {"compare": "pairs", "reference": None}
    with pytest.raises(InputError, match="325 comparisons, and a study's limit is 300"):
        expand_study(study(files(tmp_path, "clinic", sheet, counts), entry))


def test_comparisons_written_by_hand_can_be_one_family(clinic):
    entries = [{"name": x, "comparison": x, "family": "both"} for x in ("Valley", "Highland")]
    assert analyse(study(clinic, *entries), "Valley", jobs=1).to_dict()["family"]["size"] == 2
    with pytest.raises(InputError, match="more than its `size` of 1"):
        study(clinic, *(each | {"family": {"name": "both", "size": 1}} for each in entries))


LABELS = st.text(min_size=1, max_size=120) | st.sampled_from(
    ["a b", "a-b", "A_B", "<1", ">1", ".."]
)


@given(st.lists(LABELS, min_size=1, max_size=6, unique_by=str.casefold))
def test_any_labels_give_names_that_are_safe_and_unique(labels):
    found = member_names("gap", [(label,) for label in labels])
    assert len(study(DATASETS, *({"name": name} for name in found)).comparisons) == len(labels)
    assert not any(re.search(r"[./\\]", name) for name in found)


def test_a_name_does_not_depend_on_the_other_levels():
    assert member_names("gap", [("<25",), (">25",)])[:1] == member_names("gap", [("<25",)])
