"""The app in Chromium, as its visitors use it."""

import json
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

import docx
import pandas as pd
import psutil
import pytest
import requests

from smhd_core import analyse, load_study
from smhd_core.sections.decomposition import prose
from tests.app.running import (
    DONE,
    QUESTION,
    Visitor,
    cohort,
    eventually,
    lives,
    serving,
    study_file,
)
from tests.report import hostile

pytestmark = pytest.mark.slow

ABUNDANCE, SHEET = cohort()


def started(server, word):
    found = []
    for process in server.descendants():
        with suppress(psutil.Error):
            found += [process] * (word in " ".join(process.cmdline()))
    return found


def numbers(visitor):
    return requests.get(visitor.link("Numbers")).json()


def test_an_upload_leads_to_the_numbers_and_report_of_its_study_file(visitor, server, tmp_path):
    assert visitor.upload_cohort(ABUNDANCE, SHEET) == "Still to choose: group, outcome."
    assert "120, such as 'S000000'" in visitor.read("data")
    visitor.choose(group="region", outcome="BMI")
    assert visitor.settled() == "Still to choose: reference, comparison."
    visitor.field("Match").check()
    visitor.tick("Covariates", "age", "sex")
    visitor.field("Keep samples where").select_option("age")
    visitor.choose(condition="at_least")
    visitor.field("Value").fill("20")
    visitor.choose(reference="Coast", comparison="Highland")
    assert visitor.settled() == DONE

    ABUNDANCE.to_csv(tmp_path / "taxa.csv")
    SHEET.to_csv(tmp_path / "samples.csv")
    analysis = analyse(load_study(visitor.download("Study file", tmp_path)), "main", jobs=1)
    expected = json.loads(json.dumps(analysis.to_dict()))
    found = json.loads(visitor.download("Numbers", tmp_path).read_text())["main"]
    assert found == {**expected, "census": found["census"]}
    assert analysis.settings.match.covariates == ("age", "sex")
    assert analysis.settings.include[0].at_least == 20
    assert f"{expected['matching']['pairs']} pairs" in visitor.read("cohort")
    assert "PERMANOVA" in visitor.read("association")
    disparity = visitor.read("disparity")
    assert prose.headline(analysis) in disparity and disparity.count("Not checked") == 1
    assert f"The census found {found['census']['people']} <b>people" in disparity

    visitor.press("Build the report")
    eventually(lambda: visitor.page.evaluate("true") and started(server, "ipykernel_launcher"))
    working = server.descendants()
    for process in started(server, "ipykernel_launcher"):
        process.suspend()  # so that the work cannot end by itself
    visitor.press("Cancel")
    assert visitor.settled() == "Cancelled. Nothing is running."
    eventually(lambda: not any(map(lives, working)))
    visitor.press("Build the report")
    with ZipFile(visitor.download("Download the report", tmp_path)) as report:
        assert {"report/index.html", "report/report.html"} <= {*report.namelist()}
        assert json.loads(report.read("report/results/main/results.json")) == found
        assert not any(bytes(server.scratch) in report.read(name) for name in report.namelist())
    manuscript = docx.Document(visitor.download("Manuscript", tmp_path))
    assert "Highland" in " ".join(each.text for each in manuscript.paragraphs)
    assert visitor.complaints == []

    links = [visitor.link("Numbers"), visitor.link("Manuscript")]
    # In one turn of the page, so before the server can have answered.
    shown = visitor.field("Comparison").evaluate("""select => {
        select.value = "";
        select.dispatchEvent(new Event("input", {bubbles: true}));
        return document.querySelector("main").innerText;
    }""")
    assert "Highland" not in shown and "Numbers" not in shown
    assert visitor.settled() == "Still to choose: comparison."
    assert [requests.get(link).status_code for link in links] == [404, 404]


def test_an_unfinished_study_is_saved_and_opened_with_its_workbook(visitor, tmp_path):
    sheet = SHEET.assign(BMI=SHEET.BMI.mask(SHEET.index.isin(SHEET.index[::20]), 999))
    with pd.ExcelWriter(book := BytesIO(), "xlsxwriter") as writer:
        ABUNDANCE.to_excel(writer, sheet_name="Taxa")
        sheet.to_excel(writer, sheet_name="People")
    visitor.start_from("upload")
    assert "Still to choose: worksheet" in visitor.upload({"Küste 2.xlsx": book.getvalue()})
    visitor.field("Worksheet of the abundances").select_option("Taxa")
    visitor.field("Worksheet of the sample sheet").select_option("People")
    visitor.choose(**QUESTION)
    assert "columns" not in visitor.settled()
    visitor.press("Treat 999 as missing")
    visitor.field("Match").check()
    assert visitor.settled() == "Still to choose: covariates."
    saved = visitor.download("Study file", tmp_path).read_text("utf-8")
    assert "abundance: Küste 2.xlsx" in saved and "'999'" in saved

    visitor.start_afresh()
    visitor.start_from("upload")
    assert visitor.upload({"saved.yaml": saved}).startswith("Add 'Küste 2.xlsx'")
    assert visitor.upload({"Küste 2.xlsx": book.getvalue()}) == "Still to choose: covariates."
    assert visitor.download("Study file", tmp_path).read_text("utf-8") == saved
    visitor.upload({"other.yaml": study_file({"ajust": "age"})})
    assert "cannot take its 'ajust'" in visitor.page.inner_text("#notice")
    assert visitor.field("Reference").input_value() == "Coast"


