"""One cohort in every format, from `smhd inspect` through `smhd init` to the same numbers."""

import numpy as np
import pytest

from tests.journeys.clinic import COUNTS, SHEET, same, save, smhd
from tests.journeys.formats import ADAPTERS, data_frames, workbook


def test_the_clean_files_are_read_whole(clean):
    assert clean["n"] == {"reference": 40, "comparison": 40}
    assert clean["adjusted_for"] == ["Age", "Sex"]
    assert {taxon["taxon"] for taxon in clean["taxa"] if taxon["kind"] == "taxon"} == set(COUNTS)


@pytest.mark.parametrize("write", ADAPTERS)
def test_every_format_gives_the_same_numbers(write, tmp_path, like):
    contents = dict(zip(("table", "sheet", "taxonomy"), write(), strict=False))
    paths = {
        name: save(tmp_path / name, held) for name, held in contents.items() if held is not None
    }
    files = [*paths.values()][:2] + [f"--taxonomy={paths.get('taxonomy')}"] * ("taxonomy" in paths)

    found = smhd("inspect", *files, "--json").json
    assert (found["adapter"], found["samples"], found["features"]) == (ADAPTERS[write], 80, 8)

    study = tmp_path / "study.yaml"
    question = ("--group", "Site", "--reference", "Rural", "--outcome", "BMI")
    assert smhd("init", *files, *question, "-o", study).status == 0
    draft = study.read_text("utf-8").replace("# adjust:", "adjust:")
    save(study, f"{draft}    robustness: false\n    splits: 2\n")
    assert same(smhd("analyze", study, "--json", "--jobs", 1), like(found["values"] != "counts"))


def test_init_asks_for_the_event_of_an_outcome_in_words(tmp_path):
    sheet = SHEET.assign(Weight=np.where(SHEET.BMI > 26, "over", "normal"))
    files = save(tmp_path / "taxa.csv", COUNTS), save(tmp_path / "people.csv", sheet)
    study = tmp_path / "study.yaml"
    question = ("--group", "Site", "--reference", "Rural", "--outcome", "Weight")
    assert "Replace each CHOOSE" in smhd("init", *files, *question, "-o", study).err
    draft = study.read_text("utf-8").replace("CHOOSE-EVENT", "over")
    save(study, f"{draft}    robustness: false\n")
    assert smhd("analyze", study, "--json", "--jobs", 1).result["event"] == "Weight = over"


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET,
        SHEET.assign(Site=np.arange(80) % 2, Sex=np.arange(80) // 40),
        SHEET[["BMI", "Age"]].set_axis(range(80)).rename_axis("id"),
    ],
)
def test_inspect_knows_a_sample_sheet_even_of_numbers_alone(sheet, tmp_path):
    found = smhd("inspect", save(tmp_path / "people.csv", sheet), "--json").json
    assert (found["content"], found["samples"]) == ("sample sheet", 80)
    assert found["suggestions"]["outcomes"][0] == "BMI"


@pytest.mark.parametrize(
    ("content", "setting"),
    [
        (SHEET.assign(Town="Zürich").to_csv().encode("cp1252"), "encoding=cp1252"),
        (workbook(Taxa=COUNTS, People=SHEET), "worksheet=People"),
        (data_frames()[1], "id_column=SampleID"),
    ],
    ids=["cp1252", "workbook", "data frame"],
)
def test_inspect_reads_a_sample_sheet_with_the_settings_given(content, setting, tmp_path):
    found = smhd("inspect", save(tmp_path / "people", content), "--set", setting, "--json").json
    assert (found["content"], found["first_samples"][0]) == ("sample sheet", "GX-001")
