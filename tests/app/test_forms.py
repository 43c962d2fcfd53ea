"""From choices to settings, with no browser."""

from pathlib import Path
from typing import Literal

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

from smhd_core.app import jobs, sources, widgets
from smhd_core.app.comparisons import comparison_form, study_settings, with_the_others
from smhd_core.app.controls import controls_of, gather
from smhd_core.app.dataset import dataset_form
from smhd_core.app.obstacles import Incomplete, Unfit, check, in_the_form
from smhd_core.app.opening import choices_of
from smhd_core.errors import InputError
from smhd_core.report.provenance.resolving import locations
from smhd_core.study.loading import read_settings, validate
from smhd_core.study.schema import Comparison, Study
from smhd_core.study.settings import ColumnName, ColumnNames, Names, Settings
from smhd_core.table import ROLES

OPERATOR = sources.Operator({}, 1, 1, 1, ())
DATASET = {"adapter": "simulated", "subjects": "90", "species": "20"}
QUESTION = {
    "group": "region",
    "reference@region": "Coast",
    "comparison@region": "Valley",
    "outcome": "BMI",
}


@pytest.fixture(scope="module")
def form_for():
    found = {}
    jobs.read_source(DATASET, found.update)
    return lambda choices, number=1: comparison_form(number, found["sheet"], "simulated", choices)


def flat(controls):
    return [each for control in controls for each in (control, *flat(control.parts))]


def study(form_for, choices):
    choices = {**QUESTION, **choices}
    check(form_for(choices), choices)
    with in_the_form(form_for(choices), choices):
        return validate(Study, study_settings(choices, DATASET))


def reopened(choices, tmp_path):
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study_settings(choices, DATASET)))
    return choices_of(read_settings(tmp_path / "study.yaml"), OPERATOR)


@pytest.mark.parametrize(
    ("choices", "settings"),
    [
        ({}, {}),
        ({"adjust": ["sex", "age"]}, {"adjust": ["sex", "age"]}),
        ({"adjust": [""]}, {"adjust": []}),
        ({"match": False, "match.covariates": ["age"]}, {}),
        (
            {"match": True, "match.exact": ["sex"], "match.caliper": "None"},
            {"match": {"exact": ["sex"], "caliper": None}},
        ),
        ({"screen": True}, {"screen": True}),
        ({"missing": "impute"}, {"missing": "impute"}),
        (
            {"upstream.0.name": "diet", "upstream.0.value": ["age"]},
            {"upstream": {"diet": ["age"]}},
        ),
        ({"taxa.min_mean": "0.01"}, {"taxa": {"min_mean": 0.01}}),
        ({"taxa.names": "a b\n\n c "}, {"taxa": {"names": ["a b", "c"]}}),
        ({"inference": "published", "splits": " 7"}, {"inference": "published", "splits": 7}),
        ({"robustness": False}, {"robustness": False}),
        ({"by": "sex", "family.name": "all"}, {"by": "sex", "family": "all"}),
        ({"borrow/cohort": True}, {"borrow": True}),
        (
            {"borrow/cohort": True, "borrow/cohort.cohorts": "run", "borrow/a.json": True},
            {"borrow": [{"dataset": "cohort", "cohorts": "run"}, "a.json"]},
        ),
        (
            {"borrow/cmd": True, "borrow/cmd.include": "healthy-adults", "borrow/agp": False},
            {"borrow": [{"dataset": "cmd", "include": "healthy-adults"}]},
        ),
        (
            {"status": "antibiotics", "horizon": "25", "censored@antibiotics": "no"},
            {"status": "antibiotics", "horizon": 25, "censored": "no"},
        ),
        (
            {"status": "run", "horizon": "25", "event@run": "run 2", "event@BMI": "1"},
            {"status": "run", "horizon": 25, "event": "run 2"},
        ),
        ({"outcomes": ["age"]}, {"outcome": ["BMI", "age"]}),
        ({"compare": "each", "levels@region": ["Valley"]}, {"comparison": ["Valley"]}),
        ({"compare": "pairs"}, {"compare": "pairs", "reference": None, "comparison": None}),
        (
            {"exposure": "age", "per": "10"},
            {"group": "age", "exposure": "age", "per": 10, "reference": None, "comparison": None},
        ),
        (
            {"upstream.0.name": "habits", "upstream.0.value": ["age"], "missing": "drop"},
            {"upstream": {"habits": ["age"]}, "missing": "drop"},
        ),
        ({"event.condition@BMI": "at_least", "event.limit@BMI": "30"}, {"event": {"at_least": 30}}),
        (
            {"outcome": "antibiotics", "event@antibiotics": "yes", "unit@BMI": "kg/m²"},
            {"outcome": "antibiotics", "event": "yes"},
        ),
        (
            {
                "rule1.column": "",
                "rule2.column": "antibiotics",
                "rule2.condition": "is_not",
                "rule2.is_not@antibiotics": ["yes"],
                "rule2.if_missing": "drop",
                "rule3.column": "age",
                "rule3.condition": "present",
            },
            {
                "include": [
                    {"column": "antibiotics", "is_not": "yes", "if_missing": "drop"},
                    {"present": "age"},
                ]
            },
        ),
    ],
)
def test_choices_give_the_settings_that_a_study_file_would(form_for, choices, settings, tmp_path):
    plain = {"group": "region", "reference": "Coast", "comparison": "Valley", "outcome": "BMI"}
    expected = Comparison(name="main", dataset="cohort", **{**plain, **settings})
    assert study(form_for, choices).comparisons == (expected,)
    again = reopened({**QUESTION, **choices}, tmp_path)
    check(form_for(again), again)
    assert validate(Study, study_settings(again, DATASET)).comparisons == (expected,)


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"group": "region", "reference@region": "Moor", "adjust": ["gone"], "splits": "many"},
        {"outcome": "BMI", "match": True, "rule1.column": "age", "batch": "plate"},
    ],
)
def test_an_unfinished_or_unfit_question_is_saved_and_opened(choices, tmp_path):
    assert choices.items() <= reopened(choices, tmp_path).items()