def test_a_bad_file_gets_a_message_and_changes_no_choice(visitor, server):
    unfinished = {**QUESTION, "adjust": "age", "match": {}}  # so that nothing is computed
    assert (waiting := visitor.upload_cohort(ABUNDANCE, SHEET, unfinished)).startswith("Still")
    assert "cannot all be" in visitor.upload({"other.csv": ABUNDANCE.to_csv()})
    visitor.press("Remove other.csv")
    assert visitor.settled() == waiting
    message = visitor.upload({"taxa.csv": (ABUNDANCE - 1).to_csv()})
    assert "Negative values" in message and str(server.scratch) not in message
    assert visitor.field("Reference").input_value() == "Coast"

    gaps = ABUNDANCE.where(ABUNDANCE > 0).to_csv()
    assert "empty_as_zero" not in visitor.upload({"taxa.csv": gaps})
    visitor.press("Read empty cells as zero")
    assert visitor.settled() == waiting
    visitor.unfold("How the data are read")
    visitor.field("Encoding").fill("cp1252")

    renamed = SHEET.replace({"Highland": "Höhe"}).drop(columns="age")
    message = visitor.upload({"samples.csv": renamed.to_csv()})
    assert "The data have no 'Highland'" in message and "The data have no 'age'" in message
    assert visitor.field("Comparison").input_value() == "Highland"
    assert visitor.field("Empty as zero").is_checked()  # which is about the other file
    assert visitor.field("Encoding").input_value() == ""
    assert "are cleared" in visitor.page.inner_text("#notice")
    assert "Höhe" in visitor.field("Comparison").inner_text()

    worded = SHEET.assign(BMI=(SHEET.BMI > 25).map({True: "high", False: "low"}))
    assert "'BMI' holds text, such as" in visitor.upload({"samples.csv": worded.to_csv()})


def test_several_comparisons_and_a_family(visitor):
    visitor.upload_cohort(ABUNDANCE, SHEET, {**QUESTION, "match": {}})
    visitor.press("Add a comparison")
    visitor.page.wait_for_selector("option:checked:text-is('comparison 2')", state="attached")
    visitor.field("Match").uncheck()
    visitor.unfold("Many groups")
    visitor.choose(compare="each")
    assert visitor.settled() == "main: Still to choose: covariates."
    visitor.press("main")
    visitor.field("Comparison").wait_for()
    visitor.unfold("Borrow")
    visitor.field("The other people in these data").check()
    visitor.field("Match").uncheck()
    assert visitor.settled() == DONE
    found = numbers(visitor)
    assert [each["groups"]["comparison"] for each in found.values()] == [
        "Highland",
        "Highland",
        "Valley",
    ]
    assert "Together: comparison 2" in (page := visitor.read("disparity"))
    assert "In detail: main" in page and "With slopes borrowed" in page
    link = visitor.link("Numbers")
    visitor.field("Comparison shown").select_option([*found][-1])
    assert visitor.settled() == DONE and visitor.link("Numbers") == link
    assert "in the Valley group" in visitor.read("cohort")
    assert visitor.complaints == []


