"""From files to a dataset, study files, and errors' mends, with no browser."""

from pathlib import Path

import pandas as pd
import pytest

from smhd_core import load_study
from smhd_core.analysis import build_cohort, read_dataset
from smhd_core.app import jobs
from smhd_core.app.comparisons import study_settings
from smhd_core.app.dataset import Recognised, dataset_form
from smhd_core.app.obstacles import Incomplete, check, check_files
from smhd_core.app.opening import choices_of, mending
from smhd_core.app.process import for_a_visitor
from smhd_core.app.sources import Operator
from smhd_core.errors import InputError
from smhd_core.study.loading import read_settings, validate
from smhd_core.study.schema import Study
from tests.app.running import QUESTION, cohort

OPERATOR = Operator({}, 1, 1, 1, ())
EXAMPLES = Path(__file__).parents[2] / "examples"
ABUNDANCE, SHEET = cohort()
ASKED = {"group": "region", "reference@region": "Coast", "comparison@region": "Highland"}
ASKED |= {"outcome": "BMI", "adjust": ["age", "sex"]}


def recognised(folder):
    found = {}
    for path in sorted(folder.iterdir()):
        jobs.recognise({"file": str(path)}, lambda file, name=path.name: found.update({name: file}))
    return found


def form_of(found, choices=None):
    choices = {f"file/{name}": "" for name in found} | (choices or {})
    form = dataset_form("upload", choices, found, {})
    check_files(form, "upload", found, choices)
    check(form.reading, choices)
    return form


def test_each_file_is_told_by_its_content(tmp_path):
    ABUNDANCE.to_csv(tmp_path / "b.csv")
    SHEET.to_csv(tmp_path / "a.csv")
    SHEET[["sex"]].rename(columns={"sex": "diet"}).to_csv(tmp_path / "d.csv")
    lineages = pd.DataFrame({"Taxon": [f"k__Bacteria; g__{x}" for x in "AB"]}, ["otu1", "otu2"])
    lineages.to_csv(tmp_path / "c.tsv", sep="\t", index_label="Feature ID")
    assert form_of(recognised(tmp_path)).settings({}, str) == {
        "adapter": "csv",
        "abundance": "b.csv",
        "metadata": ["a.csv", "d.csv"],
        "taxonomy": "c.tsv",
    }


@pytest.mark.parametrize(
    ("found", "choices", "words"),
    [
        ({"a": ("csv", "abundance"), "b": ("csv", "abundance")}, {}, "'a', 'b' cannot all be"),
        ({"a": ("csv", "abundance"), "b": ("csv", "metadata"), "c": ()}, {}, "what 'c' holds"),
        ({"a": ("csv", "metadata")}, {}, "Add a table of abundances"),
        ({"a": ("csv", "abundance")}, {"file/b": "metadata"}, "Add 'b'"),
        ({"a": ("humann", "abundance"), "b": ("csv", "taxonomy")}, {}, "no taxonomy file"),
        ({"a": ("biom", "abundance")}, {"upload.adapter/a": "agp"}, "add the sample sheet"),
        ({"a": ("csv", None, ("Taxa", "People"))}, {}, "choose: worksheet of the sample sheet"),
    ],
)
def test_files_that_make_no_dataset_are_named(found, choices, words):
    with pytest.raises((Incomplete, InputError), match=words):
        form_of({name: Recognised(*each) for name, each in found.items()}, choices)


def test_a_guess_can_be_corrected_and_an_artifact_brings_its_reader():
    found = {"a": ("biom", "abundance"), "b": ("csv", "abundance"), "c": ("qiime2", "taxonomy")}
    form = form_of(
        {name: Recognised(*each) for name, each in found.items()}, {"file/b": "metadata"}
    )
    assert (form.adapter, form.names("metadata")) == ("qiime2", ["b"])


def changed(column, value, rows=3):
    sheet = SHEET.astype({column: object})
    sheet.loc[sheet.index[sheet.region == "Coast"][:rows], column] = value
    return {"sheet": sheet}