def test_comparisons_are_added_as_copies_and_removed(form_for, tmp_path):
    def press(label, choices, number):
        controls = flat(with_the_others(form_for(choices, number), choices))
        return {**choices, **next(each.sets for each in controls if each.label == label)}

    def made(choices):
        entries = study_settings(choices, DATASET)["comparisons"]
        return [(each["name"], each["comparison"], each["adjust"]) for each in entries]

    choices = press("Add a comparison", {**QUESTION, "name": "first", "adjust": ["age"]}, 1)
    choices["2/comparison@region"] = "Highland"
    both = [("first", "Valley", ["age"]), ("comparison 2", "Highland", ["age"])]
    assert made(choices) == made(reopened(choices, tmp_path)) == both
    assert made(press("Remove this comparison", choices, 2)) == both[:1]


def test_roles_go_to_the_dataset_and_the_seed_to_the_study(form_for):
    made = study(form_for, {"subject": "household", "study.seed": "4"})
    assert (made.seed, made.datasets["cohort"].subject) == (4, "household")


@pytest.mark.parametrize(
    ("choices", "label", "words"),
    [
        ({"splits": "1"}, "Splits", "Give a whole number, at least 2 and at most 10,000."),
        ({"taxa.min_mean": "1%"}, "Min mean", "'1%' will not do. Give a number, at least 0"),
        (
            {"rule1.column": "age", "rule1.condition": "at_least", "rule1.at_least": "18 years"},
            "Value",
            "'18 years' will not do. Give a number.",
        ),
        ({"event.condition@BMI": "above", "event.limit@BMI": "x"}, "Threshold", "Give a number."),
        ({"name": "a/b"}, "Name", "cannot name a folder"),
    ],
)
def test_a_mistake_is_told_by_its_control(form_for, choices, label, words):
    with pytest.raises(Unfit, match=words) as stop:
        study(form_for, choices)
    assert [control.label for control, _ in stop.value.faults] == [label]


def test_no_help_shows_how_a_study_file_is_written(form_for):
    choices = {**QUESTION, "compare": "each", "upload.columns.0.name": "BMI"}
    controls = flat([*form_for(choices), *dataset_form("upload", choices, {}, {}).reading])
    assert [x.key for x in controls if {*"{["} & {*x.help}] == []


def test_no_reference_is_preselected_or_carried_to_another_column(form_for):
    choices = {"group": "sex", "outcome": "BMI", "reference@antibiotics": "male"}
    with pytest.raises(Incomplete, match="choose: reference, comparison"):
        check(form_for(choices), choices)
    assert "selected" not in str(widgets.form(form_for(choices), choices))


def test_an_unfinished_rule_is_asked_for_and_not_ignored(form_for):
    choices = {**QUESTION, "rule1.column": "age", "rule1.condition": "below"}
    with pytest.raises(Incomplete, match="choose: value"):
        check(form_for(choices), choices)