def test_the_keyboard_alone_leads_to_a_result_on_a_phone(visitor):
    page = visitor.page
    page.set_viewport_size({"width": 390, "height": 800})

    def tab_to(target):
        target.wait_for(state="attached")
        for _ in range(80):
            if target.evaluate("x => x === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail("The Tab key never reaches it")

    def enter(target):
        tab_to(target)
        page.keyboard.press("Enter")

    enter(page.locator("button[data-source=upload]"))
    with page.expect_file_chooser() as chooser:
        enter(page.locator("#files"))
    files = {"a.csv": ABUNDANCE.to_csv(), "b.csv": SHEET.to_csv(), "c.yaml": study_file()}
    chooser.value.set_files(
        [{"name": x, "mimeType": "text/csv", "buffer": files[x].encode()} for x in files]
    )
    assert visitor.settled() == "Still to choose: group, outcome."
    enter(page.get_by_role("button", name="Go to your question"))
    for label, value in QUESTION.items():
        tab_to(visitor.field(label.capitalize()))
        page.keyboard.type(value)
    assert visitor.settled() == DONE
    assert page.evaluate("document.activeElement.value") == "BMI"
    for panel in ("data", "cohort", "association", "disparity"):
        enter(page.locator(f"[data-panel={panel}]"))
        assert page.is_visible(f"#panel-{panel} article")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_hostile_labels_stay_text_and_with_their_visitor(visitor, browser, server, tmp_path):
    levels = {"Coast": hostile.REFERENCE, "Highland": hostile.COMPARISON}
    columns = {"region": hostile.GROUP, "BMI": hostile.OUTCOME, "age": '"><img src=x> __proto__'}
    visitor.start_from("upload")
    abundance = ABUNDANCE.rename(columns={ABUNDANCE.columns[0]: hostile.TAXON})
    sheet = SHEET.replace(levels).rename(columns=columns)
    files = {f"../../{hostile.IMAGE}.csv": abundance.to_csv(), "~root": sheet.to_csv()}
    visitor.upload({**files, "study.yaml": study_file()})
    visitor.tick("Adjust", columns["age"])
    visitor.choose(**{role: (levels | columns)[name] for role, name in QUESTION.items()})
    assert visitor.settled() == DONE

    assert hostile.IMAGE in visitor.read("data")
    for panel in ("cohort", "association", "disparity"):
        assert hostile.COMPARISON in visitor.read(panel)
    assert visitor.page.locator("img[src=x], body script").count() == 0
    assert visitor.page.evaluate("window.ran") is None and visitor.complaints == []
    assert len(list(server.scratch.glob("*/upload-*/*"))) == 2
    settings = load_study(visitor.download("Study file", tmp_path)).comparisons[0]
    assert (settings.reference, settings.outcome) == (hostile.REFERENCE, hostile.OUTCOME)

    other = Visitor(browser, server.address)
    other.start_from("upload")
    naming_theirs = other.upload({"study.yaml": study_file(QUESTION, abundance="~root")})
    assert naming_theirs.startswith("Add '~root'")
    third = other.context.new_page()
    third.goto(server.address)
    assert "as many visitors as it takes" in third.inner_text("#connection.ended")
    other.delete()
    assert numbers(visitor)["main"]["groups"]["reference"] == hostile.REFERENCE


def test_nhanes_comes_from_its_mirror_for_a_survey_of_survival(visitor, shared):
    visitor.start_from("nhanes")
    assert visitor.settled() == "Still to choose: group, outcome."
    own = pd.DataFrame({"SEQN": range(51624, 71917)}).assign(lot=lambda x: x.SEQN % 9)
    visitor.upload({"lots.csv": own.to_csv(index=False)})
    question = {"group": "Gender", "reference": "Female", "outcome": "months", "taxa": {"top": 5}}
    question |= {"include": ["adults", {"column": "lot", "is": "0"}], "upstream": {"fat": "bmi"}}
    visitor.upload({"study.yaml": study_file(question, adapter="nhanes", metadata="lots.csv")})
    visitor.unfold("Time to an event")
    visitor.choose(status="dead", comparison="Male")
    assert visitor.settled() == "Still to choose: horizon."
    visitor.field("Horizon").fill("84")
    assert visitor.settled() == DONE
    page = visitor.read("disparity")
    assert "death by 84 months" in page and "design-based" in page and "due to fat" in page
    assert "127.0.0.1" not in requests.get(visitor.link("Study file")).text


def test_the_demo_has_an_example(visitor):
    visitor.start_from("simulated")
    assert visitor.settled() == "Still to choose: group, outcome."
    assert visitor.field("Subjects").count() == 1
    assert visitor.field("Species").count() == 0  # which the operator has fixed
    visitor.page.get_by_role("button", name="See an example").click()
    assert visitor.settled() == DONE
    assert "Simulated data" in (page := visitor.read("disparity"))
    assert page.count("Not checked") <= 1
    assert visitor.field("Reference").input_value() == "Coast"


def test_cancelling_ends_several_workers(browser):
    with serving("--jobs", "2") as server:
        visitor = Visitor(browser, server.address)
        visitor.upload_cohort(ABUNDANCE, SHEET, {"robustness": True, "self_check": True})
        visitor.unfold("Advanced")
        visitor.field("Replicates").fill("100000")
        visitor.choose(**QUESTION)
        eventually(lambda: visitor.page.evaluate("true") and len(started(server, "Loky")) == 2)
        assert visitor.page.is_visible("#status progress")
        working = server.descendants()
        visitor.press("Cancel")
        assert visitor.settled() == "Cancelled. Nothing is running."
        eventually(lambda: not any(map(lives, working)))
        assert visitor.page.evaluate("document.activeElement.role") == "status"
        # As the second click of a double click arrives.
        visitor.page.get_by_role("button", name="Try again").dispatch_event("click", {"detail": 2})
        visitor.page.wait_for_timeout(500)
        assert "Cancelled" in visitor.page.inner_text("#status")
        assert "Participants" in visitor.read("cohort")  # what was finished stays
        visitor.context.close()