@pytest.mark.parametrize(
    ("files", "label"),
    [
        (changed("BMI", 999), "Treat 999 as missing"),
        (changed("BMI", 999), "They were really measured"),
        (changed("BMI", range(900, 906), 6), "Treat 900 to 905 as missing"),
        (changed("age", "ask again", 1), "Treat 'ask again' as missing"),
        (changed("sex", "F"), "Read 'F' as 'female'"),
        ({**changed("sex", "mâle", 9), "encoding": "cp1252"}, "Read it as Western Windows text"),
        ({"abundance": ABUNDANCE.where(ABUNDANCE > 0)}, "Read empty cells as zero"),
        ({"abundance": ABUNDANCE.rename(index="{}_L1".format)}, "Drop '_L1' from the table's IDs"),
        (
            {"sheet": SHEET.assign(subject_id=[f"P{n % 110}" for n in range(120)])},
            "Count each 'subject_id' once",
        ),
        (
            {"sheet": SHEET.assign(subject_id=[f"P{n % 110}" for n in range(120)])},
            "Every sample is from another person",
        ),
    ],
)
def test_a_mend_gets_past_its_error(tmp_path, files, label):
    files.get("abundance", ABUNDANCE).to_csv(tmp_path / "taxa.csv")
    files.get("sheet", SHEET).to_csv(tmp_path / "people.csv", encoding=files.get("encoding"))
    found = recognised(tmp_path)
    choices = {f"file/{name}": "" for name in found} | ASKED

    def analyse(choices):
        dataset = form_of(found, choices).settings(choices, lambda name: str(tmp_path / name))
        study = validate(Study, study_settings(choices, dataset))
        return build_cohort(read_dataset(study, "cohort"), study.comparisons[0], 1)

    with pytest.raises(InputError) as stop:
        analyse(choices)
    error = for_a_visitor(stop.value, {})
    assert "`" in str(stop.value) and "`" not in str(error)
    (mend,) = [each for each in error.mends if each.label == label]
    assert analyse(choices | mending(mend, "upload", "csv", choices, found).sets)


def test_na_is_not_offered_as_a_group(tmp_path):
    ABUNDANCE.to_csv(tmp_path / "taxa.csv")
    changed("region", "NA", 9)["sheet"].to_csv(tmp_path / "people.csv")
    files = {"abundance": str(tmp_path / "taxa.csv"), "metadata": str(tmp_path / "people.csv")}
    found = {}
    jobs.read_upload({"adapter": "csv", **files}, found.update)
    assert [*found["sheet"].levels["region"]] == ["Coast", "Highland", "Valley"]


@pytest.mark.parametrize(
    "example", ["countries", "overweight", "pairs", "repeated", "migration", "nhanes"]
)
def test_an_examples_study_file_opens_with_its_settings(example):
    path = EXAMPLES / example / "study.yaml"
    choices = choices_of(read_settings(path), OPERATOR)
    dataset = dataset_form(choices["source"], choices, {}, {}).settings(choices, str)
    made, given = validate(Study, study_settings(choices, dataset)), load_study(path)
    assert [made.datasets["cohort"].model_extra] == [x.model_extra for x in given.datasets.values()]
    assert made.title == given.title
    own = [each.model_copy(update={"dataset": "cohort"}) for each in given.comparisons]
    assert [*made.comparisons] == own


def test_a_study_file_names_its_files_and_how_they_are_read():
    dataset = {"adapter": "csv", "abundance": "data/book.xlsx", "metadata": "data\\book.xlsx"}
    dataset |= {"worksheet": "Taxa", "columns": {"BMI": {"missing": {"above": "90"}}}}
    choices = choices_of({"datasets": {"own": dataset}, "comparisons": [{}]}, OPERATOR)
    files = {"abundance": "book.xlsx", "metadata": "book.xlsx"}
    assert dataset_form("upload", choices, {}, {}).settings(choices, str) == dataset | files


@pytest.mark.parametrize(
    ("study", "words"),
    [
        ({"templates": ["run.py"]}, "its 'templates'"),
        ({"comparisons": [{**QUESTION, "reference": ["Coast", "Valley"]}]}, "its 'reference'"),
        ({"comparisons": [{"ajust": "age", "match": "age"}]}, "its 'ajust', 'match'"),
        ({"comparisons": [{"include": [{"column": "age", "above": "x"}]}]}, "above"),
        ({"datasets": {"d": {"adapter": "cmd", "metadata": "own.rda"}}}, "its 'metadata'"),
        ({"comparisons": [{"dataset": "d"}, {"dataset": "e"}]}, "one dataset"),
        ({"datasets": {"d": {}, "e": {"abundance": "lender.csv"}}}, "its 'e'"),
        ({"comparisons": "all"}, "not a study file"),
    ],
)
def test_a_study_file_is_opened_whole_or_not_at_all(study, words):
    with pytest.raises(InputError, match=words):
        choices_of({"datasets": {"d": {}}, "comparisons": [{}], **study}, OPERATOR)