@pytest.mark.parametrize(
    ("choices", "label", "words"),
    [
        ({"outcome": "weight"}, "Outcome", "have no 'weight'"),
        ({"comparison@region": "Moor"}, "Comparison", "have no 'Moor'"),
        ({"comparison@region": "Coast"}, "Comparison", "also chosen 'Coast'"),
        ({"adjust": ["age", "BMI"]}, "Adjust", "also chosen 'BMI'"),
        ({"batch": "plate"}, "Batch", "have no 'plate'"),
        ({"include.presets": ["adults"]}, "Presets", "have no 'adults'"),
        ({"rule1.column": "gone", "rule2.column": "age"}, "Keep samples where", "have no 'gone'"),
        (
            {"rule1.column": "sex", "rule1.condition": "is", "rule1.is@sex": ["male", "Female"]},
            "Value",
            "have no 'Female'",
        ),
        ({"event@BMI": "high"}, "Event", "have no 'high'"),
    ],
)
def test_a_choice_that_no_longer_fits_stays_and_stops_the_analysis(form_for, choices, label, words):
    with pytest.raises(Unfit, match=words) as stop:
        study(form_for, choices)
    assert [control.label for control, _ in stop.value.faults] == [label]
    choices = {**QUESTION, **choices}
    html = str(widgets.form(form_for(choices), choices))
    assert html.count("(no longer fits)") == html.count("aria-invalid") == 1


def test_switching_on_matching_is_no_mistake(form_for):
    with pytest.raises(Incomplete, match="choose: covariates"):
        study(form_for, {"match": True})


def test_every_setting_of_one_comparison_has_a_control(form_for):
    changes = ({"event.condition@BMI": "above"}, {"compare": "each"}, {"exposure": "age"})
    changes += ({"status": "sex"},)
    offered = {x.name for each in changes for x in flat(form_for({**QUESTION, **each}))}
    assert {*Comparison.model_fields} - offered == {"dataset"}


def test_a_new_setting_needs_no_second_declaration():
    class Novel(Settings):
        draws: int = Field(5, ge=2, le=1000, description="How many `draws`.")
        way: Literal["up", "down"] = "up"
        careful: bool = True
        notes: tuple[Path, ...] = ()

    controls = controls_of(Novel)
    html = str(widgets.form(controls.values(), {}))
    assert "<code>draws</code>" in html and "A whole number, at least 2 and at most 1,000." in html
    choices = {"draws": "9", "way": "sideways", "careful": False, "notes": "notes.txt"}
    assert gather(controls.values(), choices) == {"draws": "9", "careful": False}


def test_new_settings_of_a_comparison_get_the_sheets_columns(form_for, monkeypatch):
    class Wider(Comparison):
        lender: bool | Names = False
        censoring: ColumnName | None = None
        blocks: dict[str, ColumnNames] = Field({})

    monkeypatch.setattr("smhd_core.app.question.Comparison", Wider)
    choices = {**QUESTION, "lender": True, "censoring": "sex", "blocks.0.name": "habits"}
    choices["blocks.0.value"] = ["age"]
    controls = {control.key: control for control in flat(form_for(choices))}
    assert ("age", "age") in {*controls["censoring"].options} & {
        *controls["blocks.0.value"].options
    }
    assert "blocks.1.name" in controls and "blocks.1.value" not in controls
    made = Wider(**study_settings(choices, DATASET)["comparisons"][0])
    assert (made.lender, made.censoring, made.blocks) == (True, "sex", {"habits": ("age",)})


@given(st.data())
def test_no_choice_sets_a_file_or_an_address(form_for, data):
    keys = [control.key for control in flat(form_for(QUESTION))]
    keys += ["study.pages", "study.templates", "pages", "mirror", "metadata", "study", "roles"]
    values = st.sampled_from(["/x.py", ["/x.md"], {"templates": "/x.py"}, True, None, 3, "age"])
    choices = {**QUESTION, **data.draw(st.dictionaries(st.sampled_from(keys), values))}
    settings = study_settings(choices, DATASET)
    assert {*settings} <= {"title", "authors", "seed", "datasets", "comparisons"}
    assert {*settings["datasets"]["cohort"]} <= {*DATASET, *ROLES}


@pytest.mark.parametrize("name", sorted(sources.adapters()))
def test_no_adapter_offers_a_place(name):
    offered = {control.name for control in dataset_form(name, {}, {}, {}).reading}
    assert not offered & locations(sources.adapters()[name])


@pytest.mark.parametrize("text", ["/data/x", "~/x", "C:\\x", "a/../x", "https://lab.example/x"])
def test_a_plugins_text_setting_cannot_be_a_place(text):
    sources.refuse_places({"first_taxon": "Escherichia/Shigella"})
    with pytest.raises(InputError, match="`table` reads as a path or an address"):
        sources.refuse_places({"nested": {"table": [text]}})
