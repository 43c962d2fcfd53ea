"""From choices to settings, with no browser."""

from pathlib import Path
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

from smhd_core.app import jobs, sources, widgets
from smhd_core.app.controls import controls_of, gather
from smhd_core.app.obstacles import Incomplete, Unfit, check
from smhd_core.app.question import question_form, study_settings
from smhd_core.errors import InputError
from smhd_core.report.provenance.resolving import locations
from smhd_core.study.families import FamilySettings
from smhd_core.study.loading import validate
from smhd_core.study.schema import Comparison, Study
from smhd_core.study.settings import ColumnName, ColumnNames, Names, Settings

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
    roles = sources.role_controls("simulated")
    return lambda choices: question_form(found["sheet"], roles, choices)


def flat(controls):
    return [each for control in controls for each in (control, *flat(control.parts))]


def study(form_for, choices):
    choices = {**QUESTION, **choices}
    check(form_for(choices), choices)
    return validate(Study, study_settings(form_for(choices), choices, DATASET))


@pytest.mark.parametrize(
    ("choices", "settings"),
    [
        ({}, {}),
        ({"adjust": ["sex", "age"]}, {"adjust": ["age", "sex"]}),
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
def test_choices_give_the_settings_that_a_study_file_would(form_for, choices, settings):
    plain = {"group": "region", "reference": "Coast", "comparison": "Valley", "outcome": "BMI"}
    expected = Comparison(name="main", dataset="cohort", **{**plain, **settings})
    assert study(form_for, choices).comparisons == (expected,)


def test_roles_go_to_the_dataset_and_the_seed_to_the_study(form_for):
    made = study(form_for, {"subject": "household", "study.seed": "4"})
    assert (made.seed, made.datasets["cohort"].subject) == (4, "household")


def test_a_mistake_gets_the_schemas_message(form_for):
    with pytest.raises(InputError, match="main > splits: Input should be greater than or equal"):
        study(form_for, {"splits": "1"})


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
    choices = {**QUESTION, "event.condition@BMI": "above"}
    offered = {control.name for control in flat(form_for(choices))}
    absent = {"dataset", "per", *FamilySettings.model_fields}  # `per` comes with an exposure
    assert {*Comparison.model_fields} - offered == absent


def test_a_new_setting_needs_no_second_declaration():
    class Novel(Settings):
        draws: int = Field(5, ge=2, le=1000, description="How many `draws`.")
        way: Literal["up", "down"] = "up"
        careful: bool = True
        notes: tuple[Path, ...] = ()

    controls = controls_of(Novel)
    html = str(widgets.form(controls.values(), {}))
    assert "<code>draws</code>" in html and "At least 2 and at most 1,000." in html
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
    made = Wider(**study_settings(form_for(choices), choices, DATASET)["comparisons"][0])
    assert (made.lender, made.censoring, made.blocks) == (True, "sex", {"habits": ("age",)})


@given(st.data())
def test_no_choice_sets_a_file_or_an_address(form_for, data):
    keys = [control.key for control in flat(form_for(QUESTION))]
    keys += ["study.pages", "study.templates", "pages", "mirror", "metadata", "study", "roles"]
    values = st.sampled_from(["/x.py", ["/x.md"], {"templates": "/x.py"}, True, None, 3, "age"])
    choices = {**QUESTION, **data.draw(st.dictionaries(st.sampled_from(keys), values))}
    settings = study_settings(form_for(choices), choices, DATASET)
    assert {*settings} <= {"title", "authors", "seed", "datasets", "comparisons"}
    assert {*settings["datasets"]["cohort"]} <= {*DATASET, "subject", "time", "cluster", "batch"}


@pytest.mark.parametrize("name", sorted(sources.adapters()))
def test_no_adapter_offers_a_place(name):
    offered = {control.name for control in sources.reading_controls(name, name, {}, {})}
    assert not offered & locations(sources.adapters()[name])


@pytest.mark.parametrize("text", ["/data/x", "~/x", "C:\\x", "a/../x", "https://lab.example/x"])
def test_a_plugins_text_setting_cannot_be_a_place(text):
    sources.refuse_places({"first_taxon": "Escherichia/Shigella"})
    with pytest.raises(InputError, match="`table` reads as a path or an address"):
        sources.refuse_places({"nested": {"table": [text]}})


def test_uploaded_files_never_lead_to_a_download():
    with pytest.raises(InputError, match="upload `metadata` too"):
        sources.refuse_unasked_downloads("agp", {"abundance": "otus.biom"})


def test_an_exposure_takes_the_place_of_the_groups(form_for):
    choices = {"exposure": "age", "per": "10", "match": True}
    (asked,) = study(form_for, choices).comparisons
    assert (asked.exposure, asked.per, asked.reference, asked.match) == ("age", 10, None, None)
