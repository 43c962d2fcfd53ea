"""The app in Chromium, as its visitors use it."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from zipfile import ZipFile

import psutil
import pytest
import requests

from smhd_core import analyse, load_study
from smhd_core.sections.decomposition import prose
from tests.app.running import Visitor, cohort, eventually, lives, serving
from tests.report import hostile

pytestmark = pytest.mark.slow

DONE = "Panels 2 to 4 answer your present choices."
QUESTION = {"group": "region", "reference": "Coast", "comparison": "Highland", "outcome": "BMI"}
CENSUS = """
from smhd_core.analysis.section import Section
from smhd_core.content.blocks import Paragraph

class Census(Section):
    title = "Census"

    def compute(self, analysis, study):
        return {"people": len(analysis.cohort.analysed.group)}

    def blocks(self, analysis, palette):
        yield Paragraph(f"The census found {analysis.sections['census']['people']} <b>people.")
"""


def started(server, word):
    found = []
    for process in server.descendants():
        with suppress(psutil.Error):
            found += [process] * (word in " ".join(process.cmdline()))
    return found


def test_an_upload_leads_to_the_numbers_and_report_of_the_command_line(visit, server, tmp_path):
    abundance, sheet = cohort()
    visitor = visit()
    assert visitor.upload_cohort(abundance, sheet) == "Still to choose: group, outcome."
    assert "150, such as 'S000000'" in visitor.read("data")
    visitor.choose(group="region", outcome="BMI")
    assert visitor.settled() == "Still to choose: reference, comparison."
    visitor.choose(reference="Coast", comparison="Highland")
    visitor.field("Match").check()
    visitor.tick("Covariates", "age", "sex")
    visitor.field("Keep samples where").select_option("age")
    visitor.choose(condition="at_least")
    visitor.field("Value").fill("25")
    assert visitor.settled() == DONE

    abundance.to_csv(tmp_path / "taxa.csv")
    sheet.to_csv(tmp_path / "samples.csv")
    study_file = visitor.download("Study file", tmp_path)
    command = [sys.executable, "-m", "smhd_core", "analyze", study_file, "--json"]
    expected = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert json.loads(visitor.download("Numbers", tmp_path).read_text()) == expected
    analysis = analyse(load_study(study_file), "main")
    assert analysis.settings.match.covariates == ("age", "sex")
    assert analysis.settings.include[0].at_least == 25
    assert f"{expected['main']['matching']['pairs']} pairs" in visitor.read("cohort")
    assert "PERMANOVA" in visitor.read("association")
    assert prose.headline(analysis) in visitor.read("disparity")

    visitor.page.get_by_role("button", name="Build the report").click()
    with ZipFile(visitor.download("Download the report", tmp_path)) as report:
        assert {"report/index.html", "report/report.html"} <= {*report.namelist()}
        assert json.loads(report.read("report/results/main/results.json")) == expected["main"]
        assert not any(bytes(server.scratch) in report.read(name) for name in report.namelist())
    assert visitor.complaints == []


def test_a_change_of_choice_hides_the_results_at_once_and_ends_their_links(visit):
    visitor = visit()
    visitor.upload_cohort(*cohort())
    visitor.choose(**QUESTION)
    assert visitor.settled() == DONE
    assert "Highland" in visitor.read("disparity")
    links = [visitor.link("Study file"), visitor.link("Numbers")]
    assert [requests.get(link).status_code for link in links] == [200, 200]

    # In one turn of the page, so before the server can have answered.
    shown = visitor.field("Comparison").evaluate("""select => {
        select.value = "Valley";
        select.dispatchEvent(new Event("input", {bubbles: true}));
        return document.querySelector("main").innerText;
    }""")
    assert "Highland" not in shown and "Study file" not in shown
    assert visitor.settled() == DONE
    assert "Highland" not in visitor.read("disparity")
    assert [requests.get(link).status_code for link in links] == [404, 404]


def test_a_bad_file_gets_a_message_and_the_choices_are_kept(visit, server):
    abundance, sheet = cohort()
    visitor = visit()
    visitor.upload_cohort(abundance, sheet)
    visitor.choose(**QUESTION)
    visitor.tick("Adjust", "age")
    assert visitor.settled() == DONE
    before = visitor.read("disparity")

    visitor.upload("abundance", "logs.csv", (abundance - 1).to_csv())
    message = visitor.settled()
    assert "Negative values" in message and str(server.scratch) not in message
    assert "Highland" not in visitor.read("disparity")
    assert visitor.field("Reference").input_value() == "Coast"

    visitor.upload("abundance", "gaps.csv", abundance.where(abundance > 0).to_csv())
    assert "empty_as_zero" in visitor.settled()
    visitor.page.locator("#status button").click()  # leads to the setting
    visitor.field("Empty as zero").check()
    assert visitor.settled() == DONE
    assert visitor.read("disparity") == before

    visitor.upload("metadata", "samples.csv", sheet.drop(columns="age").to_csv())
    assert "The data have no 'age'" in visitor.settled()
    assert visitor.field("Empty as zero").is_checked()  # which is about the other file


def test_another_sheet_changes_no_choice(visit):
    abundance, sheet = cohort()
    sheet = sheet.replace({"Valley": "Coast"})
    visitor = visit()
    visitor.upload_cohort(abundance, sheet)
    visitor.choose(**QUESTION)
    visitor.unfold("How the data are read")
    visitor.field("Encoding").fill("cp1252")

    visitor.upload("metadata", "samples.csv", sheet.replace({"Highland": "Höhe"}).to_csv())
    assert "The data have no 'Highland'" in visitor.settled()
    assert visitor.field("Comparison").input_value() == "Highland"
    assert visitor.field("Encoding").input_value() == ""
    assert "are cleared" in visitor.page.inner_text("#notice")
    assert "Höhe" in visitor.field("Comparison").inner_text()

    with_units = sheet.assign(BMI=sheet.BMI.map("{:.1f} kg/m2".format))
    visitor.upload("metadata", "samples.csv", with_units.to_csv())
    assert f"holds text, such as '{with_units.BMI.iloc[0]}'" in visitor.settled()

    visitor.upload("metadata", "samples.csv", sheet.to_csv())
    visitor.unfold("Advanced")
    visitor.field("Splits").fill("1")
    assert visitor.settled().startswith("Splits: ")


def test_a_code_for_missing_can_be_declared(visit, tmp_path):
    abundance, sheet = cohort()
    sheet.loc[sheet.index[sheet.region == "Coast"][:3], "BMI"] = 999
    visitor = visit()
    visitor.upload_cohort(abundance, sheet)
    visitor.choose(**QUESTION)
    assert "999" in visitor.settled()
    visitor.unfold("How the data are read")
    reading = visitor.page.locator("#form-reading")
    reading.get_by_label("Name", exact=True).fill("BMI")
    reading.get_by_label("Missing", exact=True).fill("999")
    assert visitor.settled() == DONE
    assert "'999'" in visitor.download("Study file", tmp_path).read_text()


def test_cancelling_ends_the_work_and_its_children(visit, server):
    visitor = visit()
    visitor.upload_cohort(*cohort())
    visitor.choose(**QUESTION)
    visitor.page.get_by_role("button", name="Build the report").click()
    eventually(lambda: visitor.page.evaluate("true") and started(server, "ipykernel_launcher"))
    working = server.descendants()
    for process in started(server, "ipykernel_launcher"):
        process.suspend()  # so that the work cannot end by itself

    visitor.page.get_by_role("button", name="Cancel").click()
    assert visitor.settled() == "Cancelled. Nothing is running."
    eventually(lambda: not any(map(lives, working)))
    assert visitor.page.evaluate("document.activeElement.role") == "status"
    assert visitor.page.get_by_role("button", name="Build the report").is_enabled()
    # As the second click of a double click arrives.
    visitor.page.get_by_role("button", name="Try again").dispatch_event("click", {"detail": 2})
    visitor.page.wait_for_timeout(500)
    assert "Cancelled" in visitor.page.inner_text("#status")
    visitor.choose(comparison="Valley")
    assert visitor.settled() == DONE


def test_cancelling_ends_several_workers(browser):
    with serving("--jobs", "2") as server:
        visitor = Visitor(browser, server.address)
        visitor.upload_cohort(*cohort())
        visitor.unfold("Advanced")
        visitor.field("Self check").check()
        visitor.field("Replicates").fill("100000")
        visitor.choose(**QUESTION)
        eventually(lambda: visitor.page.evaluate("true") and len(started(server, "Loky")) == 2)
        assert visitor.page.is_visible("#status progress")
        working = server.descendants()
        visitor.page.get_by_role("button", name="Cancel").click()
        assert visitor.settled() == "Cancelled. Nothing is running."
        eventually(lambda: not any(map(lives, working)))
        assert "PERMANOVA" in visitor.read("association")  # what was finished stays
        visitor.context.close()


def test_an_outside_section_shows(browser, tmp_path, monkeypatch):
    (tmp_path / "smhd_census.py").write_text(CENSUS)
    (record := tmp_path / "smhd_census-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: smhd-census\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[smhd.sections]\ncensus = smhd_census:Census\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with serving() as server:
        visitor = Visitor(browser, server.address)
        visitor.upload_cohort(*cohort())
        visitor.choose(**QUESTION)
        assert visitor.settled() == DONE
        census = requests.get(visitor.link("Numbers")).json()["main"]["census"]
        assert f"The census found {census['people']} <b>people" in visitor.read("disparity")
        visitor.context.close()


def test_two_visitors_see_only_their_own(visit, server):
    abundance, sheet = cohort()
    first, second = visit(), visit()
    first.upload_cohort(abundance, sheet)
    second.upload_cohort(abundance, sheet.replace({"Highland": "Upland"}).assign(BMI=sheet.BMI * 2))
    first.choose(**QUESTION)
    second.choose(**{**QUESTION, "comparison": "Upland"})
    assert first.settled() == second.settled() == DONE
    assert "Upland" not in first.page.content() and "Upland" in second.read("disparity")
    one, other = (requests.get(each.link("Numbers")).json()["main"] for each in (first, second))
    assert abs(other["odm"]["estimate"] - 2 * one["odm"]["estimate"]) < 1e-9

    third = first.context.new_page()
    third.goto(server.address)
    assert "as many visitors as it takes" in third.inner_text("#connection.ended")

    link = first.link("Numbers")
    first.context.close()
    eventually(lambda: len(list(server.scratch.glob("*/upload-*/*.csv"))) == 2)
    assert requests.get(link).status_code == 404
    assert requests.get(second.link("Numbers")).status_code == 200


def test_hostile_labels_stay_text(visit, server, tmp_path):
    abundance, sheet = cohort()
    levels = {"Coast": hostile.REFERENCE, "Highland": hostile.COMPARISON}
    columns = {"region": hostile.GROUP, "BMI": hostile.OUTCOME, "age": '"><img src=x> __proto__'}
    visitor = visit()
    visitor.start_from("upload")
    abundance = abundance.rename(columns={abundance.columns[0]: hostile.TAXON})
    visitor.upload("abundance", f"../../{hostile.IMAGE}.csv", abundance.to_csv())
    visitor.upload("metadata", "~root", sheet.replace(levels).rename(columns=columns).to_csv())
    visitor.choose(**{role: (levels | columns)[name] for role, name in QUESTION.items()})
    visitor.tick("Adjust", columns["age"])
    assert visitor.settled() == DONE

    assert hostile.IMAGE in visitor.read("data")
    for panel in ("cohort", "association", "disparity"):
        assert hostile.COMPARISON in visitor.read(panel)
    assert visitor.page.locator("img[src=x], body script").count() == 0
    assert visitor.page.evaluate("window.ran") is None and visitor.complaints == []
    assert len(list(server.scratch.glob("*/upload-*/*"))) == 2
    settings = load_study(visitor.download("Study file", tmp_path)).comparisons[0]
    assert (settings.reference, settings.outcome) == (hostile.REFERENCE, hostile.OUTCOME)


def test_the_demo_has_an_example(visit):
    visitor = visit()
    visitor.start_from("simulated")
    assert visitor.settled() == "Still to choose: group, outcome."
    assert visitor.field("Species").count() == 1
    assert visitor.field("Subjects").count() == 0  # which the operator has fixed
    visitor.page.get_by_role("button", name="See an example").click()
    assert visitor.settled() == DONE
    assert "Simulated data" in visitor.read("disparity")
    assert visitor.field("Reference").input_value() == "Coast"
